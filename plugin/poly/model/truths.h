// Has arrays and scalars of `bool` or `logical` hold the numbers 0 and 1, which vectors can load
// and store. Only the results of comparisons are then Booleans, and those become masks.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Before the arrays are laid out. A result's scalar may then differ from it in type.
void store_truths_as_numbers(Nest &nest);

} // namespace ssaopt::poly
