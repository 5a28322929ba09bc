// Finds the run-time distances between the elements of vectors, as in `x[j * incx]`. Most callers
// pass 1, so a nest that has any is also modelled for that case.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// The Inputs that are the only stride of each array that they move through, and bound no loop.
std::set<AtomId> find_increments(const Nest &nest);

} // namespace ssaopt::poly
