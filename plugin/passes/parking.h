// Keeps a fast path's call from costing the original loops anything.
//
// They may still run after the call, so their inputs live across it. GCC then gives those registers
// that the function must save on entry, even for the smallest nest. Parked on the stack around the
// call, they need none.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The original loops use `inputs`, and follow `join`, which both `call` and the tests before it
/// lead to.
void park_inputs(const std::vector<tree> &inputs, basic_block join, gcall *call);

} // namespace ssaopt
