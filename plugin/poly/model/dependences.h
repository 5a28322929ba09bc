// Which instances of a nest's statements must keep their order.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Pairs of instances that access one cell, at least one to write it, in their original order.
struct Dependence {
  size_t from;
  size_t to;
  isl::map pairs;

  /// Both update an integer, as `max` does, so that either may go first.
  bool commutes = false;

  /// Vector lanes respect it. A statement overwrites what it read before, and they all read first;
  /// or beside its stores it gathers a scalar total, of which each keeps a part.
  bool spares_lanes = false;
};

/// The pairs from `pairs`, which relates the two statements, whose source originally runs first.
isl::map in_original_order(const Nest &nest, const Statement &from, const Statement &to,
                           isl::map pairs);

std::vector<Dependence> find_dependences(const Nest &nest);

} // namespace ssaopt::poly
