#include "poly/schedule/boxes.h"

#include "poly/schedule/band-gains.h"
#include "poly/schedule/tasks.h"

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
    describe_band(planning_, band_, arrangement_, plain_, is_ragged_, outcome);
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

  Code cache_blocks(const Box &whole) {
    const bool packs = arrangement_.kernels[0].panel_row_bytes != 0;
    return cut(whole, arrangement_.inner, arrangement_.depth, [&](const Box &layer) {
      return cut(layer, arrangement_.rows, packs ? block_rows(planning_.machine, arrangement_) : 0,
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

  const Planning &planning_;
  const Nest &nest_;
  const Band &band_;
  Arrangement arrangement_;
  Frame frame_;
  PlainLoops plain_;
  bool is_ragged_ = false;
};

} // namespace

Outcome run_band(const Planning &planning, const Band &band, Arrangement arrangement) {
  return BoxWriter(planning, band, std::move(arrangement)).write();
}

} // namespace ssaopt::poly
