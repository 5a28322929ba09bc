#include "ssa/clone.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

using BlockSet = std::unordered_set<basic_block>;

/// Tells GCC's block copier which loop each copy belongs to.
void copy_loops(const std::vector<basic_block> &blocks, const BlockSet &members) {
  const auto is_inside = [&](class loop *loop) {
    return members.contains(loop->header) &&
           std::all_of(begin(loop->header->preds), end(loop->header->preds), [&](edge e) {
             return members.contains(e->src) || !flow_bb_inside_loop_p(loop, e->src);
           });
  };
  for (basic_block block : blocks)
    if (class loop *loop = block->loop_father;
        loop->header == block && is_inside(loop) && !is_inside(loop_outer(loop)))
      duplicate_subloops(loop, duplicate_loop(loop, loop_outer(loop)));
}

/// GCC's copier has made a new name for each definition, and left it as the current one.
void record_names(basic_block block, Clone &clone) {
  for (gphi *phi : phis(block))
    clone.names[gimple_phi_result(phi)] = get_current_def(gimple_phi_result(phi));
  for (gimple *stmt : statements(block)) {
    ssa_op_iter iterator;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_ALL_DEFS)
      clone.names[name] = get_current_def(name);
  }
}

void copy_arguments(edge original, edge copy, const Clone &clone, bool with_memory) {
  auto target = phis(copy->dest).begin();
  for (gphi *phi : phis(original->dest)) {
    if (with_memory || !virtual_operand_p(gimple_phi_result(phi)))
      add_phi_arg(*target, clone.of(PHI_ARG_DEF_FROM_EDGE(phi, original)), copy,
                  gimple_phi_arg_location_from_edge(phi, original));
    ++target;
  }
}

} // namespace

Checked<> check_clonable(std::vector<basic_block> blocks) {
  if (!can_copy_bbs_p(blocks.data(), blocks.size()))
    return Refusal{Reason::InvalidStatement, "a block holds code that cannot be duplicated"};
  return {};
}

Clone clone_blocks(std::vector<basic_block> blocks, edge original_entry, edge entry) {
  const BlockSet members(blocks.begin(), blocks.end());
  std::vector<tree> entering;
  for (gphi *phi : phis(blocks[0]))
    entering.push_back(PHI_ARG_DEF_FROM_EDGE(phi, original_entry));

  Clone clone;
  clone.blocks.resize(blocks.size());
  initialize_original_copy_tables();
  if (!loops_state_satisfies_p(LOOPS_NEED_FIXUP))
    copy_loops(blocks, members);
  copy_bbs(blocks.data(), blocks.size(), clone.blocks.data(), nullptr, 0, nullptr, nullptr,
           entry->src, dom_info_available_p(CDI_DOMINATORS));
  for (basic_block block : blocks)
    record_names(block, clone);
  if (need_ssa_update_p(cfun))
    delete_update_ssa();

  for (size_t i = 0; i < blocks.size(); ++i) {
    for (gimple *stmt : statements(clone.blocks[i])) {
      ssa_op_iter iterator;
      use_operand_p use;
      FOR_EACH_SSA_USE_OPERAND (use, stmt, iterator, SSA_OP_ALL_USES)
        SET_USE(use, clone.of(USE_FROM_PTR(use)));
    }
    for (edge e : blocks[i]->succs) {
      const bool stays = members.contains(e->dest);
      edge copy = find_edge(clone.blocks[i], stays ? get_bb_copy(e->dest) : e->dest);
      redirect_edge_var_map_clear(copy);
      copy_arguments(e, copy, clone, stays);
    }
  }
  free_original_copy_tables();
  for (basic_block block : blocks)
    for (tree name : names_defined_in(block))
      reset_debug_uses(name, [&](basic_block user) { return !members.contains(user); });

  redirect_edge_and_branch(entry, clone.blocks[0]);
  redirect_edge_var_map_clear(entry);
  auto value = entering.begin();
  for (gphi *phi : phis(clone.blocks[0]))
    add_phi_arg(phi, *value++, entry, UNKNOWN_LOCATION);
  return clone;
}

} // namespace ssaopt
