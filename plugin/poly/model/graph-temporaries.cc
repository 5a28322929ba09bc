// The part of Graph that sees through C++'s references. `std::min(a[i], x + y)` stores the sum in a
// temporary, chooses between two addresses, and loads again what it has just compared.
#include "poly/model/graph.h"

#include "region/mentions.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {

/// The variable that `address` lies in, if it is known by name.
tree Graph::variable_at(const Polynomial &address) const {
  const std::optional<AtomId> base = nest_.atoms.base_of(address);
  tree pointer = base ? nest_.atoms[*base].value : NULL_TREE;
  return pointer && TREE_CODE(pointer) == ADDR_EXPR ? TREE_OPERAND(pointer, 0) : NULL_TREE;
}

/// The same, if its life ends in the nest.
tree Graph::temporary_at(const Polynomial &address) const {
  tree variable = variable_at(address);
  return ends_of_life_.contains(variable) ? variable : NULL_TREE;
}

void Graph::find_temporaries() {
  for (basic_block block : outline_.blocks)
    for (gimple *stmt : statements(block))
      if (gimple_clobber_p(stmt, CLOBBER_STORAGE_END) && auto_var_p(gimple_assign_lhs(stmt)))
        ends_of_life_[gimple_assign_lhs(stmt)].push_back(stmt);
}

/// Whether the temporary's life is sure to end after `stmt`, before its loop goes round or is left.
bool Graph::dies_after(tree temporary, gimple *stmt) const {
  const std::vector<gimple *> &ends = ends_of_life_.at(temporary);
  const LoopId home = outline_.loop_of(gimple_bb(ends[0]));
  std::vector<basic_block> blocks;
  for (gimple *end : ends)
    if (outline_.loop_of(gimple_bb(end)) == home &&
        (gimple_bb(end) != gimple_bb(stmt) || stmt_dominates_stmt_p(stmt, end)))
      blocks.push_back(gimple_bb(end));
  return outline_.encloses(home, outline_.loop_of(gimple_bb(stmt))) &&
         outline_.always_leads_to(gimple_bb(stmt), blocks, home);
}

/// A number that is in memory only because its address was taken is a scalar all the same.
std::optional<int> Graph::scalar_at(const Polynomial &address, tree type, gimple *stmt) {
  tree local = temporary_at(address);
  if (!local || address.terms().size() > 1 || !types_compatible_p(type, TREE_TYPE(local)) ||
      !dies_after(local, stmt))
    return std::nullopt;
  if (!temporary_scalars_.contains(local))
    temporary_scalars_[local] = add_scalar(source_name(local), type,
                                           outline_.loop_of(gimple_bb(ends_of_life_.at(local)[0])));
  return temporary_scalars_.at(local);
}

/// What `load` would find at `address`, if the nest has just stored that, or has loaded it with
/// only stores to other temporaries since.
std::optional<int> Graph::value_at(tree reference, const Polynomial &address, gimple *load) {
  basic_block block = gimple_bb(load);
  if (tree stored = invariants_.stored_value(reference, load))
    return value_of(stored, block);
  const auto is_near = [&](gimple *stmt) {
    return gimple_assign_single_p(stmt) && gimple_bb(stmt)->loop_father == block->loop_father;
  };
  const auto is_twin = [&](gimple *other) {
    return is_near(other) && !gimple_vdef(other) && other != load &&
           stmt_dominates_stmt_p(other, load) &&
           types_compatible_p(TREE_TYPE(gimple_assign_lhs(load)),
                              TREE_TYPE(gimple_assign_lhs(other))) &&
           evolution_.address(gimple_assign_rhs1(other), block) == address;
  };
  for (tree state = gimple_vuse(load);; state = gimple_vuse(SSA_NAME_DEF_STMT(state))) {
    for (use_operand_p use : real_uses(state))
      if (is_twin(USE_STMT(use)))
        return value_of(gimple_assign_lhs(USE_STMT(use)), block);
    gimple *store = SSA_NAME_DEF_STMT(state);
    tree written = is_near(store) ? get_base_address(gimple_assign_lhs(store)) : NULL_TREE;
    if (!ends_of_life_.contains(written) || written == temporary_at(address))
      return std::nullopt;
  }
}

