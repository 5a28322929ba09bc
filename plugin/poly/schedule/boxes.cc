#include "poly/schedule/boxes.h"

#include "poly/schedule/plain-loops.h"
#include "poly/schedule/tasks.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using BoxCode = std::function<Code(const Box &)>;

class BoxWriter {
public:
  BoxWriter(const Planning &planning, const Band &band, Arrangement arrangement)
      : planning_(planning), nest_(planning.nest), band_(band),
        arrangement_(std::move(arrangement)), frame_(nest_, band),
        plain_(planning, band, arrangement_, frame_) {}

  Outcome write() {
    Outcome outcome{{}, arrangement_.cycles};
    if (!arrangement_.kernels.empty()) {
      outcome.code =
          in_outer_loops(shared_among_threads([&](const Box &box) { return cache_blocks(box); }));
      outcome.panel_bytes = arrangement_.kernels[0].panel_row_bytes * arrangement_.depth;
    } else if (!arrangement_.blocks.empty()) {
      outcome.code = in_outer_loops(
          shared_among_threads([&](const Box &box) { return plain_blocks(box, 0); }));
    } else {
      outcome.code = plain_.everywhere();
    }
    describe(outcome);
    if (uses_threads()) {
      outcome.note("threads in a pipeline");
      outcome.cycles /= threads_gain;
    }
    return outcome;
  }

private:
  Variable variable(unsigned axis, const char *suffix) const {
    return planning_.variables.add(nest_.outline.loops[band_.loop_along(axis)].name + suffix);
  }

  std::vector<unsigned> boxed_axes() const {
    if (arrangement_.kernels.empty())
      return arrangement_.order;
    std::vector<unsigned> axes{arrangement_.inner};
    for (std::optional<unsigned> axis : {arrangement_.rows, arrangement_.lanes})
      if (axis)
        axes.push_back(*axis);
    return axes;
  }

  /// Runs the axes that are not boxed one value at a time. `inner` gets no empty box.
  Code in_outer_loops(const BoxCode &inner) {
    const std::vector<unsigned> boxed = boxed_axes();
    Box box(band_.axes());
    std::vector<Loop> loops;
    for (unsigned axis = 0; axis < band_.axes(); ++axis)
      if (!std::ranges::contains(boxed, axis)) {
        const Variable counter = variable(axis, "");
        loops.push_back({counter, frame_.fix(axis, counter), 1, {}});
        box[axis] = {counter, counter};
      }
    Code code;
    Expr is_filled = 1;
    for (const auto &[axis, range] : frame_.open_box(boxed, planning_.variables)) {
      box[axis] = named(code, axis, range);
      is_filled = is_filled && box[axis].first <= box[axis].last;
    }
    code.emplace_back(If{is_filled, inner(box), {}});
    return inside_loops(std::move(loops), std::move(code));
  }

  Expr named(Code &code, const std::string &name, const Expr &value) const {
    if (value.operands.empty())
      return value;
    const Variable variable = planning_.variables.add(name);
    code.emplace_back(Assign{variable, value});
    return variable;
  }

  Interval named(Code &code, unsigned axis, const Interval &range) const {
    const std::string &name = nest_.outline.loops[band_.loop_along(axis)].name;
    const Expr first = named(code, name + "_from", range.first);
    return {first, named(code, name + "_to", range.last)};
  }

  /// Cuts the box into slices of `size` along `axis`; with no axis or no size, leaves it whole.
  Code cut(Box box, std::optional<unsigned> axis, std::int64_t size, const BoxCode &inner) {
    if (!axis || size == 0)
      return inner(box);
    Code code;
    const Interval range = named(code, *axis, frame_.occupied(box, *axis));
    Loop loop{variable(*axis, "_block"), range, size, {}};
    box[*axis] = named(loop.body, *axis,
                       {loop.counter, min_of(Expr(loop.counter) + (size - 1), range.last)});
    append(loop.body, inner(box));
    code.emplace_back(std::move(loop));
    return code;
  }

  bool uses_threads() const {
    return !(arrangement_.kernels.empty() && arrangement_.blocks.empty()) &&
           boxed_axes().size() >= 2 && may_use_threads(planning_, band_.group());
  }

