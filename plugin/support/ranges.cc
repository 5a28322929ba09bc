#include "ssaopt/ranges.h"

namespace ssaopt {

std::vector<use_operand_p> real_uses(tree name) {
  std::vector<use_operand_p> uses;
  imm_use_iterator iterator;
  use_operand_p use;
  FOR_EACH_IMM_USE_FAST (use, iterator, name)
    if (!is_gimple_debug(USE_STMT(use)))
      uses.push_back(use);
  return uses;
}

basic_block reading_block(use_operand_p use) {
  if (auto *phi = dyn_cast<gphi *>(USE_STMT(use)))
    return gimple_phi_arg_edge(phi, PHI_ARG_INDEX_FROM_USE(use))->src;
  return gimple_bb(USE_STMT(use));
}

void reset_debug_uses(tree name, const std::function<bool(basic_block)> &where) {
  imm_use_iterator iterator;
  gimple *user;
  FOR_EACH_IMM_USE_STMT (user, iterator, name)
    if (gimple_debug_bind_p(user) && where(gimple_bb(user))) {
      gimple_debug_bind_reset_value(user);
      update_stmt(user);
    }
}

basic_block defining_block(tree name) {
  return SSA_NAME_IS_DEFAULT_DEF(name) ? ENTRY_BLOCK_PTR_FOR_FN(cfun)
                                       : gimple_bb(SSA_NAME_DEF_STMT(name));
}

std::vector<tree> names_defined_in(basic_block block) {
  std::vector<tree> names;
  for (gphi *phi : phis(block))
    if (!virtual_operand_p(gimple_phi_result(phi)))
      names.push_back(gimple_phi_result(phi));
  for (gimple *stmt : statements(block)) {
    ssa_op_iter iterator;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_DEF)
      names.push_back(name);
  }
  return names;
}

void need_dominators() {
  if (!dom_info_available_p(CDI_DOMINATORS))
    calculate_dominance_info(CDI_DOMINATORS);
}

std::vector<basic_block> all_blocks() {
  std::vector<basic_block> blocks;
  blocks.reserve(n_basic_blocks_for_fn(cfun));
  basic_block block;
  FOR_EACH_BB_FN (block, cfun)
    blocks.push_back(block);
  return blocks;
}

std::vector<basic_block> blocks_in_flow_order() {
  std::vector<int> indices(n_basic_blocks_for_fn(cfun));
  auto_bitmap exits;
  bitmap_set_bit(exits, EXIT_BLOCK);
  indices.resize(rev_post_order_and_mark_dfs_back_seme(
      cfun, single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), exits, true, indices.data(), nullptr));
  std::vector<basic_block> blocks;
  blocks.reserve(indices.size());
  for (int index : indices)
    blocks.push_back(BASIC_BLOCK_FOR_FN(cfun, index));
  return blocks;
}

} // namespace ssaopt
