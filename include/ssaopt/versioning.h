// Puts another version of a region behind a condition, with the original as the fallback.
//
//   Versioning versioning = std::move(*Versioning::open(region));
//   versioning.require(condition_computed_at(versioning.guard()));
//   versioning.copy_region();     // or build at replacement() and supply() each output
//   versioning.commit();
//
//         |                          guard
//       region        =>            /     \ .
//         |                   replacement  region
//       use (x)                     \     /
//                              use (PHI <x', x>)
//
// Every value that escapes, and the memory state, is merged. Dominators and loops stay valid.
#pragma once

#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/region.h"

namespace ssaopt {

class Versioning {
public:
  /// Refused if an abnormal or exception edge crosses the border, or the region has no exit to
  /// the rest of the function.
  static Checked<> check(const Region &region);

  /// Adds the guard, which so far always passes, and an empty replacement that leaves by `exit`,
  /// or else by the region's first exit that can be taken.
  static Checked<Versioning> open(Region region, edge exit = nullptr);

  /// Where the next condition is computed. It runs only if the earlier ones held.
  Point guard() const { return Point::before(always_); }

  /// Falls back to the original unless `condition`, a Boolean value, is true.
  void require(tree condition, profile_probability likelihood = profile_probability::very_likely());

  /// The block that a failed condition leads to, ahead of the original.
  basic_block fallback() const { return fallback_; }

  /// The end of the replacement. Code there may branch and loop as long as it comes back.
  Point replacement() const { return Point::before(leave_); }

  /// Makes the replacement, if `condition` holds, end here and leave by `exits()[exit]`.
  void leave_if(tree condition, size_t exit);

  const std::vector<edge> &exits() const { return exits_; }
  const std::vector<tree> &outputs() const { return outputs_; }

  /// From here on in the replacement, `value` stands for `output`.
  Checked<> supply(tree output, tree value);

  /// Ends the replacement with a copy of the region. Refused if a block cannot be duplicated.
  Checked<Clone> copy_region();

  /// Stage the loads and stores of the guard and the replacement here.
  MemorySsa &memory() { return memory_; }

  void commit();

private:
  Versioning(Region region, edge exit);

  void scale_counts();

  Region region_;
  MemorySsa memory_;
  std::vector<edge> exits_;
  std::vector<tree> outputs_;
  std::unordered_map<tree, std::vector<tree>> supplied_;
  std::vector<basic_block> dominated_; ///< The blocks outside that the region's blocks dominated.
  std::vector<basic_block> copied_;
  basic_block fallback_ = nullptr;
  gcond *always_ = nullptr;
  gimple *leave_ = nullptr;
};

} // namespace ssaopt
