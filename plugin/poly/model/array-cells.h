#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Completes the arrays' layouts and the accesses' cells. A scalar has one cell. Adds an array for
/// each row table, and for each part of a workspace that has a run-time offset of its own.
void lay_out_arrays(Nest &nest, Phis style);

} // namespace ssaopt::poly
