#include "ssaopt/extraction.h"

#include "region/child-function.h"
#include "region/escapes.h"
#include "region/record.h"
#include "ssa/branch.h"
#include "ssa/merge-edges.h"

#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// One extraction. It first reshapes the region until copying it is simple: one way in, a block of
/// its own for each way out, and outputs only in memory.
class Extraction {
public:
  Extraction(Region region, Exceptions exceptions, Mentions &all)
      : region_(std::move(region)), exceptions_(std::move(exceptions)), all_(all) {}

  Extracted run(const Scopes &scopes, const std::string &suffix) {
    const location_t location = region_.location();
    leave_returns_behind();
    call_block_ = split_edge(*region_.split_header());
    separate_exits();
    const Mentions inside(region_.blocks());
    signature_.shared = shared_locals(region_, inside, all_);
    all_.add(region_.blocks(), -1);
    store_outputs();
    for (tree input : region_.boundary().inputs)
      if (!SSA_NAME_IS_DEFAULT_DEF(input) || !VAR_P(SSA_NAME_VAR(input)))
        signature_.inputs.push_back(input);

    const Child child = build_child(region_, signature_, exceptions_, scopes, suffix);
    gcall *call = replace_by_call(child.function, location);
    all_.add({call_block_}, 1);
    return {child.function, call, child.header};
  }

private:
  /// A place in memory for a value that leaves.
  struct Slot {
    tree output;                   ///< An output, or the result of a PHI in the landing pad.
    std::vector<edge> stored_on{}; ///< The exits that it has a value on.
  };

  void extend(const std::vector<basic_block> &added) {
    std::vector<basic_block> blocks = region_.blocks();
    blocks.insert(blocks.end(), added.begin(), added.end());
    region_ = *Region::of_blocks(std::move(blocks));
  }

  void leave_returns_behind() {
    for (edge e : region_.exits())
      if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
        split_at(Point::end_of(e->src));
  }

  /// Edges to one place become one exit, with the PHIs that this takes inside the region.
  void separate_exits() {
    std::vector<std::vector<edge>> by_target;
    std::unordered_map<basic_block, size_t> index_of;
    for (edge e : region_.exits()) {
      if (e->flags & EDGE_EH) {
        throwing_.push_back(e);
        continue;
      }
      const bool may_merge = e->dest->loop_father->header != e->dest;
      const size_t index = may_merge ? index_of.try_emplace(e->dest, by_target.size()).first->second
                                     : by_target.size();
      by_target.resize(std::max(by_target.size(), index + 1));
      by_target[index].push_back(e);
    }
    std::vector<basic_block> last_blocks;
    for (const std::vector<edge> &edges : by_target) {
      edge exit = merge_edges(edges);
      last_blocks.push_back(exit->src);
      signature_.exits.push_back(single_pred_edge(split_edge(exit)));
    }
    extend(last_blocks);
  }

  void store_outputs() {
    std::vector<tree> values = region_.boundary().outputs;
    output_count_ = values.size();
    if (!throwing_.empty())
      for (gphi *phi : phis(throwing_[0]->dest))
        if (!virtual_operand_p(gimple_phi_result(phi)))
          values.push_back(gimple_phi_result(phi));
    if (values.empty())
      return;
    for (tree value : values)
      slots_.push_back({value});
    signature_.shared.push_back(results_.emplace(values, "results").decl());
    for (const std::vector<edge> *exits : {&signature_.exits, &throwing_})
      for (edge e : *exits)
        for (size_t i = 0; i < slots_.size(); ++i)
          if (tree value = value_on(e, i)) {
            memory_
                .stage(Point::end_of(e->src),
                       gimple_build_assign(results_->field(i), unshare_expr(value)))
                .value();
            slots_[i].stored_on.push_back(e);
            share_locals_of(value);
          }
    memory_.commit();
  }

