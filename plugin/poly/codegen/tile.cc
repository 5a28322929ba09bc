#include "poly/codegen/tile.h"

#include "poly/codegen/instance.h"
#include "poly/codegen/tile-steps.h"
#include "poly/schedule/machine.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

class TileEmitter {
public:
  TileEmitter(Values &values, const Tile &tile)
      : values_(values), builder_(values.builder()), tile_(tile), shape_(tile.shape),
        statement_(values.nest().statements[tile.statement]), nodes_(statement_.nodes),
        lanes_(builder_, statement_, shape_.lanes), memory_(values, lanes_, tile),
        steps_(values, lanes_, memory_, tile) {
    for (size_t i = 0; i < nodes_.size(); ++i) {
      const Node &node = nodes_[i];
      const auto rewrites = [&](const Node &other) {
        return other.kind == Kind::Write && other.array == node.array &&
               (treatment(i).held ? other.same_place(node)
                                  : !treatment(&other - nodes_.data()).held);
      };
      bool shared = node.kind != Kind::Write &&
                    !(node.kind == Kind::Read && std::ranges::any_of(nodes_, rewrites));
      for (int operand : node.operands)
        shared &= is_shared_[operand];
      is_shared_.push_back(shared && (node.guard == Node::none || is_shared_[node.guard]));
      panel_offsets_.push_back(panel_row_bytes_);
      panel_row_bytes_ += treatment(i).packed ? shape_.width() * int_size_in_bytes(node.type) : 0;
    }
  }

  void emit() {
    pack();
    // GCC may leave outer values there, even integers, and spill the panel's vectors instead.
    if (panel_row_bytes_)
      builder_.vacate_vector_registers();
    values_.assign(tile_.counter, values_.number(tile_.range.first));
    for (size_t node = 0; node < nodes_.size(); ++node)
      hold(node);
    steps_.start();
    start_slides();
    builder_.when(precondition(), profile_probability::likely(), [&] {
      along(tile_.range, tile_.step, LoopKind::Hot, [&] { memory_.storing([&] { run_steps(); }); });
    });
    steps_.finish();
    values_.assign(tile_.counter, values_.number(tile_.range.first));
    if (tile_.extremes.empty())
      memory_.storing([&] {
        for (size_t node = 0; node < nodes_.size(); ++node)
          release(node);
      });
    else
      release_extremes();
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
    const auto first = std::ranges::find_if(nodes_, [&](const Node &other) {
      return other.is_access() && other.same_place(nodes_[node]);
    });
    return key(first - nodes_.begin(), copy);
  }

  void each_copy(const std::function<void(Copy)> &visit) const {
    for (int row = 0; row < shape_.rows; ++row)
      for (int vector = 0; vector < shape_.vectors; ++vector)
        visit({row, vector});
  }

  void along(const Interval &range, std::int64_t step, LoopKind kind,
             const std::function<void()> &body) {
    tree first = values_.number(range.first);
    builder_.loop(first, values_.number(range.last), step, kind, [&](tree counter) {
      values_.assign(tile_.counter, counter);
      body();
    });
  }

  tree panel_reference(size_t node, const Expr &vector) {
    tree type = lanes_.type_for(nodes_[node].type);
    return values_.panel_reference((Expr(tile_.counter) - tile_.panel_origin) * panel_row_bytes_ +
                                       (vector * int_size_in_bytes(type) + panel_offsets_[node]),
                                   type);
  }

  /// The register allocator takes a value that is also in memory for free to spill, and may load it
  /// again for each row.
  tree load_packed(size_t node, int vector) {
    tree value = builder_.load(panel_reference(node, vector));
    return shape_.rows > 1 && can_hide(TREE_TYPE(value)) ? builder_.opaque(value, vector_output)
                                                         : value;
  }

  void pack() {
    const auto copy_vector = [&](size_t node, Copy copy, const Expr &place) {
      tree value = memory_.load(node, copy).value;
      builder_.store(panel_reference(node, place), value);
    };
    const auto each_step = [&](const std::function<void()> &body) {
      along({tile_.pack_from, tile_.range.last}, tile_.step, LoopKind::Outer, body);
    };
    for (size_t node = 0; node < nodes_.size(); ++node)
      if (treatment(node).packed && memory_.is_scattered(node))
        memory_.loop_over_copies(
            1, [&](const Expr &vector) { each_step([&] { copy_vector(node, {}, vector); }); });
      else if (treatment(node).packed)
        each_step([&] {
          for (int vector = 0; vector < shape_.vectors; ++vector)
            copy_vector(node, {0, vector}, vector);
        });
  }

