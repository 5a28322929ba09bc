// Turns a pair of loops that walks the diagonals of an array into one that walks its rows:
//
//     for (d ...) for (i ...)                  for (i ... downwards) for (j ...)
//       t[i][i + d] = t[i + 1][i + d] ...  =>    t[i][j] = t[i + 1][j] ...
//
//     for (i ...) for (j ...)                  for (k ...) for (j ... downwards)
//       c[i + j] += a[i] * b[j];           =>    c[k] += a[k - j] * b[j];
#pragma once

#include "poly/model/dependences.h"

namespace ssaopt::poly {

/// Returns a phrase for the change, if it made one. The loops keep their names.
std::vector<std::string> straighten_diagonals(Nest &nest);

} // namespace ssaopt::poly
