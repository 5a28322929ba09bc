// Takes complex numbers apart into their real and imaginary parts, which fit in vector lanes.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Before the arrays are laid out. Leaves a nest alone whose products must look out for infinities,
/// as C's do by default.
void split_complex_numbers(Nest &nest);

} // namespace ssaopt::poly
