#include "region/remapper.h"

namespace ssaopt {

namespace {

/// A constant offset into a variable. GCC's own test knows only the current function's.
bool is_fixed_place(tree reference) {
  const_tree base = strip_invariant_refs(reference);
  return base && (DECL_P(base) ||
                  (TREE_CODE(base) == MEM_REF && TREE_CODE(TREE_OPERAND(base, 0)) == ADDR_EXPR));
}

} // namespace

Remapper::Remapper(tree parent, tree child, const Scopes &scopes)
    : copy_body_data(), scopes_(scopes) {
  src_fn = parent;
  dst_fn = child;
  src_cfun = DECL_STRUCT_FUNCTION(parent);
  decl_map = &copies_;
  copy_decl = copy_declaration;
  copies_.put(DECL_INITIAL(parent), DECL_INITIAL(child));
  BLOCK_ABSTRACT_ORIGIN(DECL_INITIAL(child)) = BLOCK_ORIGIN(DECL_INITIAL(parent));
}

void Remapper::stand_for(tree parameter, tree original) {
  DECL_NAME(parameter) = DECL_NAME(original);
  DECL_SOURCE_LOCATION(parameter) = DECL_SOURCE_LOCATION(original);
  insert_decl_map(this, original, copy_decl_for_dup_finish(this, original, parameter));
}

void Remapper::share(tree local, tree address) {
  addresses_[local] = address;
  if (DECL_IGNORED_P(local) || TREE_CODE(local) == RESULT_DECL)
    return;
  tree shown = copy_decl_for_dup_finish(
      this, local,
      build_decl(DECL_SOURCE_LOCATION(local), VAR_DECL, DECL_NAME(local), TREE_TYPE(local)));
  // As for a variable-length array, debuggers follow a pointer that has a location but no name.
  tree pointer = create_tmp_var(TREE_TYPE(address), "address");
  DECL_IGNORED_P(pointer) = false;
  DECL_NAMELESS(pointer) = true;
  declare_in_scope(pointer, local);
  tree copy = addresses_[local] = make_ssa_name(pointer);
  gimple_seq_add_stmt_without_update(&prologue_, gimple_build_assign(copy, address));

  SET_DECL_VALUE_EXPR(shown, build_simple_mem_ref(pointer));
  DECL_HAS_VALUE_EXPR_P(shown) = true;
  declare_in_scope(shown, local);
}

tree Remapper::scope(tree original) {
  std::vector<tree> missing;
  for (; original && TREE_CODE(original) == BLOCK && !copies_.get(original);
       original = BLOCK_SUPERCONTEXT(original))
    missing.push_back(original);
  tree outer = original && copies_.get(original) ? *copies_.get(original) : DECL_INITIAL(dst_fn);
  for (; !missing.empty(); missing.pop_back()) {
    tree copy = make_node(BLOCK);
    TREE_USED(copy) = true;
    BLOCK_ABSTRACT_ORIGIN(copy) = BLOCK_ORIGIN(missing.back());
    BLOCK_SOURCE_LOCATION(copy) = BLOCK_SOURCE_LOCATION(missing.back());
    BLOCK_SUPERCONTEXT(copy) = outer;
    BLOCK_CHAIN(copy) = std::exchange(BLOCK_SUBBLOCKS(outer), copy);
    copies_.put(missing.back(), copy);
    outer = copy;
  }
  return outer;
}

location_t Remapper::location(location_t original) {
  tree block = LOCATION_BLOCK(original);
  return block ? set_block(original, scope(block)) : original;
}

void Remapper::declare_in_scope(tree copy, tree original) {
  const auto home = scopes_.find(original);
  if (home == scopes_.end() && TREE_CODE(original) != PARM_DECL)
    return;
  tree block = scope(home == scopes_.end() ? NULL_TREE : home->second);
  DECL_CHAIN(copy) = std::exchange(BLOCK_VARS(block), copy);
}

tree Remapper::copy_declaration(tree original, copy_body_data *data) {
  Remapper &remap = *static_cast<Remapper *>(data);
  if (TREE_CODE(original) == LABEL_DECL) {
    tree label = copy_decl_for_dup_finish(data, original, copy_node(original));
    LABEL_DECL_UID(label) = -1;
    return label;
  }
  if (!SSA_VAR_P(original))
    return copy_decl_for_dup_finish(data, original, copy_node(original));
  tree copy = VAR_P(original) ? copy_decl_for_dup_finish(data, original, copy_node(original))
                              : copy_decl_to_var(original, data);
  DECL_CHAIN(copy) = NULL_TREE;
  DECL_HAS_VALUE_EXPR_P(copy) = DECL_HAS_DEBUG_EXPR_P(copy) = false;
  if (VAR_P(original) && DECL_HAS_DEBUG_EXPR_P(original))
    DECL_IGNORED_P(copy) = true;
  // Scopes list a variable only while it is used, and debug statements are no use.
  if (!remap.for_debug_)
    add_local_decl(cfun, copy);
  remap.declare_in_scope(copy, original);
  return copy;
}

tree Remapper::name(tree original) {
  if (const tree *known = copies_.get(original))
    return *known;
  tree variable = SSA_NAME_VAR(original);
  tree copy = NULL_TREE;
  if (variable && VAR_P(variable) && SSA_NAME_IS_DEFAULT_DEF(original)) {
    copy = get_or_create_ssa_default_def(cfun, decl(variable));
  } else {
    const bool keeps_variable =
        variable && TREE_CODE(variable) != RESULT_DECL && !DECL_IGNORED_P(variable);
    copy = make_ssa_name(keeps_variable ? decl(variable) : remap_type(TREE_TYPE(original), this));
  }
  copies_.put(original, copy);
  return copy;
}

tree Remapper::rewrite(tree *node, int *descend, void *data) {
  Remapper &remap = *static_cast<Remapper *>(data);
  *descend = false;
  if (TREE_CODE(*node) == SSA_NAME) {
    *node = remap.name(*node);
  } else if (const auto address = remap.addresses_.find(*node); address != remap.addresses_.end()) {
    tree local = *node;
    *node = build2(MEM_REF, TREE_TYPE(local), address->second,
                   build_int_cst(TREE_TYPE(address->second), 0));
    TREE_THIS_VOLATILE(*node) = TREE_SIDE_EFFECTS(*node) = TREE_THIS_VOLATILE(local);
    TREE_THIS_NOTRAP(*node) = true;
  } else if (DECL_P(*node)) {
    if (auto_var_in_fn_p(*node, remap.src_fn) ||
        (TREE_CODE(*node) == FIELD_DECL && remap.copies_.get(*node)))
      *node = remap.decl(*node);
  } else if (EXPR_P(*node)) {
    // Constant addresses are shared between statements.
    const bool was_constant =
        TREE_CODE(*node) == ADDR_EXPR && is_fixed_place(TREE_OPERAND(*node, 0));
    tree copy = *node = copy_node(*node);
    if (TREE_TYPE(copy))
      TREE_TYPE(copy) = remap_type(TREE_TYPE(copy), &remap);
    if (TREE_BLOCK(copy))
      TREE_SET_BLOCK(copy, remap.scope(TREE_BLOCK(copy)));
    for (int i = 0; i < TREE_OPERAND_LENGTH(copy); ++i)
      walk_tree(&TREE_OPERAND(copy, i), rewrite, data, nullptr);
    if (TREE_CODE(copy) == ADDR_EXPR)
      recompute_tree_invariant_for_addr_expr(copy);
    if (was_constant && !is_gimple_min_invariant(copy)) {
      *node = make_ssa_name(TREE_TYPE(copy));
      gimple_seq_add_stmt_without_update(&remap.prologue_, gimple_build_assign(*node, copy));
    }
  } else {
    *descend = !TYPE_P(*node) && !CONSTANT_CLASS_P(*node);
  }
  return NULL_TREE;
}

void Remapper::operand(tree &node) {
  walk_tree(&node, rewrite, this, nullptr);
}

void Remapper::operands(gimple *stmt) {
  for (unsigned i = 0; i < gimple_num_ops(stmt); ++i)
    operand(*gimple_op_ptr(stmt, i));
}

tree Remapper::find_unknown(tree *node, int *descend, void *data) {
  Remapper &remap = *static_cast<Remapper *>(data);
  *descend = !TYPE_P(*node);
  const bool is_parents =
      TREE_CODE(*node) == SSA_NAME || (DECL_P(*node) && auto_var_in_fn_p(*node, remap.src_fn));
  return is_parents && (!remap.copies_.get(*node) || remap.addresses_.contains(*node)) ? *node
                                                                                       : NULL_TREE;
}

bool Remapper::debug_bind(gimple *bind) {
  tree variable = gimple_debug_bind_get_var(bind);
  if (TREE_CODE(variable) == LABEL_DECL || addresses_.contains(variable))
    return false;
  for_debug_ = true;
  if (gimple_debug_bind_has_value_p(bind) &&
      walk_tree(gimple_debug_bind_get_value_ptr(bind), find_unknown, this, nullptr))
    gimple_debug_bind_reset_value(bind);
  operands(bind);
  return true;
}

} // namespace ssaopt
