#include "poly/schedule/planner.h"

#include "poly/schedule/boxes.h"
#include "poly/schedule/sharing.h"
#include "poly/schedule/split.h"
#include "poly/schedule/stack.h"
#include "poly/schedule/tasks.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// GCC takes about three seconds for code of this size.
constexpr size_t most_operations = 3000;

/// A rough count of the operations in `code`. The constants stand for the loops and edge cases.
size_t operations_in(const Code &code, const Nest &nest) {
  size_t count = 0;
  for_each_step(code, [&](const Step &step) {
    if (const auto *run = std::get_if<Run>(&step.action))
      count += 30 + nest.statements[run->statement].nodes.size();
    else if (const auto *tile = std::get_if<Tile>(&step.action))
      count += 150 + nest.statements[tile->statement].nodes.size() * tile->shape.rows *
                         tile->shape.vectors;
  });
  return count;
}

/// Whether a dependence exists only `when` run-time offsets happen to line up. GCC tests for that,
/// and runs its vectors otherwise.
bool rests_on_offsets(const isl::set &when, const isl::set &domain) {
  const std::vector<isl::id> sizes = parameters_of(domain);
  const std::vector<isl::id> needed = parameters_of(when);
  return std::ranges::any_of(needed, [&](const isl::id &parameter) {
    return std::ranges::none_of(sizes,
                                [&](const isl::id &size) { return size.get() == parameter.get(); });
  });
}

class Planner {
public:
  explicit Planner(Planning &planning)
      : planning_(planning), nest_(planning.nest), outline_(nest_.outline) {
    for (size_t index = 0; index < nest_.statements.size(); ++index)
      for (const Node &node : nest_.statements[index].nodes)
        if (node.is_access() && nest_.arrays[node.array].is_scalar)
          users_[node.array].insert(index);
    for (const auto &entry : users_)
      if (nest_.arrays[entry.first].home != outside && !nest_.arrays[entry.first].is_scratch())
        window_cell_bytes_ += int_size_in_bytes(nest_.arrays[entry.first].type);
  }

  Outcome plan(Group group) {
    if (std::optional<Outcome> shared = on_threads(group))
      return *shared;
    Outcome outcome;
    std::vector<std::pair<size_t, size_t>> ties;
    for (int scalar : settle_scalars(group, outcome))
      for (size_t user : users_.at(scalar))
        ties.emplace_back(user, *users_.at(scalar).begin());

    const std::vector<std::vector<size_t>> parts = group.components(group.dependences, ties);
    if (parts.size() > 1 && !common_loops(nest_, group).empty())
      outcome.note("distributed");
    // What starts a total off, or hands it on, does not keep the parts in between from sharing.
    const auto has_loops = [&](const std::vector<size_t> &part) {
      return !common_loops(nest_, group.only(part)).empty();
    };
    for (const auto run : parts | std::views::chunk_by([&](const auto &one, const auto &next) {
                            return has_loops(one) && has_loops(next);
                          })) {
      const auto some = run | std::ranges::to<std::vector>();
      const Group together = group.only(run | std::views::join | std::ranges::to<std::vector>());
      if (const std::optional<LoopId> loop = loop_worth_sharing(together, some))
        outcome.then(in_strips(together, *loop));
      else
        for (const std::vector<size_t> &part : some)
          outcome.then(plan_part(group.only(part)));
    }
    return outcome;
  }

