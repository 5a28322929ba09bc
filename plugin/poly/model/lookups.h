// Loads such as `score[a[i]][b[j]]`, whose subscripts depend on data but stay within a table of
// known size. If the nest does not write there, such a load is a function of its subscripts.
#pragma once

#include "poly/model/evolution.h"

namespace ssaopt::poly {

struct Lookup {
  struct Subscript {
    tree value;
    std::int64_t stride; ///< In bytes.
  };

  Polynomial origin; ///< The address for subscripts of zero, which is fixed during the nest.
  std::vector<Subscript> subscripts;
  Polynomial first;   ///< The address of the table...
  std::int64_t bytes; ///< ...and its size.
};

std::optional<Lookup> find_lookup(gassign *load, Evolution &evolution, const Atoms &atoms);

} // namespace ssaopt::poly
