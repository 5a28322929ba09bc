// One instance of a statement, on scalars.
#pragma once

#include "poly/codegen/values.h"

namespace ssaopt::poly {

/// A Compute node applied to scalar operands.
tree compute(Builder &builder, const Node &node, const std::vector<tree> &operands);

/// Makes what follows appear to come from the node's line, if it has one.
void locate(Builder &builder, const Node &node);

void emit_instance(Values &values, const Run &run);

} // namespace ssaopt::poly
