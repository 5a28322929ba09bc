#include "poly/schedule/from-isl.h"

namespace ssaopt::poly {
namespace {

std::int64_t factor_of(const isl::val &value) {
  const std::int64_t factor = integer_of(value);
  if (std::abs(factor) >= coefficient_limit)
    refuse(Reason::OverBudget, "its bounds need very large numbers");
  return factor;
}

std::int64_t coefficient(const isl::aff &function, isl_dim_type type, unsigned position) {
  return factor_of(
      isl::manage(isl_aff_get_coefficient_val(function.get(), type, static_cast<int>(position))));
}

/// Functions that are not negative exactly on `piece`.
std::vector<isl::aff> inequalities(const isl::basic_set &piece) {
  const isl::basic_set plain = isl::manage(isl_basic_set_remove_divs(piece.copy()));
  const std::unique_ptr<isl_constraint_list, isl_constraint_list *(*)(isl_constraint_list *)> list(
      isl_basic_set_get_constraint_list(plain.get()), isl_constraint_list_free);
  if (!list)
    isl::exception::throw_last_error(piece.ctx());
  std::vector<isl::aff> functions;
  for (isl_size i = 0; i < isl_constraint_list_size(list.get()); ++i) {
    const std::unique_ptr<isl_constraint, isl_constraint *(*)(isl_constraint *)> constraint(
        isl_constraint_list_get_at(list.get(), i), isl_constraint_free);
    functions.push_back(isl::manage(isl_constraint_get_aff(constraint.get())));
    if (isl_constraint_is_equality(constraint.get()))
      functions.push_back(functions.back().neg());
  }
  return functions;
}

Interval hull_of(const std::vector<FromIsl::Slice> &parts) {
  Interval hull = parts[0].range;
  for (auto part = parts.begin() + 1; part != parts.end(); ++part)
    hull = {min_of(hull.first, part->range.first), max_of(hull.last, part->range.last)};
  return hull;
}

} // namespace

isl::id parameter_of(isl::ctx context, Variable variable) {
  return isl::id(context, "v" + std::to_string(static_cast<int>(variable)));
}

Expr FromIsl::parameter(const isl::id &id) const {
  if (const std::optional<AtomId> atom = Atoms::atom_of(id))
    return to_expr(Polynomial::of_atom(*atom), nest_.atoms);
  const auto variable = static_cast<Variable>(std::stoi(id.name().substr(1)));
  const auto value = values_.find(variable);
  return value == values_.end() ? Expr(variable) : value->second;
}

Expr FromIsl::value(const isl::aff &fraction, const std::vector<Expr> &dimensions) const {
  const isl::val denominator = isl::manage(isl_aff_get_denominator_val(fraction.get()));
  const isl::aff function = fraction.scale(denominator);
  Expr sum = integer_of(function.constant_val());
  const isl::space space = isl::manage(isl_aff_get_space(function.get()));
  for (isl_size i = 0; i < isl_space_dim(space.get(), isl_dim_param); ++i)
    if (const std::int64_t factor = coefficient(function, isl_dim_param, i))
      sum = sum +
            parameter(isl::manage(isl_space_get_dim_id(space.get(), isl_dim_param, i))) * factor;
  for (unsigned i = 0; i < dimensions.size(); ++i)
    sum = sum + dimensions[i] * coefficient(function, isl_dim_in, i);
  for (isl_size i = 0; i < isl_aff_dim(function.get(), isl_dim_div); ++i)
    if (const std::int64_t factor = coefficient(function, isl_dim_div, i))
      sum = sum + value(isl::manage(isl_aff_get_div(function.get(), i)), dimensions) * factor;
  return floor_divide(sum, factor_of(denominator));
}

FromIsl::Slice FromIsl::line(const isl::basic_set &piece, std::vector<Expr> point, unsigned axis,
                             const std::optional<Interval> &outer) const {
  std::optional<Expr> first;
  std::optional<Expr> last;
  Expr exists = 1;
  point[axis] = 0;
  for (const isl::aff &function : inequalities(piece)) {
    const Expr rest = value(function, point);
    const std::int64_t factor = coefficient(function, isl_dim_in, axis);
    if (factor == 0) {
      exists = exists && Expr(0) <= rest;
    } else if (factor > 0) {
      const Expr bound = floor_divide(Expr(factor - 1) - rest, factor);
      first = max_of(first.value_or(bound), bound);
    } else {
      const Expr bound = floor_divide(rest, -factor);
      last = min_of(last.value_or(bound), bound);
    }
  }
  if (exists.is(0))
    return {{0, -1}, 0};
  if (outer)
    return {{first.value_or(outer->first), last.value_or(outer->last)}, exists};
  if (!first || !last)
    refuse(Reason::NotAffine, "one of its loops or subscripts has no bound");
  return {{*first, *last}, exists};
}

FromIsl::Slice FromIsl::slice(const isl::basic_set &piece, const Interval &outer) const {
  const auto [range, exists] = line(piece, {0}, 0, outer);
  return {outer.within(range), exists};
}

std::vector<FromIsl::Slice> FromIsl::parts_of(const isl::set &values) const {
  std::vector<Slice> parts;
  for (const isl::basic_set &piece :
       pieces_of(without_divisions(values).gist_params(known_).coalesce()))
    parts.push_back(line(piece, {0}, 0, std::nullopt));
  return parts;
}

Interval FromIsl::bounds(const isl::set &values) const {
  const std::vector<Slice> parts = parts_of(values);
  return parts.empty() ? Interval{0, -1} : hull_of(parts);
}

/// An absent part shrinks to nothing at the start of one that is present.
Interval FromIsl::loop_bounds(const isl::set &values) const {
  std::vector<Slice> parts = parts_of(values);
  if (parts.empty())
    return {0, -1};
  Expr start = parts[0].range.first;
  for (const auto &[range, exists] : parts) {
    start = select(exists, range.first, start);
    if (exists.is(1))
      break;
  }
  for (auto &[range, exists] : parts)
    range = {select(exists, range.first, start), select(exists, range.last, start - 1)};
  return hull_of(parts);
}

/// Converts one isl syntax tree.
class FromIsl::Tree {
public:
  explicit Tree(const FromIsl &from) : from_(from) {}

