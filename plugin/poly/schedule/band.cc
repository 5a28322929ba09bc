#include "poly/schedule/band.h"

namespace ssaopt::poly {
namespace {

/// All points of the statement's space that agree with the loops around the group. Implied loops,
/// whose counters nothing uses, stand at zero.
isl::set fixed_space(const Planning &planning, const Group &group, size_t statement) {
  const Statement &own = planning.nest.statements[statement];
  isl::set points = isl::set::universe(own.domain.space());
  for (unsigned depth = 0; depth < points.tuple_dim(); ++depth) {
    const LoopId loop = planning.nest.outline.at_dimension(own.loop, depth);
    if (group.fixed.contains(loop))
      points = points.intersect(
          dimension_on(points, depth)
              .eq_set(parameter_on(points, parameter_of(points.ctx(), group.fixed.at(loop)))));
    else if (planning.implied & only(loop))
      points = points.intersect(dimension_on(points, depth).eq_set(constant_on(points, 0)));
  }
  return points;
}

/// The pairs of points that lead backwards along some axis.
isl::map backward_pairs(const isl::map &pairs) {
  isl::map found = isl::map::empty(pairs.space());
  for (unsigned axis = 0; axis < pairs.domain().tuple_dim(); ++axis)
    found = found.unite(where_greater(pairs, axis));
  return found.coalesce();
}

/// Updates that a band has swapped must still lie one after the other along all its axes.
bool is_ordered(const Dependence &dependence) {
  return !dependence.commutes || backward_pairs(dependence.pairs).is_empty();
}

} // namespace

std::optional<Band> Band::find(const Planning &planning, const Group &group) {
  std::optional<Rows> rows = find_axes(planning, group);
  if (!rows) {
    Group loose = group;
    std::vector<Dependence> &kept = loose.dependences;
    std::erase_if(kept, std::mem_fn(&Dependence::commutes));
    if (kept.size() == group.dependences.size() || !(rows = find_axes(planning, loose)))
      return std::nullopt;
  }
  Band band(planning, group, *rows);
  if (!band.is_solid(band.heaviest()) || band.counters_.size() < band.points_.size() ||
      !std::ranges::all_of(band.dependences_, is_ordered))
    return std::nullopt;
  for (unsigned axis = 0; axis < std::max(band.axes(), 2U); ++axis)
    if (axis == band.axes() || !band.carries(band.heaviest(), axis))
      return band;
  // A wavefront: with each row one step behind the one above, the rows of a tile are independent.
  for (auto &[statement, own] : *rows) {
    Row &last = own.back();
    const Row &above = own[own.size() - 2];
    last.shift += above.shift;
    std::ranges::transform(last.factors, above.factors, last.factors.begin(), std::plus());
  }
  return Band(planning, group, *rows);
}

Band::Band(const Planning &planning, const Group &group, const Rows &rows)
    : nest_(&planning.nest), group_(group), axes_(rows.begin()->second.size()),
      heaviest_(rows.begin()->first) {
  std::map<size_t, isl::map> everywhere;
  for (const auto &[statement, own] : rows) {
    if (planning.weights[statement] > planning.weights[heaviest_])
      heaviest_ = statement;
    const isl::set &domain = group.domains.at(statement);
    std::vector<isl::pw_aff> functions;
    for (const Row &row : own)
      functions.push_back(row.on(domain));
    everywhere.emplace(statement, tuple_of(isl::set::universe(domain.space()), functions));
    points_.emplace(statement, everywhere.at(statement).intersect_domain(domain));
    const isl::map back = everywhere.at(statement)
                              .intersect_domain(fixed_space(planning, group, statement))
                              .reverse();
    regions_.emplace(statement, points_.at(statement).range().coalesce());
    if (!back.is_single_valued())
      continue;
    back.as_pw_multi_aff().foreach_piece(
        [&, own = statement](const isl::set &where, const isl::multi_aff &counters) {
          counters_.emplace(own, counters);
          if (isl::set::universe(where.space()).is_subset(where))
            solid_.insert(own);
        });
  }
  for (const auto &[from, to, instances, commutes, spares_lanes] : group.dependences) {
    isl::map pairs = instances.apply_domain(everywhere.at(from)).apply_range(everywhere.at(to));
    if (const isl::map turned = commutes ? backward_pairs(pairs) : isl::map::empty(pairs.space());
        !turned.is_empty()) {
      dependences_.push_back({to, from, turned.reverse(), true});
      pairs = pairs.subtract(turned);
    }
    dependences_.push_back({from, to, pairs, false, spares_lanes});
  }
}

Counters Band::counters_at(size_t statement, const std::vector<Expr> &point) const {
  Counters counters;
  const isl::multi_aff &function = counters_.at(statement);
  for (unsigned i = 0; i < function.size(); ++i)
    counters.push_back(FromIsl(*nest_).value(function.at(static_cast<int>(i)), point));
  return counters;
}

Direction Band::direction(size_t statement, unsigned axis) const {
  Direction direction;
  const isl::multi_aff &function = counters_.at(statement);
  for (unsigned dimension = 0; dimension < function.size(); ++dimension)
    if (const std::int64_t step = integer_of(isl::manage(isl_aff_get_coefficient_val(
            function.at(static_cast<int>(dimension)).get(), isl_dim_in, static_cast<int>(axis)))))
      direction[nest_->outline.at_dimension(nest_->statements[statement].loop, dimension)] = step;
  return direction;
}

bool Band::is_skewed() const {
  for (unsigned axis = 0; axis < axes_; ++axis)
    if (direction(heaviest_, axis).size() > 1)
      return true;
  return false;
}

std::vector<Dependence> Band::within(unsigned axis, unsigned other) const {
  std::vector<Dependence> found;
  for (Dependence dependence : dependences_) {
    for (unsigned fixed = 0; fixed < axes_; ++fixed)
      if (fixed != axis && fixed != other)
        dependence.pairs = where_equal(dependence.pairs, fixed);
    if (!dependence.pairs.is_empty())
      found.push_back(dependence);
  }
  return found;
}

const std::vector<Dependence> &Band::along(unsigned axis) const {
  const auto [found, is_new] = along_.try_emplace(axis);
  if (is_new)
    found->second = within(axis, axis);
  return found->second;
}

bool Band::orders(size_t statement, unsigned axis) const {
  return std::ranges::any_of(along(axis), [&](const Dependence &dependence) {
    return dependence.from == statement && dependence.to == statement;
  });
}

bool Band::carries(size_t statement, unsigned axis) const {
  return std::ranges::any_of(along(axis), [&](const Dependence &dependence) {
    return dependence.from == statement && dependence.to == statement && !dependence.spares_lanes;
  });
}

isl::set Band::values(unsigned axis, const isl::set &constraint) const {
  isl::set all = isl::set::empty(universe(group_.known.ctx(), 1).space());
  for (const auto &entry : regions_)
    all = all.unite(values_of(entry.second.intersect(constraint), axis));
  return all;
}

} // namespace ssaopt::poly
