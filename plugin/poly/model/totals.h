// Recognises the totals that can be shared out without changing their result: those of integers,
// and searches for the greatest or least floating-point value.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

enum class Extreme : std::uint8_t { Greatest, Least };

/// By node: whether its value or its guard is computed from a read of the cell that `write` writes.
std::vector<bool> fed_by_cell(const std::vector<Node> &nodes, const Node &write);

/// If `write` stores `fmax` or `fmin` of its cell and another value, or a choice between the two in
/// which neither a NaN nor an equal value replaces the cell's. Nothing else depends on the cell.
std::optional<Extreme> extreme_kept(const std::vector<Node> &nodes, const Node &write);

inline bool is_extreme(tree_code code) {
  return code == MIN_EXPR || code == MAX_EXPR;
}

/// Whether integers may be combined by it in any order, if they wrap.
inline bool is_total_code(tree_code code) {
  return associative_tree_code(code) && code != MULT_EXPR;
}

/// The value that such an operation changes nothing with.
tree identity_of(tree_code code, tree type);

/// If `write` stores its cell combined with another integer by such an operation, which cannot
/// overflow, the operation's node. Nothing else depends on the cell.
std::optional<int> total_kept(const std::vector<Node> &nodes, const Node &write);

} // namespace ssaopt::poly
