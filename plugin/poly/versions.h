// Plans a nest as it is written and as it can be restated, and keeps what pays.
#pragma once

#include "poly/isl.h"

#include "poly/goal.h"
#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// One replacement for a nest, behind a guard of its own. The plan points into the model.
struct Version {
  explicit Version(const Nest &model) : nest(model) {}

  Nest nest;
  Plan plan;
  double cycles = 0; ///< The cost model's estimate for the plan...
  double gain = 0;   ///< ...and how many times as many the source takes.
};

/// In the order in which the program tries them.
using Versions = std::vector<std::unique_ptr<Version>>;

/// There are two if the faster needs its scratch arrays to be short. Unless forced, refuses a nest
/// that would not be clearly faster. `notes` tell what was done to it before.
Versions plan_versions(const Nest &nest, const IslContext &context, const Goal &goal,
                       const std::vector<std::string> &notes);

} // namespace ssaopt::poly
