#include "poly/model/totals.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// For `a > b ? a : b` and its like, in which neither a NaN nor an equal value replaces `total`.
std::optional<Extreme> extreme_chosen(const std::vector<Node> &nodes, const Node &choice,
                                      int total) {
  const std::optional<Pick> pick =
      as_pick(nodes, choice.operands[0], choice.operands[1], choice.operands[2]);
  if (!pick || pick->on_tie != total || pick->on_nan != total)
    return std::nullopt;
  return pick->code == MAX_EXPR ? Extreme::Greatest : Extreme::Least;
}

/// Whether `write` alone depends on what its array holds, if that is first read at `first`.
bool keeps_to_itself(const std::vector<Node> &nodes, const Node &write, int first) {
  const std::vector<bool> is_fed = fed_by_cell(nodes, write);
  return std::ranges::none_of(nodes, [&](const Node &node) {
    if (node.guard != Node::none && is_fed[node.guard])
      return true;
    return &node != &write && &node != &nodes[first] &&
           (node.array == write.array ||
            (is_fed[&node - nodes.data()] && (node.kind == Kind::Write || node.sets_errno())));
  });
}

} // namespace

std::vector<bool> fed_by_cell(const std::vector<Node> &nodes, const Node &write) {
  std::vector<bool> is_fed;
  is_fed.reserve(nodes.size());
  for (const Node &node : nodes)
    is_fed.push_back(
        (node.kind == Kind::Read && node.same_place(write)) ||
        (node.guard != Node::none && is_fed[node.guard]) ||
        std::ranges::any_of(node.operands, [&](int operand) { return is_fed[operand]; }));
  return is_fed;
}

std::optional<Extreme> extreme_kept(const std::vector<Node> &nodes, const Node &write) {
  const Node &result = nodes[write.operands[0]];
  const auto total = std::ranges::find_if(result.operands, [&](int operand) {
    return nodes[operand].kind == Kind::Read && nodes[operand].same_place(write);
  });
  if (!SCALAR_FLOAT_TYPE_P(write.type) || write.guard != Node::none || result.guard != Node::none ||
      total == result.operands.end() || !keeps_to_itself(nodes, write, *total))
    return std::nullopt;
  const auto uses = std::ranges::count_if(
      nodes, [&](const Node &node) { return std::ranges::contains(node.operands, *total); });
  if (result.code == COND_EXPR && uses == 2)
    return extreme_chosen(nodes, result, *total);
  const internal_fn function = function_of(result);
  if (uses == 1 && (function == IFN_FMAX || function == IFN_FMIN))
    return function == IFN_FMAX ? Extreme::Greatest : Extreme::Least;
  return std::nullopt;
}

tree identity_of(tree_code code, tree type) {
  if (is_extreme(code) && SCALAR_FLOAT_TYPE_P(type)) {
    const REAL_VALUE_TYPE most = HONOR_INFINITIES(type) ? dconstinf : real_max_representable(type);
    return build_real(type, code == MIN_EXPR ? most : real_value_negate(&most));
  }
  if (is_extreme(code))
    return code == MIN_EXPR ? TYPE_MAX_VALUE(type) : TYPE_MIN_VALUE(type);
  return code == BIT_AND_EXPR ? build_all_ones_cst(type) : build_zero_cst(type);
}

std::optional<int> total_kept(const std::vector<Node> &nodes, const Node &write) {
  const auto unconverted = [&](int index) {
    const Node &node = nodes[index];
    return CONVERT_EXPR_CODE_P(node.code) && node.guard == Node::none &&
                   tree_nop_conversion_p(node.type, nodes[node.operands[0]].type)
               ? node.operands[0]
               : index;
  };
  if (TREE_CODE(write.type) != INTEGER_TYPE || write.guard != Node::none || write.length)
    return std::nullopt;
  const int index = unconverted(write.operands[0]);
  const Node &step = nodes[index];
  if (!is_total_code(step.code) || step.guard != Node::none ||
      (step.code == PLUS_EXPR && !TYPE_OVERFLOW_WRAPS(step.type)))
    return std::nullopt;
  const std::vector<bool> is_fed = fed_by_cell(nodes, write);
  const int old = unconverted(step.operands[is_fed[step.operands[0]] ? 0 : 1]);
  return is_fed[step.operands[0]] != is_fed[step.operands[1]] && nodes[old].kind == Kind::Read &&
                 nodes[old].guard == Node::none && keeps_to_itself(nodes, write, old)
             ? std::optional(index)
             : std::nullopt;
}

} // namespace ssaopt::poly
