// Gives each store to an array a scalar of its own, expanded over all its loops, and points each
// load at the store that it sees. The array itself then keeps its first values, for the loads that
// no store reaches, until new statements copy the last ones out.
//
//                                     for (i ...) for (j ...)
//     for (i ...) for (j ...)   =>      x1[i][j] = (j == 0 ? x[i] : x1[i][j - 1]) + a[i][j];
//       x[i] += a[i][j];              for (i ...) x[i] = x1[i][m - 1];
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns the statements that copy out, named as if they followed the nest's. An array stays as it
/// is if only the data can tell which store a load sees, or its accesses differ in size.
std::vector<Statement> expand_arrays(Nest &nest);

} // namespace ssaopt::poly
