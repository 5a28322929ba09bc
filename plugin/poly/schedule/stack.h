// Shares out the fast path's stack among the panel, the scalars' windows, and the copies of scratch
// arrays. Those get what the others leave, and the guard tests that it is enough.
#pragma once

#include "poly/schedule/plan.h"

namespace ssaopt::poly {

// Together, the 64 KiB that a fast path may use, less room for spills.
constexpr std::int64_t window_budget = 30 << 10;
constexpr std::int64_t panel_budget = 30 << 10;

/// The most iterations of `loop` that a strip may have, for the scratch arrays that are expanded
/// along it.
std::int64_t longest_strip(const Nest &nest, LoopId loop);

/// Once the plan has its windows and its panel.
void give_scratch_room(Plan &plan, const Nest &nest);

/// Whether a scratch array may be too long for its room.
bool limits_scratch(const Plan &plan);

} // namespace ssaopt::poly
