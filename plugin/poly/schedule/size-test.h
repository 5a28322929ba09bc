// Decides at run time whether a nest is large enough for its new loops to gain.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// `misses` says that the gain comes from the caches alone.
Expr size_test(const Planning &planning, const Outcome &outcome, bool misses);

} // namespace ssaopt::poly