  double original_cycles(const std::vector<Dependence> &dependences, Locality locality) const {
    // While one statement of a loop waits for its chain, the core runs the others.
    struct Load {
      double busy = 0;
      std::map<int, double> alone; ///< By position, which the cases of a statement share.
    };
    std::map<LoopId, Load> loads;
    for (size_t index = 0; index < nest_.statements.size(); ++index) {
      const Statement &statement = nest_.statements[index];
      InnerAxis axis{{}, false, 1};
      if (outline_.is_innermost(statement.loop))
        axis = {{{statement.loop, 1}},
                innermost_carries(dependences, index),
                planning_.trips(statement.loop)};
      const Cycles own =
          StatementCost(nest_, statement, planning_.machine, {}).original(axis, locality);
      loads[statement.loop].busy += planning_.weights[index] * own.busy;
      loads[statement.loop].alone[statement.position] += planning_.weights[index] * own.all;
    }
    double cycles = 0;
    for (const auto &[loop, load] : loads)
      cycles += std::max(load.busy, std::ranges::max(load.alone | std::views::values));
    return cycles;
  }

private:
  /// Whether the statement waits for earlier iterations. Another's total does not hold it up.
  bool innermost_carries(const std::vector<Dependence> &dependences, size_t statement) const {
    const LoopId loop = nest_.statements[statement].loop;
    return std::ranges::any_of(dependences, [&](const Dependence &dependence) {
      if (nest_.statements[dependence.from].loop != loop ||
          nest_.statements[dependence.to].loop != loop || dependence.spares_lanes)
        return false;
      if (dependence.from == dependence.to && dependence.to != statement &&
          StatementCost(nest_, nest_.statements[dependence.to], planning_.machine, {})
              .gathers_totals({{loop, 1}}))
        return false;
      isl::map pairs = dependence.pairs;
      for (unsigned depth = 0; depth < outline_.loops[loop].depth; ++depth)
        pairs = where_equal(pairs, depth);
      const isl::set when = where_less(pairs, outline_.loops[loop].depth).wrap().params();
      const isl::set &domain = nest_.statements[dependence.from].domain;
      return !when.is_empty() && !rests_on_offsets(when, domain);
    });
  }

  /// Records the windows of the scalars whose loops all run around the group; returns the others.
  std::vector<int> settle_scalars(Group &group, Outcome &outcome) const {
    std::vector<int> unsettled;
    for (const auto &[scalar, users] : users_) {
      if (group.windows.contains(scalar) || !group.domains.contains(*users.begin()))
        continue;
      Window window;
      bool is_settled = true;
      for (LoopId loop = nest_.arrays[scalar].home; loop != outside;
           loop = outline_.loops[loop].parent)
        if (!group.fixed.contains(loop) && (is_settled &= group.strips.contains(loop)))
          window.insert(window.begin(), {loop, group.strips.at(loop), 0});
      if (!is_settled) {
        unsettled.push_back(scalar);
        continue;
      }
      group.windows[scalar] = outcome.windows[scalar] = window;
      std::vector<std::string> loops;
      for (const WindowAxis &axis : window)
        loops.push_back(quoted(outline_.loops[axis.loop].name));
      if (!window.empty())
        outcome.note("expanded " + quoted(nest_.arrays[scalar].name) + " along " +
                     join(loops, " and "));
    }
    return unsettled;
  }

  /// Whether `test` holds for one of the cycles that the group's time goes to.
  bool any_heavy_cycle(const Group &group, const std::function<bool(const Group &)> &test) const {
    double heaviest = 0;
    for (const auto &entry : group.domains)
      heaviest = std::max(heaviest, planning_.weights[entry.first]);
    const std::vector<std::vector<size_t>> parts = group.components(group.dependences);
    return std::ranges::any_of(parts, [&](const std::vector<size_t> &part) {
      const auto counts = [&](size_t statement) {
        return planning_.weights[statement] == heaviest;
      };
      return std::ranges::any_of(part, counts) && test(group.only(part));
    });
  }

  /// Whether each access moves with all of the `loops` or none, as in a filter but not a product.
  bool streams(size_t statement, LoopSet loops) const {
    const std::vector<Node> &nodes = nest_.statements[statement].nodes;
    return std::ranges::all_of(nodes, [&](const Node &node) {
      const LoopSet moving = node.is_access() ? nest_.atoms.varies_in(node.polynomial) & loops : 0;
      return moving == 0 || moving == loops;
    });
  }

