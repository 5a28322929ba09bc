// Keeps a fast path from costing the original loops anything.
//
// They may still run after its call, so their inputs live across that. GCC then gives those
// registers that the function must save on entry, even for the smallest nest. Parked on the stack
// around the call, they need none.
//
// A conversion or product of a size that both paths use must also come before both, where GCC knows
// less about it. So each path works those out for itself.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The original loops use `inputs`, and follow `join`, which both `call` and the tests before it
/// lead to.
void park_inputs(const std::vector<tree> &inputs, basic_block join, gcall *call);

} // namespace ssaopt
