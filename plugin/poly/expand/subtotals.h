// Frees the loops of a total that may be gathered in any order. Each run of the innermost loop gets
// a subtotal, which can be expanded like any other scalar:
//
//     for (j ...)                   for (j ...) {
//       for (i ...)           =>      part = 0;
//         sum += a[i][j];             for (i ...) part += a[i][j];
//                                     sum += part; }
//
// The subtotals join in order, so a search for an extreme gives the same bits. Integer sums wrap,
// since a subtotal may overflow where the total does not.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns a phrase for each change. The scalars must have been expanded.
std::vector<std::string> add_subtotals(Nest &nest);

} // namespace ssaopt::poly
