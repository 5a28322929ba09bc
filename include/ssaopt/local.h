// A new local variable that is in SSA form from its first write on.
//
//   Local best(double_type_node, "best");
//   tree seen = best.read(Point::start_of(join));      // in any order
//   best.write(Point::end_of(left), a).value();
//   best.write(Point::end_of(right), b).value();
//
//     left     right            best_1 = a;    best_2 = b;
//        \     /        =>              \      /
//         join                  best_3 = PHI <best_1, best_2>
//                               seen = best_3;
//
// After every call the function is in valid SSA form with no `update_ssa` pending, and the local
// has no trivial PHI. The cost follows the distance between its writes and reads, not the size of
// the function. Reading where nothing was written gives an undefined value, as in C.
//
// A later write can change what a read gives, so do not fold statements that use it (as
// `gimple_build` does) until all writes are in place.
//
// Between calls you may split blocks and edges and add branches that bypass no write. Make other
// changes to the CFG before the first write or after the Local is gone.
#pragma once

#include "ssaopt/point.h"

namespace ssaopt {

class Local {
public:
  /// Declares a local of the current function. An aggregate lives in memory from the start.
  Local(tree type, const char *name);
  Local(Local &&other) noexcept;
  Local &operator=(Local &&other) noexcept;

  /// Removes the PHIs that no read needs. Must run while the function is still the current one.
  ~Local();

  /// Assigns `value`, an SSA name or a constant of the local's type. Earlier reads that it now
  /// reaches are updated.
  Checked<> write(Point point, tree value);

  /// Returns a new SSA name that holds the local's value at `point`, and follows later writes.
  tree read(Point point);

  /// The SSA name that holds the value at `point` now, without a copy. Use it at that point
  /// only; such a use follows later writes too.
  tree value_at(Point point);

  /// Moves the local to memory, turning its writes and reads so far into stores and loads with
  /// correct virtual operands, and returns its address.
  tree address();

  tree decl() const;

private:
  class Versions;
  std::unique_ptr<Versions> versions_;
};

} // namespace ssaopt
