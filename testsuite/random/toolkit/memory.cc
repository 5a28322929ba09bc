#include "checks.h"

#include "ssaopt/memory-ssa.h"
#include "ssaopt/region.h"

namespace checks {
namespace {

std::map<gimple *, std::set<gimple *>> reaching_stores() {
  std::map<gimple *, std::set<gimple *>> stores;
  for (gimple *stmt : all_statements())
    if (gimple_vuse(stmt))
      stores[stmt] = definitions_behind(gimple_vuse(stmt));
  return stores;
}

void compare_with_rebuild() {
  verify_function();
  const auto kept = reaching_stores();
  for (gphi *phi : phis_of(gimple_vop(cfun))) {
    mark_virtual_phi_result_for_renaming(phi);
    gimple_stmt_iterator at = gsi_for_stmt(phi);
    remove_phi_node(&at, true);
  }
  mark_virtual_operands_for_renaming(cfun);
  update_ssa(TODO_update_ssa_only_virtuals);
  expect(kept == reaching_stores(), "a rebuild from scratch finds the same stores");
}

/// Makes one edit, and checks the operands and the list of inserted PHIs.
void checked_edit(MemorySsa &memory, const std::function<bool()> &edit) {
  tree vop = gimple_vop(cfun);
  const std::unordered_set<tree> trivial = trivial_phis_of(vop);
  std::set<tree> old;
  for (gphi *phi : phis_of(vop))
    old.insert(gimple_phi_result(phi));
  if (!edit())
    return;
  std::multiset<gphi *> created;
  for (gphi *phi : phis_of(vop))
    if (!old.contains(gimple_phi_result(phi)))
      created.insert(phi);
  const std::vector<gphi *> listed = memory.inserted_phis();
  expect(created == std::multiset<gphi *>(listed.begin(), listed.end()),
         "exactly the new PHIs are listed");
  verify_versions(vop, trivial);
}

gimple *random_access(Random &random, tree variable) {
  switch (random.below(4)) {
  case 0:
    return gimple_build_assign(make_ssa_name(integer_type_node), variable);
  case 1:
    return gimple_build_call(builtin_decl_explicit(BUILT_IN_MEMSET), 3,
                             build_fold_addr_expr(variable), integer_zero_node, size_one_node);
  default:
    return gimple_build_assign(variable, integer_one_node);
  }
}

void edit_statements(Random &random, tree variable, std::vector<gimple *> &own) {
  MemorySsa memory;
  const size_t kind = own.empty() ? 0 : random.below(6);
  std::vector<Point> points;
  for (size_t i = kind == 5 ? 2 + random.below(4) : 1; i > 0; --i)
    points.push_back(random.point());
  checked_edit(memory, [&] {
    if (kind == 2) {
      std::swap(own[random.below(own.size())], own.back());
      memory.remove(own.back()).value();
      own.pop_back();
    } else if (kind == 3) {
      memory.move(random.among(own), points[0]).value();
    } else if (kind == 4) {
      memory.state_at(points[0]);
    } else {
      for (Point point : points) {
        own.push_back(random_access(random, variable));
        memory.stage(point, own.back()).value();
      }
      memory.commit();
    }
    return true;
  });
}

/// Leaves only accesses to `variable` and tests of constants, so that any edge is valid.
void strip_real_values() {
  for (basic_block block : all_blocks()) {
    for (gphi *phi : phis(block))
      if (gimple_stmt_iterator at = gsi_for_stmt(phi); !virtual_operand_p(gimple_phi_result(phi)))
        remove_phi_node(&at, false);
    for (gimple *stmt : statements(block)) {
      gimple_stmt_iterator at = gsi_for_stmt(stmt);
      if (auto *test = dyn_cast<gcond *>(stmt)) {
        gimple_cond_make_true(test);
      } else if (auto *choice = dyn_cast<gswitch *>(stmt)) {
        gimple_switch_set_index(choice, build_zero_cst(TREE_TYPE(gimple_switch_index(choice))));
      } else if (auto *exit = dyn_cast<greturn *>(stmt)) {
        gimple_return_set_retval(exit, NULL_TREE);
      } else if (!is_a<glabel *>(stmt) && !stmt_ends_bb_p(stmt)) {
        unlink_stmt_vdef(stmt);
        gsi_remove(&at, true);
        continue;
      }
      update_stmt(stmt);
    }
  }
  tree name;
  unsigned version;
  FOR_EACH_SSA_NAME (version, name, cfun)
    if (!SSA_NAME_IS_DEFAULT_DEF(name) && !gimple_bb(SSA_NAME_DEF_STMT(name)))
      release_ssa_name(name);
}

bool stays_reachable_without(edge cut) {
  std::set<basic_block> seen;
  for (std::vector<basic_block> work{ENTRY_BLOCK_PTR_FOR_FN(cfun)}; !work.empty();) {
    basic_block block = work.back();
    work.pop_back();
    for (edge e : block->succs)
      if (e != cut && seen.insert(e->dest).second)
        work.push_back(e->dest);
  }
  return seen.contains(cut->dest);
}

bool edit_edge(Random &random, MemorySsa &memory) {
  basic_block from = random.among(all_blocks());
  basic_block to = random.among(all_blocks());
  if (EDGE_COUNT(from->succs) == 0)
    return false;
  edge e = EDGE_SUCC(from, random.below(EDGE_COUNT(from->succs)));
  const size_t kind = random.below(4);
  if (kind == 0 && (e->flags & EDGE_FALLTHRU) && !Point::end_of(from).next() &&
      !find_edge(from, to)) {
    memory.add_edge(from, to, EDGE_FALSE_VALUE).value();
    e->flags = EDGE_TRUE_VALUE;
    Point::end_of(from).insert(
        gimple_build_cond(EQ_EXPR, integer_one_node, integer_one_node, NULL_TREE, NULL_TREE));
    return true;
  }
  if (!stays_reachable_without(e) || e->dest->index == EXIT_BLOCK)
    return false;
  if (kind == 1 && (e->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE))) {
    memory.remove_edge(e).value();
    gimple_stmt_iterator test = gsi_last_nondebug_bb(from);
    gsi_remove(&test, true);
    single_succ_edge(from)->flags = EDGE_FALLTHRU;
    return true;
  }
  if (kind == 2)
    return static_cast<bool>(memory.redirect_edge(e, to));
  std::vector<basic_block> blocks{e->dest};
  for (edge next : e->dest->succs)
    if (next->dest->index != EXIT_BLOCK && next->dest != e->dest && single_pred_p(next->dest))
      blocks.push_back(next->dest);
  return static_cast<bool>(memory.clone(e, blocks));
}

unsigned run_sequences(Random &random, bool with_edges) {
  constexpr unsigned sequences = 10;
  tree variable = create_tmp_var(integer_type_node, "probe");
  TREE_ADDRESSABLE(variable) = true;
  std::vector<gimple *> own;
  for (unsigned sequence = 0; sequence < sequences; ++sequence) {
    if (random.below(2))
      free_dominance_info(CDI_DOMINATORS);
    for (size_t edits = 1 + random.below(with_edges ? 12 : 6); edits > 0; --edits)
      if (MemorySsa memory; with_edges && random.below(3))
        checked_edit(memory, [&] { return edit_edge(random, memory); });
      else
        edit_statements(random, variable, own);
    repair_loops();
    compare_with_rebuild();
  }
  return sequences;
}

} // namespace

unsigned check_memory(Random &random) {
  return run_sequences(random, false);
}

unsigned check_edges(Random &random) {
  const std::vector<basic_block> blocks = all_blocks();
  if (cfun->static_chain_decl || std::ranges::any_of(blocks, bb_has_abnormal_pred))
    return 0;
  strip_real_values();
  return run_sequences(random, true);
}

} // namespace checks
