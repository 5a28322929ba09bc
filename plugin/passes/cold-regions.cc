#include "passes/cold-regions.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// `exit` and `longjmp` do not return either, but programs reach them in the normal way.
bool is_cold_call(gimple *stmt) {
  tree callee = is_gimple_call(stmt) ? gimple_call_fndecl(stmt) : NULL_TREE;
  if (!callee || lookup_attribute("hot", DECL_ATTRIBUTES(callee)))
    return false;
  return lookup_attribute("cold", DECL_ATTRIBUTES(callee)) ||
         (gimple_call_noreturn_p(stmt) && !fndecl_built_in_p(callee, BUILT_IN_EXIT));
}

bool is_unexpected(edge e) {
  gimple *test = final_statement(e->src);
  if (!test || !is_a<gcond *>(test) || !(e->probability < profile_probability::even()))
    return false;
  tree value = gimple_cond_lhs(test);
  while (TREE_CODE(value) == SSA_NAME && gimple_assign_cast_p(SSA_NAME_DEF_STMT(value)))
    value = gimple_assign_rhs1(SSA_NAME_DEF_STMT(value));
  return TREE_CODE(value) == SSA_NAME &&
         gimple_call_builtin_p(SSA_NAME_DEF_STMT(value), BUILT_IN_EXPECT);
}

std::unordered_set<basic_block> cold_blocks(const std::vector<basic_block> &order) {
  std::unordered_set<basic_block> cold;
  for (auto next = order.rbegin(); next != order.rend(); ++next) {
    basic_block block = *next;
    // A loop that ends in a cold call is not cold itself: its back edge leads to a block that has
    // not been decided yet.
    bool is_cold =
        EDGE_COUNT(block->succs) > 0 &&
        std::all_of(begin(block->succs), end(block->succs), [&](edge e) {
          return cold.contains(e->dest) || ((e->flags & EDGE_EH) && !single_succ_p(block));
        });
    for (gimple *stmt : statements(block))
      is_cold |= is_cold_call(stmt);
    if (is_cold || probably_never_executed_bb_p(cfun, block))
      cold.insert(block);
  }
  for (basic_block block : order)
    if (single_pred_p(block) && is_unexpected(single_pred_edge(block)) &&
        !loop_exit_edge_p(single_pred(block)->loop_father, single_pred_edge(block)))
      cold.insert(block);
  return cold;
}

} // namespace

void find_cold_regions(const std::function<bool(basic_block)> &is_wanted,
                       const std::function<void(const Region &)> &visit) {
  calculate_dominance_info(CDI_DOMINATORS);
  const std::vector<basic_block> order = blocks_in_flow_order();
  const std::unordered_set<basic_block> cold = cold_blocks(order);
  if (cold.contains(order[0]) || lookup_attribute("cold", DECL_ATTRIBUTES(current_function_decl)))
    return;
  for (basic_block header : order) {
    // What follows a loop runs whenever the loop does, however the program ends.
    const auto ends_loop = [](edge e) { return single_exit(e->src->loop_father) == e; };
    if (!cold.contains(header) || !is_wanted(header) ||
        std::any_of(begin(header->preds), end(header->preds), ends_loop))
      continue;
    std::vector<basic_block> blocks;
    for (basic_block block : get_all_dominated_blocks(CDI_DOMINATORS, header))
      if (block->index != EXIT_BLOCK)
        blocks.push_back(block);
    visit(*Region::of_blocks(std::move(blocks)));
  }
}

Checked<> check_worth_moving(const Region &region) {
  size_t size = 0;
  for (basic_block block : region.blocks())
    for (gimple *stmt : statements(block))
      size += estimate_num_insns(stmt, &eni_size_weights);
  const Boundary boundary = region.boundary();
  std::unordered_set<basic_block> targets;
  for (edge e : region.exits())
    targets.insert(e->dest);
  const size_t call = 2 + boundary.inputs.size() + 2 * boundary.outputs.size() + 2 * targets.size();
  if (size <= call)
    return Refusal{Reason::Unprofitable, "the call would be as large as the cold code"};
  return {};
}

} // namespace ssaopt
