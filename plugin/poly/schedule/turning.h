// Lets a tile's lanes lie across rows while its inner axis runs along them.
//
// Such a tile takes a few steps at once. It loads a short piece of each lane's row and turns the
// pieces into one vector for each step; stores go the other way, after the last step. A read of a
// cell that the tile has just loaded or written echoes that value from its register. That keeps a
// recurrence right although its stores are late, and lets a wavefront pass from lane to lane.
#pragma once

#include "poly/schedule/arrangement.h"

namespace ssaopt::poly {

/// Longer pieces would save few shuffles, and take more registers and more code.
constexpr int most_steps = 8;

constexpr int oldest_echo = 4;

/// Where in a tile another access touches the cell that one touches here and now.
struct Distance {
  int steps;
  int lanes;
};

/// `kernel` with its accesses turned, if it has any that can be. Only address arithmetic goes into
/// this; it may run if `is_turning_right`.
std::optional<Kernel> turned(const Planning &planning, const Band &band, Kernel kernel);

/// Whether the kernel's writes meet its other accesses only where the echoes expect them to.
bool is_turning_right(const Nest &nest, const Band &band, const Kernel &kernel,
                      const std::vector<unsigned> &tile_axes);

} // namespace ssaopt::poly
