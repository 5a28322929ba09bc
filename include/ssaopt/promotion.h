// Keeps a memory location in an SSA local throughout a region.
//
//   promote(Region::of_loop(loop), reference).value();
//
//     for (...)                      cell = *p;
//       if (c)            =>         for (...) if (c) cell += x, changed = true;
//         *p += x;                   if (changed) *p = cell;
//
// It stores only if the region would have, and loads early only where that cannot fault.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

/// Refused unless the address is fixed in the region, and everything there that may touch the
/// location is a plain load or store of exactly it.
Checked<> promote(Region region, tree reference);

} // namespace ssaopt
