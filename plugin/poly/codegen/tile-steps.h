// The accesses that a tile keeps in registers for all the steps that it takes at once: the turned
// and the relayed ones. See schedule/turning.h and schedule/relay.h.
#pragma once

#include "poly/codegen/tile-memory.h"

namespace ssaopt::poly {

class TileSteps {
public:
  TileSteps(Values &values, LaneOperations &lanes, TileMemory &memory, const Tile &tile)
      : values_(values), builder_(values.builder()), lanes_(lanes), memory_(memory), tile_(tile),
        shape_(tile.shape), nodes_(values.nest().statements[tile.statement].nodes) {}

  /// Before the tile's loop, with its counter at the first value.
  void start();

  Lanes read(size_t node, Copy copy);

  /// Only keeps the value for now.
  void write(size_t node, Copy copy, const Lanes &value);

  /// After the last of the steps: stores, and hands values on to the next turn of the loop.
  void end_turn();

  /// After the loop. Changes the counter.
  void finish();

private:
  using Key = std::pair<size_t, int>; ///< A node and a vector. Such tiles have one row.

  const Treatment &treatment(size_t node) const { return tile_.treatments[node]; }
  void start_echo(size_t node);
  tree unshifted_echo(size_t node, Copy copy);
  tree echo(size_t node, Copy copy);
  void store_last_lanes(size_t node, int step);

  Values &values_;
  Builder &builder_;
  LaneOperations &lanes_;
  TileMemory &memory_;
  const Tile &tile_;
  const TileShape &shape_;
  const std::vector<Node> &nodes_;
  std::map<Key, std::vector<tree>> in_hand_; ///< The value in each step so far.
  std::map<Key, std::deque<Local>> waiting_; ///< What the last turn left for an echo's first steps.
};

} // namespace ssaopt::poly
