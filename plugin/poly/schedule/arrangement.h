// Chooses what each axis of a band is used for.
#pragma once

#include "poly/schedule/band.h"

namespace ssaopt::poly {

/// One statement's register tile.
struct Kernel {
  size_t statement;
  TileShape shape;
  std::vector<Treatment> treatments;

  /// Whether repeating a row or a lane changes nothing, so that edges can use the tile too.
  bool is_repeatable;

  /// Whether its lanes run from the end of the box to the start, as memory does.
  bool is_mirrored;

  /// Bytes of the panel for each step along the inner axis; 0 if nothing is packed.
  std::int64_t panel_row_bytes;
};

/// Rows of a stencil that run side by side, and share what they load.
constexpr int jammed_rows = 4;

struct Arrangement {
  /// The plain loops, outermost first, for whatever no kernel runs.
  std::vector<unsigned> order;
  std::vector<std::int64_t> blocks{}; ///< With no kernel: a block's size along each of them, or 0.

  unsigned inner = 0;
  std::optional<unsigned> rows{};
  std::optional<unsigned> lanes{};
  std::vector<Kernel> kernels{}; ///< All of one shape.
  std::int64_t depth = 0;        ///< The steps that a tile takes at once; 0 for all.

  bool slides = false; ///< With no kernel: whether the main statement's reads share loads.
  double cycles = 0;   ///< For all instances of the group.
};

Arrangement choose_arrangement(const Planning &planning, const Band &band);

/// Rows of the operand that the panel is multiplied with: as many as fill half of L2.
std::int64_t block_rows(const Machine &machine, const Arrangement &arrangement);

/// `kernel` with one vector a row and nothing packed.
Kernel narrowed(const Kernel &kernel);

} // namespace ssaopt::poly
