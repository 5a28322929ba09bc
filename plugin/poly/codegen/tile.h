// A register tile: loads the cells that it holds, steps its copies of the statement along the
// inner axis, and stores the cells back.
#pragma once

#include "poly/codegen/values.h"

namespace ssaopt::poly {

void emit_tile(Values &values, const Tile &tile);

} // namespace ssaopt::poly
