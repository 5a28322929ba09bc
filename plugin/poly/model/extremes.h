// Recognises searches for the greatest or least floating-point value. Unlike a sum, such a search
// can be shared out without changing its result.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

enum class Extreme : std::uint8_t { Greatest, Least };

/// By node: whether its value is computed from a read of the cell that `write` writes.
std::vector<bool> fed_by_cell(const std::vector<Node> &nodes, const Node &write);

/// If `write` stores `fmax` or `fmin` of its cell and another value, or a choice between the two in
/// which neither a NaN nor an equal value replaces the cell's. Nothing else depends on the cell.
std::optional<Extreme> extreme_kept(const std::vector<Node> &nodes, const Node &write);

} // namespace ssaopt::poly