  tree value_on(edge e, size_t slot) const {
    tree output = slots_[slot].output;
    gimple *definition = SSA_NAME_DEF_STMT(output);
    if (slot >= output_count_)
      return e->flags & EDGE_EH ? PHI_ARG_DEF_FROM_EDGE(definition, e) : NULL_TREE;
    const bool is_defined = dominated_by_p(CDI_DOMINATORS, e->src, gimple_bb(definition)) &&
                            !((e->flags & EDGE_EH) && definition == final_statement(e->src));
    return is_defined ? output : NULL_TREE;
  }

  void share_locals_of(tree value) {
    tree base =
        TREE_CODE(value) == ADDR_EXPR ? get_base_address(TREE_OPERAND(value, 0)) : NULL_TREE;
    if (base && DECL_P(base) && auto_var_in_fn_p(base, current_function_decl) &&
        !std::ranges::contains(signature_.shared, base))
      signature_.shared.push_back(base);
  }

  gcall *build_call(tree function, location_t location) const {
    auto_vec<tree> arguments;
    for (tree input : signature_.inputs)
      arguments.safe_push(input);
    for (tree local : signature_.shared) {
      TREE_ADDRESSABLE(local) = true;
      arguments.safe_push(build_fold_addr_expr(local));
    }
    gcall *call = gimple_build_call_vec(function, arguments);
    gimple_set_location(call, location);
    if (signature_.exits.size() > 1)
      gimple_call_set_lhs(call, make_ssa_name(integer_type_node));
    return call;
  }

  /// Leads from the call to the block after each exit, which takes that exit's place.
  void dispatch(gcall *call, const std::vector<basic_block> &targets,
                const std::vector<profile_count> &counts) {
    if (targets.empty())
      return;
    basic_block chooser = new_block(call_block_, call_block_->loop_father, call_block_->count);
    make_single_succ_edge(call_block_, chooser, EDGE_FALLTHRU);
    set_immediate_dominator(CDI_DOMINATORS, chooser, call_block_);
    if (targets.size() == 1) {
      make_single_succ_edge(chooser, targets[0], EDGE_FALLTHRU);
      return;
    }
    const profile_count total = std::ranges::fold_left(counts, profile_count::zero(), std::plus());
    auto_vec<tree> cases;
    for (size_t i = 0; i < targets.size(); ++i) {
      make_edge(chooser, targets[i], 0)->probability =
          total.nonzero_p() ? counts[i].probability_in(total)
                            : profile_probability::guessed_always().apply_scale(
                                  1, static_cast<int>(targets.size()));
      if (i > 0)
        cases.safe_push(build_case_label(build_int_cst(integer_type_node, static_cast<int>(i)),
                                         NULL_TREE, gimple_block_label(targets[i])));
    }
    Point::end_of(chooser).insert(gimple_build_switch(
        gimple_call_lhs(call),
        build_case_label(NULL_TREE, NULL_TREE, gimple_block_label(targets[0])), cases));
  }

  /// Returns the block that runs when the call throws. The PHIs of the landing pad that it leads
  /// to lack their arguments.
  basic_block catch_from(gcall *call, basic_block pad) {
    add_stmt_to_eh_lp(call, *exceptions_.leave_to);
    edge thrown = make_edge(call_block_, pad, EDGE_EH);
    thrown->probability = profile_probability::never();
    return split_edge(thrown);
  }

  gcall *replace_by_call(tree function, location_t location) {
    std::vector<basic_block> targets;
    std::vector<profile_count> counts;
    std::vector<std::vector<basic_block>> loaded_in(slots_.size());
    for (edge e : signature_.exits) {
      targets.push_back(e->dest);
      counts.push_back(e->count());
      memory_.open_join(e->dest);
    }
    basic_block pad = throwing_.empty() ? nullptr : throwing_[0]->dest;
    if (pad)
      memory_.open_join(pad);
    std::vector<bool> is_caught(slots_.size());
    for (size_t i = 0; i < slots_.size(); ++i)
      for (edge e : slots_[i].stored_on)
        if (e->flags & EDGE_EH)
          is_caught[i] = true;
        else
          loaded_in[i].push_back(e->dest);

    const std::vector<basic_block> dominated = dominated_beyond(region_);
    detach_region();
    gcall *call = build_call(function, location);
    memory_.stage(Point::end_of(call_block_), call).value();
    gimple_call_set_ctrl_altering(call, targets.empty());
    dispatch(call, targets, counts);
    basic_block caught = pad ? catch_from(call, pad) : nullptr;
    recompute_dominators(dominated);
    for (size_t i = 0; i < slots_.size(); ++i) {
      if (is_caught[i])
        loaded_in[i].push_back(caught);
      load_slot(i, loaded_in[i]);
    }
    memory_.close_joins();
    memory_.commit();
    for (basic_block block : region_.blocks())
      delete_basic_block(block);
    return call;
  }

