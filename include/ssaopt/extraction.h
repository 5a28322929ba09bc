// Moves single-entry regions into functions of their own.
//
//   Extractor extractor;
//   if (Checked<> eligible = extractor.check(region); !eligible) ...
//   Extracted result = *extractor.extract(region, "part");
//
//          |                            |
//       region            =>      exit = f.part.0 (n, &array, &results);
//       /    \                     /       \ .
//   use (x)  ...            x = results.x;  ...
//
// Inputs become arguments. Outputs come back through one local. A local or parameter that both
// sides mention is passed by address; one whose life ends inside moves with the region. A `return`
// stays behind, as one more exit, and exceptions leave through the call. Both functions are in
// valid SSA form, with dominators, loops, counts, scopes and the call graph kept right.
//
// It works wherever a pass has SSA form, before or after inlining. The cost follows the size of the
// region, after one scan of the function.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

struct Extracted {
  tree function; ///< Never inlined back.
  gcall *call;
  basic_block header; ///< The copy of the region's header, in `function`.
};

/// Serves the current function. While it lives, no other code may add accesses to locals or
/// exception handlers.
class Extractor {
public:
  Extractor();
  ~Extractor();

  Checked<> check(const Region &region);

  /// The new function is named after this one and `suffix`. Regions that are disjoint from this
  /// one stay valid.
  Checked<Extracted> extract(Region region, const std::string &suffix);

private:
  class State;
  std::unique_ptr<State> state_;
};

} // namespace ssaopt
