// Moves the vectors of a register tile to and from memory.
#pragma once

#include "poly/codegen/lanes.h"
#include "poly/codegen/values.h"

namespace ssaopt::poly {

/// One of a tile's copies of its statement.
struct Copy {
  int row;
  int vector;
  int step = 0; ///< Past the tile's counter.
};

class TileMemory {
public:
  using Body = std::function<void(const Expr &)>;

  TileMemory(Values &values, LaneOperations &lanes, const Tile &tile)
      : values_(values), builder_(values.builder()), lanes_(lanes), tile_(tile), shape_(tile.shape),
        nodes_(values.nest().statements[tile.statement].nodes), origin_(tile.origin) {}

  Counters counters(Copy copy, int lane) const;

  bool is_clipped() const { return !tile_.last_lane.is(shape_.width() - 1); }

  /// The lanes that a clipped tile does not repeat, as a mask for the node's values.
  Lanes real_lanes(size_t node);

  /// Whether each lane of an access takes a load or store of its own.
  bool is_scattered(size_t node) const;

  /// Puts `body` in a loop over the vectors of the first `rows` rows, which it gets the number of.
  /// There the first copy stands for each in turn, so its code exists once.
  void loop_over_copies(int rows, const Body &body);

  /// Lanes whose `guard` is false touch no memory.
  Lanes load(size_t node, Copy copy, const std::optional<Lanes> &guard = std::nullopt);
  void store(size_t node, Copy copy, const Lanes &value, const std::optional<Lanes> &guard);
  tree load_lane(size_t node, Copy copy, int lane,
                 const std::optional<Lanes> &guard = std::nullopt);

  void store_lane(size_t node, Copy copy, int lane, tree value);

  // All the vectors of one step, moved a lane at a time in a loop. With a `shift` of -1, each lane
  // but the last loads what the next one reads.
  std::vector<tree> load_lanes(size_t node, int step, int shift);
  void store_lanes(size_t node, int step, const std::vector<tree> &vectors);

  /// A turned access's vector for each of the tile's steps. Each lane loads what the one `shift`
  /// before it reads, or else the nearest.
  std::vector<tree> load_turned(size_t node, Copy copy, int shift = 0);
  void store_turned(size_t node, Copy copy, std::vector<tree> steps);

  /// Asks for what each lane of a turned access will need a little later.
  void prefetch(size_t node, Copy copy);

  /// Runs `code`, which may store. GCC's dependence tests take two accesses of one size for equal
  /// or apart. Vectors also overlap in part, and predictive commoning then drops stores.
  void storing(const std::function<void()> &code);

private:
  struct Move {
    const Direction &direction;
    Expr steps;
  };

  std::array<Move, 3> moves_to(Copy copy, int lane) const;
  Counters moved(Counters counters, const Move &move) const;
  void loop_along(const Direction &direction, int count, int size, const Expr &most,
                  const Body &body);

  /// `beyond` counts elements.
  tree reference(size_t node, Copy copy, int lane, tree type, int beyond = 0);
  const Treatment &treatment(size_t node) const { return tile_.treatments[node]; }
  bool is_whole(size_t node, const std::optional<Lanes> &guard) const;
  tree whole_reference(size_t node, Copy copy, int lane = 0);
  tree lane_reference(size_t node, Copy copy, int lane);
  tree piece_reference(size_t node, Copy copy, int lane);
  void in_lane(const std::optional<Lanes> &guard, int lane, const std::function<void()> &access);
  tree load_if(tree condition, size_t node, Copy copy, int lane);
  std::array<tree, 3> masked_place(size_t node, Copy copy, const std::optional<Lanes> &guard);
  tree load_strided(size_t node, Copy copy);

  Values &values_;
  Builder &builder_;
  LaneOperations &lanes_;
  const Tile &tile_;
  const TileShape &shape_;
  const std::vector<Node> &nodes_;
  Counters origin_;
  bool has_stored_vector_ = false;
};

} // namespace ssaopt::poly