  /// Many scattered cells pass through the stack, in a loop, or GCC would take long over them.
  bool is_staged(size_t node) const {
    constexpr int most_unrolled = 2;
    return memory_.is_scattered(node) && moves(treatment(node).rows) &&
           shape_.rows * shape_.vectors > most_unrolled;
  }

  tree staged(size_t node, const Expr &number) {
    return values_.staging_reference(number, shape_.rows * shape_.vectors,
                                     lanes_.type_for(nodes_[node].type));
  }
  tree staged(size_t node, Copy copy) {
    return staged(node, copy.row * shape_.vectors + copy.vector);
  }

  void hold(size_t index) {
    const Node &node = nodes_[index];
    if (node.sets_errno() && is_square_root(node)) {
      tree type = lanes_.type_for(node.type);
      builder_.write(lowest_roots_.try_emplace(index, type, "lowest").first->second,
                     build_zero_cst(type));
    }
    if (!treatment(index).held || cells_.contains(cell_key(index, {})))
      return;
    locate(builder_, node);
    if (is_staged(index))
      memory_.loop_over_copies(shape_.rows, [&](const Expr &number) {
        tree value = memory_.load(index, {}).value;
        builder_.store(staged(index, number), value);
      });
    const auto is_same = [&](const auto &kept) { return nodes_[kept.first].same_place(node); };
    const bool is_extreme = std::ranges::any_of(tile_.extremes, is_same);
    const auto total = std::ranges::find_if(tile_.totals, is_same);
    const char *name = values_.nest().arrays[node.array].name.c_str();
    each_copy([&](Copy copy) {
      if (cells_.contains(cell_key(index, copy)))
        return;
      tree value =
          is_staged(index) ? builder_.load(staged(index, copy)) : memory_.load(index, copy).value;
      if (total != tile_.totals.end())
        value = builder_.convert(
            node.type, identity_of(nodes_[total->second].code, nodes_[total->second].type));
      if (is_extreme || total != tile_.totals.end())
        value = lanes_.spread({value}, node.type);
      builder_.write(
          cells_.try_emplace(cell_key(index, copy), TREE_TYPE(value), name).first->second, value);
    });
  }

  /// What a total's cell holds, and the `parts` that the lanes have gathered.
  tree whole_total(size_t write, tree parts) {
    const Node &step = nodes_[tile_.totals.at(write)];
    const auto combine = [&](const Lanes &a, const Lanes &b) {
      return lanes_.compute(step, {a, b});
    };
    const Lanes gathered = lanes_.fold(
        step.type, {builder_.op(VIEW_CONVERT_EXPR, lanes_.type_for(step.type), parts)}, combine);
    const Lanes old{builder_.convert(step.type, memory_.load(write, {}).value)};
    return builder_.convert(nodes_[write].type, combine(old, gathered).value);
  }

  /// Stores a write's held cells. Those that it writes only sometimes are stored only if they have
  /// changed.
  void release(size_t index) {
    const Node &node = nodes_[index];
    if (node.kind != Kind::Write || !treatment(index).held || !cells_.contains(cell_key(index, {})))
      return;
    const bool is_certain =
        values_.nest().arrays[node.array].is_scalar ||
        std::ranges::any_of(nodes_, [&](const Node &other) {
          return other.kind == Kind::Write && other.same_place(node) && other.guard == Node::none;
        });
    const auto store = [&](Copy copy, const Lanes &value) {
      memory_.store(
          index, copy, value,
          is_certain ? std::nullopt
                     : std::optional(lanes_.differ(node.type, value, memory_.load(index, copy))));
    };
    each_copy([&](Copy copy) {
      const auto cell = cells_.find(cell_key(index, copy));
      if (cell == cells_.end())
        return;
      tree value = builder_.read(cell->second);
      cells_.erase(cell);
      if (tile_.totals.contains(index))
        value = whole_total(index, value);
      if (is_staged(index))
        builder_.store(staged(index, copy), value);
      else
        store(copy, {value});
    });
    if (is_staged(index))
      memory_.loop_over_copies(shape_.rows, [&](const Expr &number) {
        store({}, {builder_.load(staged(index, number))});
      });
  }

