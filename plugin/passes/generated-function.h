// How GCC goes on with the functions that hold a nest's fast path.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// Keeps our own passes off `function`, and those of GCC's that would only take time. Also keeps
/// off the passes that warn: the original loops get the warnings, and generated edge cases look out
/// of bounds to passes that cannot see the guard's reasoning.
void finish_generated(tree function);

/// Whether `function`, which may be null, has been finished so.
bool is_generated(tree function);

} // namespace ssaopt
