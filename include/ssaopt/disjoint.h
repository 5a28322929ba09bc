// Tells the alias walk and GCC's own passes that accesses do not alias.
//
//   DisjointGroups groups;
//   memory.insert(point, gimple_build_assign(groups.mark(destination, 0), value)).value();
//   memory.insert(point, gimple_build_assign(loaded, groups.mark(source, 1))).value();
//
// This is the promise that `restrict` makes for one call of an inlined function: within one pass
// through the marked code, no store of one group overlaps an access of another.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

class DisjointGroups {
public:
  /// Takes one of the current function's dependence cliques. If GCC's 65,535 are used up, marks
  /// have no effect.
  DisjointGroups();

  /// A copy of the memory `reference` that is in `group`. A reference to a variable by name is
  /// returned as it is, since GCC already knows what that can alias.
  tree mark(tree reference, unsigned short group) const;

private:
  unsigned short clique_ = 0;
};

} // namespace ssaopt
