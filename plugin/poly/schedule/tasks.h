// Shares a group's instances among threads, when the user has asked for that.
//
// A parallel loop is cut into a few slices for each thread. Where there is none, but no dependence
// leads backwards along two axes, the slices of one follow each other along the other in a
// pipeline.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// What threads are counted on to gain. Code that needs more to pay would be slower on one.
constexpr double threads_gain = 1.4;

/// Whether the group is heavy, and could have every scalar that it writes to itself.
bool may_use_threads(const Planning &planning, const Group &group);

/// Appends code that asks how many threads there are; the answer is 1 if there is too little work.
/// `cycles` is the estimate for the group. Threads that keep reading what others write need more.
Variable count_threads(const Planning &planning, const Group &group, double cycles,
                       bool trades_data, Code &code);

/// `each` for each thread, but one for a single thread.
Expr slices_for(Variable threads, std::int64_t each);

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

/// An axis that is to be cut in steps of `multiple`.
struct Cut {
  Interval range;
  std::int64_t multiple;
};

/// The code for one stage of a task, given the range of each axis.
using StageCode = std::function<Code(const std::vector<Interval> &)>;

/// Each task owns a slice of the first axis. Its stages cut the second axis, and later ones if that
/// gives too few.
Code in_pipeline(const Planning &planning, const Group &group, double cycles,
                 const std::vector<Cut> &axes, const StageCode &stage);

} // namespace ssaopt::poly
