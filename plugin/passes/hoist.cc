// Moves the loads and stores that all arms of a branch start with above the branch.
//
// Every path runs the access anyway, so it is no more likely to fault. Inner branches go first, so
// one pass reaches a fixed point.
#include "passes/pass.h"
#include "ssa/trivial-phis.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"

namespace ssaopt {
namespace {

/// How far into an arm to look.
constexpr size_t window = 48;

bool may_not_finish(gimple *stmt) {
  return is_a<gasm *>(stmt) || gimple_has_side_effects(stmt) || stmt_ends_bb_p(stmt) ||
         stmt_could_throw_p(cfun, stmt);
}

/// Types do not order a store after anything, as it may change an object's type.
bool depends_on(gimple *access, gimple *earlier) {
  if (!gimple_vuse(access) || !gimple_vuse(earlier))
    return false;
  if (gimple_vdef(access) && (stmt_may_clobber_ref_p(earlier, gimple_assign_lhs(access), false) ||
                              ref_maybe_used_by_stmt_p(earlier, gimple_assign_lhs(access), false)))
    return true;
  return gimple_assign_load_p(access) &&
         stmt_may_clobber_ref_p(earlier, gimple_assign_rhs1(access));
}

bool mentions_only_outer_names(gimple *stmt) {
  ssa_op_iter iterator;
  tree name;
  FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_USE | SSA_OP_DEF)
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) ||
        (SSA_NAME_DEF_STMT(name) != stmt && defining_block(name) == gimple_bb(stmt)))
      return false;
  return true;
}

/// The accesses that could start the arm, and the arithmetic that could lead to their addresses.
std::vector<gimple *> movable_in(basic_block arm) {
  std::vector<gimple *> passed;
  std::vector<gimple *> movable;
  for (gimple *stmt : statements(arm)) {
    if (is_gimple_debug(stmt) || is_a<glabel *>(stmt))
      continue;
    if (may_not_finish(stmt) || passed.size() == window)
      break;
    const bool is_wanted =
        is_gimple_assign(stmt) &&
        (gimple_vuse(stmt) ||
         (POINTER_TYPE_P(TREE_TYPE(gimple_assign_lhs(stmt))) && !gimple_assign_single_p(stmt)));
    if (is_wanted && mentions_only_outer_names(stmt) &&
        std::ranges::none_of(passed, [&](gimple *earlier) { return depends_on(stmt, earlier); }))
      movable.push_back(stmt);
    passed.push_back(stmt);
  }
  return movable;
}

/// Two references must also make the same promises about types and alignment.
bool are_equal(tree a, tree b) {
  if (!operand_equal_p(a, b) || !types_compatible_p(TREE_TYPE(a), TREE_TYPE(b)))
    return false;
  return !REFERENCE_CLASS_P(a) || (get_alias_set(a) == get_alias_set(b) &&
                                   get_object_alignment(a) == get_object_alignment(b));
}

bool are_twins(gimple *a, gimple *b) {
  if (gimple_assign_rhs_code(a) != gimple_assign_rhs_code(b) ||
      !gimple_vdef(a) != !gimple_vdef(b) ||
      !types_compatible_p(TREE_TYPE(gimple_assign_lhs(a)), TREE_TYPE(gimple_assign_lhs(b))))
    return false;
  for (unsigned i = gimple_vdef(a) ? 0 : 1; i < gimple_num_ops(a); ++i)
    if (!are_equal(gimple_op(a, i), gimple_op(b, i)))
      return false;
  return true;
}

/// One statement from each arm, all alike; empty if there are none.
std::vector<gimple *> find_common(basic_block branch) {
  std::vector<std::vector<gimple *>> arms;
  for (edge e : branch->succs)
    if (arms.emplace_back(movable_in(e->dest)).empty())
      return {};
  for (gimple *first : arms[0]) {
    std::vector<gimple *> twins;
    for (const std::vector<gimple *> &arm : arms)
      if (const auto twin =
              std::ranges::find_if(arm, [&](gimple *stmt) { return are_twins(first, stmt); });
          twin != arm.end())
        twins.push_back(*twin);
    if (twins.size() == arms.size())
      return twins;
  }
  return {};
}

bool has_private_arms(basic_block block) {
  gimple *last = final_statement(block);
  return last && (is_a<gcond *>(last) || is_a<gswitch *>(last)) && EDGE_COUNT(block->succs) > 1 &&
         std::all_of(begin(block->succs), end(block->succs),
                     [](edge e) { return single_pred_p(e->dest); });
}

void hoist(const std::vector<gimple *> &twins, basic_block branch, MemorySsa &memory) {
  gimple *kept = twins[0];
  if (gimple_vuse(kept))
    remark_optimized(gimple_location(kept), std::string("hoisted a ") +
                                                (gimple_vdef(kept) ? "store" : "load") + " that " +
                                                std::to_string(twins.size()) + " branches share");
  memory.move(kept, Point::end_of(branch)).value();
  tree result = gimple_assign_lhs(kept);
  if (TREE_CODE(result) == SSA_NAME)
    reset_flow_sensitive_info(result);
  for (size_t i = 1; i < twins.size(); ++i) {
    if (TREE_CODE(result) == SSA_NAME)
      replace_name(gimple_assign_lhs(twins[i]), result);
    memory.remove(twins[i]).value();
  }
}

} // namespace

unsigned run_hoist(Settings &settings) {
  MemorySsa memory;
  const std::vector<basic_block> order = blocks_in_flow_order();
  for (auto block = order.rbegin(); block != order.rend(); ++block)
    while (has_private_arms(*block)) {
      const std::vector<gimple *> twins = find_common(*block);
      if (twins.empty() || !settings.allow_transformation())
        break;
      hoist(twins, *block, memory);
    }
  return 0;
}

} // namespace ssaopt