  /// A slice of an axis should hold whole tiles, several time steps, or long vector loops.
  std::int64_t grain(unsigned axis) const {
    if (arrangement_.kernels.empty())
      return axis == arrangement_.order.front() ? 8 : axis == arrangement_.order.back() ? 256 : 16;
    const TileShape &shape = arrangement_.kernels[0].shape;
    return axis == arrangement_.lanes  ? shape.width()
           : axis == arrangement_.rows ? shape.rows * (arrangement_.lanes ? 16 : 1)
                                       : 256;
  }

  /// The axis that threads share out, then those of the stages. A thread should come back to the
  /// same data, and a panel should not be packed twice.
  std::vector<unsigned> pipeline_axes() const {
    std::vector<unsigned> axes = boxed_axes();
    if (!arrangement_.kernels.empty())
      return {axes.back(), axes.end()[-2]};
    std::swap(axes[0], axes[1]);
    return axes;
  }

  BoxCode shared_among_threads(const BoxCode &inner) {
    if (!uses_threads())
      return inner;
    return [this, inner](Box box) {
      const std::vector<unsigned> axes = pipeline_axes();
      std::vector<Cut> cuts;
      cuts.reserve(axes.size());
      for (unsigned axis : axes)
        cuts.push_back({box[axis], grain(axis)});
      return in_pipeline(planning_, band_.group(), arrangement_.cycles, cuts,
                         [&](const std::vector<Interval> &ranges) {
                           Code code;
                           for (size_t i = 0; i < axes.size(); ++i)
                             box[axes[i]] = named(code, axes[i], ranges[i]);
                           append(code, inner(box));
                           return code;
                         });
    };
  }

  Code plain_blocks(const Box &box, size_t level) {
    if (level == arrangement_.blocks.size())
      return plain_.in(box);
    return cut(box, boxed_axes()[level], arrangement_.blocks[level],
               [&](const Box &part) { return plain_blocks(part, level + 1); });
  }

  /// Rows of the operand that the panel is multiplied with: as many as fill half of L2.
  std::int64_t block_rows() const {
    const Kernel &kernel = arrangement_.kernels[0];
    const std::int64_t row_bytes =
        arrangement_.depth * kernel.panel_row_bytes / kernel.shape.width();
    const std::int64_t rows =
        planning_.machine.l2_bytes / 2 / std::max<std::int64_t>(row_bytes, 1024);
    return std::max<std::int64_t>(rows / kernel.shape.rows, 1) * kernel.shape.rows;
  }

  Code cache_blocks(const Box &whole) {
    const bool packs = arrangement_.kernels[0].panel_row_bytes != 0;
    return cut(whole, arrangement_.inner, arrangement_.depth, [&](const Box &layer) {
      return cut(layer, arrangement_.rows, packs ? block_rows() : 0,
                 [&](const Box &block) { return tiles(block, arrangement_.kernels, true); });
    });
  }

  /// What the panel holds: for one kernel, the steps from `first` to `last`.
  struct Panel {
    Variable owner;
    Variable first;
    Variable last;
    Expr origin;
  };

  Code tiles(const Box &block, const std::vector<Kernel> &kernels, bool is_wide) {
    const TileShape &shape = kernels[0].shape;
    const BoxCode rest = [&](const Box &box) {
      const bool is_narrow_already =
          shape.vectors == 1 && !kernels[0].panel_row_bytes && !can_clip(kernels[0]);
      if (!is_wide || !arrangement_.lanes || is_narrow_already)
        return plain_.in(box);
      std::vector<Kernel> narrow;
      std::ranges::transform(kernels, std::back_inserter(narrow), narrowed);
      return tiles(box, narrow, false);
    };
    std::optional<Panel> panel;
    const BoxCode each_tile = [&](Box box) {
      Code code;
      box[arrangement_.inner] =
          named(code, arrangement_.inner, frame_.occupied(box, arrangement_.inner));
      append(code, attempt(box, kernels, 0, is_wide, panel, rest));
      return code;
    };
    // What a wide tile leaves has no more rows than a tile.
    if (!is_wide)
      return cut(block, arrangement_.lanes, shape.width(), each_tile);
    if (!kernels[0].panel_row_bytes)
      return cut(block, arrangement_.rows, shape.rows, [&](const Box &band) {
        return cut(band, arrangement_.lanes, shape.width(), each_tile);
      });
    return cut(block, arrangement_.lanes, shape.width(), [&](const Box &column) {
      Variables &variables = planning_.variables;
      panel = Panel{variables.add("packed_for"), variables.add("packed_from"),
                    variables.add("packed_to"), column[arrangement_.inner].first};
      Code code{Assign{panel->owner, -1}, Assign{panel->first, 0}, Assign{panel->last, 0}};
      append(code, cut(column, arrangement_.rows, shape.rows, each_tile));
      return code;
    });
  }

