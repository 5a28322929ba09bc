#include "poly/model/invariants.h"

#include "alias/address.h"
#include "ssaopt/ranges.h"

namespace ssaopt::poly {

Fixed Invariants::of(tree value) {
  if (TREE_CODE(value) != SSA_NAME || !outline_.contains(defining_block(value)))
    return Fixed::Yes;
  if (const auto known = known_.find(value); known != known_.end())
    return known->second;
  const Fixed fixed = classify(SSA_NAME_DEF_STMT(value));
  return known_[value] = fixed;
}

Fixed Invariants::classify(gimple *definition) {
  if (is_a<gphi *>(definition) || gimple_vdef(definition))
    return Fixed::No;
  Fixed fixed = Fixed::Yes;
  ssa_op_iter iterator;
  tree operand;
  FOR_EACH_SSA_TREE_OPERAND (operand, definition, iterator, SSA_OP_USE)
    fixed = std::min(fixed, of(operand));
  return fixed != Fixed::No && gimple_vuse(definition) ? std::min(fixed, of_memory(definition))
                                                       : fixed;
}

Fixed Invariants::of_memory(gimple *load) {
  Fixed fixed = Fixed::Yes;
  for (const Definition &definition : walker_.definitions_of(load).definitions) {
    if (!definition.stmt || !outline_.contains(gimple_bb(definition.stmt)))
      continue;
    // The guard knows where assignments write, but not where errno is.
    const bool may_be_errno = is_gimple_call(definition.stmt) &&
                              !block_write_destination(definition.stmt) &&
                              stmt_may_clobber_ref_p(definition.stmt, gimple_assign_rhs1(load));
    if (definition.kind != Definition::Kind::Possible || may_be_errno ||
        gimple_clobber_p(definition.stmt))
      return Fixed::No;
    fixed = Fixed::IfDisjoint;
  }
  return fixed;
}

tree Invariants::stored_value(tree reference, gimple *load) {
  // Each store that is found dominates the statement before it, so this ends.
  tree source = reference;
  for (gimple *reader = load;;) {
    const std::vector<Definition> found =
        walker_.definitions_of(source, gimple_vuse(reader)).definitions;
    gimple *store =
        found.size() == 1 && found[0].kind == Definition::Kind::Exact ? found[0].stmt : nullptr;
    if (!store || !outline_.contains(gimple_bb(store)) || !gimple_assign_single_p(store) ||
        gimple_clobber_p(store) ||
        !flow_bb_inside_loop_p(gimple_bb(store)->loop_father, gimple_bb(load)))
      return NULL_TREE;
    source = gimple_assign_rhs1(store);
    if (!auto_var_p(source) || is_gimple_reg(source))
      return types_compatible_p(TREE_TYPE(reference), TREE_TYPE(source)) ? source : NULL_TREE;
    reader = store;
  }
}

bool Invariants::rereads_argument(gimple *load) const {
  basic_block header = outline_.blocks[0];
  tree reference = gimple_assign_rhs1(load);
  tree pointer = TREE_CODE(reference) == MEM_REF ? TREE_OPERAND(reference, 0) : NULL_TREE;
  if (!lang_GNU_Fortran() || !pointer || TREE_CODE(pointer) != SSA_NAME ||
      !SSA_NAME_IS_DEFAULT_DEF(pointer) || TREE_CODE(TREE_TYPE(pointer)) != REFERENCE_TYPE)
    return false;
  const std::vector<use_operand_p> uses = real_uses(pointer);
  return std::ranges::any_of(uses, [&](use_operand_p use) {
    gimple *other = USE_STMT(use);
    return gimple_assign_load_p(other) && operand_equal_p(gimple_assign_rhs1(other), reference) &&
           gimple_bb(other) != header && dominated_by_p(CDI_DOMINATORS, header, gimple_bb(other));
  });
}

void Invariants::collect(tree value, std::unordered_set<gimple *> &statements) const {
  if (COMPARISON_CLASS_P(value)) {
    collect(TREE_OPERAND(value, 0), statements);
    collect(TREE_OPERAND(value, 1), statements);
  }
  if (TREE_CODE(value) != SSA_NAME || !outline_.contains(defining_block(value)) ||
      !statements.insert(SSA_NAME_DEF_STMT(value)).second)
    return;
  ssa_op_iter iterator;
  tree operand;
  FOR_EACH_SSA_TREE_OPERAND (operand, SSA_NAME_DEF_STMT(value), iterator, SSA_OP_USE)
    collect(operand, statements);
}

} // namespace ssaopt::poly
