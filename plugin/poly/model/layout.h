// Recovers subscripts from flat addresses: `8*n*i + 8*j` is `[i][j]` with strides `8*n` and `8`.
//
// The split is a guess. It is sound whatever it is, because the guard tests that no level's span
// reaches the next stride, and then different subscripts mean different addresses.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

struct Offset {
  Polynomial bytes;
  isl::set domain;
  Polynomial width;           ///< In bytes.
  tree reference = NULL_TREE; ///< Its array types, if it has any, tell the lengths of rows.
};

/// Also gives, for each offset, the map from its domain to its subscripts. Nothing if a subscript
/// is not affine.
std::optional<Layout> find_layout(Atoms &atoms, const std::vector<Offset> &offsets,
                                  std::vector<isl::map> &subscripts);

/// Has the guard check that the nest writes to none of these entries of a table of pointers. Their
/// `bytes` are whole addresses.
void watch_table(Nest &nest, std::vector<Offset> entries);

} // namespace ssaopt::poly
