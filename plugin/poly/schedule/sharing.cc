#include "poly/schedule/sharing.h"

#include "poly/schedule/tasks.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

constexpr double least_trips = 16;

/// The iterations of a loop that one task takes.
struct Slice {
  Slice(const Planning &planning, Group &group, LoopId loop)
      : first(planning.variables.add(planning.nest.outline.loops[loop].name + "_slice")),
        last(planning.variables.add(planning.nest.outline.loops[loop].name + "_slice_to")),
        whole(confine(planning.nest, group, loop, first, last)) {
    group.in_threads = true;
  }

  Code take(const Interval &range) const {
    return {Assign{first, range.first}, Assign{last, range.last}};
  }

  Variable first;
  Variable last;
  Interval whole;
};

/// Whether each scalar that the group writes starts anew in each iteration of `loop`.
bool keeps_scalars_inside(const Nest &nest, const Group &group, LoopId loop) {
  return !any_write(nest, group, [&](size_t, const Node &write) {
    const Array &array = nest.arrays[write.array];
    return array.is_scalar && !nest.outline.encloses(loop, array.home);
  });
}

/// The counter of a loop around the group, if each dependence that `loop` carries starts or ends in
/// the iteration of that number. Shortest paths have such a row.
std::optional<Variable> find_pivot(const Nest &nest, const Group &group, LoopId loop) {
  const unsigned depth = nest.outline.loops[loop].depth;
  if (runs_backwards(nest, group, loop) || !keeps_scalars_inside(nest, group, loop))
    return std::nullopt;
  for (const auto &[outer, counter] : group.fixed) {
    const auto off_pivot = [&, at = nest.outline.loops[outer].depth](const isl::set &instances) {
      return dimension_on(instances, depth).ne_set(dimension_on(instances, at));
    };
    if (nest.outline.encloses(outer, loop) &&
        std::ranges::all_of(group.dependences, [&](const Dependence &d) {
          return where_less(d.pairs, depth)
              .intersect_domain(off_pivot(d.pairs.domain()))
              .intersect_range(off_pivot(d.pairs.range()))
              .is_empty();
        }))
      return counter;
  }
  return std::nullopt;
}

/// Whether slices of `loop` write to the same rows, whose lines then pass from core to core.
bool cuts_rows(const Planning &planning, const Group &group, LoopId loop) {
  return any_write(planning.nest, group, [&](size_t statement, const Node &write) {
    return !planning.nest.arrays[write.array].is_scalar &&
           planning.cost_of(statement, group).motion(write, {{loop, 1}}) != Motion::Far;
  });
}

/// Whether a loop outside `loop` runs in order, and so is likely to write the same cells again.
bool comes_back(const Nest &nest, const Group &group, LoopId loop) {
  const std::vector<LoopId> loops = common_loops(nest, group);
  return !group.fixed.empty() ||
         !std::all_of(loops.begin(), std::ranges::find(loops, loop),
                      [&](LoopId outer) { return is_parallel(nest, group, outer); });
}

Outcome slices_of(const Planning &planning, const Group &group, LoopId loop,
                  std::optional<Variable> pivot, const PlanTask &plan_task) {
  Variables &variables = planning.variables;
  const auto &own = planning.nest.outline.loops[loop];
  Group part = group;
  const Slice slice(planning, part, loop);
  Outcome outcome = plan_task(std::move(part));

  // Slices of a triangle differ in work, so it takes more of them to even out.
  const bool is_even = std::ranges::all_of(
      group.domains, [&](const auto &entry) { return is_unlinked(entry.second, own.depth); });
  // Where a loop comes back to them, each thread should find its one slice in its cache.
  const std::int64_t each = !is_even ? 6 : group.fixed.empty() ? 2 : 1;
  const bool trades_data =
      comes_back(planning.nest, group, loop) && cuts_rows(planning, group, loop);
  Code code;
  const Variable threads = count_threads(planning, group, outcome.cycles, trades_data, code);

  Interval range = slice.whole;
  std::vector<Loop> sides;
  if (pivot) {
    // Before the pivot, the pivot itself, and after it.
    const Variable side = variables.add("side");
    const Expr edge = Expr(*pivot) + side;
    sides.push_back({side, {-1, 1}, 1, {}});
    range = range.within(
        {select(equal(side, -1), range.first, edge), select(equal(side, 1), range.last, edge)});
  }
  Code shared;
  const Slices slices(variables, shared, range, slices_for(threads, each),
                      outcome.wishes[loop].multiple);
  const Variable task = variables.add("task");
  Code body = slice.take(slices.at(slices.scattered(task)));
  append(body, outcome.code);
  shared.emplace_back(Parallel{task, slices.count(), std::move(body)});
  append(code, inside_loops(std::move(sides), std::move(shared)));
  outcome.code = std::move(code);
  outcome.note("threads along " + quoted(own.name));
  outcome.cycles /= threads_gain;
  return outcome;
}

} // namespace

/// Takes the loop whose code minds least if it is cut short; of equals, the outermost.
std::optional<Outcome> in_slices(const Planning &planning, const Group &group,
                                 const PlanTask &plan_task) {
  if (!may_use_threads(planning, group))
    return std::nullopt;
  std::optional<Outcome> best;
  std::int64_t least_wish = INT64_MAX;
  for (LoopId loop : common_loops(planning.nest, group)) {
    if (least_wish == 1 || planning.trips(loop) < least_trips)
      continue;
    std::optional<Variable> pivot;
    if (!is_parallel(planning.nest, group, loop) &&
        !(pivot = find_pivot(planning.nest, group, loop)))
      continue;
    Outcome outcome = slices_of(planning, group, loop, pivot, plan_task);
    if (outcome.wishes[loop].size < least_wish) {
      least_wish = outcome.wishes[loop].size;
      best = std::move(outcome);
    }
  }
  return best;
}

std::optional<Outcome> in_stages(const Planning &planning, const Group &group, LoopId loop,
                                 const PlanTask &plan_task) {
  const Nest &nest = planning.nest;
  const std::vector<LoopId> loops = common_loops(nest, group);
  if (!may_use_threads(planning, group) || loops.size() < 2 || loops[0] != loop ||
      planning.trips(loops[1]) < least_trips || runs_backwards(nest, group, loops[1]) ||
      !keeps_scalars_inside(nest, group, loops[1]))
    return std::nullopt;
  // Each loop is cut on its own, as neither range may depend on the other.
  Group cell = group;
  Group stage = group;
  const Slice owned(planning, cell, loops[1]);
  const Slice staged(planning, stage, loop);
  for (auto &[statement, domain] : cell.domains)
    domain = domain.intersect(stage.domains.at(statement));
  cell.known = cell.known.intersect(stage.known);
  Outcome outcome = plan_task(std::move(cell));

  const Wish wish = outcome.wishes[loops[1]];
  const std::int64_t grain =
      std::max<std::int64_t>(wish.size / 2 / wish.multiple, 1) * wish.multiple;
  outcome.code =
      in_pipeline(planning, group, outcome.cycles, {{owned.whole, grain}, {staged.whole, 1}},
                  [&](const std::vector<Interval> &ranges) {
                    Code code = owned.take(ranges[0]);
                    append(code, staged.take(ranges[1]));
                    append(code, outcome.code);
                    return code;
                  });
  outcome.note("threads in a pipeline");
  outcome.cycles /= threads_gain;
  return outcome;
}

} // namespace ssaopt::poly
