// From a load to the stores that it really reads.
//
//   AliasWalker walker;
//   for (const Definition &definition : walker.definitions_of(load).definitions) ...
//
//       p[0] = 5;                  <- exact, on the way in
//       do {
//         s += p[0];               the load
//         p[1] = s;                <- exact, round the back edge, where p[0] was p[1]
//         p++;
//       } while (--n);
//
// The walk follows VUSEs and virtual PHIs, passes every store that cannot touch the load, and
// stops on each path at the first that can. It rewrites the address at each PHI and never gives
// up. Once it has done enough work to pay for it, it sorts the function's stores into alias
// classes, and from then on jumps over unrelated stores in logarithmic time.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

struct Definition {
  enum class Kind : std::uint8_t {
    Exact,       ///< Writes the same bits that the load reads.
    Covering,    ///< Writes those and more.
    Partial,     ///< Writes some of them.
    Possible,    ///< A call, or a store that may or may not touch them.
    LiveOnEntry, ///< Nothing on this path writes them.
  };

  Kind kind;
  gimple *stmt;            ///< Null for LiveOnEntry.
  std::int64_t bit_offset; ///< For Covering, where the load starts within the store.
};

/// "exact", "covering", "partial", "possible" or "live on entry".
const char *name_of(Definition::Kind kind);

/// A load's real definitions, and the joins between them and the load.
struct Reaching {
  /// An index into `merges` or `definitions`.
  struct Origin {
    bool is_merge;
    unsigned index;
  };

  struct Merge {
    basic_block block;
    std::vector<Origin> incoming; ///< One for each incoming edge, in order.
  };

  std::vector<Definition> definitions; ///< Each once.
  std::vector<Merge> merges;
  Origin root{};
};

/// Answers stay right while statements are inserted, moved and removed and edges are split. Make a
/// new walker after any other change to the CFG, or after changing an existing store's address.
class AliasWalker {
public:
  /// Computes the dominators if they are missing.
  AliasWalker();
  ~AliasWalker();

  /// For an assignment that reads memory.
  Reaching definitions_of(gimple *load);

  /// For `reference` as it would be read in the memory state `vuse`.
  Reaching definitions_of(tree reference, tree vuse);

  /// The same, but only if every definition is exact or covering. It stops at the first that is
  /// not, which is far quicker for a pass that could not use the answer anyway.
  std::optional<Reaching> known_definitions_of(gimple *load);

private:
  class Classes;
  class Walk;
  std::unique_ptr<Classes> classes_;
};

} // namespace ssaopt
