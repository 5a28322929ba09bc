// Runs a fully expanded nest in its original order, with the expanded cells in one heap block.
#pragma once

#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// Appends `copies` to the nest's statements, and runs them last. The guard fails if the block
/// would exceed `most_bytes`. Refuses a nest that has nothing to put there.
Plan plan_in_order(Nest &nest, const std::vector<Statement> &copies, std::int64_t most_bytes);

} // namespace ssaopt::poly
