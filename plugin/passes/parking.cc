#include "passes/parking.h"

#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// The uses of `input` from `join` on; none if it is needed after the call in any case.
std::vector<use_operand_p> last_uses(tree input, basic_block join, basic_block call_block) {
  std::vector<use_operand_p> inside;
  for (use_operand_p use : real_uses(input))
    if (dominated_by_p(CDI_DOMINATORS, reading_block(use), join))
      inside.push_back(use);
    else if (!dominated_by_p(CDI_DOMINATORS, call_block, reading_block(use)))
      return {};
  return inside;
}

} // namespace

void park_inputs(const std::vector<tree> &inputs, basic_block join, gcall *call) {
  const auto follows_call = [&](edge e) {
    return dominated_by_p(CDI_DOMINATORS, e->src, gimple_bb(call));
  };
  const auto failed = std::find_if(begin(join->preds), end(join->preds), follows_call);
  if (failed == end(join->preds) || loop_outer(join->loop_father))
    return;
  MemorySsa memory;
  for (tree input : inputs) {
    const std::vector<use_operand_p> uses = last_uses(input, join, gimple_bb(call));
    if (uses.empty() || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(input) ||
        (SSA_NAME_IS_DEFAULT_DEF(input) && VAR_P(SSA_NAME_VAR(input))))
      continue;
    tree slot = create_tmp_var(TREE_TYPE(input), "parked");
    TREE_THIS_VOLATILE(slot) = TREE_SIDE_EFFECTS(slot) = true;
    tree back = duplicate_ssa_name(input, nullptr);
    memory.stage(Point::before(call), gimple_build_assign(slot, input)).value();
    memory.stage(Point::end_of((*failed)->src), gimple_build_assign(back, slot)).value();
    gphi *phi = create_phi_node(duplicate_ssa_name(input, nullptr), join);
    for (edge e : join->preds)
      add_phi_arg(phi, e == *failed ? back : input, e, UNKNOWN_LOCATION);
    for (use_operand_p use : uses)
      SET_USE(use, gimple_phi_result(phi));
  }
  memory.commit();
}

} // namespace ssaopt