  Expr convert(const isl::ast_expr &expression) const {
    if (expression.isa<isl::ast_expr_int>())
      return integer_of(expression.as<isl::ast_expr_int>().val());
    if (expression.isa<isl::ast_expr_id>()) {
      const isl::id id = expression.as<isl::ast_expr_id>().id();
      const auto counter = counters_.find(id.name());
      return counter == counters_.end() ? from_.parameter(id) : counter->second;
    }
    return operation(isl_ast_expr_op_get_type(expression.get()), arguments(expression, 0));
  }

  void convert(const isl::ast_node &node, Code &code, Variables &variables,
               const std::function<LoopKind(const std::string &, const Code &)> &kind_of_loop) {
    const auto nested = [&](const isl::ast_node &child) {
      Code body;
      convert(child, body, variables, kind_of_loop);
      return body;
    };
    if (node.isa<isl::ast_node_block>()) {
      const isl::ast_node_list children = node.as<isl::ast_node_block>().children();
      for (unsigned i = 0; i < children.size(); ++i)
        append(code, nested(children.at(static_cast<int>(i))));
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      code.emplace_back(If{convert(branch.cond()), nested(branch.then_node()),
                           branch.has_else_node() ? nested(branch.else_node()) : Code()});
    } else if (node.isa<isl::ast_node_user>()) {
      const isl::ast_expr call = node.as<isl::ast_node_user>().expr();
      const isl::id name = call.as<isl::ast_expr_op>().arg(0).as<isl::ast_expr_id>().id();
      code.emplace_back(Run{statement_index(name), arguments(call, 1)});
    } else {
      const auto loop = node.as<isl::ast_node_for>();
      const std::string name = loop.iterator().as<isl::ast_expr_id>().id().name();
      const Variable counter = variables.add("c");
      const Expr first = convert(loop.init());
      counters_[name] = counter;
      const isl::ast_expr test = loop.cond();
      const Expr last = arguments(test, 1)[0] -
                        (isl_ast_expr_op_get_type(test.get()) == isl_ast_expr_op_lt ? 1 : 0);
      Code body = nested(loop.body());
      const LoopKind kind = kind_of_loop(name, body);
      code.emplace_back(
          Loop{counter, {first, last}, convert(loop.inc()).value, std::move(body), kind});
    }
  }

private:
  std::vector<Expr> arguments(const isl::ast_expr &expression, unsigned first) const {
    const auto operation = expression.as<isl::ast_expr_op>();
    std::vector<Expr> values;
    for (unsigned i = first; i < operation.n_arg(); ++i)
      values.push_back(convert(operation.arg(static_cast<int>(i))));
    return values;
  }

