#include "poly/codegen/tile.h"

#include "poly/codegen/instance.h"
#include "poly/codegen/lanes.h"
#include "poly/schedule/machine.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// One of the tile's copies of the statement.
struct Copy {
  int row;
  int vector;
};

class TileEmitter {
public:
  TileEmitter(Values &values, const Tile &tile)
      : values_(values), builder_(values.builder()), tile_(tile), shape_(tile.shape),
        statement_(values.nest().statements[tile.statement]), nodes_(statement_.nodes),
        lanes_(builder_, statement_, shape_.lanes) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node &node = nodes_[i];
      const auto rewrites = [&](const Node &other) {
        return other.kind == Kind::Write && other.array == node.array &&
               (treatment(i).held ? other.same_place(node)
                                  : !treatment(&other - nodes_.data()).held);
      };
      bool shared =
          node.kind != Kind::Write &&
          !(node.kind == Kind::Read && std::any_of(nodes_.begin(), nodes_.end(), rewrites));
      for (int operand : node.operands)
        shared &= is_shared_[operand];
      is_shared_.push_back(shared && (node.guard == Node::none || is_shared_[node.guard]));
      panel_offsets_.push_back(panel_row_bytes_);
      panel_row_bytes_ += treatment(i).packed ? shape_.width() * int_size_in_bytes(node.type) : 0;
    }
  }

  void emit() {
    if (panel_row_bytes_)
      along({tile_.pack_from, tile_.range.last}, LoopKind::Outer, [&] { pack(); });
    values_.assign(tile_.counter, values_.number(tile_.range.first));
    each_copy([&](Copy copy) { hold(copy); });
    along(tile_.range, LoopKind::Hot, [&] { storing([&](Copy copy) { step(copy); }); });
    values_.assign(tile_.counter, values_.number(tile_.range.first));
    storing([&](Copy copy) { release(copy); });
    report_domain_errors();
  }

