// Splits a statement's instances where one column alone carries its innermost loop's dependence.
//
//     for (j ...)                                 for (j < k) ...
//       d[i][j] = min (d[i][j],            =>     j = k;
//                      d[i][k] + d[k][j]);        for (j > k) ...
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns whether any statement was split.
bool split_at_pivots(Nest &nest);

/// For an elimination that reads its pivot column ahead of a loop over whole rows, or that takes
/// the rows on both sides of the pivot: gives each side statements and scalars of its own. Only the
/// side past the pivot feeds later pivots, so the others can follow it. Returns a phrase if so.
std::vector<std::string> split_around_pivots(Nest &nest);

} // namespace ssaopt::poly
