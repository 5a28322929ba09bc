#pragma once

#include "poly/model/nest.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt::poly {

/// Models the nest, whose header has one entry. The model holds only if each of the `ones` is 1.
Nest build_model(Outline &outline, Phis style, const std::vector<tree> &ones, AliasWalker &walker,
                 isl::ctx context);

} // namespace ssaopt::poly
