// Says what a band's new loops do, from which sizes they gain, and which strips they would like.
// The sizes are where measured kernels break even.
#pragma once

#include "poly/schedule/plain-loops.h"

namespace ssaopt::poly {

/// Adds the notes, wishes and sizes to `outcome`. `is_ragged` says that bounds cut tiles short.
void describe_band(const Planning &planning, const Band &band, const Arrangement &arrangement,
                   const PlainLoops &plain, bool is_ragged, Outcome &outcome);

} // namespace ssaopt::poly
