// Gives each scalar a cell for every iteration of its home loop and the loops around that. A PHI
// that stands apart is indexed by the iteration that reads it:
//
//     t = 6;                          outer[0] = 6;
//     for (i ...) {                   for (i ...) {
//       for (j ...)            =>       inner[i][0] = outer[i];
//         t += 2;                       for (j ...) inner[i][j + 1] = inner[i][j] + 2;
//       b[i] = t;                       closed[i] = inner[i][m];
//     }                                 b[i] = outer[i + 1] = closed[i]; }
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// The cells of a scalar that the instances of `domain` use, if they use their own.
isl::map scalar_cells(const Nest &nest, int scalar, const isl::set &domain);

void expand_scalars(Nest &nest);

} // namespace ssaopt::poly
