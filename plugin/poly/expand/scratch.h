// Frees a loop from an array that each of its iterations fills anew. The array's values live in
// the elements that they end in, or are worked out again where they are read:
//
//     for (j ...) row[j] = 0;                         for (j ...) c[i][j] = 0;
//     for (k ...) for (j ...) row[j] += ...;    =>    for (k ...) for (j ...) c[i][j] += ...;
//     for (j ...) c[i][j] = row[j];
//
//     for (k ...) column[k] = b[k][j];
//     for (i ...) for (k ...) use(column[k]);   =>    for (i ...) for (k ...) use(b[k][j]);
//
// Failing that, each iteration gets a copy, which is planned like an expanded scalar.
//
// The array still gets the values that it ends with.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns a phrase for each change. The scalars must have been expanded.
std::vector<std::string> bypass_scratch_arrays(Nest &nest);

/// The same for the copies. No other rewrite may follow.
std::vector<std::string> expand_scratch_arrays(Nest &nest);

} // namespace ssaopt::poly
