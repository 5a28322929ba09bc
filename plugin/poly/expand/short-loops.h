// Writes out the innermost loops of a few fixed steps, together with what prepares and uses their
// results. The loop around them can then run in vectors, with all those values in registers:
//
//     for (j ...) {                                for (j ...)
//       d = 0;                              =>       out[j] = sqrt(x[j][0] + x[j][1] + x[j][2]);
//       for (k < 3) d += x[j][k];
//       out[j] = sqrt(d); }
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// How many values of a type the target's vectors hold.
using LanesFor = int (*)(tree type);

/// Returns a phrase for each loop. The scalars must have been expanded.
std::vector<std::string> unroll_short_loops(Nest &nest, LanesFor lanes_for);

} // namespace ssaopt::poly