  /// Parts that each pass once over the same data should take turns on strips of it.
  std::optional<LoopId> loop_worth_sharing(const Group &group,
                                           const std::vector<std::vector<size_t>> &parts) const {
    const std::vector<LoopId> loops = common_loops(nest_, group);
    if (loops.empty() || !group.strips.empty() || runs_backwards(nest_, group, loops[0]))
      return std::nullopt;
    std::map<int, size_t> first_user;
    bool is_shared = false;
    for (size_t part = 0; part < parts.size(); ++part)
      for (size_t statement : parts[part]) {
        const std::vector<LoopId> own = free_loops(nest_, group, statement);
        if (own.size() < 2)
          continue;
        const LoopSet plane = only(own[0]) | only(own[1]);
        if (own.size() > 2 && !streams(statement, plane))
          return std::nullopt;
        for (const Node &node : nest_.statements[statement].nodes)
          is_shared |= node.is_access() &&
                       (nest_.atoms.varies_in(node.polynomial) & plane) == plane &&
                       first_user.emplace(node.array, part).first->second != part;
      }
    return is_shared ? std::optional(loops[0]) : std::nullopt;
  }

  Outcome plan_part(const Group &part) {
    if (std::optional<Outcome> shared = on_threads(part))
      return *shared;
    const std::vector<LoopId> loops = common_loops(nest_, part);
    const auto is_unsettled = [&](const auto &entry) {
      return part.domains.contains(*entry.second.begin()) && !part.windows.contains(entry.first);
    };
    if (std::ranges::any_of(users_, is_unsettled))
      return surround(part, loops);

    const std::optional<Band> band = Band::find(planning_, part);
    const Arrangement arrangement = band ? choose_arrangement(planning_, *band) : Arrangement();
    const auto carrying =
        std::ranges::find_if(loops, [&](LoopId loop) { return !is_parallel(nest_, part, loop); });
    // Heavy statements that share no tile may each do better inside the loop that ties them.
    const auto heavy = std::ranges::count_if(
        part.domains, [&](const auto &entry) { return planning_.is_heavy(entry.first); });
    if (band && !band->is_skewed() &&
        (heavy < 2 || !arrangement.kernels.empty() || carrying == loops.end() || band->axes() < 3))
      return run_band(planning_, *band, arrangement);
    // What the carrying loop comes back to should still be cached.
    const auto sinking = std::find_if(loops.begin(), carrying,
                                      [&](LoopId loop) { return !part.strips.contains(loop); });
    Outcome sequential =
        sinking != carrying ? in_strips(part, *sinking) : in_order(part, *carrying);
    const double cores = may_use_threads(planning_, part) ? threads_gain : 1;
    return band && arrangement.cycles / cores * least_gain < sequential.cycles
               ? run_band(planning_, *band, arrangement)
               : sequential;
  }

  /// Whether it has a deep band, or a wavefront.
  bool may_have_tiles(const Group &part) const {
    const std::optional<Band> band = Band::find(planning_, part);
    return band && (band->is_skewed() ? band->axes() == 2 : band->axes() > 2);
  }

  /// Takes a step towards settling the part's scalars.
  Outcome surround(const Group &part, const std::vector<LoopId> &loops) {
    constexpr std::ptrdiff_t most_window_axes = 2;
    const auto next =
        std::ranges::find_if(loops, [&](LoopId loop) { return !part.strips.contains(loop); });
    if (next == loops.end())
      return in_partial_strips(part, loops.back(), one_by_one(part, loops.at(0)));
    if (runs_backwards(nest_, part, *next))
      return one_by_one(part, loops.at(0));
    const auto is_useful = [&](LoopId loop) {
      return any_heavy_cycle(part,
                             [&](const Group &cycle) { return is_parallel(nest_, cycle, loop); });
    };
    const auto is_home = [&](LoopId loop) {
      return std::ranges::any_of(users_, [&](const auto &entry) {
        return part.domains.contains(*entry.second.begin()) &&
               outline_.encloses(loop, nest_.arrays[entry.first].home);
      });
    };
    const auto later = std::count_if(next + 1, loops.end(),
                                     [&](LoopId loop) { return is_home(loop) && is_useful(loop); });
    const bool has_room = next - loops.begin() < most_window_axes && later < most_window_axes;
    if (has_room && is_useful(*next))
      return in_strips(part, *next);
    Outcome sequential = in_order(part, *next);
    // Tiles gain by strips even of loops that must run in order, as in Gaussian elimination.
    if (std::ranges::count_if(loops, is_home) > most_window_axes ||
        !any_heavy_cycle(part, [&](const Group &cycle) { return may_have_tiles(cycle); }))
      return sequential;
    Outcome tiled = in_strips(part, *next);
    return tiled.cycles * least_gain < sequential.cycles ? tiled : sequential;
  }

