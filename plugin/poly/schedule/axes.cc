#include "poly/schedule/axes.h"

#include "poly/schedule/cost.h"

namespace ssaopt::poly {
namespace {

constexpr std::int64_t largest_skew = 2;
constexpr std::int64_t largest_shift = 16;
constexpr unsigned most_trials = 3000;

class AxisSearch {
public:
  AxisSearch(const Planning &planning, const Group &group)
      : nest_(planning.nest), machine_(planning.machine), group_(group),
        implied_(planning.implied) {
    for (const auto &entry : group.domains) {
      order_.push_back(entry.first);
      std::vector<LoopId> &loops = unused_[entry.first];
      for (LoopId loop : free_loops(nest_, group, entry.first))
        if (!(planning.implied & only(loop)))
          loops.push_back(loop);
      rows_[entry.first] = {};
    }
    std::ranges::stable_sort(order_, [&](size_t a, size_t b) {
      return std::pair(unused_[a].size(), planning.weights[a]) >
             std::pair(unused_[b].size(), planning.weights[b]);
    });
  }

  std::optional<Rows> run() {
    for (LoopId loop : std::vector<LoopId>(unused_[order_[0]]))
      if (!add_axis(loop))
        return std::nullopt;
    return rows_;
  }

  std::optional<Places> places_along(LoopId loop) {
    std::map<size_t, Choice> chosen;
    if (!choose(0, {loop, false, {}}, chosen))
      return std::nullopt;
    Places places;
    for (const auto &[statement, choice] : chosen)
      if (!nest_.outline.encloses(loop, nest_.statements[statement].loop))
        places.emplace(statement, choice.row.on(group_.domains.at(statement)));
      else if (choice.row.shift != 0)
        return std::nullopt;
    return places;
  }

private:
  struct Choice {
    LoopId loop;
    Row row;
  };

  /// For the heaviest statement.
  struct Axis {
    LoopId loop;
    bool is_reversed;
    std::vector<std::int64_t> skew; ///< The multiples of the earlier axes.
  };

  size_t axes() const { return rows_.begin()->second.size(); }

  /// Such a loop is turned round if it may be, for the sake of caches and vectors.
  bool walks_backwards(LoopId loop) const {
    return StatementCost(nest_, nest_.statements[order_[0]], machine_, group_.windows)
        .walks_backwards({{loop, 1}});
  }

  bool add_axis(LoopId loop) {
    std::vector<std::vector<std::int64_t>> skews{{}};
    for (size_t axis = 0; axis < axes(); ++axis)
      for (std::vector<std::int64_t> skew : std::exchange(skews, {})) {
        skew.push_back(0);
        // Only the outer axes of a deep band are worth the trials.
        for (; skew.back() <= (axis < 3 ? largest_skew : 0); ++skew.back())
          skews.push_back(skew);
      }
    std::ranges::stable_sort(skews, [](const auto &a, const auto &b) {
      return std::ranges::fold_left(a, std::int64_t{0}, std::plus()) <
             std::ranges::fold_left(b, std::int64_t{0}, std::plus());
    });
    std::vector<Axis> attempts;
    attempts.reserve(skews.size() + 1);
    for (const std::vector<std::int64_t> &skew : skews)
      attempts.push_back({loop, false, skew});
    attempts.insert(attempts.begin() + (walks_backwards(loop) ? 0 : 1), {loop, true, {}});
    for (const Axis &axis : attempts) {
      std::map<size_t, Choice> chosen;
      if (!choose(0, axis, chosen))
        continue;
      for (const auto &[statement, choice] : chosen) {
        rows_[statement].push_back(choice.row);
        std::vector<LoopId> &unused = unused_[statement];
        std::erase(unused, choice.loop);
      }
      return true;
    }
    return false;
  }

