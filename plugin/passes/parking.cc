#include "passes/parking.h"

#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// The uses of `input` in the region; none if it is needed after the call in any case.
std::vector<use_operand_p> last_uses(tree input, const Region &region, basic_block call_block) {
  std::vector<use_operand_p> inside;
  for (use_operand_p use : real_uses(input))
    if (region.contains(gimple_bb(USE_STMT(use))))
      inside.push_back(use);
    else if (!dominated_by_p(CDI_DOMINATORS, call_block, reading_block(use)))
      return {};
  return inside;
}

} // namespace

void park_inputs(const Region &original, gcall *call) {
  basic_block join = original.entries()[0]->src;
  const auto follows_call = [&](edge e) {
    return dominated_by_p(CDI_DOMINATORS, e->src, gimple_bb(call));
  };
  const auto failed = std::find_if(begin(join->preds), end(join->preds), follows_call);
  if (failed == end(join->preds) || loop_outer(join->loop_father))
    return;
  MemorySsa memory;
  for (tree input : original.boundary().inputs) {
    const std::vector<use_operand_p> uses = last_uses(input, original, gimple_bb(call));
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
