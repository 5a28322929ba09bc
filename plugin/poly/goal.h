// What a pass asks of the loop-nest optimiser, and what it gets back.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt::poly {

struct Goal {
  bool only_expands;            ///< Full expansion in the original order, rather than speed.
  bool force;                   ///< Whether or not it pays.
  bool threads;                 ///< May use libgomp.
  bool logs_paths;              ///< The program says which loops ran.
  std::int64_t most_heap_bytes; ///< For full expansion.
};

struct FastPath {
  Region region; ///< The new loops, and the guard but for its size test.
  Region original;
  std::vector<tree> functions; ///< The new ones that its threads run.
};

} // namespace ssaopt::poly
