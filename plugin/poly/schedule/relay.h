// Lets a wavefront run in vectors over rows that reuse their memory, as a table does of which the
// source keeps only the last row or two.
//
//     for (i ...)                         lane 0:  . . . . x     loads what the tile before stored
//       for (j ...)                       lane 1:  . . . x       echoes lane 0
//         r[j] = f(r[j], r[j - 1]);       lane 2:  . . x         echoes lane 1, and stores
//
// Each lane is a row. Values pass from lane to lane in registers, and only those that no later lane
// overwrites are stored. When the tile ends, all lanes store their last few.
#pragma once

#include "poly/schedule/arrangement.h"

namespace ssaopt::poly {

/// `kernel` with the writes that its own lanes overwrite relayed, if it has any and all can be.
std::optional<Kernel> relayed(const Nest &nest, const Band &band, Kernel kernel, unsigned inner,
                              unsigned lanes);

} // namespace ssaopt::poly
