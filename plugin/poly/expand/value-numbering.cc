#include "poly/expand/value-numbering.h"

#include "poly/expand/events.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The node that has what `read` would give.
std::optional<int> known_cell(const std::vector<Node> &nodes, const Node &read) {
  for (int index = static_cast<int>(nodes.size()); index-- > 0;) {
    const Node &earlier = nodes[index];
    if (!earlier.may_overlap(read))
      continue;
    if (earlier.same_place(read) && earlier.guard == Node::none)
      return earlier.kind == Kind::Write ? earlier.operands[0] : index;
    if (earlier.kind == Kind::Write)
      break;
  }
  return std::nullopt;
}

std::optional<int> known_value(const std::vector<Node> &nodes, const Node &node) {
  const auto twin = std::ranges::find_if(nodes, [&](const Node &earlier) {
    return earlier.kind == node.kind && earlier.code == node.code && earlier.type == node.type &&
           earlier.operands == node.operands && earlier.guard == node.guard &&
           earlier.value == node.value && earlier.polynomial == node.polynomial &&
           (earlier.source == node.source || !(node.is_call() || node.is_lookup()));
  });
  return twin == nodes.end() || node.sets_errno()
             ? std::nullopt
             : std::optional(static_cast<int>(twin - nodes.begin()));
}

void drop_overwritten(Statement &statement, const Node &write) {
  for (int index = static_cast<int>(statement.nodes.size()); index-- > 0;) {
    const Node &earlier = statement.nodes[index];
    if (earlier.kind == Kind::Read && earlier.may_overlap(write))
      return;
    if (earlier.kind == Kind::Write && earlier.same_place(write))
      erase({&statement, index});
  }
}

} // namespace

void append_statement(Statement &statement, const Statement &later) {
  std::vector<Node> &nodes = statement.nodes;
  std::vector<int> moved_to;
  for (Node node : later.nodes) {
    for (int &operand : node.operands)
      operand = moved_to[operand];
    if (node.guard != Node::none)
      node.guard = moved_to[node.guard];
    if (node.kind == Kind::Write && node.guard == Node::none)
      drop_overwritten(statement, node);
    const std::optional<int> known = node.kind == Kind::Write  ? std::nullopt
                                     : node.kind == Kind::Read ? known_cell(nodes, node)
                                                               : known_value(nodes, node);
    moved_to.push_back(known.value_or(static_cast<int>(nodes.size())));
    if (!known)
      nodes.push_back(std::move(node));
  }
}

} // namespace ssaopt::poly