  /// Whether a tile can run fewer lanes than it has, by repeating the last or by masking its
  /// stores.
  bool can_clip(const Kernel &kernel) const {
    const std::vector<Node> &nodes = nest_.statements[kernel.statement].nodes;
    const auto is_maskable = [&](const Node &node) {
      const Treatment &own = kernel.treatments[&node - nodes.data()];
      return node.kind != Node::Kind::Write || own.held || own.lanes == Motion::Adjacent;
    };
    return kernel.is_repeatable ||
           (planning_.machine.masks_accesses && std::ranges::all_of(nodes, is_maskable) &&
            kernel.shape.steps == 1);
  }

  /// The stretch that a kernel can run in a box.
  FromIsl::Slice find_stretch(Code &code, const Box &box, const Kernel &kernel) {
    const unsigned inner = arrangement_.inner;
    const FromIsl from = frame_.in(box);
    const Frame::Room &room = frame_.room_for(kernel, inner);
    // A filter's taps are cut short only at the image's edges.
    is_ragged_ |= room.is_ragged && !(planning_.taps & only(band_.loop_along(inner)));
    const FromIsl::Slice filled = from.slice(room.filled, box[inner]);
    Interval stretch = named(code, inner, filled.range);
    for (const isl::basic_set &obstacle : room.obstacles) {
      const FromIsl::Slice found = from.slice(obstacle, stretch);
      const Interval bad = named(code, inner, found.range);
      const Expr hits = found.exists && bad.first <= bad.last;
      const Expr keeps_start = stretch.last - bad.last <= bad.first - stretch.first;
      stretch =
          named(code, inner,
                {select(hits, select(keeps_start, stretch.first, bad.last + 1), stretch.first),
                 select(hits, select(keeps_start, bad.first - 1, stretch.last), stretch.last)});
    }
    if (const int steps = kernel.shape.steps; steps > 1)
      stretch =
          named(code, inner,
                {stretch.first, stretch.first + floor_divide(stretch.length(), steps) * steps - 1});
    return {stretch, filled.exists};
  }

  Code run_tile(const Box &box, const Interval &stretch, const Kernel &kernel,
                const std::pair<Expr, Expr> &last_row_and_lane, const std::optional<Panel> &panel) {
    Tile tile{
        kernel.statement,  kernel.shape, kernel.treatments,       variable(arrangement_.inner, ""),
        stretch,           {},           last_row_and_lane.first, last_row_and_lane.second,
        kernel.shape.steps};
    std::vector<Expr> corner;
    corner.reserve(band_.axes());
    for (unsigned axis = 0; axis < band_.axes(); ++axis)
      corner.push_back(axis == arrangement_.inner                         ? tile.counter
                       : axis == arrangement_.lanes && kernel.is_mirrored ? box[axis].last
                                                                          : box[axis].first);
    tile.origin = band_.counters_at(kernel.statement, corner);
    if (!kernel.panel_row_bytes)
      return {tile};

    // The panel grows as tiles ask for more, so it copies only what the source reads, and no
    // earlier than the source could.
    const auto owner = static_cast<std::int64_t>(kernel.statement);
    const Expr continues = equal(panel->owner, owner) && Expr(panel->first) <= stretch.first &&
                           stretch.first <= Expr(panel->last) + 1;
    tile.panel_origin = panel->origin;
    tile.pack_from = Expr(panel->last) + 1;
    return {If{continues,
               {},
               {Assign{panel->owner, owner}, Assign{panel->first, stretch.first},
                Assign{panel->last, stretch.first - 1}}},
            tile, Assign{panel->last, max_of(panel->last, stretch.last)}};
  }

