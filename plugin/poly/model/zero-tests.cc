#include "poly/model/zero-tests.h"

#include "alias/address.h"
#include "ssaopt/ranges.h"

namespace ssaopt::poly {
namespace {

/// Whether `value` is not zero if none of some floating-point loads in `block` is. Adds those.
bool follows_loads(tree value, basic_block block, std::vector<gimple *> &loads) {
  constexpr size_t most = 4;
  if (TREE_CODE(value) != SSA_NAME || defining_block(value) != block || loads.size() == most)
    return false;
  gimple *definition = SSA_NAME_DEF_STMT(value);
  if (!is_gimple_assign(definition))
    return false;
  if (gimple_vuse(definition)) {
    loads.push_back(definition);
    return SCALAR_FLOAT_TYPE_P(TREE_TYPE(value));
  }
  const tree_code code = gimple_assign_rhs_code(definition);
  if (code == NE_EXPR)
    return zerop(gimple_assign_rhs2(definition)) &&
           follows_loads(gimple_assign_rhs1(definition), block, loads);
  return (code == BIT_IOR_EXPR || code == BIT_AND_EXPR) &&
         follows_loads(gimple_assign_rhs1(definition), block, loads) &&
         follows_loads(gimple_assign_rhs2(definition), block, loads);
}

bool leads_to_loop(edge e, const Outline &outline) {
  return std::ranges::any_of(outline.loops, [&](const Outline::Loop &loop) {
    return loop_outer(loop.source) == e->src->loop_father &&
           dominated_by_p(CDI_DOMINATORS, loop.source->header, e->dest);
  });
}

} // namespace

edge edge_for_nonzero(basic_block block, const Outline &outline, const Atoms &atoms,
                      Evolution &evolution) {
  const auto *test = safe_dyn_cast<gcond *>(final_statement(block));
  std::vector<gimple *> loads;
  if (!test || (gimple_cond_code(test) != NE_EXPR && gimple_cond_code(test) != EQ_EXPR) ||
      !zerop(gimple_cond_rhs(test)) || !follows_loads(gimple_cond_lhs(test), block, loads))
    return nullptr;
  edge nonzero = nullptr;
  edge zero = nullptr;
  extract_true_false_edges_from_block(block, &nonzero, &zero);
  if (gimple_cond_code(test) == EQ_EXPR)
    std::swap(nonzero, zero);
  if (!leads_to_loop(nonzero, outline) ||
      (single_pred_p(zero->dest) && leads_to_loop(zero, outline)))
    return nullptr;

  // Arrays with different bases are the guard's to keep apart.
  const auto base_of = [&](tree reference, basic_block where) -> std::optional<AtomId> {
    const std::optional<Polynomial> address = evolution.address(reference, where);
    const std::optional<AtomId> base = address ? atoms.base_of(*address) : std::nullopt;
    return base && atoms[*base].kind == Atom::Kind::Pointer ? base : std::nullopt;
  };
  std::set<std::optional<AtomId>> written;
  for (basic_block other : outline.blocks)
    for (gimple *stmt : statements(other))
      if (block_write_destination(stmt))
        written.insert(std::nullopt);
      else if (gimple_assign_single_p(stmt) && gimple_vdef(stmt) && !gimple_clobber_p(stmt))
        written.insert(base_of(gimple_assign_lhs(stmt), other));
  const auto is_constant = [&](gimple *load) {
    const std::optional<AtomId> base = base_of(gimple_assign_rhs1(load), block);
    return base && !written.contains(base) && !written.contains(std::nullopt);
  };
  return std::ranges::all_of(loads, is_constant) ? nonzero : nullptr;
}

} // namespace ssaopt::poly
