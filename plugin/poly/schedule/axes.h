// Searches for the axes of a band.
//
// Each axis is one loop of the heaviest statement, perhaps reversed or plus small multiples of
// earlier axes. Every other statement contributes one of its own counters, or none, and a constant
// shift. That covers the ways in which statements between loops line up in practice, and unlike a
// general integer program its cost is small and known in advance.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// A linear function of a statement's counters.
struct Row {
  std::vector<std::int64_t> factors;
  std::int64_t shift = 0;

  isl::pw_aff on(const isl::set &domain) const;
};

/// By statement, its row for each axis.
using Rows = std::map<size_t, std::vector<Row>>;

/// No dependence of the group leads backwards along an axis, and each statement's rows determine
/// its counters.
std::optional<Rows> find_axes(const Planning &planning, const Group &group);

/// Such that no dependence leads to an earlier iteration of `loop`, which is one of the heaviest
/// statement's.
std::optional<Places> find_places(const Planning &planning, const Group &group, LoopId loop);

} // namespace ssaopt::poly
