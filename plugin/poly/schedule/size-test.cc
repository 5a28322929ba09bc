#include "poly/schedule/size-test.h"

namespace ssaopt::poly {
namespace {

using Lengths = std::map<LoopId, Expr>;

/// For shapes such as a tall matrix times a few columns: whether enough of a tile is in use, and
/// for long enough.
Expr fills_part_of_tile(const BreakEven &sizes, const Lengths &lengths) {
  // The core overlaps short chains by itself, so then it takes far more of them to gain.
  constexpr std::int64_t long_chain = 64;
  constexpr std::int64_t many_chains = 48;
  constexpr std::int64_t least_in_tile = 96;
  constexpr std::int64_t least_in_box = 4000;
  const std::int64_t few_chains = sizes.tile.size() == 1 ? 4 : 9;
  const Expr &length = lengths.at(sizes.inner);
  Expr chains = 1;
  Expr in_box = length;
  for (const auto &[loop, size] : sizes.tile) {
    chains = chains * min_of(lengths.at(loop), size);
    in_box = in_box * lengths.at(loop);
  }
  return select(Expr(long_chain) <= length, few_chains, many_chains) <= chains &&
         Expr(least_in_tile) <= chains * length && Expr(least_in_box) <= in_box;
}

Expr is_large(const Nest &nest, const Statement &statement, const BreakEven &sizes,
              std::int64_t least_instances) {
  const isl::set &domain = statement.domain;
  const std::map<LoopId, std::int64_t> &least = sizes.least_lengths;
  std::int64_t most = sizes.least_band;
  for (const auto &entry : least)
    most = std::max(most, entry.second);

  Lengths lengths;
  Expr instances = 1;
  std::vector<std::pair<std::int64_t, Expr>> minimums;
  std::optional<Drift> band;
  for (unsigned depth = 0; depth < domain.tuple_dim(); ++depth) {
    const LoopId loop = nest.outline.at_dimension(statement.loop, depth);
    Expr &length = lengths[loop] = FromIsl(nest).bounds(values_of(domain, depth)).length();
    if (least.contains(loop) && (!nest.trips[loop] || least.at(loop) > 32))
      minimums.emplace_back(least.at(loop), length);
    // A diagonal band must be wide enough for a tile, whichever way that lies.
    if (const std::optional<Drift> drift = drift_of(domain, depth))
      band = drift;
    if (band) {
      const Expr width = FromIsl(nest).bounds(band->offsets(domain, depth)).length();
      minimums.emplace_back(most, width);
      length = min_of(length, width);
    }
    instances = instances * length;
  }

  // The test that most small nests fail goes first.
  std::ranges::stable_sort(minimums,
                           [](const auto &a, const auto &b) { return a.first > b.first; });
  Expr has_lengths = 1;
  for (const auto &[minimum, length] : minimums)
    has_lengths = has_lengths && Expr(minimum) <= length;
  Expr has_instances = Expr(least_instances) <= instances;
  if (sizes.least_steps > 1 && lengths.contains(sizes.inner) && !nest.trips[sizes.inner])
    has_instances = Expr(sizes.least_steps) <= lengths.at(sizes.inner) && has_instances;
  const auto differs = [&](const auto &entry) { return entry.second != lengths.begin()->second; };
  if (sizes.tile.empty() || std::ranges::none_of(lengths, differs))
    return has_lengths && has_instances;
  return has_instances && (has_lengths || fills_part_of_tile(sizes, lengths));
}

/// Enough to save what the guard and the edges take, with room to spare.
std::int64_t instances_to_repay(const Planning &planning, const BreakEven &sizes,
                                double new_cycles) {
  const bool is_one_loop = planning.nest.outline.is_one_loop();
  const double start_up_cycles = is_one_loop ? 120 : 1500;
  const double fewest = is_one_loop ? 48 : 350;
  const double source_cycles = planning.source_cycles;
  const double saved = std::max(source_cycles - new_cycles, source_cycles / 4);
  return std::lround(std::max(fewest, start_up_cycles / saved) * (sizes.has_slanted_edges ? 4 : 1));
}

} // namespace

Expr size_test(const Planning &planning, const Outcome &outcome, bool misses) {
  const double new_cycles = outcome.cycles / std::ranges::max(planning.weights);
  // Statements that the source runs side by side must all gain, or one would lose what another
  // wins.
  std::map<size_t, Expr> alike;
  for (const auto &[index, sizes] : outcome.break_even) {
    const Statement &statement = planning.nest.statements[index];
    if (!planning.is_heavy(index))
      continue;
    const auto is_twin = [&](const auto &entry) {
      const Statement &other = planning.nest.statements[entry.first];
      return other.loop == statement.loop &&
             other.domain.is_equal(
                 named(statement.domain, statement_id(other.domain.ctx(), entry.first)));
    };
    Expr &all = alike.try_emplace(std::ranges::find_if(outcome.break_even, is_twin)->first, 1)
                    .first->second;
    all = all && is_large(planning.nest, statement, sizes,
                          misses ? planning.machine.l2_bytes / 8
                                 : instances_to_repay(planning, sizes, new_cycles));
  }
  Expr any = 0;
  for (const auto &entry : alike)
    any = any || entry.second;
  return any;
}

} // namespace ssaopt::poly
