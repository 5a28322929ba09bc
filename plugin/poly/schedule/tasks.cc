#include "poly/schedule/tasks.h"

#include "poly/schedule/axes.h"

namespace ssaopt::poly {
namespace {

/// Many times what it takes to start and join the threads.
constexpr double least_cycles = 200'000;

/// Threads that meet in each iteration of a loop also pass its data from core to core.
constexpr double least_repeated_cycles = 2'000'000;

Expr is_enough_work(const Planning &planning, const Group &group, double cycles) {
  const auto lighter = [&](const auto &a, const auto &b) {
    return planning.weights[a.first] < planning.weights[b.first];
  };
  const auto &[heaviest, domain] =
      *std::max_element(group.domains.begin(), group.domains.end(), lighter);
  const std::int64_t needed =
      std::lround((group.fixed.empty() ? least_cycles : least_repeated_cycles) *
                  planning.weights[heaviest] / cycles);
  Expr instances = 1;
  for (LoopId loop : free_loops(planning.nest, group, heaviest)) {
    const Expr length = FromIsl(planning.nest)
                            .bounds(values_of(domain, planning.nest.outline.loops[loop].depth))
                            .length();
    instances = min_of(instances * max_of(min_of(length, needed), 0), needed);
  }
  return Expr(needed) <= instances;
}

} // namespace

bool may_use_threads(const Planning &planning, const Group &group) {
  if (!planning.threads || group.in_threads || !group.strips.empty())
    return false;
  bool is_heavy = false;
  for (const auto &entry : group.domains) {
    is_heavy |= planning.is_heavy(entry.first);
    for (const Node &node : planning.nest.statements[entry.first].nodes)
      if (node.kind == Node::Kind::Write && group.windows.count(node.array))
        return false;
  }
  return is_heavy;
}

Expr count_slices(const Planning &planning, const Group &group, double cycles, std::int64_t each,
                  Code &code) {
  const Variable threads = planning.variables.add("threads");
  code.emplace_back(If{planning.force ? 1 : is_enough_work(planning, group, cycles),
                       {Assign{threads, Expr(Expr::Op::Threads, {})}},
                       {Assign{threads, 1}}});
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

} // namespace ssaopt::poly
