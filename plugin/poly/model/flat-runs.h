// Where the source passes over an array as one flat run, gives it a loop for each of the array's
// dimensions. Its elements can then be scheduled with those of the loops around it.
//
//     memcpy (u, v, n * m * 8);               for (r < n)
//                                       =>      for (c < m)
//     for (i < n * m) u[i] = v[i];                u[r * m + c] = v[r * m + c];
//
// The dimensions and the type of the elements are those that the other accesses show.
#pragma once

#include "poly/model/control.h"
#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Before the arrays are laid out.
void open_flat_runs(Nest &nest, const Control &control);

/// Refuses the copies and fills that are left, unless each is a call that stays within a row.
void check_block_writes(const Nest &nest);

} // namespace ssaopt::poly