  /// Runs one tile-sized box: the first kernel in its stretch, and the others beside that. Where
  /// there can be two sides, a loop of two rounds stands for them, so that their code exists once.
  Code attempt(Box box, const std::vector<Kernel> &kernels, size_t index, bool is_wide,
               const std::optional<Panel> &panel, const BoxCode &rest) {
    if (index == kernels.size())
      return rest(box);
    const Kernel &kernel = kernels[index];
    Expr fits = 1;
    const auto last_of = [&](std::optional<unsigned> axis, int size, bool may_repeat) -> Expr {
      if (axis && may_repeat)
        return box[*axis].last - box[*axis].first;
      fits = fits && (axis ? equal(box[*axis].length(), size) : 1);
      return size - 1;
    };
    const std::pair<Expr, Expr> last{
        last_of(arrangement_.rows, kernel.shape.rows, kernel.is_repeatable),
        last_of(arrangement_.lanes, kernel.shape.width(), can_clip(kernel) && !is_wide)};

    Code code;
    const unsigned inner = arrangement_.inner;
    const Interval whole = box[inner];
    const auto [stretch, exists] = find_stretch(code, box, kernel);
    const Expr runs = fits && exists && stretch.first <= stretch.last;
    const Code tile = run_tile(box, stretch, kernel, last, panel);
    const auto run_side = [&](Code &into, const Interval &range) {
      const Interval &side = box[inner] = named(into, inner, range);
      into.emplace_back(If{side.first <= side.last,
                           attempt(box, kernels, index + 1, is_wide, panel, rest),
                           {},
                           index + 1 == kernels.size()});
    };
    if (stretch.first == whole.first && stretch.last == whole.last) {
      const Code others =
          (fits && exists).is(1) ? Code() : attempt(box, kernels, index + 1, is_wide, panel, rest);
      code.emplace_back(If{whole.first <= whole.last, {If{fits && exists, tile, others}}, {}});
      return code;
    }
    if (stretch.first == whole.first) {
      code.emplace_back(If{runs, tile, {}});
      run_side(code, {select(runs, stretch.last + 1, whole.first), whole.last});
      return code;
    }
    const Interval before{whole.first, select(runs, stretch.first - 1, whole.last)};
    if (stretch.last == whole.last) {
      run_side(code, before);
      code.emplace_back(If{runs, tile, {}});
      return code;
    }
    Loop rounds{planning_.variables.add("side"), {0, select(runs, 1, 0)}, 1, {}};
    const Expr is_before = equal(rounds.counter, 0);
    run_side(rounds.body, {select(is_before, before.first, stretch.last + 1),
                           select(is_before, before.last, whole.last)});
    rounds.body.emplace_back(If{is_before && runs, tile, {}});
    code.emplace_back(std::move(rounds));
    return code;
  }

  /// The length along the lanes at which a kernel pays. Where bounds depend on each other, edges
  /// are a larger share of the work, and more so beside a source that runs in vectors.
  std::int64_t least_lanes_length() const {
    const TileShape &shape = arrangement_.kernels[0].shape;
    if (!is_ragged_ || (!arrangement_.rows && planning_.source_cycles >= 0.5))
      return std::max(shape.lanes / 2, band_.group().fixed.empty() ? 8 : 16);
    if (!arrangement_.rows)
      return std::int64_t{8} * shape.width();
    const size_t main = arrangement_.kernels[0].statement;
    const LoopId innermost = nest_.statements[main].loop;
    const StatementCost cost = planning_.cost_of(main, band_.group());
    if (cost.is_reduction({{innermost, 1}}) && cost.is_contiguous({{innermost, 1}}))
      return 200;
    const bool has_others = band_.group().domains.size() > 1;
    if (!is_source_slow())
      return arrangement_.kernels.size() > 1                                   ? 160
             : has_others && band_.loop_along(arrangement_.inner) != innermost ? 128
                                                                               : 80;
    // The edges are no slower than the source, but in a factorisation they are most of the work.
    if (is_unlinked(band_.region(main), *arrangement_.lanes))
      return 32;
    return std::int64_t{has_others ? 14 : 8} * std::clamp(shape.lanes, 4, 8);
  }

