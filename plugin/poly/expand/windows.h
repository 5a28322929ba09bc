// Counts a loop over a sliding window from that window's own position:
//
//     for (i ...) for (j = i - w; j <= i + w; j++)      for (i ...) for (j = -w; j <= w; j++)
//       s += x[j];                                  =>    s += x[i + j];
//
// Neighbouring windows then cover the same range, and so can share a register tile.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

void anchor_windows(Nest &nest);

} // namespace ssaopt::poly
