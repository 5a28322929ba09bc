#include "poly/schedule/band.h"

namespace ssaopt::poly {
namespace {

/// All points of the statement's space that agree with the loops around the group.
isl::set fixed_space(const Nest &nest, const Group &group, size_t statement) {
  isl::set points = isl::set::universe(nest.statements[statement].domain.space());
  for (const auto &[loop, counter] : group.fixed)
    points =
        points.intersect(dimension_on(points, nest.outline.loops[loop].depth)
                             .eq_set(parameter_on(points, parameter_of(points.ctx(), counter))));
  return points;
}

/// The outermost band of isl's schedule, which keeps dependent instances close.
std::optional<isl::multi_union_pw_aff> ask_isl(const Nest &nest, const Group &group) {
  isl::ctx context = nest.context.ctx();
  isl::union_set domain = isl::union_set::empty(context);
  for (const auto &entry : group.domains)
    domain = domain.unite(
        nest.statements[entry.first].domain.intersect(fixed_space(nest, group, entry.first)));
  isl::union_map order = isl::union_map::empty(context);
  for (const Dependence &dependence : group.dependences)
    order = order.unite(dependence.pairs);
  order = order.intersect_domain(domain);

  isl_options_set_schedule_whole_component(context.get(), 1);
  isl_options_set_schedule_max_coefficient(context.get(), 4);
  isl_options_set_schedule_max_constant_term(context.get(), 16);
  isl_options_set_schedule_treat_coalescing(context.get(), 0);
  const isl::schedule_node top = isl::schedule_constraints::on_domain(domain)
                                     .set_validity(order)
                                     .set_proximity(order)
                                     .compute_schedule()
                                     .root()
                                     .child(0);
  if (!top.isa<isl::schedule_node_band>())
    return std::nullopt;
  return top.as<isl::schedule_node_band>().partial_schedule();
}

/// One statement's part of a schedule row, on all of its space.
isl::pw_aff row_for(const isl::union_pw_aff &row, const isl::set &domain) {
  isl_space *space =
      isl_space_add_dims(isl_space_from_domain(domain.space().release()), isl_dim_out, 1);
  std::optional<isl::aff> function;
  isl::manage(isl_union_pw_aff_extract_pw_aff(row.get(), space))
      .foreach_piece(
          [&](const isl::set &, const isl::multi_aff &piece) { function = piece.at(0); });
  return function ? isl::pw_aff(*function) : constant_on(domain, 0);
}

} // namespace

std::vector<LoopId> free_loops(const Nest &nest, const Group &group, size_t statement) {
  std::vector<LoopId> loops;
  for (LoopId loop = nest.statements[statement].loop; loop != outside;
       loop = nest.outline.loops[loop].parent)
    if (!group.fixed.count(loop))
      loops.insert(loops.begin(), loop);
  return loops;
}

std::optional<Band> Band::find(const Planning &planning, const Group &group) {
  const Nest &nest = planning.nest;
  const auto first_loop = nest.statements[group.domains.begin()->first].loop;
  Rows rows;
  size_t deepest = 0;
  bool is_perfect = true;
  for (const auto &[statement, domain] : group.domains) {
    std::vector<isl::pw_aff> &own = rows[statement];
    for (LoopId loop : free_loops(nest, group, statement))
      own.push_back(dimension_on(domain, nest.outline.loops[loop].depth));
    deepest = std::max(deepest, own.size());
    is_perfect &= nest.statements[statement].loop == first_loop;
  }
  if (is_perfect)
    if (Band band(planning, group, rows); band.is_permutable())
      return band;

  const std::optional<isl::multi_union_pw_aff> found = ask_isl(nest, group);
  if (!found || found->size() != deepest)
    return std::nullopt;
  for (auto &[statement, own] : rows) {
    own.clear();
    for (unsigned axis = 0; axis < found->size(); ++axis)
      own.push_back(row_for(found->at(static_cast<int>(axis)), nest.statements[statement].domain));
  }
  Band band(planning, group, rows);
  const auto tells_apart = [](const auto &entry) { return entry.second.is_injective(); };
  if (!band.counters(band.heaviest()) || !band.is_permutable() ||
      !std::all_of(band.points_.begin(), band.points_.end(), tells_apart))
    return std::nullopt;
  return band;
}

Band::Band(const Planning &planning, const Group &group, const Rows &rows)
    : nest_(&planning.nest), group_(group), axes_(rows.begin()->second.size()),
      heaviest_(rows.begin()->first) {
  std::map<size_t, isl::map> everywhere;
  for (const auto &[statement, own] : rows) {
    if (planning.weights[statement] > planning.weights[heaviest_])
      heaviest_ = statement;
    const isl::set &domain = group.domains.at(statement);
    everywhere.emplace(statement, tuple_of(isl::set::universe(domain.space()), own));
    points_.emplace(statement, everywhere.at(statement).intersect_domain(domain));
    const isl::map back =
        everywhere.at(statement).intersect_domain(fixed_space(*nest_, group, statement)).reverse();
    const bool is_onto = back.is_single_valued() &&
                         isl::set::universe(back.domain().space()).is_subset(back.domain());
    counters_[statement] = std::nullopt;
    if (is_onto)
      counters_[statement] = back.as_pw_multi_aff().as_multi_aff();
  }
  for (const auto &[from, to, pairs] : group.dependences)
    dependences_.push_back(
        {from, to, pairs.apply_domain(everywhere.at(from)).apply_range(everywhere.at(to))});
}

bool Band::is_permutable() const {
  for (const Dependence &dependence : dependences_)
    for (unsigned axis = 0; axis < axes_; ++axis)
      if (!where_greater(dependence.pairs, axis).is_empty())
        return false;
  return true;
}

Direction Band::direction(size_t statement, unsigned axis) const {
  Direction direction;
  const isl::multi_aff &function = *counters(statement);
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

std::vector<Dependence> Band::along(unsigned axis) const {
  std::vector<Dependence> found;
  for (Dependence dependence : dependences_) {
    for (unsigned other = 0; other < axes_; ++other)
      if (other != axis)
        dependence.pairs = where_equal(dependence.pairs, other);
    if (!dependence.pairs.is_empty())
      found.push_back(dependence);
  }
  return found;
}

bool Band::carries(size_t statement, unsigned axis) const {
  const std::vector<Dependence> found = along(axis);
  return std::any_of(found.begin(), found.end(), [&](const Dependence &dependence) {
    return dependence.from == statement && dependence.to == statement;
  });
}

isl::set Band::values(unsigned axis, const isl::set &constraint) const {
  const isl::map projection = tuple_of(constraint, {dimension_on(constraint, axis)});
  isl::set all = isl::set::empty(universe(constraint.ctx(), 1).space());
  for (const auto &entry : points_)
    all = all.unite(entry.second.range().apply(projection));
  return all;
}

} // namespace ssaopt::poly
