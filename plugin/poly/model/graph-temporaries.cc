// The part of Graph that sees through C++'s references. `std::min(a[i], x + y)` stores the sum in a
// temporary, chooses between two addresses, and loads again what it has just compared.
#include "poly/model/graph.h"

#include "ssaopt/ranges.h"

namespace ssaopt::poly {
namespace {

bool runs_before(gimple *first, gimple *second) {
  if (gimple_bb(first) != gimple_bb(second))
    return dominated_by_p(CDI_DOMINATORS, gimple_bb(second), gimple_bb(first));
  gimple_stmt_iterator later = gsi_for_stmt(first);
  while (!gsi_end_p(later) && gsi_stmt(later) != second)
    gsi_next(&later);
  return first != second && !gsi_end_p(later);
}

} // namespace

/// The local that `address` lies in, if its life ends in the nest.
tree Graph::temporary_at(const Polynomial &address) const {
  const std::optional<AtomId> base = nest_.atoms.base_of(address);
  tree pointer = base ? nest_.atoms[*base].value : NULL_TREE;
  return pointer && TREE_CODE(pointer) == ADDR_EXPR && ends_of_life_.count(TREE_OPERAND(pointer, 0))
             ? TREE_OPERAND(pointer, 0)
             : NULL_TREE;
}

void Graph::find_temporaries() {
  for (basic_block block : outline_.blocks)
    for (gimple *stmt : statements(block))
      if (gimple_clobber_p(stmt, end_of_life) && auto_var_p(gimple_assign_lhs(stmt)))
        ends_of_life_[gimple_assign_lhs(stmt)] = stmt;
}

/// What `load` would find at `address`, if this iteration has stored or loaded that already.
std::optional<int> Graph::value_in_memory(const Polynomial &address, gimple *load) {
  basic_block block = gimple_bb(load);
  tree type = TREE_TYPE(gimple_assign_lhs(load));
  const auto is_near = [&](gimple *stmt) {
    return gimple_assign_single_p(stmt) && gimple_bb(stmt)->loop_father == block->loop_father;
  };
  for (tree state = gimple_vuse(load);; state = gimple_vuse(SSA_NAME_DEF_STMT(state))) {
    for (use_operand_p use : real_uses(state))
      if (gimple *other = USE_STMT(use);
          is_near(other) && !gimple_vdef(other) && !temporary_at(address) &&
          runs_before(other, load) &&
          types_compatible_p(type, TREE_TYPE(gimple_assign_lhs(other))) &&
          evolution_.address(gimple_assign_rhs1(other), block) == address)
        return value_of(gimple_assign_lhs(other), block);
    gimple *store = SSA_NAME_DEF_STMT(state);
    const std::optional<Polynomial> place =
        is_near(store) ? evolution_.address(gimple_assign_lhs(store), gimple_bb(store))
                       : std::nullopt;
    if (!place)
      return std::nullopt;
    tree stored = TREE_TYPE(gimple_assign_lhs(store));
    if (*place == address && !gimple_clobber_p(store) && types_compatible_p(type, stored))
      return value_of(gimple_assign_rhs1(store), block);
    const std::int64_t ahead = (*place - address).as_constant().value_or(0);
    if (temporary_at(*place) == temporary_at(address) && ahead < int_size_in_bytes(type) &&
        -ahead < int_size_in_bytes(stored))
      return std::nullopt;
  }
}

/// What `load` would find `offset` bytes from `pointer`.
std::optional<int> Graph::value_behind(tree pointer, const Polynomial &offset, gimple *load,
                                       unsigned depth) {
  constexpr unsigned deepest = 3;
  basic_block block = gimple_bb(load);
  if (const std::optional<Polynomial> address = evolution_.value(pointer, block))
    return value_in_memory(*address + offset, load);
  auto *phi =
      TREE_CODE(pointer) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(pointer)) : nullptr;
  if (!phi || gimple_bb(phi)->loop_father != block->loop_father || scalar_of_.count(phi) ||
      depth > deepest)
    return std::nullopt;
  std::vector<int> values;
  for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
    if (const std::optional<int> value =
            value_behind(gimple_phi_arg_def(phi, i), offset, load, depth + 1))
      values.push_back(*value);
    else
      return std::nullopt;
  return selection(phi, values, load);
}

std::optional<int> Graph::forwarded(gassign *load) {
  tree reference = gimple_assign_rhs1(load);
  basic_block block = gimple_bb(load);
  if (!gimple_vuse(load))
    return std::nullopt;
  if (const std::optional<Polynomial> address = evolution_.address(reference, block))
    return temporary_at(*address) ? value_in_memory(*address, load) : std::nullopt;
  return TREE_CODE(reference) == MEM_REF
             ? value_behind(TREE_OPERAND(reference, 0),
                            mem_ref_offset(reference).force_shwi().to_constant(), load, 0)
             : std::nullopt;
}

void Graph::drop_unread_temporaries() {
  const auto is_unread = [&](int effect) {
    const Node &write = operations[effect].node;
    tree temporary = is_store(effect) ? temporary_at(write.polynomial) : NULL_TREE;
    const auto reads = [&](const Operation &other) {
      return other.node.kind == Node::Kind::Read && other.node.array == write.array;
    };
    gimple *end = temporary ? ends_of_life_.at(temporary) : nullptr;
    return end && runs_before(write.source, end) &&
           outline_.always_leads_to(gimple_bb(write.source), {gimple_bb(end)}) &&
           std::none_of(operations.begin(), operations.end(), reads);
  };
  effects.erase(std::remove_if(effects.begin(), effects.end(), is_unread), effects.end());
}

} // namespace ssaopt::poly
