#include "ssa/merge-edges.h"

#include "ssa/trivial-phis.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// What one PHI receives along the merged edges.
struct Incoming {
  gphi *phi;
  std::vector<std::pair<tree, location_t>> arguments;
};

std::vector<Incoming> incoming_values(const std::vector<edge> &edges) {
  std::vector<Incoming> all;
  for (gphi *phi : phis(edges[0]->dest)) {
    all.push_back({phi, {}});
    for (edge e : edges)
      all.back().arguments.emplace_back(PHI_ARG_DEF_FROM_EDGE(phi, e),
                                        gimple_phi_arg_location_from_edge(phi, e));
  }
  return all;
}

void pass_on(const Incoming &incoming, const std::vector<edge> &edges, edge onward) {
  auto [value, location] = incoming.arguments[0];
  const auto differs = [first = value](const auto &argument) {
    return !operand_equal_for_phi_arg_p(argument.first, first);
  };
  if (std::ranges::any_of(incoming.arguments, differs)) {
    tree result = gimple_phi_result(incoming.phi);
    value = copy_ssa_name(result);
    location = UNKNOWN_LOCATION;
    gphi *merged = create_phi_node(value, onward->src);
    for (size_t i = 0; i < edges.size(); ++i)
      add_phi_arg(merged, incoming.arguments[i].first, edges[i], incoming.arguments[i].second);
  }
  add_phi_arg(incoming.phi, value, onward, location);
}

/// The only block in `sources`, or null: GCC's way to record several latches.
basic_block only_latch(const std::vector<basic_block> &sources) {
  if (sources.size() == 1)
    return sources[0];
  loops_state_set(LOOPS_MAY_HAVE_MULTIPLE_LATCHES);
  return nullptr;
}

/// Makes `merge` the header of `outer`. The back edges that still reach the old header form a loop
/// of their own.
void move_loop_header(class loop *outer, basic_block merge,
                      const std::vector<basic_block> &moved_latches) {
  basic_block old_header = outer->header;
  outer->header = merge;
  outer->latch = only_latch(moved_latches);
  std::vector<basic_block> kept_latches;
  for (edge e : old_header->preds)
    if (e->src != merge)
      kept_latches.push_back(e->src);
  if (kept_latches.empty())
    return;
  calculate_dominance_info(CDI_DOMINATORS);
  class loop *inner = alloc_loop();
  inner->header = old_header;
  inner->latch = only_latch(kept_latches);
  add_loop(inner, outer);
  free_numbers_of_iterations_estimates(outer);
  outer->any_upper_bound = outer->any_likely_upper_bound = outer->any_estimate = false;
  loops_state_clear(LOOP_CLOSED_SSA);
}

} // namespace

edge merge_edges(std::vector<edge> edges) {
  if (edges.size() == 1)
    return single_succ_edge(split_edge(edges[0]));
  for (edge &e : edges)
    if (e->src == ENTRY_BLOCK_PTR_FOR_FN(cfun))
      e = single_succ_edge(split_edge(e));
  basic_block target = edges[0]->dest;
  const std::vector<Incoming> incoming = incoming_values(edges);
  basic_block merge = create_empty_bb(target->prev_bb);
  merge->count = profile_count::zero();

  std::vector<basic_block> moved_latches;
  if (current_loops) {
    class loop *home = target->loop_father;
    if (home->header == target) {
      for (edge e : edges)
        if (flow_bb_inside_loop_p(home, e->src))
          moved_latches.push_back(e->src);
      if (moved_latches.empty())
        home = loop_outer(home);
    }
    add_bb_to_loop(merge, home);
  }

  int irreducible = 0;
  for (edge e : edges) {
    merge->count += e->count();
    irreducible |= e->flags & EDGE_IRREDUCIBLE_LOOP;
    redirect_edge_and_branch(e, merge);
    redirect_edge_var_map_clear(e);
  }
  // Only now, as one more edge would make GCC move the target's PHIs.
  edge onward = make_single_succ_edge(merge, target, EDGE_FALLTHRU | irreducible);
  if (irreducible)
    merge->flags |= BB_IRREDUCIBLE_LOOP;
  for (const Incoming &values : incoming)
    pass_on(values, edges, onward);

  if (dom_info_available_p(CDI_DOMINATORS)) {
    set_immediate_dominator(CDI_DOMINATORS, merge, recompute_dominator(CDI_DOMINATORS, merge));
    set_immediate_dominator(CDI_DOMINATORS, target, recompute_dominator(CDI_DOMINATORS, target));
  }
  if (!moved_latches.empty())
    move_loop_header(target->loop_father, merge, moved_latches);
  // GCC takes no cycle for a loop if an abnormal edge enters its header. None enters the new block.
  if (current_loops && bb_has_abnormal_pred(target)) {
    calculate_dominance_info(CDI_DOMINATORS);
    if (bb_loop_header_p(merge) && merge->loop_father->header != merge)
      fix_loop_structure(nullptr);
  }

  std::vector<tree> results;
  results.reserve(incoming.size());
  for (const Incoming &values : incoming)
    results.push_back(gimple_phi_result(values.phi));
  remove_trivial_phis(std::move(results));
  return onward;
}

} // namespace ssaopt
