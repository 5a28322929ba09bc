#include "alias/storage.h"

#include "alias/address.h"

namespace ssaopt {
namespace {

bool may_point_to(tree pointer, tree decl) {
  if (!may_be_aliased(decl))
    return false;
  const ptr_info_def *info =
      pointer && TREE_CODE(pointer) == SSA_NAME ? SSA_NAME_PTR_INFO(pointer) : nullptr;
  return !info || pt_solution_includes(const_cast<pt_solution *>(&info->pt), decl);
}

bool is_variable(tree node) {
  return VAR_P(node) || TREE_CODE(node) == PARM_DECL || TREE_CODE(node) == RESULT_DECL;
}

} // namespace

Storage Storage::of_reference(tree reference) {
  Storage storage;
  storage.alias_set = flag_strict_aliasing ? get_alias_set(reference) : 0;
  tree base = get_base_address(reference);
  if (is_variable(base)) {
    storage.decl = base;
  } else if (TREE_CODE(base) == MEM_REF) {
    storage.pointer = TREE_OPERAND(base, 0);
    storage.in_restrict_scope = MR_DEPENDENCE_CLIQUE(base) == 1;
    storage.restrict_base = storage.in_restrict_scope ? MR_DEPENDENCE_BASE(base) : 0;
  }
  return storage;
}

Storage Storage::of_pointer(tree pointer) {
  Storage storage;
  if (TREE_CODE(pointer) == ADDR_EXPR)
    storage = of_reference(TREE_OPERAND(pointer, 0));
  else
    storage.pointer = pointer;
  storage.alias_set = 0;
  return storage;
}

std::optional<Storage> Storage::written_by(gimple *stmt) {
  if (gimple_assign_single_p(stmt))
    return of_reference(gimple_assign_lhs(stmt));
  if (tree destination = block_write_destination(stmt))
    return of_pointer(destination);
  return std::nullopt;
}

bool Storage::is_private() const {
  return decl && !is_global_var(decl) && !may_be_aliased(decl);
}

bool may_share_object(const Storage &a, const Storage &b) {
  if (a.decl && b.decl)
    return compare_base_decls(a.decl, b.decl) != 0;
  if (a.decl || b.decl)
    return a.decl ? may_point_to(b.pointer, a.decl) : may_point_to(a.pointer, b.decl);
  if (a.in_restrict_scope && b.in_restrict_scope && a.restrict_base != b.restrict_base)
    return false;
  return !a.pointer || !b.pointer || ptr_derefs_may_alias_p(a.pointer, b.pointer);
}

bool may_read_from(const Storage &load, const Storage &store) {
  const bool same_variable = load.decl && load.decl == store.decl;
  // GCC lets a union be read through another member than was written; such accesses get set 0 or
  // the union's set, which conflict.
  return same_variable ||
         (alias_sets_conflict_p(load.alias_set, store.alias_set) && may_share_object(load, store));
}

} // namespace ssaopt
