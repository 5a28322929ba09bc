#pragma once

#include "poly/schedule/plan.h"
#include "ssaopt/region.h"

namespace ssaopt::poly {

/// Puts the plan's code beside `region`, the nest, behind the plan's guard, and returns the fast
/// path.
Region generate(const Nest &nest, const Plan &plan, Region region);

} // namespace ssaopt::poly
