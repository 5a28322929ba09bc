#include "ssaopt/promotion.h"

#include "alias/address.h"
#include "alias/storage.h"
#include "ssa/branch.h"
#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

tree find_inner_name(tree *operand, int *descend, void *region) {
  *descend = !TYPE_P(*operand);
  const bool is_inner = TREE_CODE(*operand) == SSA_NAME &&
                        static_cast<const Region *>(region)->contains(defining_block(*operand));
  return is_inner ? *operand : NULL_TREE;
}

bool is_exactly(gimple *stmt, tree reference) {
  if (!gimple_assign_single_p(stmt) || gimple_has_volatile_ops(stmt) || stmt_ends_bb_p(stmt))
    return false;
  tree accessed = gimple_vdef(stmt) ? gimple_assign_lhs(stmt) : gimple_assign_rhs1(stmt);
  const std::optional<Footprint> one = Footprint::of_reference(accessed);
  const std::optional<Footprint> other = Footprint::of_reference(reference);
  return one && other && one->address.same_terms(other->address) &&
         one->first_bit == other->first_bit && one->bits == other->bits &&
         types_compatible_p(TREE_TYPE(accessed), TREE_TYPE(reference)) &&
         reverse_storage_order_for_component_p(accessed) ==
             reverse_storage_order_for_component_p(reference);
}

/// An exception that leaves the function would skip the final store.
bool may_touch(gimple *stmt, tree reference) {
  return stmt_may_clobber_ref_p(stmt, reference) || ref_maybe_used_by_stmt_p(stmt, reference) ||
         (stmt_could_throw_p(cfun, stmt) && !Storage::of_reference(reference).is_private());
}

bool always_runs(gimple *access, const Region &region) {
  for (gimple *stmt : statements(region.header()))
    if (stmt == access || (is_gimple_call(stmt) && gimple_has_side_effects(stmt)))
      return stmt == access;
  return false;
}

Checked<std::vector<gimple *>> find_accesses(Region &region, tree reference) {
  if (!is_gimple_reg_type(TREE_TYPE(reference)) || TREE_THIS_VOLATILE(reference))
    return Refusal{Reason::TypeMismatch, "the location is volatile, or no register can hold it"};
  if (walk_tree(&reference, find_inner_name, &region, nullptr))
    return Refusal{Reason::NotAffine, "the address is computed inside the region"};
  for (edge e : region.exits())
    if ((e->flags & EDGE_COMPLEX) || e->dest->index == EXIT_BLOCK)
      return Refusal{Reason::AbnormalEdge,
                     "the region is left by a return, an exception or an abnormal edge"};
  std::vector<gimple *> accesses;
  for (basic_block block : region.blocks())
    for (gimple *stmt : statements(block))
      if (gimple_vuse(stmt) && is_exactly(stmt, reference))
        accesses.push_back(stmt);
      else if (gimple_vuse(stmt) && may_touch(stmt, reference))
        return Refusal{Reason::SideEffect,
                       "the statement on " + line_of(stmt) + " may touch the location"};
  if (tree_could_trap_p(reference) && (accesses.empty() || !always_runs(accesses[0], region)))
    return Refusal{Reason::SideEffect, "loading the location ahead of the region could fault"};
  return accesses;
}

} // namespace

Checked<> promote(Region region, tree reference) {
  // The `restrict` of an inlined function holds for one iteration only.
  reference = unshare_expr(reference);
  tree base = reference;
  while (handled_component_p(base))
    base = TREE_OPERAND(base, 0);
  if (TREE_CODE(base) == MEM_REF && MR_DEPENDENCE_CLIQUE(base) > 1)
    MR_DEPENDENCE_CLIQUE(base) = MR_DEPENDENCE_BASE(base) = 0;

  Checked<std::vector<gimple *>> accesses = find_accesses(region, reference);
  if (!accesses)
    return accesses.refusal();
  const std::vector<edge> exits = region.exits();
  Checked<edge> entry = region.split_header();
  if (!entry)
    return entry.refusal();

  MemorySsa memory;
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(reference));
  Local cell(type, "promoted");
  Local changed(boolean_type_node, "changed");
  const Point start = *Point::on(*entry);
  tree initial = make_ssa_name(type);
  memory.insert(start, gimple_build_assign(initial, unshare_expr(reference))).value();
  cell.write(start, initial).value();
  changed.write(start, boolean_false_node).value();

  bool is_written = false;
  for (gimple *access : *accesses) {
    const Point here = Point::before(access);
    if (gimple_vdef(access)) {
      is_written = true;
      cell.write(here, gimple_assign_rhs1(access)).value();
      changed.write(here, boolean_true_node).value();
      memory.remove(access).value();
    } else {
      tree value = cell.value_at(here);
      memory.replace(access, gimple_build_assign(gimple_assign_lhs(access), value)).value();
    }
  }
  for (edge e : is_written ? exits : std::vector<edge>()) {
    const Point end = Point::end_of(split_edge(e));
    const Point then = add_branch(end, changed.read(end), profile_probability::likely()).then;
    memory.insert(then, gimple_build_assign(unshare_expr(reference), cell.read(then))).value();
  }
  return {};
}

} // namespace ssaopt