/// What `load` would find if it went through `pointer`.
std::optional<int> Graph::value_behind(tree pointer, gimple *load, unsigned depth) {
  constexpr unsigned deepest = 3;
  basic_block block = gimple_bb(load);
  tree reference = gimple_assign_rhs1(load);
  reference = fold_build2(MEM_REF, TREE_TYPE(reference), pointer, TREE_OPERAND(reference, 1));
  if (const std::optional<Polynomial> address = evolution_.address(reference, block))
    return value_at(reference, *address, load);
  auto *phi =
      TREE_CODE(pointer) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(pointer)) : nullptr;
  if (!phi || gimple_bb(phi)->loop_father != block->loop_father || scalar_of_.contains(phi) ||
      depth > deepest)
    return std::nullopt;
  std::vector<int> values;
  for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
    if (const std::optional<int> value = value_behind(gimple_phi_arg_def(phi, i), load, depth + 1))
      values.push_back(*value);
    else
      return std::nullopt;
  return selection(phi, values, load);
}

/// The value of a load that needs no access of its own.
std::optional<int> Graph::forwarded(gassign *load) {
  tree reference = gimple_assign_rhs1(load);
  if (!gimple_vuse(load))
    return std::nullopt;
  if (const std::optional<Polynomial> address = evolution_.address(reference, gimple_bb(load)))
    return is_local(reference) ? value_at(reference, *address, load) : std::nullopt;
  return TREE_CODE(reference) == MEM_REF ? value_behind(TREE_OPERAND(reference, 0), load, 0)
                                         : std::nullopt;
}

/// Whether only the nest's own reads can see what `store` leaves in `local`. GCC does not always
/// mark the end of an iterator's life, so the rest of the function is searched for a struct.
bool Graph::is_private(tree local, gimple *store) const {
  if (ends_of_life_.contains(local))
    return dies_after(local, store);
  if (!VAR_P(local) || !auto_var_p(local) || may_be_aliased(local) ||
      TREE_CODE(TREE_TYPE(local)) != RECORD_TYPE)
    return false;
  std::vector<basic_block> others;
  for (basic_block block : all_blocks())
    if (!outline_.contains(block))
      others.push_back(block);
  // The guard must know of every store that might reach a load which it takes for fixed.
  for (basic_block block : outline_.blocks)
    for (gimple *stmt : statements(block))
      if (gimple_assign_load_p(stmt) && get_base_address(gimple_assign_rhs1(stmt)) == local &&
          invariants_.of_memory(stmt) == Fixed::IfDisjoint)
        return false;
  return !Mentions(others).of(local);
}

/// Iterators are copied from one temporary to the next, so dropping one may leave another unread.
void Graph::drop_unread_temporaries() {
  std::set<const Operation *> dropped_reads;
  const auto is_unread = [&](int effect) {
    const Node &write = operations[effect].node;
    if (write.kind != Node::Kind::Write || !write.source || !is_gimple_assign(write.source))
      return false;
    tree local = get_base_address(gimple_assign_lhs(write.source));
    // The members of a union count as different arrays, and a lookup has only an address.
    const auto reads = [&](const Operation &other) {
      return other.node.kind != Node::Kind::Write && !dropped_reads.contains(&other) &&
             (other.node.array == write.array || variable_at(other.node.polynomial) == local);
    };
    if (!DECL_P(local) || std::ranges::any_of(operations, reads) ||
        !is_private(local, write.source))
      return false;
    if (write.length)
      dropped_reads.insert(&operations[write.operands[0]]);
    return true;
  };
  for (size_t count = 0; std::exchange(count, effects.size()) != effects.size();)
    std::erase_if(effects, is_unread);
}

void Graph::mark_temporary_arrays() {
  for (Array &array : nest_.arrays) {
    tree local = array.is_scalar ? NULL_TREE : temporary_at(Polynomial::of_atom(array.base));
    const auto outlasts_nest = [&](int effect) {
      const Node &write = operations[effect].node;
      return write.kind == Node::Kind::Write && &nest_.arrays[write.array] == &array &&
             !dies_after(local, write.source);
    };
    // A load through another pointer may reach it too, but then the guard fails.
    array.is_temporary = local && std::ranges::none_of(effects, outlasts_nest);
  }
}

} // namespace ssaopt::poly
