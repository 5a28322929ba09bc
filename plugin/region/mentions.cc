#include "region/mentions.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

using Visit = const std::function<void(tree)>;

tree visit_local(tree *operand, int *descend, void *visit) {
  *descend = !TYPE_P(*operand);
  if (SSA_VAR_P(*operand) && DECL_P(*operand) && auto_var_in_fn_p(*operand, current_function_decl))
    (*static_cast<Visit *>(visit))(*operand);
  return NULL_TREE;
}

/// The blocks in which a local is mentioned, and whether its life has ended when they end.
using LastWords = std::unordered_map<basic_block, bool>;

bool outlives(const Region &region, const LastWords &ended) {
  std::vector<basic_block> alive;
  for (const auto &[block, is_dead] : ended)
    if (!is_dead)
      alive.push_back(block);
  std::unordered_set<basic_block> seen;
  while (!alive.empty()) {
    basic_block block = alive.back();
    alive.pop_back();
    for (edge e : block->succs)
      if (!region.contains(e->dest))
        return true;
      else if (!ended.contains(e->dest) && seen.insert(e->dest).second)
        alive.push_back(e->dest);
  }
  return false;
}

} // namespace

void for_each_local(gimple *stmt, Visit &visit) {
  void *data = const_cast<std::function<void(tree)> *>(&visit);
  if (auto *phi = dyn_cast<gphi *>(stmt))
    for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
      walk_tree(gimple_phi_arg_def_ptr(phi, i), visit_local, data, nullptr);
  else if (!is_gimple_debug(stmt))
    for (unsigned i = 0; i < gimple_num_ops(stmt); ++i)
      walk_tree(gimple_op_ptr(stmt, i), visit_local, data, nullptr);
}

bool names_handlers(const gimple *stmt) {
  return gimple_call_builtin_p(stmt, BUILT_IN_EH_POINTER) ||
         gimple_call_builtin_p(stmt, BUILT_IN_EH_FILTER) ||
         gimple_call_builtin_p(stmt, BUILT_IN_EH_COPY_VALUES);
}

std::vector<eh_region> handled_regions(gimple *stmt) {
  if (const auto *resume = dyn_cast<gresx *>(stmt))
    return {get_eh_region_from_number(gimple_resx_region(resume))};
  if (const auto *dispatch = dyn_cast<geh_dispatch *>(stmt))
    return {get_eh_region_from_number(gimple_eh_dispatch_region(dispatch))};
  std::vector<eh_region> regions;
  if (names_handlers(stmt))
    for (unsigned i = 0; i < gimple_call_num_args(stmt); ++i)
      regions.push_back(
          get_eh_region_from_number(static_cast<int>(tree_to_shwi(gimple_call_arg(stmt, i)))));
  return regions;
}

void Mentions::add(const std::vector<basic_block> &blocks, int sign) {
  const std::function<void(tree)> count_local = [&](tree local) {
    const auto [entry, is_new] = counts_.try_emplace(local, 0);
    entry->second += sign;
    if (is_new)
      locals_.push_back(local);
  };
  for (basic_block block : blocks) {
    for (gphi *phi : phis(block))
      for_each_local(phi, count_local);
    for (gimple *stmt : statements(block)) {
      for_each_local(stmt, count_local);
      for (eh_region region : handled_regions(stmt))
        counts_[region] += sign;
      if (const int pad = lookup_stmt_eh_lp(stmt); pad > 0)
        counts_[get_eh_region_from_lp_number(pad)] += sign;
    }
  }
}

int Mentions::of(const void *thing) const {
  const auto count = counts_.find(thing);
  return count == counts_.end() ? 0 : count->second;
}

std::vector<tree> shared_locals(const Region &region, const Mentions &inside, const Mentions &all) {
  std::unordered_map<tree, LastWords> last_words;
  for (basic_block block : region.blocks()) {
    for (gphi *phi : phis(block))
      for_each_local(phi, [&](tree local) { last_words[local][block] = false; });
    for (gimple *stmt : statements(block))
      for_each_local(stmt, [&](tree local) {
        last_words[local][block] =
            gimple_clobber_p(stmt, CLOBBER_STORAGE_END) && gimple_assign_lhs(stmt) == local;
      });
  }
  std::vector<tree> shared;
  for (tree local : inside.locals())
    if (!VAR_P(local) || all.of(local) != inside.of(local) ||
        outlives(region, last_words.at(local)))
      shared.push_back(local);
  return shared;
}

} // namespace ssaopt