  /// Cells that a tile holds are dear to load and store, if they are scattered.
  std::int64_t steps_to_repay_setup() const {
    const Kernel &kernel = arrangement_.kernels[0];
    const auto cycles_with = [&](double steps) {
      return *planning_.cost_of(kernel.statement, band_.group())
                  .tiled(kernel.shape, kernel.treatments, {kernel.shape.inner, false, steps});
    };
    constexpr double margin = 2.5;
    return std::min(
        std::lround(margin * (cycles_with(1) - cycles_with(INT_MAX)) / planning_.source_cycles),
        16L);
  }

  /// Whether the source waits for a chain of operations, or runs many of them one by one.
  bool is_source_slow() const { return planning_.source_cycles >= 2.5; }

  /// Whether another band in the same strips runs other instances of what the source has as one.
  bool is_one_side(const Statement &statement) const {
    const Group &group = band_.group();
    for (size_t other = 0; other < nest_.statements.size(); ++other)
      if (nest_.statements[other].position == statement.position && planning_.is_heavy(other) &&
          !group.domains.contains(other))
        return group.strips.size() > 1;
    return false;
  }

  void describe(Outcome &outcome) const;
  void describe_kernel(Outcome &outcome) const;

  const Planning &planning_;
  const Nest &nest_;
  const Band &band_;
  Arrangement arrangement_;
  Frame frame_;
  PlainLoops plain_;
  bool is_ragged_ = false;
};

void BoxWriter::describe(Outcome &outcome) const {
  constexpr std::int64_t long_strip = 512;
  if (band_.axes() == 0)
    return;
  if (band_.is_skewed())
    outcome.note("skewed");
  outcome.break_even[band_.heaviest()].has_slanted_edges = is_ragged_ || band_.is_skewed();
  if (!arrangement_.kernels.empty())
    return describe_kernel(outcome);
  const size_t main = band_.heaviest();
  const LoopId innermost = band_.loop_along(arrangement_.order.back());
  const LoopId original = nest_.statements[main].loop;
  const auto name = [&](LoopId loop) { return quoted(nest_.outline.loops[loop].name); };
  if (innermost != original && planning_.is_heavy(main))
    outcome.note("interchanged " + name(innermost) + " and " + name(original));

  if (plain_.kind_for(main) >= LoopKind::Vector && planning_.is_heavy(main))
    outcome.note("vectorised " + name(innermost));
  if (plain_.jams() && planning_.is_heavy(main)) {
    const LoopId rows = band_.loop_along(arrangement_.order.end()[-2]);
    outcome.note("jammed " + name(rows));
    outcome.wishes[rows] = {jammed_rows, jammed_rows};
  }
  if (planning_.is_heavy(main))
    outcome.wishes[innermost] = {16, long_strip};
  outcome.break_even[main].least_lengths[innermost] =
      arrangement_.slides && planning_.source_cycles < 3 ? 40 : 16;
  // A few lanes do not beat a short loop whose totals stay in registers.
  if (const StatementCost cost = planning_.cost_of(main, band_.group());
      innermost != original && !cost.crosses_rows({{original, 1}}) &&
      !band_.group().fixed.contains(original))
    outcome.break_even[main].least_lengths[original] = 32 / cost.lanes();
  const bool has_time_tiles = !arrangement_.blocks.empty() && arrangement_.blocks[0];
  if (has_time_tiles)
    outcome.note("time tiles");
  const bool gains_in_cache =
      arrangement_.cycles * least_gain < planning_.source_cycles * planning_.weights[main];
  if (has_time_tiles && !arrangement_.slides && !gains_in_cache) {
    // Time tiles alone pay once two arrays are well beyond L2.
    const std::vector<LoopId> loops = free_loops(nest_, band_.group(), main);
    const double cells = static_cast<double>(planning_.machine.l2_bytes) / 2;
    for (LoopId loop : loops)
      outcome.break_even[main].least_lengths[loop] =
          loop == loops[0] ? 2 : std::lround(std::pow(cells, 1. / (band_.axes() - 1)));
  }
}

