#pragma once

#include "poly/isl.h"

#include "poly/goal.h"
#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// Puts the plan's code beside `region`, the nest, behind the plan's guard.
FastPath generate(const Nest &nest, const Plan &plan, const Goal &goal, Region region);

} // namespace ssaopt::poly
