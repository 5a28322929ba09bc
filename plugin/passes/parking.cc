// Keeps a fast path's call from costing the original loops anything.
//
// They may still run after it, so their inputs live across it. GCC then gives those registers that
// the function must save on entry, even for the smallest nest. Parked on the stack around the call,
// they need none.
//
// This comes after all of GCC's optimisations on GIMPLE. Those would know nothing of a parked
// value, and one volatile load makes every pointer of the function point anywhere.
#include "passes/generated-function.h"
#include "passes/pass.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// The numbers and pointers that are set before `call`, which is in no loop, and used after it.
std::vector<tree> live_across(gcall *call) {
  std::vector<tree> live;
  const auto note = [&](tree name) {
    if (TREE_CODE(name) != SSA_NAME || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) ||
        !(INTEGRAL_TYPE_P(TREE_TYPE(name)) || POINTER_TYPE_P(TREE_TYPE(name)) ||
          SCALAR_FLOAT_TYPE_P(TREE_TYPE(name))) ||
        std::ranges::contains(live, name))
      return;
    gimple *definition = SSA_NAME_DEF_STMT(name);
    if (SSA_NAME_IS_DEFAULT_DEF(name)
            ? TREE_CODE(SSA_NAME_VAR(name)) == PARM_DECL
            : definition != call && stmt_dominates_stmt_p(definition, call))
      live.push_back(name);
  };
  std::vector<basic_block> blocks{gimple_bb(call)};
  std::unordered_set<basic_block> seen;
  for (size_t next = 0; next < blocks.size(); ++next) {
    for (gimple_stmt_iterator at = next ? gsi_start_bb(blocks[next]) : gsi_for_stmt(call);
         !gsi_end_p(at); gsi_next(&at)) {
      ssa_op_iter iterator;
      tree name;
      if (gsi_stmt(at) != call && !is_gimple_debug(gsi_stmt(at)))
        FOR_EACH_SSA_TREE_OPERAND (name, gsi_stmt(at), iterator, SSA_OP_USE)
          note(name);
    }
    for (edge e : blocks[next]->succs)
      if (e->dest != EXIT_BLOCK_PTR_FOR_FN(cfun)) {
        for (gphi *phi : phis(e->dest))
          note(PHI_ARG_DEF_FROM_EDGE(phi, e));
        if (seen.insert(e->dest).second)
          blocks.push_back(e->dest);
      }
  }
  return live;
}

void park(tree name, gcall *call) {
  tree slot = create_tmp_var(TREE_TYPE(name), "parked");
  TREE_THIS_VOLATILE(slot) = TREE_SIDE_EFFECTS(slot) = true;
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_before(&at, gimple_build_assign(slot, name), GSI_SAME_STMT);
  gassign *reload = gimple_build_assign(NULL_TREE, slot);
  create_new_def_for(name, reload, gimple_assign_lhs_ptr(reload));
  gsi_insert_after(&at, reload, GSI_SAME_STMT);
}

} // namespace

unsigned run_parking(Settings &settings) {
  settings.wants_parking = false;
  // Past these the function is so large that saving registers costs it nothing to speak of.
  constexpr size_t most_calls = 32;
  constexpr size_t most_values = 24;
  std::vector<gcall *> calls;
  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (auto *call = dyn_cast<gcall *>(stmt); call && is_generated(gimple_call_fndecl(call)) &&
                                                !loop_outer(block->loop_father) &&
                                                !stmt_ends_bb_p(call))
        calls.push_back(call);
  if (calls.empty() || calls.size() > most_calls)
    return 0;
  calculate_dominance_info(CDI_DOMINATORS);
  for (gcall *call : calls) {
    if (const std::vector<tree> live = live_across(call); live.size() <= most_values)
      for (tree name : live)
        park(name, call);
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa);
  }
  free_dominance_info(CDI_DOMINATORS);
  return 0;
}

} // namespace ssaopt