  void detach_region() {
    const auto changes_loop = [&](edge e) {
      return e->dest->loop_father != call_block_->loop_father;
    };
    const std::vector<edge> exits = region_.exits();
    const bool reshapes_loops = exits.empty() || std::ranges::any_of(exits, changes_loop);
    for (basic_block block : region_.blocks()) {
      for (tree name : names_defined_in(block))
        reset_debug_uses(name, [](basic_block) { return true; });
      if (block->loop_father->header == block)
        mark_loop_for_removal(block->loop_father);
    }
    if (reshapes_loops)
      loops_state_set(LOOPS_NEED_FIXUP);
    for (edge e : exits)
      remove_edge(e);
    remove_edge(single_succ_edge(call_block_));
  }

  void load_slot(size_t index, const std::vector<basic_block> &blocks) {
    const Slot &slot = slots_[index];
    std::vector<tree> versions;
    for (basic_block block : blocks) {
      versions.push_back(make_ssa_name(TREE_TYPE(slot.output)));
      memory_
          .stage(Point::start_of(block),
                 gimple_build_assign(versions.back(), results_->field(index)))
          .value();
    }
    if (index < output_count_)
      merge_versions(slot.output, versions, escaping_uses(region_, slot.output));
    else
      add_phi_arg(as_a<gphi *>(SSA_NAME_DEF_STMT(slot.output)), versions[0],
                  single_succ_edge(blocks[0]), UNKNOWN_LOCATION);
  }

  Region region_;
  Exceptions exceptions_;
  Mentions &all_;
  MemorySsa memory_;
  Signature signature_;
  basic_block call_block_ = nullptr;
  std::vector<edge> throwing_; ///< The exception edges out of the region, all to one landing pad.
  std::optional<Record> results_;
  std::vector<Slot> slots_; ///< For the outputs, then for the landing pad's PHIs.
  size_t output_count_ = 0;
};

} // namespace

class Extractor::State {
public:
  Mentions mentions{all_blocks()};
  std::optional<Scopes> scopes;
};

Extractor::Extractor() : state_(std::make_unique<State>()) {}

/// Tidying up looks at the whole function, so it waits for the last extraction.
Extractor::~Extractor() {
  if (!state_->scopes)
    return;
  maybe_remove_unreachable_handlers();
  if (loops_state_satisfies_p(LOOPS_NEED_FIXUP)) {
    calculate_dominance_info(CDI_DOMINATORS);
    fix_loop_structure(nullptr);
  }
  if (symtab->state < EXPANSION)
    cgraph_edge::rebuild_edges();
}

Checked<> Extractor::check(const Region &region) {
  need_dominators();
  const Checked<Exceptions> eligible = check_extractable(region, state_->mentions);
  return eligible ? Checked<>() : eligible.refusal();
}

Checked<Extracted> Extractor::extract(Region region, const std::string &suffix) {
  need_dominators();
  Checked<Exceptions> exceptions = check_extractable(region, state_->mentions);
  if (!exceptions)
    return exceptions.refusal();
  if (!state_->scopes)
    state_->scopes = find_scopes();
  return Extraction(std::move(region), std::move(*exceptions), state_->mentions)
      .run(*state_->scopes, suffix);
}

} // namespace ssaopt