  /// The lanes cannot tell which of two zeros came first, and never get past a NaN that they start
  /// with. In those cases the instances run again, one by one.
  void release_extremes() {
    std::map<size_t, Lanes> best;
    tree is_unclear = boolean_false_node;
    for (const auto &[node, extreme] : tile_.extremes) {
      tree type = nodes_[node].type;
      const auto compare = [&](tree_code code, const Lanes &value) {
        return lanes_.compare(code, type, value, {build_zero_cst(type)}).value;
      };
      best[node] = lanes_.best_lane(extreme, type, {builder_.read(cells_.at(cell_key(node, {})))});
      tree is_zero_or_nan = compare(HONOR_NANS(type) ? UNEQ_EXPR : EQ_EXPR, best[node]);
      is_unclear = builder_.op(BIT_IOR_EXPR, boolean_type_node, is_unclear,
                               builder_.op(BIT_AND_EXPR, boolean_type_node, is_zero_or_nan,
                                           compare(NE_EXPR, memory_.load(node, {}))));
    }
    const Interval all{tile_.range.first,
                       max_of(tile_.range.last, tile_.range.first + tile_.last_lane)};
    builder_.when(
        is_unclear, profile_probability::very_unlikely(),
        [&] {
          along(all, 1, LoopKind::Outer,
                [&] { emit_instance(values_, {tile_.statement, tile_.origin}); });
        },
        [&] {
          values_.assign(tile_.counter, values_.number(tile_.range.first));
          for (const auto &[node, value] : best)
            memory_.store(node, {}, value, std::nullopt);
        });
  }

  /// Calls the library on the lowest value that vector square roots met, for errno's sake.
  void report_domain_errors() {
    for (auto &[node, lowest] : lowest_roots_)
      compute(builder_, nodes_[node],
              {lanes_.best_lane(Extreme::Least, nodes_[node].type, {builder_.read(lowest)}).value});
  }

  Lanes index(size_t node, Copy copy) {
    const auto one = [&](int lane) {
      return values_.index(nodes_[node], memory_.counters(copy, lane));
    };
    if (!varies_by_lane(node) || shape_.lanes == 1)
      return {one(0)};
    const std::optional<std::int64_t> step =
        lane_step(values_.nest(), nodes_[node], shape_.across_lanes);
    return step && !memory_.is_clipped() ? lanes_.series(nodes_[node].type, one(0), *step)
                                         : lanes_.gather(nodes_[node].type, one);
  }