private:
  using Key = std::tuple<size_t, int, int>;

  const Treatment &treatment(size_t node) const { return tile_.treatments[node]; }
  bool varies_by_lane(size_t node) const { return treatment(node).lanes != Motion::None; }

  /// Copies that a node does not tell apart have one key.
  Key key(size_t node, Copy copy) const {
    return {node, treatment(node).rows == Motion::None ? 0 : copy.row,
            varies_by_lane(node) ? copy.vector : 0};
  }

  Key cell_key(size_t node, Copy copy) const {
    const auto first = std::find_if(nodes_.begin(), nodes_.end(), [&](const Node &other) {
      return other.is_access() && other.same_place(nodes_[node]);
    });
    return key(first - nodes_.begin(), copy);
  }

  void each_copy(const std::function<void(Copy)> &visit) const {
    for (int row = 0; row < shape_.rows; ++row)
      for (int vector = 0; vector < shape_.vectors; ++vector)
        visit({row, vector});
  }

  /// GCC's dependence tests take two accesses of one size for equal or apart. Vectors also overlap
  /// in part, and predictive commoning then drops stores.
  void storing(const std::function<void(Copy)> &visit) {
    has_stored_vector_ = false;
    each_copy(visit);
    if (has_stored_vector_)
      builder_.stop_dependence_analysis();
  }

  void along(const Interval &range, LoopKind kind, const std::function<void()> &body) {
    tree first = values_.number(range.first);
    builder_.loop(first, values_.number(range.last), tile_.step, kind, [&](tree counter) {
      values_.assign(tile_.counter, counter);
      body();
    });
  }

  Counters counters(Copy copy, int lane) const {
    Counters moved = tile_.origin;
    const auto move = [&](const Direction &direction, int steps, const Expr &most) {
      for (const auto &[loop, step] : direction) {
        Expr &counter = moved[values_.nest().outline.loops[loop].depth];
        counter = counter + (steps == 0 ? 0 : min_of(steps, most)) * step;
      }
    };
    move(shape_.across_rows, copy.row, tile_.last_row);
    move(shape_.across_lanes, copy.vector * shape_.lanes + lane, tile_.last_lane);
    return moved;
  }

  bool is_clipped() const { return !tile_.last_lane.is(shape_.width() - 1); }

  /// Whether one vector access covers the lanes, with a mask if it is guarded or clipped.
  bool is_whole(size_t node, const std::optional<Lanes> &guard) const {
    return treatment(node).lanes == Motion::Adjacent &&
           (!(guard || is_clipped()) || can_mask_accesses(lanes_.type_for(nodes_[node].type)));
  }

  /// The lanes that a clipped tile does not repeat.
  Lanes real_lanes(size_t node) {
    tree type = build_nonstandard_integer_type(TYPE_PRECISION(nodes_[node].type), false);
    const Lanes numbers = lanes_.gather(type, [&](int lane) { return build_int_cst(type, lane); });
    return lanes_.compare(LE_EXPR, type, numbers,
                          {builder_.convert(type, values_.number(tile_.last_lane))});
  }

  tree whole_reference(size_t node, Copy copy) {
    return values_.reference(nodes_[node], counters(copy, 0), lanes_.type_for(nodes_[node].type));
  }

  tree lane_reference(size_t node, Copy copy, int lane) {
    return values_.reference(nodes_[node], counters(copy, lane), nodes_[node].type);
  }

  /// A real branch: given a choice between two addresses, GCC may load from both.
  void in_lane(const std::optional<Lanes> &guard, int lane, const std::function<void()> &access) {
    builder_.when(guard ? lanes_.lane(*guard, boolean_type_node, lane) : boolean_true_node,
                  profile_probability::even(), access);
  }

  tree load_lane(size_t node, Copy copy, int lane, const std::optional<Lanes> &guard) {
    if (!guard)
      return builder_.load(lane_reference(node, copy, lane));
    Local loaded(nodes_[node].type, "guarded");
    builder_.write(loaded, build_zero_cst(nodes_[node].type));
    in_lane(guard, lane,
            [&] { builder_.write(loaded, builder_.load(lane_reference(node, copy, lane))); });
    return builder_.read(loaded);
  }

  /// If a GCC that takes a masked access for a blend can see into the mask or the stored value, it
  /// may pick an instruction that faults in unused lanes.
  tree hidden(tree operand, tree mask) {
    if (!takes_masks_for_blends || VECTOR_MODE_P(TYPE_MODE(TREE_TYPE(mask))))
      return operand;
    return builder_.opaque(operand, operand == mask ? mask_output : vector_output);
  }

  /// The arguments that masked loads and stores share.
  std::array<tree, 3> masked_place(size_t node, Copy copy, const std::optional<Lanes> &guard) {
    tree reference = whole_reference(node, copy);
    tree address = TREE_OPERAND(reference, 0);
    tree type = nodes_[node].type;
    tree mask = lanes_.mask(guard ? *guard : real_lanes(node), type);
    if (guard && is_clipped())
      mask = builder_.op(BIT_AND_EXPR, TREE_TYPE(mask), mask, lanes_.mask(real_lanes(node), type));
    return {address,
            build_int_cst(TREE_TYPE(TREE_OPERAND(reference, 1)), TYPE_ALIGN(TREE_TYPE(reference))),
            hidden(mask, mask)};
  }

  Lanes load(size_t node, Copy copy, const std::optional<Lanes> &guard = std::nullopt) {
    tree type = nodes_[node].type;
    const auto one = [&](int lane) { return load_lane(node, copy, lane, guard); };
    if (Local *local = values_.register_of(nodes_[node]))
      return {builder_.read(*local)};
    if (!varies_by_lane(node))
      return {one(0)};
    if (!is_whole(node, guard))
      return lanes_.gather(type, one);
    if (!guard && !is_clipped())
      return {builder_.load(whole_reference(node, copy))};
    const auto [address, alignment, mask] = masked_place(node, copy, guard);
    const Lanes loaded{builder_.emit(
        build_masked_load(lanes_.type_for(type), address, alignment, mask), lanes_.type_for(type))};
    return is_clipped() ? lanes_.select(type, real_lanes(node), loaded, {one(shape_.lanes - 1)})
                        : loaded;
  }

  void store(size_t node, Copy copy, const Lanes &value, const std::optional<Lanes> &guard) {
    tree type = nodes_[node].type;
    if (!is_whole(node, guard)) {
      for (int lane = 0; lane < shape_.lanes; ++lane) {
        tree element = lanes_.lane(value, type, lane);
        in_lane(guard, lane, [&] { builder_.store(lane_reference(node, copy, lane), element); });
      }
      return;
    }
    has_stored_vector_ = true;
    tree vector = lanes_.spread(value, type);
    if (!guard && !is_clipped())
      return builder_.store(whole_reference(node, copy), vector);
    const auto [address, alignment, mask] = masked_place(node, copy, guard);
    builder_.emit(gimple_build_call_internal(IFN_MASK_STORE, 4, address, alignment, mask,
                                             hidden(vector, mask)),
                  void_type_node);
  }

  tree panel_reference(size_t node, int vector) {
    tree type = lanes_.type_for(nodes_[node].type);
    return values_.panel_reference((Expr(tile_.counter) - tile_.panel_origin) * panel_row_bytes_ +
                                       (panel_offsets_[node] + vector * int_size_in_bytes(type)),
                                   type);
  }

  /// The register allocator takes a value that is also in memory for free to spill, and may load it
  /// again for each row.
  tree load_packed(size_t node, int vector) {
    tree value = builder_.load(panel_reference(node, vector));
    const bool could_reload = has_memory_operands && shape_.rows > 1 &&
                              VECTOR_MODE_P(TYPE_MODE(TREE_TYPE(value))) &&
                              int_size_in_bytes(TREE_TYPE(value)) >= 16;
    return could_reload ? builder_.opaque(value, vector_output) : value;
  }

  void pack() {
    for (size_t node = 0; node < nodes_.size(); ++node)
      for (int vector = 0; vector < shape_.vectors && treatment(node).packed; ++vector) {
        tree value = load(node, {0, vector}).value;
        builder_.store(panel_reference(node, vector), value);
      }
  }

  void hold(Copy copy) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (nodes_[i].sets_errno() && is_square_root(nodes_[i]) && !lowest_roots_.count(i))
        builder_.write(
            lowest_roots_.try_emplace(i, lanes_.type_for(nodes_[i].type), "lowest").first->second,
            build_zero_cst(lanes_.type_for(nodes_[i].type)));
      if (!treatment(i).held || cells_.count(cell_key(i, copy)))
        continue;
      locate(builder_, nodes_[i]);
      tree value = load(i, copy).value;
      const char *name = values_.nest().arrays[nodes_[i].array].name.c_str();
      builder_.write(cells_.try_emplace(cell_key(i, copy), TREE_TYPE(value), name).first->second,
                     value);
    }
  }

  /// Stores each held cell that the statement writes. One that it writes only sometimes is stored
  /// only if it has changed.
  void release(Copy copy) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node &node = nodes_[i];
      if (node.kind != Kind::Write || !treatment(i).held || !cells_.count(cell_key(i, copy)))
        continue;
      const bool is_certain =
          values_.nest().arrays[node.array].is_scalar ||
          std::any_of(nodes_.begin(), nodes_.end(), [&](const Node &other) {
            return other.kind == Kind::Write && other.same_place(node) && other.guard == Node::none;
          });
      const Lanes value{builder_.read(cells_.at(cell_key(i, copy)))};
      store(i, copy, value,
            is_certain ? std::nullopt
                       : std::optional(lanes_.differ(node.type, value, load(i, copy))));
      cells_.erase(cell_key(i, copy));
    }
  }

  /// Calls the library on the negative values that vector square roots met, for errno's sake.
  void report_domain_errors() {
    for (auto &[node, lowest] : lowest_roots_) {
      const Lanes value{builder_.read(lowest)};
      for (int lane = 0; lane < shape_.lanes; ++lane)
        compute(builder_, nodes_[node], {lanes_.lane(value, nodes_[node].type, lane)});
    }
  }

  Lanes index(size_t node, Copy copy) {
    const auto one = [&](int lane) { return values_.index(nodes_[node], counters(copy, lane)); };
    return varies_by_lane(node) ? lanes_.gather(nodes_[node].type, one) : Lanes{one(0)};
  }

  /// Where the guard is false, the operands are ones, on which no operation traps.
  Lanes calculate(size_t index, std::vector<Lanes> operands, const std::optional<Lanes> &guard) {
    const Node &node = nodes_[index];
    for (size_t i = 0; guard && i < operands.size(); ++i) {
      tree type = nodes_[node.operands[i]].type;
      operands[i] = lanes_.select(type, *guard, operands[i], {build_one_cst(type)});
    }
    if (lowest_roots_.count(index) && !operands[0].is_uniform()) {
      Local &lowest = lowest_roots_.at(index);
      const Lanes is_valid =
          lanes_.compare(UNGE_EXPR, node.type, operands[0], {build_zero_cst(node.type)});
      builder_.write(
          lowest, lanes_.select(node.type, is_valid, {builder_.read(lowest)}, operands[0]).value);
    }
    return lanes_.compute(node, operands);
  }

  Lanes evaluate(size_t i, Copy copy, const std::vector<Lanes> &known) {
    const Node &node = nodes_[i];
    locate(builder_, node);
    std::vector<Lanes> operands;
    operands.reserve(node.operands.size());
    for (int operand : node.operands)
      operands.push_back(known[operand]);
    const std::optional<Lanes> guard =
        node.guard == Node::none ? std::nullopt : std::optional(known[node.guard]);
    Local *cell = treatment(i).held ? &cells_.at(cell_key(i, copy)) : nullptr;
    switch (node.kind) {
    case Kind::Fixed:
      return {unshare_expr(node.value)};
    case Kind::Index:
      return index(i, copy);
    case Kind::Compute:
      return calculate(i, operands, guard);
    case Kind::Read:
      if (treatment(i).packed)
        return {load_packed(i, copy.vector)};
      return cell ? Lanes{builder_.read(*cell)} : load(i, copy, guard);
    case Kind::Write:
      if (!cell)
        store(i, copy, operands[0], guard);
      else
        builder_.write(*cell, lanes_.spread(guard ? lanes_.select(node.type, *guard, operands[0],
                                                                  {builder_.read(*cell)})
                                                  : operands[0],
                                            node.type));
      return {};
    }
    gcc_unreachable();
  }

  void step(Copy copy) {
    std::vector<Lanes> known(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const auto earlier = shared_.find(key(i, copy));
      known[i] = earlier != shared_.end() ? earlier->second : evaluate(i, copy, known);
      if (is_shared_[i])
        shared_.emplace(key(i, copy), known[i]);
    }
  }

  Values &values_;
  Builder &builder_;
  const Tile &tile_;
  const TileShape &shape_;
  const Statement &statement_;
  const std::vector<Node> &nodes_;
  LaneOperations lanes_;
  std::vector<bool> is_shared_; ///< By node: whether no copy's write can change it.
  std::vector<std::int64_t> panel_offsets_;
  std::int64_t panel_row_bytes_ = 0;
  bool has_stored_vector_ = false;
  std::map<Key, Local> cells_;
  std::map<Key, Lanes> shared_;
  std::map<size_t, Local> lowest_roots_;
};

} // namespace

void emit_tile(Values &values, const Tile &tile) {
  TileEmitter(values, tile).emit();
}

} // namespace ssaopt::poly
