#include "poly/isl.h"

namespace ssaopt::poly {
namespace {

isl_local_space *local_space_of(const isl::set &set) {
  return isl_local_space_from_space(set.space().release());
}

} // namespace

IslContext::IslContext() : context_(isl_ctx_alloc(), isl_ctx_free) {
  isl_options_set_on_error(context_.get(), ISL_ON_ERROR_CONTINUE);
}

void IslContext::allow(unsigned long operations) const {
  isl_ctx_reset_operations(context_.get());
  isl_ctx_set_max_operations(context_.get(), operations);
}

isl::val value_of(isl::ctx context, std::int64_t number) {
  return isl::val(context, static_cast<long>(number));
}

std::int64_t integer_of(const isl::val &value) {
  constexpr long limit = 1L << 44;
  if (!value.is_int() || value.abs().gt(limit))
    refuse(Reason::OverBudget, "its bounds need very large numbers");
  return value.get_num_si();
}

isl::set universe(isl::ctx context, unsigned dimensions) {
  return isl::manage(isl_set_universe(isl_space_set_alloc(context.get(), 0, dimensions)));
}

isl::set add_dimensions(const isl::set &set, unsigned count) {
  return isl::manage(isl_set_add_dims(set.copy(), isl_dim_set, count));
}

isl::set first_dimensions(const isl::set &set, unsigned count) {
  return isl::manage(isl_set_reset_tuple_id(
      isl_set_project_out(set.copy(), isl_dim_set, count, set.tuple_dim() - count)));
}

isl::set named(const isl::set &set, const isl::id &name) {
  return isl::manage(isl_set_set_tuple_id(set.copy(), name.copy()));
}

isl::pw_aff constant_on(const isl::set &domain, std::int64_t number) {
  return isl::manage(
      isl_aff_val_on_domain(local_space_of(domain), value_of(domain.ctx(), number).release()));
}

isl::pw_aff dimension_on(const isl::set &domain, unsigned dimension) {
  return isl::manage(isl_aff_var_on_domain(local_space_of(domain), isl_dim_set, dimension));
}

isl::pw_aff parameter_on(const isl::set &domain, const isl::id &parameter) {
  return domain.space().add_param(parameter).param_aff_on_domain(parameter);
}

isl::set values_of(const isl::set &set, unsigned dimension) {
  return isl::manage(isl_set_project_out(first_dimensions(set, dimension + 1).release(),
                                         isl_dim_set, 0, dimension));
}

isl::map concatenated(const isl::map &first, const isl::map &second) {
  return isl::manage(isl_map_flat_range_product(first.copy(), second.copy()));
}

isl::map tuple_of(const isl::set &domain, const std::vector<isl::pw_aff> &values) {
  isl::map tuple = isl::manage(isl_map_from_domain(domain.copy()));
  for (const isl::pw_aff &value : values)
    tuple = concatenated(tuple, value.as_map());
  return tuple;
}

isl::map where_equal(const isl::map &pairs, unsigned dimension) {
  const int at = static_cast<int>(dimension);
  return isl::manage(isl_map_equate(pairs.copy(), isl_dim_in, at, isl_dim_out, at));
}

isl::map where_less(const isl::map &pairs, unsigned dimension) {
  const int at = static_cast<int>(dimension);
  return isl::manage(isl_map_order_lt(pairs.copy(), isl_dim_in, at, isl_dim_out, at));
}

isl::map where_greater(const isl::map &pairs, unsigned dimension) {
  const int at = static_cast<int>(dimension);
  return isl::manage(isl_map_order_gt(pairs.copy(), isl_dim_in, at, isl_dim_out, at));
}

isl::set without_divisions(const isl::set &set) {
  return isl::manage(isl_set_remove_divs(set.copy()));
}

isl::basic_set simple_hull(const isl::set &set) {
  return isl::manage(isl_set_simple_hull(without_divisions(set).release()));
}

bool is_unlinked(const isl::set &set, unsigned dimension) {
  const isl::set others = isl::manage(isl_set_eliminate(set.copy(), isl_dim_set, dimension, 1));
  return tuple_of(others, {dimension_on(others, dimension)})
      .intersect_range(values_of(set, dimension))
      .domain()
      .is_subset(set);
}

isl::set Drift::offsets(const isl::set &set, unsigned dimension) const {
  return tuple_of(set, {dimension_on(set, dimension).sub(dimension_on(set, leader).scale(factor))})
      .range();
}

std::optional<Drift> drift_of(const isl::set &set, unsigned dimension) {
  // A larger one belongs to a loop that is tiled by hand.
  constexpr std::int64_t largest = 3;
  const isl::basic_set hull = simple_hull(first_dimensions(set, dimension + 1));
  const std::unique_ptr<isl_mat, isl_mat *(*)(isl_mat *)> rows(
      isl_basic_set_inequalities_matrix(hull.get(), isl_dim_set, isl_dim_div, isl_dim_param,
                                        isl_dim_cst),
      isl_mat_free);
  std::map<std::pair<unsigned, std::int64_t>, std::int64_t> signs;
  for (int row = 0; row < isl_mat_rows(rows.get()); ++row) {
    const auto at = [&](unsigned column) {
      return integer_of(
          isl::manage(isl_mat_get_element_val(rows.get(), row, static_cast<int>(column))));
    };
    const std::int64_t sign = at(dimension);
    std::vector<Drift> terms;
    for (unsigned leader = 0; leader < dimension && std::abs(sign) == 1; ++leader)
      if (at(leader))
        terms.push_back({leader, -sign * at(leader)});
    if (terms.size() == 1 && std::abs(terms[0].factor) <= largest &&
        signs.try_emplace({terms[0].leader, terms[0].factor}, sign).first->second != sign)
      return terms[0];
  }
  return std::nullopt;
}

bool is_convex(const isl::set &set) {
  return set.n_basic_set() == 1 && isl_basic_set_dim(pieces_of(set)[0].get(), isl_dim_div) == 0;
}

std::vector<isl::basic_set> pieces_of(const isl::set &set) {
  std::vector<isl::basic_set> pieces;
  set.foreach_basic_set([&](const isl::basic_set &piece) { pieces.push_back(piece); });
  return pieces;
}

std::vector<isl::id> parameters_of(const isl::set &set) {
  std::vector<isl::id> used;
  for (isl_size i = 0; i < isl_set_dim(set.get(), isl_dim_param); ++i)
    if (isl_set_involves_dims(set.get(), isl_dim_param, i, 1) != isl_bool_false)
      used.push_back(isl::manage(isl_set_get_dim_id(set.get(), isl_dim_param, i)));
  return used;
}

} // namespace ssaopt::poly