  /// The loops that a statement may follow, likeliest first; `outside` for none.
  std::vector<LoopId> candidates(size_t statement, LoopId leading) const {
    const LoopId own = nest_.statements[statement].loop;
    if (nest_.outline.encloses(leading, own))
      return {leading};
    std::vector<LoopId> loops = unused_.at(statement);
    if (loops.size() == unused_.at(order_[0]).size())
      return loops;
    for (LoopId loop = own; loop != outside; loop = nest_.outline.loops[loop].parent)
      if (!std::ranges::contains(loops, loop) && !(implied_ & only(loop)))
        loops.push_back(loop);
    loops.push_back(outside);
    return loops;
  }

  bool choose(size_t index, const Axis &axis, std::map<size_t, Choice> &chosen) {
    if (index == order_.size())
      return true;
    const size_t statement = order_[index];
    for (LoopId loop : candidates(statement, axis.loop))
      for (const std::int64_t sign : {1, -1}) {
        if (sign < 0 ? !axis.is_reversed || loop == outside : axis.is_reversed && loop == axis.loop)
          continue;
        Row row{std::vector<std::int64_t>(nest_.statements[statement].domain.tuple_dim())};
        if (loop != outside)
          row.factors[nest_.outline.loops[loop].depth] = sign;
        for (size_t earlier = 0; earlier < axis.skew.size(); ++earlier)
          for (size_t i = 0; i < row.factors.size(); ++i)
            row.factors[i] += axis.skew[earlier] * rows_[statement][earlier].factors[i];
        chosen[statement] = {loop, row};
        if (++trials_ < most_trials && find_shifts(chosen) && choose(index + 1, axis, chosen))
          return true;
      }
    chosen.erase(statement);
    return false;
  }

  /// The least shifts that keep every dependence from leading backwards: longest paths.
  bool find_shifts(std::map<size_t, Choice> &chosen) {
    for (auto &entry : chosen)
      entry.second.row.shift = 0;
    for (bool changed = true; std::exchange(changed, false);)
      for (const Dependence &dependence : group_.dependences) {
        if (!chosen.contains(dependence.from) || !chosen.contains(dependence.to))
          continue;
        const Row &from = chosen[dependence.from].row;
        Row &to = chosen[dependence.to].row;
        const std::int64_t needed = from.shift + lead(dependence, from, to);
        if (needed > largest_shift)
          return false;
        changed |= needed > to.shift;
        to.shift = std::max(to.shift, needed);
      }
    return true;
  }

  /// How far a source can be ahead of its target, before shifts.
  std::int64_t lead(const Dependence &dependence, const Row &from, const Row &to) {
    Row difference{from.factors};
    for (std::int64_t factor : to.factors)
      difference.factors.push_back(-factor);
    const auto [known, is_new] = leads_.try_emplace({&dependence, difference.factors});
    if (is_new) {
      const isl::set pairs = dependence.pairs.wrap().flatten();
      const isl::val most = pairs.max_val(difference.on(pairs).as_aff());
      known->second = most.gt(largest_shift)    ? 2 * largest_shift
                      : most.lt(-largest_shift) ? -largest_shift
                                                : integer_of(most);
    }
    return known->second;
  }

  const Nest &nest_;
  const Machine &machine_;
  const Group &group_;
  LoopSet implied_;
  std::vector<size_t> order_; ///< Deepest and heaviest first.
  std::map<size_t, std::vector<LoopId>> unused_;
  Rows rows_;
  std::map<std::pair<const Dependence *, std::vector<std::int64_t>>, std::int64_t> leads_;
  unsigned trials_ = 0;
};

} // namespace

isl::pw_aff Row::on(const isl::set &domain) const {
  isl::pw_aff sum = constant_on(domain, shift);
  for (unsigned i = 0; i < factors.size(); ++i)
    if (factors[i] != 0)
      sum = sum.add(dimension_on(domain, i).scale(value_of(domain.ctx(), factors[i])));
  return sum;
}

std::optional<Rows> find_axes(const Planning &planning, const Group &group) {
  return AxisSearch(planning, group).run();
}

std::optional<Places> find_places(const Planning &planning, const Group &group, LoopId loop) {
  return AxisSearch(planning, group).places_along(loop);
}

} // namespace ssaopt::poly
