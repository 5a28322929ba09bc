// Builds the function that a region becomes, as a copy; the parent is left as it is.
#pragma once

#include "region/eligibility.h"

namespace ssaopt {

/// The scope that declares each of a function's variables.
using Scopes = std::unordered_map<tree, tree>;
Scopes find_scopes();

struct Signature {
  std::vector<tree> inputs; ///< Passed by value.
  std::vector<tree> shared; ///< Passed by address, after the inputs.

  /// The normal edges out of the region. If there are several, the function returns an index.
  std::vector<edge> exits;
};

struct Child {
  tree function;
  basic_block header;
};

/// The region has one entry edge and no outputs, and each exit leaves a block with no other.
Child build_child(const Region &region, const Signature &signature, const Exceptions &exceptions,
                  const Scopes &scopes, const std::string &suffix);

} // namespace ssaopt
