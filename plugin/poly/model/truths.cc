#include "poly/model/truths.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

bool is_flag(tree type) {
  return TREE_CODE(type) == BOOLEAN_TYPE && TYPE_UNSIGNED(type);
}

tree number_type(tree flag) {
  return build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(flag)), true);
}

bool branches_on_flag(const std::vector<Node> &nodes) {
  std::vector<bool> is_loaded;
  for (const Node &node : nodes) {
    if ((node.guard != Node::none && is_loaded[node.guard]) ||
        (node.code == COND_EXPR && is_loaded[node.operands[0]]))
      return true;
    is_loaded.push_back(is_flag(node.type) &&
                        (node.kind == Kind::Read
                             ? node.value != NULL_TREE
                             : std::ranges::any_of(node.operands, [&](int operand) {
                                 return is_loaded[operand];
                               })));
  }
  return false;
}

std::vector<Node> with_numbers(const std::vector<Node> &old) {
  std::vector<Node> nodes;
  std::vector<int> moved_to;
  std::map<int, int> numbers; ///< For the truth of each flag that is read, the read.
  const auto add = [&](Node node) {
    nodes.push_back(std::move(node));
    return static_cast<int>(nodes.size()) - 1;
  };
  const auto converted = [&](tree type, int value) {
    value = numbers.contains(value) ? numbers.at(value) : value;
    return types_compatible_p(type, nodes[value].type)
               ? value
               : add(Node::compute(NOP_EXPR, type, {value}));
  };
  for (Node node : old) {
    for (int &operand : node.operands)
      operand = moved_to[operand];
    node.guard = node.guard == Node::none ? Node::none : moved_to[node.guard];
    tree type = node.type;
    if (CONVERT_EXPR_CODE_P(node.code) && !is_flag(type) && numbers.contains(node.operands[0])) {
      moved_to.push_back(converted(type, node.operands[0]));
    } else if (!node.is_access() || !is_flag(type)) {
      moved_to.push_back(add(std::move(node)));
    } else if (node.type = number_type(type); node.kind == Kind::Write) {
      node.operands[0] = converted(node.type, node.operands[0]);
      moved_to.push_back(add(std::move(node)));
    } else {
      const int zero = add(Node::fixed(build_zero_cst(node.type)));
      const int read = add(std::move(node));
      moved_to.push_back(add(Node::compute(NE_EXPR, type, {read, zero})));
      numbers[moved_to.back()] = read;
    }
  }
  return nodes;
}

} // namespace

void store_truths_as_numbers(Nest &nest) {
  const auto accesses_flag = [](const Node &node) {
    return node.is_access() && is_flag(node.type);
  };
  bool has_changed = false;
  for (Statement &statement : nest.statements)
    if (std::ranges::any_of(statement.nodes, accesses_flag)) {
      statement.puzzles_gcc = branches_on_flag(statement.nodes);
      statement.nodes = with_numbers(statement.nodes);
      has_changed = true;
    }
  for (Array &array : nest.arrays)
    if (array.is_scalar && is_flag(array.type))
      array.type = number_type(array.type);
  if (has_changed)
    tidy(nest);
}

} // namespace ssaopt::poly