  /// Where the guard is false, the operands are ones, on which no operation traps.
  Lanes calculate(size_t index, std::vector<Lanes> operands, const std::optional<Lanes> &guard) {
    const Node &node = nodes_[index];
    for (const auto &[write, extreme] : tile_.extremes)
      if (node.is_call() && nodes_[write].operands[0] == static_cast<int>(index)) {
        const int kept = nodes_[node.operands[0]].same_place(nodes_[write]) ? 0 : 1;
        return lanes_.better(extreme, node.type, operands[kept], operands[1 - kept]);
      }
    if (guard && may_wrap_instead(node))
      return lanes_.compute_wrapping(node, operands);
    if (const std::optional<Lanes> masked =
            guard ? lanes_.compute_masked(node, operands, *guard) : std::nullopt)
      return *masked;
    for (size_t i = 0; guard && i < operands.size(); ++i) {
      tree type = nodes_[node.operands[i]].type;
      operands[i] = lanes_.select(type, *guard, operands[i], {build_one_cst(type)});
    }
    if (lowest_roots_.contains(index) && !operands[0].is_uniform()) {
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
    std::optional<Lanes> guard =
        node.guard == Node::none ? std::nullopt : std::optional(known[node.guard]);
    if (tile_.totals.contains(i) && memory_.is_clipped())
      guard = memory_.real_lanes(i);
    Local *cell = treatment(i).held ? &cells_.at(cell_key(i, copy)) : nullptr;
    switch (node.kind) {
    case Kind::Fixed:
      return {unshare_expr(node.value)};
    case Kind::Index:
      return index(i, copy);
    case Kind::Compute:
      return calculate(i, operands, guard);
    case Kind::Read:
      if (treatment(i).keeps_steps())
        return steps_.read(i, copy);
      if (treatment(i).packed)
        return {load_packed(i, copy.vector)};
      if (tile_.slides.contains({i, copy.row}))
        return {slide(tile_.slides.at({i, copy.row}))};
      return cell ? Lanes{builder_.read(*cell)} : memory_.load(i, copy, guard);
    case Kind::Write:
      if (treatment(i).keeps_steps())
        steps_.write(i, copy, operands[0]);
      else if (!cell)
        memory_.store(i, copy, operands[0], guard);
      else
        builder_.write(*cell, lanes_.spread(guard ? lanes_.select(node.type, *guard, operands[0],
                                                                  {builder_.read(*cell)})
                                                  : operands[0],
                                            node.type));
      return {};
    }
    gcc_unreachable();
  }

  tree precondition() {
    std::vector<Lanes> known(nodes_.size());
    const std::function<tree(int)> work_out = [&](int index) {
      if (index == Node::none)
        return boolean_true_node;
      if (!known[index].value) {
        work_out(nodes_[index].guard);
        std::ranges::for_each(nodes_[index].operands, work_out);
        known[index] = evaluate(index, {}, known);
      }
      return known[index].value;
    };
    return work_out(tile_.precondition);
  }

  /// Before the first step, the read that is furthest behind supplies what a leader has passed.
  void start_slides() {
    std::map<RowNode, std::pair<int, RowNode>> furthest;
    for (const auto &[read, slide] : tile_.slides)
      if (slide.behind > 0)
        furthest[slide.leader] = std::max(furthest[slide.leader], {slide.behind, read});
    for (const auto &[leader, last] : furthest) {
      const int unused = shape_.lanes - last.first;
      tree cells = memory_.load(last.second.first, {last.second.second, 0}).value;
      builder_.write(
          slid_past_.try_emplace(leader, TREE_TYPE(cells), "passed").first->second,
          builder_.shuffle(cells, cells, [&](int lane) { return std::max(lane - unused, 0); }));
    }
  }

  tree slide(const Slide &slide) {
    tree &front = leading_[slide.leader];
    if (!front)
      front = memory_.load(slide.leader.first, {slide.leader.second, 0}).value;
    return slide.behind == 0
               ? front
               : builder_.shuffle(builder_.read(slid_past_.at(slide.leader)), front,
                                  [&](int lane) { return shape_.lanes + lane - slide.behind; });
  }

  /// Runs `copies` side by side, a node at a time.
  void run(const std::vector<Copy> &copies) {
    std::vector<std::vector<Lanes>> known(copies.size(), std::vector<Lanes>(nodes_.size()));
    for (size_t i = 0; i < nodes_.size(); ++i)
      for (size_t copy = 0; copy < copies.size(); ++copy) {
        const Key own = key(i, copies[copy]);
        const auto earlier = shared_.find(own);
        known[copy][i] =
            earlier != shared_.end() ? earlier->second : evaluate(i, copies[copy], known[copy]);
        if (is_shared_[i])
          shared_.emplace(own, known[copy][i]);
      }
  }

  void run_steps() {
    if (shape_.steps == 1) {
      each_copy([&](Copy copy) { run({copy}); });
      for (auto &[leader, last] : slid_past_)
        builder_.write(last, leading_.at(leader));
      return;
    }
    for (int step = 0; step < shape_.steps; ++step) {
      std::vector<Copy> copies;
      each_copy([&](Copy copy) { copies.push_back({copy.row, copy.vector, step}); });
      shared_.clear();
      run(copies);
    }
    steps_.end_turn();
  }

  Values &values_;
  Builder &builder_;
  const Tile &tile_;
  const TileShape &shape_;
  const Statement &statement_;
  const std::vector<Node> &nodes_;
  LaneOperations lanes_;
  TileMemory memory_;
  TileSteps steps_;
  std::vector<bool> is_shared_; ///< By node: whether no copy's write can change it.
  std::vector<std::int64_t> panel_offsets_;
  std::int64_t panel_row_bytes_ = 0;
  std::map<Key, Local> cells_;
  std::map<Key, Lanes> shared_;
  std::map<RowNode, tree> leading_;    ///< What each leader of slides loaded in this step...
  std::map<RowNode, Local> slid_past_; ///< ...and in the last.
  std::map<size_t, Local> lowest_roots_;
};

} // namespace

void emit_tile(Values &values, const Tile &tile) {
  TileEmitter(values, tile).emit();
}

} // namespace ssaopt::poly
