// The loops and blocks of a nest, in execution order. Building one rules out, cheaply and without
// isl, the code that can never be modelled.
#pragma once

#include "poly/isl.h"
#include "ssaopt/ranges.h"
#include "ssaopt/region.h"

namespace ssaopt::poly {

/// An index into `Outline::loops`, or `outside`.
using LoopId = int;
constexpr LoopId outside = -1;

constexpr LoopId most_loops = 60;

/// A set of LoopIds.
using LoopSet = std::uint64_t;
inline LoopSet only(LoopId loop) {
  return LoopSet{1} << loop;
}

/// The other edge out of the same test.
inline edge other_way(edge e) {
  return EDGE_SUCC(e->src, EDGE_SUCC(e->src, 0) == e ? 1 : 0);
}

/// What a call does besides giving its value.
enum class Errno : std::uint8_t {
  Untouched,
  Domain, ///< May set it to EDOM...
  Range,  ///< ...to ERANGE...
  Either,
};

/// Whether it is a `pow(x, 2)` that GCC will make a product. The call may round otherwise.
bool is_square(const gcall *call);

/// Nothing if the call has any other effect, or reads memory.
std::optional<Errno> effect_of(const gcall *call);

struct Outline {
  struct Loop {
    class loop *source; ///< Null for a loop that the model has added.
    LoopId parent;
    unsigned depth; ///< 0 for the outermost; the loop's dimension in its statements' domains.
    /// In the order of their tests. All go to one place, with the same values.
    std::vector<edge> exits;
    edge back;
    int first_rank;
    int last_rank;
    std::string name;         ///< Of the variable that the exit tests.
    bool is_unrolled = false; ///< The model has no statement left in it.

    /// The one that stands for them all.
    edge exit() const { return exits.back(); }
    bool is_exit(edge e) const { return std::ranges::contains(exits, e); }
    bool ends_at_bottom() const { return exits[0]->src == back->src; }
  };

  /// `flow_rank` orders the function's blocks with each loop's together.
  Outline(class loop *root, const std::unordered_map<basic_block, int> &flow_rank);

  LoopId loop_of(basic_block block) const;
  int rank(basic_block block) const { return ranks.at(block); }
  bool contains(basic_block block) const { return ranks.contains(block); }
  bool encloses(LoopId outer, LoopId inner) const;
  LoopId common_loop(LoopId a, LoopId b) const;
  bool is_innermost(LoopId loop) const;
  bool is_one_loop() const { return !loops[0].source->inner; }

  /// Whether the limits allow `count` more loops, one inside the other, in `parent`.
  bool has_room(LoopId parent, size_t count) const;
  LoopId add_loop(LoopId parent, std::string name);

  /// `loop` and the loops that enclose it.
  LoopSet loops_around(LoopId loop) const;

  /// How many loops run at `loop`, itself included.
  unsigned dimensions(LoopId loop) const { return loop == outside ? 0 : loops[loop].depth + 1; }

  /// The loop around `loop` that has `dimension`.
  LoopId at_dimension(LoopId loop, unsigned dimension) const;

  /// Whether every path from `start` meets one of `targets` in the same iteration of `loop`.
  bool always_leads_to(basic_block start, const std::vector<basic_block> &targets,
                       LoopId loop) const;

  /// Whether the fast path may take it that control never goes this way.
  bool is_ruled_out(edge e) const {
    return is_never_taken(e) || std::ranges::contains(failures, e);
  }

  bool has_check_in(LoopId loop) const;

  /// The names that code after the nest uses, unless a check has failed.
  std::vector<tree> results() const;

  /// Whether `e` is an exit for which a later one stands.
  bool is_earlier_exit(edge e) const;

  /// The header PHI that the loop's exit tests, if a few steps lead to one.
  gphi *tested_phi(LoopId loop) const;

  std::vector<basic_block> blocks;
  std::unordered_map<basic_block, int> ranks;
  std::vector<Loop> loops; ///< Outer before inner.

  /// Where the source's checks leave the nest, to stop the program or to throw.
  std::vector<edge> failures;
};

} // namespace ssaopt::poly
