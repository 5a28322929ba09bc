// Splits a statement's instances into cases in which its tests on counters, and the choices in its
// subscripts, go one way.
//
//     for (j ...)                          for (0 < j < n) b[j] = a[j - 1];
//       b[j] = a[(j + n - 1) % n];   =>    for (the rest)  b[j] = a[(j + n - 1) % n];
//
// The cases are those of two points well inside the domain, on either side of its diagonals. What
// they leave is taken to be a thin border.
#pragma once

#include "poly/model/evolution.h"
#include "poly/model/nest.h"

namespace ssaopt::poly {

struct Case {
  isl::set instances;
  Share share;
  std::map<AtomId, Polynomial> settled{}; ///< What some atoms come to.

  Polynomial simplified(Polynomial value) const;
};

/// `long_loops` are the dimensions that are likely to be long. `tests` are compared with zero.
std::vector<Case> find_cases(const Nest &nest, const isl::set &instances,
                             const std::vector<unsigned> &long_loops,
                             const std::vector<Test> &tests,
                             const std::vector<Polynomial> &addresses);

} // namespace ssaopt::poly