  /// Tries strips of the loop inside `around` that holds the heaviest statement. What lies beside
  /// that loop, such as the scaling of a pivot row, joins the strip that needs it first.
  Outcome in_partial_strips(const Group &part, LoopId around, const Outcome &otherwise) {
    const LoopId heaviest = nest_.statements[planning_.heaviest_in(part)].loop;
    if (outline_.dimensions(heaviest) < outline_.dimensions(around) + 2 || part.strips.size() > 1)
      return otherwise;
    const LoopId loop = outline_.at_dimension(heaviest, outline_.dimensions(around));
    const std::optional<Places> places =
        any_heavy_cycle(part, [&](const Group &cycle) { return may_have_tiles(cycle); })
            ? find_places(planning_, part, loop)
            : std::nullopt;
    if (!places)
      return otherwise;
    Outcome tiled = in_strips(part, loop, *places);
    return tiled.cycles * least_gain < otherwise.cycles ? tiled : otherwise;
  }

  Outcome one_by_one(Group group, LoopId loop) {
    const Variable counter = planning_.variables.add(outline_.loops[loop].name);
    Interval range = confine(nest_, group, loop, counter, counter);
    if (const auto strip =
            strip_ends_.find(group.strips.contains(loop) ? group.strips.at(loop) : counter);
        strip != strip_ends_.end())
      range = range.within({strip->first, strip->second});
    group.fixed[loop] = counter;
    std::vector<Dependence> inside;
    for (Dependence dependence : group.dependences) {
      dependence.pairs = where_equal(dependence.pairs, outline_.loops[loop].depth).coalesce();
      if (!dependence.pairs.is_empty())
        inside.push_back(dependence);
    }
    group.dependences = std::move(inside);
    Outcome outcome = plan(std::move(group));
    outcome.code = {Loop{counter, range, 1, std::move(outcome.code)}};
    return outcome;
  }

  /// As large as the code inside would like, if the windows along `loop` leave room.
  std::int64_t strip_size(const Outcome &inside, LoopId loop) const {
    const auto wish_for = [&](LoopId which) {
      const auto wish = inside.wishes.find(which);
      return wish == inside.wishes.end() ? Wish() : wish->second;
    };
    std::int64_t size = std::min(wish_for(loop).size, longest_strip(nest_, loop));
    for (const auto &[scalar, window] : inside.windows) {
      std::int64_t room = window_budget / std::max<std::int64_t>(window_cell_bytes_, 1);
      bool is_along = false;
      for (const WindowAxis &axis : window)
        if (axis.loop == loop)
          is_along = true;
        else
          room /= axis.size ? axis.size : wish_for(axis.loop).multiple;
      if (is_along && !nest_.arrays[scalar].is_scratch())
        size = std::min(size, std::max<std::int64_t>(room, 1));
    }
    const std::int64_t multiple = wish_for(loop).multiple;
    return size < multiple ? size : size / multiple * multiple;
  }

