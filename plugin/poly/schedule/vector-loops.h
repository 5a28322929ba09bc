// Writes vector code for the innermost loops that GCC's vectoriser tends to give up on: those with
// conditions or square roots. The last iterations take one masked step, if the target has masks.
#pragma once

#include "poly/schedule/band.h"

namespace ssaopt::poly {

/// Rewrites such loops among those that `code` has marked for the vectoriser, which run along
/// `axis`.
Code with_vector_loops(const Planning &planning, const Band &band, unsigned axis, const Code &code);

/// `rows` iterations of `across`, each with a `loop` like the first's, side by side in whole
/// vectors. Nothing if they would share no loads. `loop` holds the first row's Run.
std::optional<Tile> jammed_vectors(const Planning &planning, const Band &band, unsigned axis,
                                   unsigned across, int rows, const Loop &loop);

} // namespace ssaopt::poly
