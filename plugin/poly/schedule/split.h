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

} // namespace ssaopt::poly
