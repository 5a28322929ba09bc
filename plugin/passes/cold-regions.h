// Finds the code that rarely runs.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

/// Calls `visit`, outer regions first, on all that is dominated by a block that a profile never
/// saw, that `__builtin_expect` calls unlikely, or that always leads to a cold or noreturn call.
/// Skips the headers that `is_wanted` rejects.
void find_cold_regions(const std::function<bool(basic_block)> &is_wanted,
                       const std::function<void(const Region &)> &visit);

/// Refused if the call would be about as large as the region.
Checked<> check_worth_moving(const Region &region);

} // namespace ssaopt