  /// A statement of the innermost `loop` that waits for itself, and so keeps out of vectors.
  std::optional<size_t> chain_in(const Group &group, LoopId loop) const {
    if (!outline_.is_innermost(loop) || !group.strips.empty())
      return std::nullopt;
    for (const auto &[index, domain] : group.domains)
      if (nest_.statements[index].loop == loop && planning_.is_heavy(index) &&
          innermost_carries(group.dependences, index) &&
          planning_.cost_of(index, group).kind_of_loop({{loop, 1}}, true) == LoopKind::Outer)
        return index;
    return std::nullopt;
  }

  Outcome in_strips(const Group &whole, LoopId loop, const Places &places = {}) {
    Group group = whole;
    const Variable first = planning_.variables.add(outline_.loops[loop].name + "_strip");
    const Variable last = planning_.variables.add(outline_.loops[loop].name + "_strip_to");
    const Interval range = confine(nest_, group, loop, first, last, places);
    group.strips[loop] = first;
    strip_ends_[first] = last;
    Outcome outcome = plan(std::move(group));

    std::int64_t size = strip_size(outcome, loop);
    // If strips are short, the core runs a chain beside the vectors that work out its next terms.
    if (const std::optional<size_t> chain = chain_in(whole, loop)) {
      const StatementCost cost = planning_.cost_of(*chain, whole);
      const double waiting =
          planning_.weights[*chain] *
          cost.plain({{{loop, 1}}, true, planning_.trips(loop)}, Locality::Cached);
      size = std::min<std::int64_t>(size, std::max(16, 4 * cost.lanes()));
      outcome.cycles = std::max(outcome.cycles - waiting, std::min(outcome.cycles, waiting));
    }
    // That keeps the scalars in registers.
    if (size == 1 && places.empty())
      return in_order(whole, loop);
    for (auto &entry : outcome.windows)
      for (WindowAxis &axis : entry.second)
        if (axis.origin == first)
          axis.size = size;
    Code body{Assign{last, min_of(Expr(first) + (size - 1), range.last)}};
    append(body, outcome.code);
    outcome.code = {Loop{first, range, size, std::move(body)}};
    return outcome;
  }

  std::optional<Outcome> on_threads(const Group &group) {
    return in_slices(planning_, group, [&](Group slice) { return plan(std::move(slice)); });
  }

  Outcome in_order(const Group &group, LoopId loop) {
    const auto run = [&](Group part) { return one_by_one(std::move(part), loop); };
    std::optional<Outcome> shared = in_stages(planning_, group, loop, run);
    return shared ? *std::move(shared) : run(group);
  }

  Planning &planning_;
  const Nest &nest_;
  const Outline &outline_;
  std::map<int, std::set<size_t>> users_; ///< The statements that access each scalar.
  std::map<Variable, Variable> strip_ends_;
  std::int64_t window_cell_bytes_ = 0;
};

} // namespace

double original_cycles(Planning &planning, const std::vector<Dependence> &dependences,
                       Locality locality) {
  return Planner(planning).original_cycles(dependences, locality);
}

Outcome plan_statements(Nest &nest, Planning &planning,
                        const std::vector<Dependence> &dependences) {
  const bool was_split = split_at_pivots(nest);
  if (was_split)
    planning.weigh_statements();

  Group all{{}, was_split ? find_dependences(nest) : dependences, simple_hull(nest.context)};
  std::vector<size_t> body;
  for (size_t index = 0; index < nest.statements.size(); ++index) {
    all.domains.emplace(index, nest.statements[index].domain);
    if (!nest.statements[index].is_scan)
      body.push_back(index);
  }
  Outcome outcome = Planner(planning).plan(all.only(body));
  while (operations_in(outcome.code, nest) > most_operations) {
    if (!std::exchange(planning.may_tile, false))
      refuse(Reason::OverBudget, "its new loops would be too large");
    outcome = Planner(planning).plan(all.only(body));
  }
  if (was_split)
    outcome.note("split at the pivot");
  if (body.size() < nest.statements.size())
    outcome.note("for data without zeros");
  return outcome;
}

} // namespace ssaopt::poly
