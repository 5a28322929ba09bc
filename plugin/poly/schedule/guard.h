// The run-time tests that decide between the planned loops and the original ones, cheapest first:
// sizes, then the model's assumptions, then that arrays are what their subscripts suggest and do
// not overlap.
#pragma once

#include "poly/schedule/from-isl.h"

namespace ssaopt::poly {

/// Refuses a nest whose guard could never pass.
void write_guard(Plan &plan, const Nest &nest, const Expr &is_large);

/// Adds a test of run-time values to a finished guard, as early as it has them.
void add_to_guard(Plan &plan, Expr condition, std::string failure);

} // namespace ssaopt::poly
