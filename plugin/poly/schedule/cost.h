// Estimates how many cycles one instance of a statement takes in a given arrangement.
//
// The figures are those of a generic wide out-of-order core. They need only tell arrangements
// apart that differ by a good margin: a chain that waits on itself from several that overlap,
// vectors from scalars, streaming from striding.
#pragma once

#include "poly/schedule/machine.h"
#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// What the dependences and bounds say about the axis that runs innermost.
struct InnerAxis {
  Direction direction;
  bool carries; ///< An instance depends on an earlier one along it.
  double trips;
  bool reloads = false; ///< Other stores in the loop keep its totals out of registers.
  bool branches = false;
};

/// What the loops around the innermost one do for the caches.
enum class Locality : std::uint8_t {
  Streaming,
  Reused, ///< Several time steps pass over each block.
  Cached, ///< All data is near.
};

struct Cycles {
  double all;
  double busy; ///< Without the waits for earlier iterations, which other statements can fill.

  Cycles operator*(double factor) const { return {all * factor, busy * factor}; }
};

class StatementCost {
public:
  StatementCost(const Nest &nest, const Statement &statement, const Machine &machine,
                const std::map<int, Window> &windows)
      : nest_(nest), statement_(statement), machine_(machine), windows_(windows) {}

  Motion motion(const Node &access, const Direction &direction) const;

  /// By how many elements an access to memory moves, if by a few; otherwise 0.
  int stride(const Node &access, const Direction &direction) const;

  /// Whether more accesses step to the element before than to the one after.
  bool walks_backwards(const Direction &direction) const;

  bool crosses_rows(const Direction &direction) const;

  /// Nothing is packed yet.
  std::vector<Treatment> treat(const TileShape &shape) const;

  /// How many lanes the statement's widest value allows; 1 if it cannot use vectors.
  int lanes() const;

  /// The same, for a tile that uses each value that it loads several times.
  int dense_lanes() const;

  bool fits_in_tile() const;

  bool has_conditions() const;

  /// Whether GCC's vectoriser would make good code of a loop along `direction`.
  bool is_contiguous(const Direction &direction) const;

  /// Whether a tile would, with its lanes along the loop.
  bool fills_vectors(const Direction &direction) const;

  /// The way that such a tile's lanes run: against the loop if that walks memory backwards, and is
  /// no wavefront.
  Direction lanes_along(const Direction &direction) const;

  /// Whether all that it writes are totals...
  bool gathers_totals(const Direction &direction) const;

  /// ...which GCC may gather in any order.
  bool is_reduction(const Direction &direction) const;

  /// Empty unless all that it writes are floating-point extremes, which vector lanes can share out.
  Extremes extremes_along(const Direction &direction) const;

  /// Empty unless all the cells that it writes again and again are integer totals.
  Totals totals_along(const Direction &direction) const;

  LoopKind kind_of_loop(const Direction &direction, bool carries) const;

  /// For `rows` rows of a vector loop: the reads that can share their loads, if that pays. The
  /// instances must be independent of each other.
  Slides slides(const Direction &direction, const Direction &across_rows = {}, int rows = 1) const;

  /// As the innermost loop of the source, under the user's options.
  Cycles original(const InnerAxis &axis, Locality locality) const;

  /// As a plain innermost loop.
  double plain(const InnerAxis &axis, Locality locality) const;

  /// Nothing if the tile needs more registers than there are.
  std::optional<double> tiled(const TileShape &shape, const std::vector<Treatment> &treatments,
                              const InnerAxis &axis) const;

private:
  struct Usage;
  struct Timing;
  enum class Trust : std::uint8_t {
    Sure,   ///< For a loop that is handed to GCC.
    Likely, ///< For the source's.
  };
  bool suits_vectorizer(const Direction &direction, Trust trust) const;
  bool fills_vectors(const Direction &direction, const Direction &across_lanes) const;
  bool sums_roots(const Direction &direction) const;
  bool is_vectorized_in_source(const InnerAxis &axis) const;
  double lift_invariant_tests(Statement &statement, const Direction &direction) const;
  void pin_cached_rows(Statement &statement, const Direction &direction) const;
  Cycles loop_cost(const InnerAxis &axis, const Direction &across_lanes, Locality locality) const;
  Usage usage(const TileShape &shape, const std::vector<Treatment> &treatments) const;
  Usage access_usage(size_t index, const TileShape &shape, const Treatment &own) const;
  Timing timing_of(const Node &node, int lanes) const;
  double chain_latency(const std::vector<Treatment> &treatments, double reload) const;
  double traffic(const TileShape &shape, const std::vector<Treatment> &treatments,
                 Locality locality) const;
  bool is_sweep() const;
  bool creeps(const Node &access, const Direction &direction) const;
  bool drifts(const Node &access) const;
  bool is_dwarfed(const Node &access) const;
  bool is_paired(const Node &access, const Direction &direction) const;
  bool is_written(const Node &access) const;
  bool is_fused(size_t index) const;

  const Nest &nest_;
  const Statement &statement_;
  const Machine &machine_;
  const std::map<int, Window> &windows_;
};

} // namespace ssaopt::poly
