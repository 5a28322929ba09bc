// Gives an expanded scalar storage that costs nothing: the array element that it ends in, or that
// it is a copy of.
//
//     s = 0;                          c[i][j] = 0;
//     for (k ...) s += ...;     =>    for (k ...) c[i][j] += ...;
//     c[i][j] = s;
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns a phrase for each scalar that it moved.
std::vector<std::string> map_scalars_onto_elements(Nest &nest);

} // namespace ssaopt::poly
