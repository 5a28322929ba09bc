#include "poly/schedule/group.h"

namespace ssaopt::poly {

namespace {

isl::map all_pairs(const isl::set &set) {
  return isl::manage(isl_map_from_domain_and_range(set.copy(), set.copy()));
}

/// Whether the statement never uses the counter of `loop`, and its counters outside `ignored` tell
/// what that is.
bool implies(const Nest &nest, const Statement &statement, LoopId loop, LoopSet ignored) {
  const auto uses = [&](const Node &node) {
    const bool is_scalar = node.is_access() && nest.arrays[node.array].is_scalar;
    return only(loop) & (nest.atoms.varies_in(node.polynomial) |
                         (is_scalar ? nest.outline.loops_around(nest.arrays[node.array].home) : 0));
  };
  if (std::ranges::any_of(statement.nodes, uses))
    return false;
  isl::map twins = all_pairs(statement.domain);
  for (unsigned depth = 0; depth < statement.domain.tuple_dim(); ++depth)
    if (!(only(nest.outline.at_dimension(statement.loop, depth)) & ignored))
      twins = where_equal(twins, depth);
  return twins.is_subset(statement.domain.identity());
}

LoopSet implied_loops(const Nest &nest) {
  LoopSet implied = 0;
  for (LoopId loop = 0; static_cast<size_t>(loop) < nest.outline.loops.size(); ++loop)
    if (!nest.outline.is_innermost(loop) &&
        std::ranges::all_of(nest.statements, [&](const Statement &statement) {
          return !nest.outline.encloses(loop, statement.loop) ||
                 implies(nest, statement, loop, implied | only(loop));
        }))
      implied |= only(loop);
  return implied;
}

/// Whether another of the statement's loops moves `read` as `loop` does, or back, or twice as far.
bool slides_along(const Nest &nest, const Statement &statement, const Node &read, LoopId loop) {
  const Polynomial step = read.polynomial.factor_of(loop);
  for (LoopId other = statement.loop; other != outside && !step.is_zero();
       other = nest.outline.loops[other].parent)
    if (const Polynomial own = read.polynomial.factor_of(other);
        other != loop && (own == step || own == step * -1 || own == step * 2))
      return true;
  return false;
}

/// Such a loop slides along a read, and moves no write.
LoopSet tap_loops(const Nest &nest, const Statement &statement) {
  LoopSet taps = 0;
  LoopSet written = 0;
  for (const Node &node : statement.nodes) {
    if (node.kind == Node::Kind::Write)
      written |= nest.atoms.varies_in(node.polynomial);
    for (LoopId loop = statement.loop; loop != outside; loop = nest.outline.loops[loop].parent)
      if (node.kind == Node::Kind::Read && slides_along(nest, statement, node, loop))
        taps |= only(loop);
  }
  return written && popcount_hwi(taps & ~written) >= 2 ? taps & ~written : 0;
}

bool any_dependence(const Group &group, unsigned depth,
                    isl::map (*relation)(const isl::map &, unsigned)) {
  return std::ranges::any_of(
      group.dependences, [&](const Dependence &d) { return !relation(d.pairs, depth).is_empty(); });
}

} // namespace

void Planning::weigh_statements() {
  implied = implied_loops(nest);
  taps = 0;
  constexpr double border_share = 1. / 64;
  weights.assign(nest.statements.size(), 1);
  pinned.assign(nest.statements.size(), 0);
  for (size_t index = 0; index < nest.statements.size(); ++index) {
    const Statement &statement = nest.statements[index];
    taps |= tap_loops(nest, statement);
    if (statement.share == Share::Border)
      weights[index] = border_share;
    for (unsigned depth = 0; depth < statement.domain.tuple_dim(); ++depth) {
      isl::map same_outer = all_pairs(first_dimensions(statement.domain, depth + 1));
      for (unsigned before = 0; before < depth; ++before)
        same_outer = where_equal(same_outer, before);
      const LoopId loop = nest.outline.at_dimension(statement.loop, depth);
      if (where_less(same_outer, depth).is_empty())
        pinned[index] |= only(loop);
      else
        weights[index] *= trips(loop);
    }
  }
}

bool Planning::is_heavy(size_t statement) const {
  return weights[statement] * 4 >= std::ranges::max(weights);
}

size_t Planning::heaviest_in(const Group &group) const {
  const auto lighter = [&](const auto &a, const auto &b) {
    return weights[a.first] < weights[b.first];
  };
  return std::ranges::max_element(group.domains, lighter)->first;
}

StatementCost Planning::cost_of(size_t statement, const Group &group) const {
  return {nest, nest.statements[statement], machine, group.windows};
}

double Planning::trips(LoopId loop) const {
  constexpr std::int64_t most = 50'000;
  const std::int64_t guess = implied & only(loop) ? 1 : taps & only(loop) ? 5 : 500;
  return static_cast<double>(std::clamp<std::int64_t>(nest.trips[loop].value_or(guess), 1, most));
}

double Planning::trips(size_t statement, const Direction &direction) const {
  if (direction.size() == 1 && (pinned[statement] & only(direction.begin()->first)))
    return 1;
  double shortest = trips(direction.begin()->first);
  for (const auto &step : direction)
    shortest = std::min(shortest, trips(step.first));
  return shortest;
}

Group Group::only(const std::vector<size_t> &statements) const {
  Group part{{}, {}, known, fixed, strips, windows, in_threads};
  for (size_t statement : statements)
    part.domains.emplace(statement, domains.at(statement));
  for (const Dependence &dependence : dependences)
    if (part.domains.contains(dependence.from) && part.domains.contains(dependence.to))
      part.dependences.push_back(dependence);
  return part;
}

std::vector<std::vector<size_t>>
Group::components(const std::vector<Dependence> &orders,
                  const std::vector<std::pair<size_t, size_t>> &ties) const {
  std::vector<size_t> statements;
  std::map<size_t, std::set<size_t>> reaches;
  for (const auto &entry : domains) {
    statements.push_back(entry.first);
    reaches[entry.first] = {entry.first};
  }
  for (const Dependence &order : orders)
    reaches[order.from].insert(order.to);
  for (const auto &[one, other] : ties) {
    reaches[one].insert(other);
    reaches[other].insert(one);
  }
  for (size_t via : statements)
    for (size_t from : statements)
      if (from != via && reaches[from].contains(via))
        reaches[from].insert(reaches[via].begin(), reaches[via].end());

  std::vector<std::vector<size_t>> ordered;
  for (std::vector<size_t> left = statements; !left.empty();) {
    const size_t first = *std::ranges::find_if(left, [&](size_t candidate) {
      return std::ranges::all_of(left, [&](size_t other) {
        return !reaches[other].contains(candidate) || reaches[candidate].contains(other);
      });
    });
    const auto component = std::stable_partition(
        left.begin(), left.end(), [&](size_t other) { return !reaches[other].contains(first); });
    ordered.emplace_back(component, left.end());
    left.erase(component, left.end());
  }
  return ordered;
}

std::vector<LoopId> free_loops(const Nest &nest, const Group &group, size_t statement) {
  std::vector<LoopId> loops;
  for (LoopId loop = nest.statements[statement].loop; loop != outside;
       loop = nest.outline.loops[loop].parent)
    if (!group.fixed.contains(loop))
      loops.insert(loops.begin(), loop);
  return loops;
}

std::vector<LoopId> common_loops(const Nest &nest, const Group &group) {
  std::vector<LoopId> loops = free_loops(nest, group, group.domains.begin()->first);
  const LoopId last = nest.statements[group.domains.rbegin()->first].loop;
  while (!loops.empty() && !nest.outline.encloses(loops.back(), last))
    loops.pop_back();
  return loops;
}

bool any_write(const Nest &nest, const Group &group,
               const std::function<bool(size_t statement, const Node &write)> &test) {
  for (const auto &entry : group.domains)
    for (const Node &node : nest.statements[entry.first].nodes)
      if (node.kind == Node::Kind::Write && test(entry.first, node))
        return true;
  return false;
}

bool runs_backwards(const Nest &nest, const Group &group, LoopId loop) {
  return any_dependence(group, nest.outline.loops[loop].depth, where_greater);
}

bool is_parallel(const Nest &nest, const Group &group, LoopId loop) {
  return !any_dependence(group, nest.outline.loops[loop].depth, where_less) &&
         !runs_backwards(nest, group, loop);
}

Interval confine(const Nest &nest, Group &group, LoopId loop, Variable first, Variable last,
                 const Places &places) {
  isl::set values = isl::set::empty(universe(nest.context.ctx(), 1).space());
  for (auto &[statement, domain] : group.domains) {
    const isl::pw_aff counter = places.contains(statement)
                                    ? places.at(statement)
                                    : dimension_on(domain, nest.outline.loops[loop].depth);
    values = values.unite(places.contains(statement)
                              ? tuple_of(domain, {counter}).range()
                              : values_of(domain, nest.outline.loops[loop].depth));
    const auto value = [&, &set = domain](Variable variable) {
      return parameter_on(set, parameter_of(set.ctx(), variable));
    };
    domain = domain.intersect(counter.ge_set(value(first))).intersect(counter.le_set(value(last)));
  }
  return enter_loop(nest, group.known, values, first, last);
}

void Outcome::note(const std::string &text) {
  if (!std::ranges::contains(notes, text))
    notes.push_back(text);
}

void Outcome::then(const Outcome &next) {
  append(code, next.code);
  cycles += next.cycles;
  for (const auto &[loop, wish] : next.wishes) {
    const std::int64_t multiple = std::lcm(wishes[loop].multiple, wish.multiple);
    wishes[loop] = {multiple, std::max({wishes[loop].size, wish.size, multiple})};
  }
  windows.insert(next.windows.begin(), next.windows.end());
  panel_bytes = std::max(panel_bytes, next.panel_bytes);
  for (const std::string &text : next.notes)
    note(text);
  break_even.insert(next.break_even.begin(), next.break_even.end());
}

} // namespace ssaopt::poly
