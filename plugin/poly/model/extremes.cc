#include "poly/model/extremes.h"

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

} // namespace ssaopt::poly
