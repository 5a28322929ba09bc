// The loop-nest optimiser as passes see it, with no isl in sight.
#pragma once

#include "poly/goal.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt::poly {

class PlannedNest {
public:
  /// What the nests of one function share.
  struct Surroundings {
    Surroundings();

    std::unordered_map<basic_block, int> flow_rank;
    std::optional<AliasWalker> walker;
  };

  /// Changes nothing, except that it splits a header that several edges enter.
  static Checked<PlannedNest> plan(class loop *root, Surroundings &surroundings, const Goal &goal);

  PlannedNest(PlannedNest &&other) noexcept;
  PlannedNest &operator=(PlannedNest &&other) noexcept;
  ~PlannedNest();

  /// What the plan does, for a remark.
  std::string summary() const;

  /// The guard and the loops as readable C.
  std::string text() const;

  /// A plan uses the names that earlier nests define, so apply later nests'
  /// plans first.
  std::vector<FastPath> apply() const;

private:
  struct Parts;
  explicit PlannedNest(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

} // namespace ssaopt::poly
