#include "poly/schedule/tasks.h"

namespace ssaopt::poly {
namespace {

/// Many times what it takes to start and join the threads.
constexpr double least_cycles = 200'000;

/// Many times what it takes to pass a few thousand lines from core to core.
constexpr double least_trading_cycles = 2'000'000;

Expr is_enough_work(const Planning &planning, const Group &group, double cycles, double least) {
  const Nest &nest = planning.nest;
  const size_t heaviest = planning.heaviest_in(group);
  // The statements of one loop may be pieces of one, and count together.
  isl::set points =
      isl::set::empty(universe(nest.context.ctx(), group.domains.at(heaviest).tuple_dim()).space());
  for (const auto &[statement, domain] : group.domains)
    if (nest.statements[statement].loop == nest.statements[heaviest].loop)
      points = points.unite(first_dimensions(domain, domain.tuple_dim()));
  const std::int64_t needed = std::lround(least * planning.weights[heaviest] / cycles);
  Expr instances = 1;
  for (LoopId loop : free_loops(nest, group, heaviest)) {
    const Expr length =
        FromIsl(nest).bounds(values_of(points, nest.outline.loops[loop].depth).coalesce()).length();
    instances = min_of(instances * max_of(min_of(length, needed), 0), needed);
  }
  return Expr(needed) <= instances;
}

bool may_be_long(const Nest &nest, const Group &group, size_t statement) {
  constexpr double least_instances = 10'000;
  double instances = 1;
  for (LoopId loop : free_loops(nest, group, statement))
    instances *= nest.trips[loop] ? static_cast<double>(*nest.trips[loop]) : least_instances;
  return instances >= least_instances;
}

} // namespace

bool may_use_threads(const Planning &planning, const Group &group) {
  const auto is_long = [&](const auto &entry) {
    return planning.is_heavy(entry.first) &&
           (planning.force || may_be_long(planning.nest, group, entry.first));
  };
  const auto is_settled = [&](size_t, const Node &node) {
    return group.windows.contains(node.array);
  };
  // Each thread has buffers of its own, so it cannot read a copy that was filled before it started.
  const auto reads_copy = [&](const auto &entry) {
    const std::vector<Node> &nodes = planning.nest.statements[entry.first].nodes;
    return std::ranges::any_of(nodes, [&](const Node &node) {
      return is_settled(entry.first, node) && planning.nest.arrays[node.array].is_scratch();
    });
  };
  return planning.threads && !group.in_threads && group.strips.empty() &&
         std::ranges::any_of(group.domains, is_long) &&
         !any_write(planning.nest, group, is_settled) &&
         std::ranges::none_of(group.domains, reads_copy);
}

Variable count_threads(const Planning &planning, const Group &group, double cycles,
                       bool trades_data, Code &code) {
  const double least = trades_data ? least_trading_cycles : least_cycles;
  const Variable threads = planning.variables.add("threads");
  code.emplace_back(If{planning.force ? 1 : is_enough_work(planning, group, cycles, least),
                       {Assign{threads, Expr(Expr::Op::Threads, {})}},
                       {Assign{threads, 1}}});
  return threads;
}

Expr slices_for(Variable threads, std::int64_t each) {
  return select(Expr(threads) <= 1, 1, Expr(threads) * each);
}

Slices::Slices(Variables &variables, Code &code, Interval range, const Expr &wanted,
               std::int64_t multiple)
    : range_(std::move(range)), multiple_(multiple), steps_(variables.add("steps")),
      count_(variables.add("slices")) {
  append(code, {Assign{steps_, floor_divide(range_.length() + (multiple - 1), multiple)},
                Assign{count_, min_of(steps_, wanted)}});
}

Interval Slices::at(const Expr &index) const {
  const auto start = [&](const Expr &slice) {
    return range_.first + floor_divide(slice * steps_, count_) * multiple_;
  };
  return {start(index), min_of(start(index + 1) - 1, range_.last)};
}

Expr Slices::scattered(const Expr &task) const {
  const Expr evens = floor_divide(count() + 1, 2);
  return select(evens <= task, (task - evens) * 2 + 1, task * 2);
}

Code in_pipeline(const Planning &planning, const Group &group, double cycles,
                 const std::vector<Cut> &axes, const StageCode &stage) {
  // Threads idle while the first task starts and the last one ends, so tasks are many.
  constexpr std::int64_t tasks_each = 16;
  constexpr std::int64_t stages_each = 16;
  Variables &variables = planning.variables;
  Code code;
  const Variable threads = count_threads(planning, group, cycles, true, code);
  const Slices owned(variables, code, axes[0].range,
                     min_of(slices_for(threads, tasks_each), Stages::most_tasks), axes[0].multiple);
  const Variable task = variables.add("task");
  Stages stages{variables.add("stage"), 1};
  std::vector<Slices> staged;
  for (auto axis = axes.begin() + 1; axis != axes.end(); ++axis) {
    const Expr wanted = max_of(floor_divide(slices_for(threads, stages_each), stages.count), 1);
    staged.emplace_back(variables, code, axis->range, wanted, axis->multiple);
    stages.count = stages.count * staged.back().count();
  }
  std::vector<Interval> ranges{owned.at(task)};
  Expr rest = stages.stage;
  for (auto slices = staged.rbegin(); slices != staged.rend() - 1; ++slices) {
    const Expr outer = floor_divide(rest, slices->count());
    ranges.insert(ranges.begin() + 1, slices->at(rest - outer * slices->count()));
    rest = outer;
  }
  ranges.insert(ranges.begin() + 1, staged[0].at(rest));
  code.emplace_back(Parallel{task, owned.count(), stage(ranges), stages});
  return code;
}

} // namespace ssaopt::poly
