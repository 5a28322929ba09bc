// Tests that skip a loop for a zero in an array that the nest never writes:
//
//     if (a[j][l] != 0)
//       for (i ...) c[j][i] += a[j][l] * b[l][i];
//
// The test may as well be of a product, `alpha * a[j][l]`, or of both parts of a complex one. Dense
// data has no zeros. The guard can check that in a fraction of the nest's time, and the model is
// then free of the test.
#pragma once

#include "poly/model/evolution.h"

namespace ssaopt::poly {

/// If `block` ends in such a test, the edge that leads to the loop; else null.
edge edge_for_nonzero(basic_block block, const Outline &outline, const Atoms &atoms,
                      Evolution &evolution);

} // namespace ssaopt::poly