void BoxWriter::describe_kernel(Outcome &outcome) const {
  const Kernel &kernel = arrangement_.kernels[0];
  const TileShape &shape = kernel.shape;
  const Statement &statement = nest_.statements[kernel.statement];
  const auto name = [&](unsigned axis) {
    return quoted(nest_.outline.loops[band_.loop_along(axis)].name);
  };
  BreakEven &sizes = outcome.break_even[kernel.statement];
  sizes.inner = band_.loop_along(arrangement_.inner);
  sizes.least_steps = steps_to_repay_setup();
  // Any few chains side by side beat one that waits for itself.
  if (kernel.is_repeatable && !is_ragged_ && shape.steps == 1 && planning_.source_cycles >= 2) {
    for (const auto &[axis, size] :
         {std::pair(arrangement_.rows, shape.rows), std::pair(arrangement_.lanes, shape.width())})
      if (axis)
        sizes.tile[band_.loop_along(*axis)] = size;
  }
  std::map<LoopId, std::int64_t> &least = sizes.least_lengths;
  least[band_.loop_along(arrangement_.inner)] = shape.steps > 1 ? std::max(4 * shape.steps, 24)
                                                : kernel.panel_row_bytes
                                                    ? std::max(2, 32 / shape.lanes)
                                                : arrangement_.lanes ? 2
                                                                     : 4;
  outcome.wishes[band_.loop_along(arrangement_.inner)] = {
      kernel.panel_row_bytes ? std::min<std::int64_t>(arrangement_.depth, 48) : 1,
      arrangement_.depth ? arrangement_.depth : 1024};
  if (const std::optional<unsigned> axis = arrangement_.lanes) {
    outcome.note("vectorised " + name(*axis));
    least[band_.loop_along(*axis)] = least_lanes_length();
    // The slanted edges of a band, or of a wavefront, each take as many steps as the tile is wide.
    sizes.least_band = std::int64_t{4} * shape.width();
    std::int64_t &inner = least[band_.loop_along(arrangement_.inner)];
    if (band_.is_skewed())
      inner = std::max(inner, sizes.least_band / (planning_.source_cycles < 16 ? 1 : 2));
    // Each side of a pivot has edges of its own, which are slow beside a source in wide vectors.
    if (planning_.source_cycles < 1 && is_one_side(statement))
      inner = std::max<std::int64_t>(inner, 200);
    // The triangle may lie across the other two axes.
    if (arrangement_.rows && is_ragged_ && is_unlinked(band_.region(kernel.statement), *axis))
      least[band_.loop_along(*arrangement_.rows)] =
          std::exchange(least[band_.loop_along(*axis)], std::max(shape.lanes, 8));
    outcome.wishes[band_.loop_along(*axis)] = {
        shape.width(), std::max(shape.width(), kernel.panel_row_bytes ? 1 : 64)};
  }
  if (const std::optional<unsigned> axis = arrangement_.rows) {
    outcome.note("jammed " + name(*axis));
    least.emplace(band_.loop_along(*axis), shape.rows);
    outcome.wishes[band_.loop_along(*axis)] = {shape.rows,
                                               kernel.panel_row_bytes ? block_rows() : shape.rows};
  }
  outcome.note(std::to_string(shape.rows) + "x" + std::to_string(shape.width()) + " register tile");
  for (size_t i = 0; i < statement.nodes.size(); ++i)
    if (kernel.treatments[i].packed)
      outcome.note("packed " + quoted(nest_.arrays[statement.nodes[i].array].name));
    else if (kernel.treatments[i].turned)
      outcome.note("transposed " + quoted(nest_.arrays[statement.nodes[i].array].name));
    else if (kernel.treatments[i].is_relayed)
      outcome.note("relayed " + quoted(nest_.arrays[statement.nodes[i].array].name));
}

} // namespace

Outcome run_band(const Planning &planning, const Band &band, Arrangement arrangement) {
  return BoxWriter(planning, band, std::move(arrangement)).write();
}

} // namespace ssaopt::poly
