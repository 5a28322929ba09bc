// Shares a group's instances among threads, when the user has asked for that.
//
// A parallel loop is cut into a few slices for each thread. A band that has none is cut along two
// axes into a grid, whose diagonals run one after another.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// Whether the group is heavy, and could have every scalar that it writes to itself.
bool may_use_threads(const Planning &planning, const Group &group);

/// Appends code that asks how many threads there are, and returns `each` times that; or 1 if there
/// is one thread or too little work. `cycles` is the estimate for the group.
Expr count_slices(const Planning &planning, const Group &group, double cycles, std::int64_t each,
                  Code &code);

/// A range in slices that are as even as whole steps allow.
class Slices {
public:
  /// At most `wanted` of them, in steps of `multiple`. Appends the arithmetic to `code`.
  Slices(Variables &variables, Code &code, Interval range, const Expr &wanted,
         std::int64_t multiple);

  Expr count() const { return count_; }
  Interval at(const Expr &index) const;

  /// The slice for a task: first the even ones, then the odd. Neighbours share cache lines, and so
  /// should not run at the same time.
  Expr scattered(const Expr &task) const;

private:
  Interval range_;
  std::int64_t multiple_;
  Variable steps_;
  Variable count_;
};

} // namespace ssaopt::poly
