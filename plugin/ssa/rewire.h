// Points existing uses at definitions that were inserted above them.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

struct NewDefinition {
  tree version;  ///< Defined by a statement or PHI that is in the function.
  tree previous; ///< The version of the same variable that reached that place before.
};

/// The version of `variable` that `stmt` defines, or null.
tree version_defined_by(gimple *stmt, tree variable);

/// Updates the uses that `definitions` now reach, and returns the results of the PHIs that this
/// created. Only uses of the previous versions can change, so no other part of the function is
/// visited. A block gets at most one new PHI, complete and not trivial, and none is revisited.
std::vector<tree> rewire(tree variable, std::vector<NewDefinition> definitions);

} // namespace ssaopt
