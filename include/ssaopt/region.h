// Single-entry regions: sets of blocks that control enters at one of them, the header.
//
//   Region region = Region::of_loop(loop);
//   edge entry = region.split_header().value();
//   Boundary boundary = region.boundary();
//
//      A     B                          A     B
//       \   /                            \   /
//      x = PHI <a, b, c> <--.      m = PHI <a, b>         outside
//         |                 |  =>          |
//        ...  --------------'      x = PHI <m, c> <--.    the header, with one way in
//                                         ... -------'
//
// Split the header before asking for the boundary: the split changes what goes in and out.
#pragma once

#include "ssaopt/refusal.h"

namespace ssaopt {

/// The SSA names that cross a region's border, by version. Debug statements and virtual operands
/// do not count.
struct Boundary {
  std::vector<tree> inputs; ///< Defined outside and used inside, by a PHI too.

  /// Defined inside and used outside. That includes a PHI outside, whichever edge brings the
  /// value, and the header's own PHI on an edge from outside.
  std::vector<tree> outputs;
};

class Region {
public:
  /// Refused unless exactly one of the blocks has predecessors outside them.
  static Checked<Region> of_blocks(std::vector<basic_block> blocks);
  static Region of_loop(const class loop *loop);

  basic_block header() const { return blocks_.front(); }

  /// The header first.
  const std::vector<basic_block> &blocks() const { return blocks_; }
  bool contains(basic_block block) const { return members_.contains(block); }

  std::vector<edge> entries() const;
  std::vector<edge> exits() const;

  /// With the exception handlers that only this region reaches.
  Region with_handlers() const;

  /// Whether an edge inside leads back to the header.
  bool is_loop() const { return entries().size() < EDGE_COUNT(header()->preds); }

  /// The loop's `for` or `while`, or the header's test or first statement.
  location_t location() const;

  /// Whether several edges enter, or the region starts the function.
  bool needs_split() const;

  /// Refused if an abnormal or exception edge enters the region.
  Checked<> can_split_header() const;

  /// Leaves the region one entry edge, from a real block, and returns it. The region keeps its
  /// blocks. Dominators, loops, counts and virtual operands stay valid.
  Checked<edge> split_header();

  Boundary boundary() const;

  /// Whether `use` reads its value outside the region or on the way into it.
  bool is_outside(use_operand_p use) const;

private:
  explicit Region(std::vector<basic_block> blocks);

  std::vector<basic_block> blocks_;
  std::unordered_set<basic_block> members_;
};

/// Calls `visit` on each loop, and on each branch together with the blocks that it dominates up to
/// where its arms meet again; outer regions before the ones that they hold. `visit` must not
/// change the CFG. Headers that `is_wanted` rejects cost no time.
void find_regions(const std::function<void(Region)> &visit,
                  const std::function<bool(basic_block)> &is_wanted = {});

} // namespace ssaopt
