#include "poly/model/complex.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;
using Parts = std::array<int, 2>;

bool is_complex(tree type) {
  return COMPLEX_FLOAT_TYPE_P(type);
}

/// Rewrites one statement. What has no simple form gets its operands put together again.
class Splitter {
public:
  /// `twins` gives the scalar that holds the imaginary part of each that is split.
  Splitter(const std::vector<Node> &nodes, const std::map<int, int> &twins)
      : old_(nodes), twins_(twins) {}

  std::vector<Node> run() && {
    for (const Node &node : old_)
      parts_.push_back(split(node));
    return std::move(new_);
  }

private:
  int add(Node node) {
    new_.push_back(std::move(node));
    return static_cast<int>(new_.size()) - 1;
  }

  /// An operation that is a part of `node`, and runs when that does.
  int step(const Node &node, tree_code code, tree type, std::vector<int> operands) {
    Node part = Node::compute(code, type, std::move(operands));
    part.source = node.source;
    part.guard = node.guard == Node::none ? Node::none : parts_[node.guard][0];
    return add(std::move(part));
  }

  int whole(int index) {
    const auto [real, imaginary] = parts_[index];
    return is_complex(old_[index].type)
               ? add(Node::compute(COMPLEX_EXPR, old_[index].type, {real, imaginary}))
               : real;
  }

  Parts keep(Node node) {
    for (int &operand : node.operands)
      operand = whole(operand);
    node.guard = node.guard == Node::none ? Node::none : parts_[node.guard][0];
    tree type = node.type;
    const int kept = add(std::move(node));
    if (!is_complex(type))
      return {kept, Node::none};
    return {add(Node::compute(REALPART_EXPR, TREE_TYPE(type), {kept})),
            add(Node::compute(IMAGPART_EXPR, TREE_TYPE(type), {kept}))};
  }

  Parts split_access(const Node &node) {
    Parts parts{};
    for (int side : {0, 1}) {
      Node part = node;
      part.type = TREE_TYPE(node.type);
      part.guard = node.guard == Node::none ? Node::none : parts_[node.guard][0];
      for (int &operand : part.operands)
        operand = parts_[operand][side];
      if (node.value)
        part.polynomial = node.polynomial + side * int_size_in_bytes(part.type);
      else if (side == 1)
        part.array = twins_.at(node.array);
      parts[side] = add(std::move(part));
    }
    return parts;
  }

  /// The same operations as GCC's own lowering has.
  Parts split_operation(const Node &node) {
    const Parts a = parts_[node.operands[0]];
    const Parts b = parts_[node.operands.back()];
    tree type = is_complex(node.type) ? TREE_TYPE(node.type) : node.type;
    const auto of = [&](tree_code code, std::vector<int> operands) {
      return step(node, code, type, std::move(operands));
    };
    switch (node.code) {
    case COMPLEX_EXPR:
      return {a[0], b[0]};
    case REALPART_EXPR:
    case IMAGPART_EXPR:
      return {a[node.code == IMAGPART_EXPR], Node::none};
    case CONJ_EXPR:
      return {a[0], of(NEGATE_EXPR, {a[1]})};
    case NEGATE_EXPR:
    case PAREN_EXPR:
      return {of(node.code, {a[0]}), of(node.code, {a[1]})};
    case PLUS_EXPR:
    case MINUS_EXPR:
      return {of(node.code, {a[0], b[0]}), of(node.code, {a[1], b[1]})};
    case MULT_EXPR:
      return {of(MINUS_EXPR, {of(MULT_EXPR, {a[0], b[0]}), of(MULT_EXPR, {a[1], b[1]})}),
              of(PLUS_EXPR, {of(MULT_EXPR, {a[0], b[1]}), of(MULT_EXPR, {a[1], b[0]})})};
    case COND_EXPR:
      return {of(COND_EXPR, {a[0], parts_[node.operands[1]][0], b[0]}),
              of(COND_EXPR, {a[0], parts_[node.operands[1]][1], b[1]})};
    default:
      return keep(node);
    }
  }

  Parts split(const Node &node) {
    if (node.kind == Kind::Compute && !node.is_call() &&
        (is_complex(node.type) || is_complex(old_[node.operands[0]].type)))
      return split_operation(node);
    if (node.is_access() && is_complex(node.type) && (node.value || twins_.contains(node.array)))
      return split_access(node);
    return keep(node);
  }

  const std::vector<Node> &old_;
  const std::map<int, int> &twins_;
  std::vector<Node> new_;
  std::vector<Parts> parts_; ///< By old node. One that is not complex has only the first.
};

} // namespace

void split_complex_numbers(Nest &nest) {
  constexpr int c99_rules = 2;
  bool has_complex = false;
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes) {
      has_complex |= is_complex(node.type);
      if (is_complex(node.type) && node.code == MULT_EXPR && flag_complex_method == c99_rules)
        return;
    }
  // Without signed zeros, GCC drops the terms of a part that it knows to be zero.
  if (!has_complex || (!flag_signed_zeros && !flag_associative_math))
    return;
  std::map<int, int> twins;
  for (int scalar = 0, count = static_cast<int>(nest.arrays.size()); scalar < count; ++scalar) {
    const auto ends_in = [&](const auto &result) { return result.second == scalar; };
    if (!nest.arrays[scalar].is_scalar || !is_complex(nest.arrays[scalar].type) ||
        std::ranges::any_of(nest.results, ends_in))
      continue;
    nest.arrays[scalar].type = TREE_TYPE(nest.arrays[scalar].type);
    twins[scalar] = static_cast<int>(nest.arrays.size());
    nest.arrays.push_back(nest.arrays[scalar]);
  }
  for (Statement &statement : nest.statements)
    statement.nodes = Splitter(statement.nodes, twins).run();
  tidy(nest);
}

} // namespace ssaopt::poly
