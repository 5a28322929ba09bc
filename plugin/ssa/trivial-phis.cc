#include "ssa/trivial-phis.h"

namespace ssaopt {
namespace {

bool can_replace(tree result, tree value) {
  if (TREE_CODE(value) != SSA_NAME)
    return false;
  return virtual_operand_p(result) ||
         (!SSA_NAME_OCCURS_IN_ABNORMAL_PHI(result) && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value));
}

/// Loop-closed SSA needs its one-argument PHIs.
bool closes_loop(gphi *phi, tree value) {
  if (!current_loops || !loops_state_satisfies_p(LOOP_CLOSED_SSA) || virtual_operand_p(value))
    return false;
  basic_block definition = gimple_bb(SSA_NAME_DEF_STMT(value));
  return definition && !flow_bb_inside_loop_p(definition->loop_father, gimple_bb(phi));
}

} // namespace

gphi *live_phi(tree name) {
  return SSA_NAME_IN_FREE_LIST(name) ? nullptr : dyn_cast<gphi *>(SSA_NAME_DEF_STMT(name));
}

std::vector<tree> replace_name(tree from, tree to) {
  std::vector<tree> changed;
  if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(from))
    SSA_NAME_OCCURS_IN_ABNORMAL_PHI(to) = true;
  imm_use_iterator iterator;
  gimple *user;
  use_operand_p use;
  FOR_EACH_IMM_USE_STMT (user, iterator, from) {
    FOR_EACH_IMM_USE_ON_STMT (use, iterator)
      SET_USE(use, to);
    if (is_a<gphi *>(user))
      changed.push_back(gimple_phi_result(user));
  }
  return changed;
}

void remove_trivial_phis(std::vector<tree> candidates) {
  while (!candidates.empty()) {
    tree result = candidates.back();
    candidates.pop_back();
    gphi *phi = live_phi(result);
    tree value = phi ? degenerate_phi_result(phi) : NULL_TREE;
    if (!value || !can_replace(result, value) || closes_loop(phi, value))
      continue;
    const std::vector<tree> changed = replace_name(result, value);
    candidates.insert(candidates.end(), changed.begin(), changed.end());
    gimple_stmt_iterator iterator = gsi_for_stmt(phi);
    remove_phi_node(&iterator, true);
  }
}

} // namespace ssaopt
