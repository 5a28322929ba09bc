#include "checks.h"

namespace checks {
namespace {

bool is_version(tree name, tree variable) {
  return name && TREE_CODE(name) == SSA_NAME && SSA_NAME_VAR(name) == variable;
}

gphi *phi_in(basic_block block, tree variable) {
  gphi *found = nullptr;
  for (gphi *phi : phis(block))
    if (is_version(gimple_phi_result(phi), variable)) {
      expect(!found, "one PHI to a block");
      found = phi;
    }
  return found;
}

/// Follows every path from the entry, with the version that it carries.
void follow_paths(tree variable) {
  std::set<std::pair<basic_block, tree>> seen;
  std::vector<std::pair<edge, tree>> work{
      {single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)), ssa_default_def(cfun, variable)}};
  while (!work.empty()) {
    auto [e, current] = work.back();
    work.pop_back();
    if (e->dest->index == EXIT_BLOCK)
      continue;
    if (gphi *phi = phi_in(e->dest, variable)) {
      expect(PHI_ARG_DEF_FROM_EDGE(phi, e) == current, "a PHI argument is the current version");
      current = gimple_phi_result(phi);
    }
    if (!seen.emplace(e->dest, current).second)
      continue;
    for (gimple *stmt : statements(e->dest)) {
      ssa_op_iter iterator;
      tree name;
      FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_ALL_USES)
        expect(!is_version(name, variable) || name == current, "a use has the current version");
      FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_ALL_DEFS)
        if (is_version(name, variable))
          current = name;
    }
    for (edge next : e->dest->succs)
      work.emplace_back(next, current);
  }
}

} // namespace

void expect(bool condition, const char *what) {
  if (!condition)
    internal_error("check failed: %s", what);
}

std::vector<gimple *> all_statements() {
  std::vector<gimple *> all;
  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (!is_gimple_debug(stmt))
        all.push_back(stmt);
  return all;
}

Point Random::point() {
  for (;;) {
    basic_block block = among(all_blocks());
    gimple *stmt = among(all_statements());
    const size_t kind = below(5);
    // Only the dispatcher's call may stand in its block.
    basic_block where = kind < 2 ? gimple_bb(stmt) : block;
    if (gimple *last = final_statement(where);
        last && is_gimple_call(last) && gimple_call_internal_p(last, IFN_ABNORMAL_DISPATCHER))
      continue;
    Checked<Point> point = kind == 0   ? Point::before(stmt)
                           : kind == 1 ? Point::after(stmt)
                           : kind == 2 ? Point::start_of(block)
                           : kind == 3
                               ? Point::end_of(block)
                               : Point::on(EDGE_PRED(block, below(EDGE_COUNT(block->preds))));
    if (point)
      return *point;
  }
}

void verify_function() {
  expect(!need_ssa_update_p(cfun), "no update is pending");
  verify_gimple_in_cfg(cfun, true);
  verify_flow_info();
  if (dom_info_available_p(CDI_DOMINATORS))
    verify_dominators(CDI_DOMINATORS);
  verify_ssa(true, true);
  if (!loops_state_satisfies_p(LOOPS_NEED_FIXUP))
    verify_loop_structure();
}

void repair_loops() {
  if (loops_state_satisfies_p(LOOPS_NEED_FIXUP)) {
    calculate_dominance_info(CDI_DOMINATORS);
    fix_loop_structure(nullptr);
  }
}

std::vector<gphi *> phis_of(tree variable) {
  std::vector<gphi *> all;
  for (basic_block block : all_blocks())
    if (gphi *phi = phi_in(block, variable))
      all.push_back(phi);
  return all;
}

std::unordered_set<tree> trivial_phis_of(tree variable) {
  std::unordered_set<tree> trivial;
  for (gphi *phi : phis_of(variable)) {
    std::set<tree> values;
    for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
      values.insert(gimple_phi_arg_def(phi, i));
    values.erase(gimple_phi_result(phi));
    if (values.size() < 2)
      trivial.insert(gimple_phi_result(phi));
  }
  return trivial;
}

void verify_versions(tree variable, const std::unordered_set<tree> &trivial_before) {
  follow_paths(variable);
  for (tree result : trivial_phis_of(variable))
    expect(trivial_before.contains(result), "no PHI is trivial");
}

std::set<gimple *> definitions_behind(tree version) {
  std::set<gimple *> found;
  std::set<tree> seen;
  for (std::vector<tree> work{version}; !work.empty();) {
    tree name = work.back();
    work.pop_back();
    if (!seen.insert(name).second)
      continue;
    if (auto *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(name)))
      for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
        work.push_back(gimple_phi_arg_def(phi, i));
    else
      found.insert(SSA_NAME_IS_DEFAULT_DEF(name) ? nullptr : SSA_NAME_DEF_STMT(name));
  }
  return found;
}

} // namespace checks
