// Keeps a fast path's call from costing the original loops anything.
//
// They may still run after the call, so their inputs live across it. GCC then gives those registers
// that the function must save on entry, even for the smallest nest. Parked on the stack around the
// call, they need none.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

/// `original` is entered from a block that both `call` and the tests before it lead to.
void park_inputs(const Region &original, gcall *call);

} // namespace ssaopt
