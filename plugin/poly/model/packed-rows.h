// Recovers the subscripts of a triangle that is stored row after row: `i * (i + 1) / 2 + j`.
//
// Row r starts at `bend * r * (r + 1) / 2 + stride * r`, so the distance to the next is affine. isl
// can then show that each row ends before the next begins.
#pragma once

#include "poly/model/layout.h"

namespace ssaopt::poly {

/// Whether a row may begin with the value that the one before ends with. Only the extent of such a
/// layout is of use.
enum class RowEnds : std::uint8_t { Apart, MayTouch };

/// As `find_layout`, for the parameters in `context`.
std::optional<Layout> find_packed_layout(Atoms &atoms, const std::vector<Offset> &offsets,
                                         const isl::set &context, RowEnds ends,
                                         std::vector<isl::map> &subscripts);

} // namespace ssaopt::poly