  static Expr operation(isl_ast_expr_op_type type, const std::vector<Expr> &values) {
    const Expr &a = values[0];
    const Expr &b = values[values.size() > 1 ? 1 : 0];
    switch (type) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then:
      return a && b;
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else:
      return a || b;
    case isl_ast_expr_op_max:
      return std::ranges::fold_left(values, a, max_of);
    case isl_ast_expr_op_min:
      return std::ranges::fold_left(values, a, min_of);
    case isl_ast_expr_op_minus:
      return a * -1;
    case isl_ast_expr_op_add:
      return a + b;
    case isl_ast_expr_op_sub:
      return a - b;
    case isl_ast_expr_op_mul:
      if (std::abs(a.op == Expr::Op::Constant ? a.value : b.value) >= coefficient_limit)
        refuse(Reason::OverBudget, "its bounds need very large numbers");
      return a * b;
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_fdiv_q:
    case isl_ast_expr_op_pdiv_q:
      return floor_divide(a, b.value);
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r:
      return a - floor_divide(a, b.value) * b;
    case isl_ast_expr_op_cond:
    case isl_ast_expr_op_select:
      return select(a, b, values[2]);
    case isl_ast_expr_op_eq:
      return equal(a, b);
    case isl_ast_expr_op_le:
      return a <= b;
    case isl_ast_expr_op_lt:
      return a + 1 <= b;
    case isl_ast_expr_op_ge:
      return b <= a;
    case isl_ast_expr_op_gt:
      return b + 1 <= a;
    default:
      gcc_unreachable();
    }
  }

  const FromIsl &from_;
  std::map<std::string, Expr> counters_;
};

Interval FromIsl::exact_bounds(const isl::set &values, const isl::set &known) const {
  const isl::ast_build build = isl::ast_build::from_context(known);
  const isl::set present = values.intersect_params(known).coalesce();
  const isl::set absent = known.subtract(present.params());
  const auto end = [&](isl_pw_aff *extreme, long if_absent) {
    const isl::pw_aff whole =
        isl::manage(extreme).union_add(absent.pw_aff_on_domain(isl::val(values.ctx(), if_absent)));
    return Tree(*this).convert(build.expr_from(whole.coalesce()));
  };
  return {end(isl_set_dim_min(present.copy(), 0), 0), end(isl_set_dim_max(present.copy(), 0), -1)};
}

Expr FromIsl::condition(const isl::set &set, const isl::set &known) const {
  const isl::set news = set.gist(known).coalesce();
  const isl::set all = isl::set::universe(news.space());
  return Tree(*this).convert(isl::manage(
      isl_ast_build_expr_from_set(isl::ast_build::from_context(all).get(), news.copy())));
}

Code FromIsl::loops(const isl::union_map &schedule, Variables &variables, unsigned vector_dimension,
                    const std::function<LoopKind(size_t)> &kind_for) const {
  const auto kind_of_loop = [&](const std::string &iterator, const Code &body) {
    const auto *run = body.size() == 1 ? std::get_if<Run>(&body[0].action) : nullptr;
    return run && iterator == "c" + std::to_string(vector_dimension) ? kind_for(run->statement)
                                                                     : LoopKind::Outer;
  };
  Code code;
  const isl::union_set unsplit(known_.ctx(),
                               "{ atomic[d] : d < " + std::to_string(vector_dimension) + " }");
  const isl::ast_build build = isl::manage(isl_ast_build_set_options(
      isl::ast_build::from_context(known_).release(),
      isl::union_map::from_domain_and_range(schedule.range().universe(), unsplit).release()));
  Tree(*this).convert(build.node_from_schedule_map(schedule), code, variables, kind_of_loop);
  return code;
}

Interval enter_loop(const Nest &nest, isl::set &known, const isl::set &values, Variable first,
                    Variable last) {
  const FromIsl from(nest, known, {});
  const isl::set present = without_divisions(values).intersect_params(known).coalesce();
  Interval range = from.loop_bounds(present);
  const isl::set limits = isl::manage(isl_basic_set_drop_constraints_not_involving_dims(
      simple_hull(present).release(), isl_dim_set, 0, 1));
  if (present.n_basic_set() > 1)
    range = from.slice(simple_hull(limits.gist_params(known)), range).range;
  const auto at = [&](Variable end) {
    return parameter_on(limits, parameter_of(limits.ctx(), end));
  };
  for (Variable end : {first, last})
    known = known.intersect(limits.intersect(dimension_on(limits, 0).eq_set(at(end))).params());
  known = simple_hull(known.intersect(at(first).le_set(at(last)).params()));
  return range;
}

} // namespace ssaopt::poly
