// Writes the loops for a band, by cutting its grid into ever smaller boxes: cache blocks, then
// register tiles, then narrow tiles for what those leave, then plain loops for the rest.
//
// A tile needs a stretch of the inner axis in which its statement fills the box and no other
// statement has an instance. The generated code works that stretch out for each box at run time,
// and hands what lies before and after it to the next smaller kind of box. Triangles, edges and
// statements between loops therefore need no cases of their own, and isl never sees a tile size.
#pragma once

#include "poly/schedule/arrangement.h"

namespace ssaopt::poly {

Outcome run_band(const Planning &planning, const Band &band, Arrangement arrangement);

} // namespace ssaopt::poly
