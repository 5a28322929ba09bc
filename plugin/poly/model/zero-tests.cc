#include "poly/model/zero-tests.h"

#include "alias/address.h"
#include "ssaopt/ranges.h"

namespace ssaopt::poly {
namespace {

/// Whether `value` is a sum of products of fixed values and of floating-point loads in `block`, and
/// so is seldom zero unless one of those is. Adds the loads.
bool is_made_of_loads(tree value, basic_block block, const Outline &outline,
                      std::set<gimple *> &loads, unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  if (TREE_CODE(value) != SSA_NAME || !outline.contains(defining_block(value)))
    return depth > 0;
  if (!SCALAR_FLOAT_TYPE_P(TREE_TYPE(value)) || depth > deepest)
    return false;
  auto *definition = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value));
  if (!definition || gimple_bb(definition) != block)
    return false;
  if (gimple_vuse(definition)) {
    loads.insert(definition);
    return true;
  }
  constexpr std::array codes{MULT_EXPR, PLUS_EXPR,  MINUS_EXPR, NEGATE_EXPR,
                             NOP_EXPR,  FLOAT_EXPR, PAREN_EXPR};
  return std::ranges::contains(codes, gimple_assign_rhs_code(definition)) &&
         std::all_of(gimple_ops(definition) + 1,
                     gimple_ops(definition) + gimple_num_ops(definition), [&](tree operand) {
                       return is_made_of_loads(operand, block, outline, loads, depth + 1);
                     });
}

/// How `left CODE right` goes if all such values in it are other than zero.
std::optional<bool> truth_without_zeros(tree_code code, tree left, tree right, basic_block block,
                                        const Outline &outline, std::set<gimple *> &loads,
                                        unsigned depth = 0) {
  constexpr unsigned deepest = 4;
  const auto truth_of = [&](tree name) -> std::optional<bool> {
    auto *assign =
        TREE_CODE(name) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name)) : nullptr;
    if (!assign || gimple_bb(assign) != block || depth == deepest)
      return std::nullopt;
    return truth_without_zeros(gimple_assign_rhs_code(assign), gimple_assign_rhs1(assign),
                               gimple_assign_rhs2(assign), block, outline, loads, depth + 1);
  };
  if (code == BIT_AND_EXPR || code == BIT_IOR_EXPR) {
    const std::optional<bool> first = truth_of(left);
    return first == truth_of(right) ? first : std::nullopt;
  }
  if ((code != NE_EXPR && code != EQ_EXPR) || !zerop(right))
    return std::nullopt;
  return (is_made_of_loads(left, block, outline, loads) ? true : truth_of(left))
      .transform([&](bool is_nonzero) { return is_nonzero == (code == NE_EXPR); });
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
  std::set<gimple *> loads;
  const std::optional<bool> truth =
      test ? truth_without_zeros(gimple_cond_code(test), gimple_cond_lhs(test),
                                 gimple_cond_rhs(test), block, outline, loads)
           : std::nullopt;
  if (!truth || loads.empty())
    return nullptr;
  edge nonzero = nullptr;
  edge zero = nullptr;
  extract_true_false_edges_from_block(block, &nonzero, &zero);
  if (!*truth)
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
