#pragma once

#include "poly/model/nest.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt::poly {

/// Models the nest, whose header has one entry. `outputs` are the names that escape it.
Nest build_model(Outline &outline, const std::vector<tree> &outputs, Phis style,
                 AliasWalker &walker, isl::ctx context);

} // namespace ssaopt::poly
