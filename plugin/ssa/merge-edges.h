#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// Leads `edges`, normal edges into one block, through a new block and returns the edge from it.
/// The new block gets a PHI wherever the edges bring different values. Dominators, loops and
/// counts stay valid. If `edges` has a back edge of a loop, it must have all its entries too.
edge merge_edges(std::vector<edge> edges);

} // namespace ssaopt
