#include "poly/schedule/band-gains.h"

#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

class BandGains {
public:
  BandGains(const Planning &planning, const Band &band, const Arrangement &arrangement,
            const PlainLoops &plain, bool is_ragged)
      : planning_(planning), nest_(planning.nest), band_(band), arrangement_(arrangement),
        plain_(plain), is_ragged_(is_ragged) {}

  void describe(Outcome &outcome) const;

private:
  void describe_kernel(Outcome &outcome) const;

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
    // Where arithmetic bounds the source too, what a tile saves is slow to repay its edges.
    if (!gains_in_cache(1.5))
      return 256;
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

  bool gains_in_cache(double factor) const {
    return arrangement_.cycles * factor <
           planning_.source_cycles * planning_.weights[band_.heaviest()];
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

  const Planning &planning_;
  const Nest &nest_;
  const Band &band_;
  const Arrangement &arrangement_;
  const PlainLoops &plain_;
  bool is_ragged_;
};

void BandGains::describe(Outcome &outcome) const {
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
  if (has_time_tiles && !arrangement_.slides && !gains_in_cache(least_gain)) {
    // Time tiles alone pay once two arrays are well beyond L2.
    const std::vector<LoopId> loops = free_loops(nest_, band_.group(), main);
    const double cells = static_cast<double>(planning_.machine.l2_bytes) / 2;
    for (LoopId loop : loops)
      outcome.break_even[main].least_lengths[loop] =
          loop == loops[0] ? 2 : std::lround(std::pow(cells, 1. / (band_.axes() - 1)));
  }
}

void BandGains::describe_kernel(Outcome &outcome) const {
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
    outcome.wishes[band_.loop_along(*axis)] = {
        shape.rows,
        kernel.panel_row_bytes ? block_rows(planning_.machine, arrangement_) : shape.rows};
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

void describe_band(const Planning &planning, const Band &band, const Arrangement &arrangement,
                   const PlainLoops &plain, bool is_ragged, Outcome &outcome) {
  BandGains(planning, band, arrangement, plain, is_ragged).describe(outcome);
}

} // namespace ssaopt::poly
