// Keeps GCC's warning passes away from fast paths.
//
// The original loops still get every warning. In a fast path the same passes would add only cases
// that the guard rules out, in statements that the vectoriser or loop distribution has made.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

void silence_warnings_in(tree function);

} // namespace ssaopt
