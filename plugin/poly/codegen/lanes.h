// A statement's operations on vectors of instances, without branches.
#pragma once

#include "poly/codegen/builder.h"
#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// A value in each lane. If it is the same in all of them, it stays a scalar.
struct Lanes {
  tree value = NULL_TREE;
  tree mask_of = NULL_TREE; ///< For a vector of truth values, the type of what they select.

  bool is_uniform() const { return !VECTOR_TYPE_P(TREE_TYPE(value)); }
};

class LaneOperations {
public:
  LaneOperations(Builder &builder, const Statement &statement, int lanes)
      : builder_(builder), statement_(statement), lanes_(lanes) {}

  /// Vectors of `element`; with one lane, `element` itself.
  tree type_for(tree element) const;

  tree spread(const Lanes &value, tree element);
  tree mask(const Lanes &truth, tree element);
  tree lane(const Lanes &value, tree type, int index);
  Lanes gather(tree type, const std::function<tree(int)> &each);

  /// One vector from shorter ones.
  tree join(std::vector<tree> pieces);

  /// Takes `vectors` for square matrices side by side, and transposes each.
  void transpose(std::vector<tree> &vectors);

  Lanes compare(tree_code code, tree element, const Lanes &a, const Lanes &b);
  Lanes select(tree type, const Lanes &condition, const Lanes &then, const Lanes &otherwise);

  /// `kept`, unless `other` compares as better.
  Lanes better(Extreme extreme, tree type, const Lanes &kept, const Lanes &other);
  Lanes best_lane(Extreme extreme, tree type, const Lanes &value);

  /// All lanes of `value`, combined pair by pair.
  using Combination = std::function<Lanes(const Lanes &, const Lanes &)>;
  Lanes fold(tree type, Lanes value, const Combination &combine);

  /// `first`, and `step` more in each further lane, in wrapping arithmetic.
  Lanes series(tree type, tree first, std::int64_t step);

  /// Whether the two differ in any bit.
  Lanes differ(tree type, const Lanes &a, const Lanes &b);

  /// A Compute node. A square root of a vector leaves errno alone.
  Lanes compute(const Node &node, const std::vector<Lanes> &operands);

  /// The same on signed integers, but without overflow.
  Lanes compute_wrapping(const Node &node, const std::vector<Lanes> &operands);

  /// The same where `guard` holds and zero elsewhere, if one instruction does that.
  std::optional<Lanes> compute_masked(const Node &node, const std::vector<Lanes> &operands,
                                      const Lanes &guard);

private:
  tree converted(tree_code code, tree element, tree vector);
  Lanes compute_truth(const Node &node, const std::vector<Lanes> &operands);
  Lanes convert(const Node &node, const Lanes &operand);
  Lanes call(const Node &node, const std::vector<Lanes> &operands);
  Lanes by_lane(const Node &node, const std::vector<Lanes> &operands);
  tree operand_type(const Node &node, size_t index) const {
    return statement_.nodes[node.operands[index]].type;
  }

  Builder &builder_;
  const Statement &statement_;
  int lanes_;
};

} // namespace ssaopt::poly
