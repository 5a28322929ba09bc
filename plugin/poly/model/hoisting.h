// Finds what the guard must load and work out ahead of the nest, and when that is safe.
//
// A statement that could fault runs early only if the source would run it too; see also
// check-order.h.
#pragma once

#include "poly/model/graph.h"

namespace ssaopt::poly {

/// Fills `nest.hoisted`, the tests of assumptions.h included, and narrows the context.
void hoist_inputs(Nest &nest, const Graph &graph, const Control &control, Evolution &evolution,
                  Invariants &invariants);

} // namespace ssaopt::poly
