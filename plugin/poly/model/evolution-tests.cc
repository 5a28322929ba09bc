// The part of Evolution that follows branches: tests, loop bounds, and values that a test chooses.
#include "poly/model/evolution.h"

#include "ssaopt/ranges.h"

namespace ssaopt::poly {

using AtomKind = Atom::Kind;
using Relation = Test::Relation;

namespace {

bool comes_from_signed(tree value) {
  for (int steps = 0; steps < 4 && TREE_CODE(value) == SSA_NAME; ++steps) {
    gimple *definition = SSA_NAME_DEF_STMT(value);
    if (!is_gimple_assign(definition) || gimple_vuse(definition))
      break;
    value = gimple_assign_rhs1(definition);
    if (gimple_assign_cast_p(definition))
      return !TYPE_UNSIGNED(TREE_TYPE(value));
  }
  return false;
}

} // namespace

Test Test::negated() const {
  if (!parts.empty())
    return {0,
            relation == Relation::Both ? Relation::Either : Relation::Both,
            {parts[0].negated(), parts[1].negated()}};
  if (relation == Relation::AtLeast)
    return {value * -1 - 1, relation};
  return {value, relation == Relation::Equal ? Relation::Unequal : Relation::Equal};
}

std::vector<Test> Test::conjuncts() const {
  if (relation != Relation::Both)
    return {*this};
  std::vector<Test> all = parts[0].conjuncts();
  for (const Test &part : parts[1].conjuncts())
    all.push_back(part);
  return all;
}

void Test::collect(const Atoms &atoms, std::set<AtomId> &used) const {
  atoms.collect(value, used);
  for (const Test &part : parts)
    part.collect(atoms, used);
}

bool Test::is_affine(Atoms &atoms) const {
  return atoms.as_affine(value) &&
         std::ranges::all_of(parts, [&](const Test &part) { return part.is_affine(atoms); });
}

Evolution::Comparison Evolution::comparison(edge e, Degree degree) {
  const gimple *branch = final_statement(e->src);
  const tree_code code = gimple_cond_code(branch);
  return comparison(e->flags & EDGE_FALSE_VALUE ? invert_tree_comparison(code, false) : code,
                    gimple_cond_lhs(branch), gimple_cond_rhs(branch), e->src, degree);
}

Evolution::Comparison Evolution::comparison(tree_code code, tree left, tree right,
                                            basic_block where, Degree degree) {
  tree type = TREE_TYPE(left);
  if (!is_index_type(type))
    return std::nullopt;
  if (code == LT_EXPR || code == LE_EXPR)
    std::swap(left, right);

  const bool is_equality = code == EQ_EXPR || code == NE_EXPR;
  const Result a = is_equality ? at(left, where) : exactly(left, where);
  const Result b = !a ? std::nullopt : is_equality ? at(right, where) : exactly(right, where);
  if (!b)
    return std::nullopt;
  const Polynomial gap =
      with_even_rows(a->value - b->value, where) - (code == LT_EXPR || code == GT_EXPR ? 1 : 0);
  std::optional<Polynomial> difference = atoms_.as_affine(gap);
  if (!difference && degree == Degree::Any && !POINTER_TYPE_P(type))
    difference = gap;
  if (!difference)
    return std::nullopt;
  Form form = merged(*a, *b, *difference, true);
  if (!(a->exact && b->exact) && TYPE_PRECISION(type) < widest - 1) {
    const std::int64_t most = (std::int64_t{1} << TYPE_PRECISION(type)) - 1;
    form = oblige(form, {*difference, where, -most, most});
  }
  return std::pair(form, code == EQ_EXPR   ? Relation::Equal
                         : code == NE_EXPR ? Relation::Unequal
                                           : Relation::AtLeast);
}

/// GCC turns `0 <= x && x < 100` into one comparison, for which `x` wraps around on purpose.
std::optional<Test> Evolution::range_test(tree_code code, tree left, tree right, basic_block where,
                                          std::vector<Form> &forms) {
  tree type = TREE_TYPE(left);
  if ((code != LE_EXPR && code != GT_EXPR) || !INTEGRAL_TYPE_P(type) || !TYPE_UNSIGNED(type) ||
      !is_index_type(type) || !tree_fits_shwi_p(right) || tree_to_shwi(right) >= parameter_limit ||
      !comes_from_signed(left))
    return std::nullopt;
  const std::int64_t last = tree_to_shwi(right);
  Result form = at(left, where);
  const std::optional<Polynomial> value = form ? atoms_.as_affine(form->value) : std::nullopt;
  if (!value)
    return std::nullopt;
  if (TYPE_PRECISION(type) < widest - 1) {
    const std::int64_t most = (std::int64_t{1} << TYPE_PRECISION(type)) - 1;
    form = oblige(*form, {*value, where, last - most, most});
  }
  forms.push_back(*form);
  const Test inside{
      0, Relation::Both, {{*value, Relation::AtLeast}, {*value * -1 + last, Relation::AtLeast}}};
  return code == LE_EXPR ? inside : inside.negated();
}

/// GCC turns `&&` and `||` into arithmetic where it can. Adds what the test rests on to `forms`.
std::optional<Test> Evolution::compound_test(tree truth, std::vector<Form> &forms, Degree degree,
                                             unsigned depth) {
  constexpr unsigned deepest = 3;
  if (TREE_CODE(truth) != SSA_NAME || TREE_CODE(TREE_TYPE(truth)) != BOOLEAN_TYPE ||
      depth > deepest || !outline_.contains(defining_block(truth)) ||
      !is_gimple_assign(SSA_NAME_DEF_STMT(truth)))
    return std::nullopt;
  gimple *definition = SSA_NAME_DEF_STMT(truth);
  const tree_code code = gimple_assign_rhs_code(definition);
  tree left = gimple_assign_rhs1(definition);
  tree right = gimple_assign_rhs2(definition);
  if (code == BIT_AND_EXPR || code == BIT_IOR_EXPR) {
    const std::optional<Test> a = compound_test(left, forms, degree, depth + 1);
    const std::optional<Test> b = a ? compound_test(right, forms, degree, depth + 1) : std::nullopt;
    return b ? std::optional(
                   Test{0, code == BIT_AND_EXPR ? Relation::Both : Relation::Either, {*a, *b}})
             : std::nullopt;
  }
  if (std::optional<Test> range = range_test(code, left, right, gimple_bb(definition), forms))
    return range;
  const Comparison compared = TREE_CODE_CLASS(code) == tcc_comparison
                                  ? comparison(code, left, right, gimple_bb(definition), degree)
                                  : std::nullopt;
  if (!compared)
    return std::nullopt;
  forms.push_back(compared->first);
  return Test{compared->first.value, compared->second};
}

std::optional<Test> Evolution::compound_test(edge e, std::vector<Form> &forms, Degree degree) {
  gimple *branch = final_statement(e->src);
  const std::optional<Test> compound =
      gimple_cond_code(branch) == NE_EXPR && integer_zerop(gimple_cond_rhs(branch))
          ? compound_test(gimple_cond_lhs(branch), forms, degree, 0)
          : range_test(gimple_cond_code(branch), gimple_cond_lhs(branch), gimple_cond_rhs(branch),
                       e->src, forms);
  const auto is_visible = [&](const Form &form) {
    return !(atoms_.varies_in(form.value) & ~outline_.loops_around(outline_.loop_of(e->src)));
  };
  if (!compound || !std::ranges::all_of(forms, is_visible))
    return std::nullopt;
  return e->flags & EDGE_TRUE_VALUE ? *compound : compound->negated();
}

std::optional<Test> Evolution::test(edge e, Degree degree) {
  gimple *branch = final_statement(e->src);
  tree left = gimple_cond_lhs(branch);
  tree right = gimple_cond_rhs(branch);
  std::vector<Form> forms;
  if (std::optional<Test> compound = compound_test(e, forms, degree)) {
    for (const Form &form : forms)
      accept(form);
    return compound;
  }
  if (const auto compared = comparison(e, degree))
    return Test{accept(compared->first), compared->second};
  if (invariants_.of(left) != Fixed::Yes || invariants_.of(right) != Fixed::Yes ||
      gimple_could_trap_p(branch))
    return std::nullopt;
  const Test holds{opaque(build2(gimple_cond_code(branch), boolean_type_node, left, right)).value -
                       1,
                   Relation::AtLeast};
  return e->flags & EDGE_TRUE_VALUE ? holds : holds.negated();
}

/// For a test that a loop must pass to go on: what is not negative while it does.
Evolution::Result Evolution::margin_of(LoopId loop, const Comparison &compared) {
  const Outline::Loop &shape = outline_.loops[loop];
  if (!compared || compared->second == Relation::Equal)
    return std::nullopt;
  Form form = compared->first;
  std::int64_t slope = form.value.coefficient({loop});
  if (slope == 0 || atoms_.varies_in(form.value - Polynomial::of_atom(loop) * slope) & only(loop))
    return std::nullopt;
  if (compared->second == Relation::AtLeast)
    return slope < 0 ? Result(form) : std::nullopt;

  // `!=` is `<` if the counter starts before the end and steps onto it.
  if (slope > 0)
    form.value = form.value * -1;
  slope = std::abs(slope);
  const Polynomial distance = form.value.substituted(loop, first_counter(loop));
  basic_block header = shape.source->header;
  form = oblige(form, {distance, header, 0, std::nullopt});
  form = oblige(form, {distance - floor_of(distance, slope) * slope, header, 0, 0});
  form.value = form.value - 1;
  return form;
}

Evolution::Result Evolution::stay_form(LoopId loop) {
  std::vector<Comparison> tests;
  for (edge exit : outline_.loops[loop].exits) {
    std::vector<Form> forms;
    const bool tests_truth =
        TREE_CODE(TREE_TYPE(gimple_cond_lhs(final_statement(exit->src)))) == BOOLEAN_TYPE;
    const std::optional<Test> compound =
        tests_truth ? compound_test(other_way(exit), forms, Degree::Affine) : std::nullopt;
    if (!compound) {
      tests.push_back(comparison(other_way(exit)));
      continue;
    }
    Form basis;
    for (const Form &form : forms)
      basis = merged(basis, form, 0, true);
    for (const Test &part : compound->conjuncts())
      tests.push_back(part.parts.empty()
                          ? Comparison({merged(basis, basis, part.value, true), part.relation})
                          : std::nullopt);
  }
  Result stay = margin_of(loop, tests[0]);
  for (size_t i = 1; stay && i < tests.size(); ++i) {
    const Result other = margin_of(loop, tests[i]);
    const Polynomial moving = Polynomial::of_atom(loop) * stay->value.coefficient({loop});
    if (!other || other->value.coefficient({loop}) != moving.coefficient({loop}))
      return std::nullopt;
    const Polynomial least = atoms_.add(
        {AtomKind::Min, outside, NULL_TREE, stay->value - moving, other->value - moving});
    stay = merged(*stay, *other, least + moving, true);
  }
  return stay;
}

std::optional<Bounds> Evolution::bounds(LoopId loop) {
  const Result stay = stay_form(loop);
  return stay ? std::optional(Bounds{first_counter(loop), accept(*stay)}) : std::nullopt;
}

Polynomial Evolution::if_at_least_zero(const Polynomial &test, const Polynomial &value) {
  return atoms_.add({AtomKind::If, outside, NULL_TREE, test, value});
}

/// What `phi` is once control has taken `e`.
Evolution::Result Evolution::of_arm(gphi *phi, edge e, unsigned depth) {
  // Jump threading leaves arms that join each other on the way.
  std::vector<edge> path{e};
  while (e->dest != gimple_bb(phi) && single_succ_p(e->dest) && outline_.contains(e->dest) &&
         e->dest->loop_father == gimple_bb(phi)->loop_father &&
         e->dest != e->dest->loop_father->header)
    path.push_back(e = single_succ_edge(e->dest));
  if (e->dest != gimple_bb(phi))
    return single_pred_p(e->dest) ? of_choice(phi, e->dest, depth + 1) : std::nullopt;
  tree value = gimple_phi_result(phi);
  basic_block where = e->src;
  for (auto step = path.rbegin(); step != path.rend() && TREE_CODE(value) == SSA_NAME; ++step)
    if (auto *join = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(value));
        join && gimple_bb(join) == (*step)->dest) {
      value = PHI_ARG_DEF_FROM_EDGE(join, *step);
      where = (*step)->src;
    }
  return exactly_affine(value, where);
}

/// Libraries take the greatest size to mean "all the rest", as `subspan` does. If `branch` tests a
/// fixed size for that, this is what `phi` is for any other size.
Evolution::Result Evolution::short_of_sentinel(basic_block branch, gphi *phi, unsigned depth) {
  const gimple *test = final_statement(branch);
  const tree_code code = gimple_cond_code(test);
  tree type = TREE_TYPE(gimple_cond_lhs(test));
  if ((code != EQ_EXPR && code != NE_EXPR) || !integer_all_onesp(gimple_cond_rhs(test)) ||
      !TYPE_UNSIGNED(type) || TYPE_PRECISION(type) != widest)
    return std::nullopt;
  const Result size = exactly_affine(gimple_cond_lhs(test), branch);
  if (!size || atoms_.varies_in(size->value))
    return std::nullopt;
  edge first = EDGE_SUCC(branch, 0);
  const bool is_unequal = ((first->flags & EDGE_TRUE_VALUE) != 0) == (code == NE_EXPR);
  const Result usual = of_arm(phi, is_unequal ? first : other_way(first), depth);
  return usual ? Result(merged(*usual, *size, usual->value, usual->exact)) : usual;
}

/// What `phi` is once control has reached `branch`, if affine tests alone lead on to it.
Evolution::Result Evolution::of_choice(gphi *phi, basic_block branch, unsigned depth) {
  constexpr unsigned deepest = 2;
  if (depth > deepest || branch->loop_father != gimple_bb(phi)->loop_father ||
      !safe_dyn_cast<gcond *>(final_statement(branch)))
    return std::nullopt;
  const Result a = of_arm(phi, EDGE_SUCC(branch, 0), depth);
  const Result b = a ? of_arm(phi, EDGE_SUCC(branch, 1), depth) : std::nullopt;
  const auto compared = b ? comparison(EDGE_SUCC(branch, 0)) : std::nullopt;
  if (!compared)
    return short_of_sentinel(branch, phi, depth);
  const Polynomial &test = compared->first.value;
  const auto is = [&](const Polynomial &value) {
    return merged(merged(*a, *b, 0, true), compared->first, value, true);
  };
  if (compared->second != Relation::AtLeast) {
    const auto &[equal, unequal] =
        compared->second == Relation::Equal ? std::tie(a, b) : std::tie(b, a);
    return is(unequal->value +
              if_at_least_zero(test, if_at_least_zero(test * -1, equal->value - unequal->value)));
  }
  for (const auto &[kind, sign] : {std::pair(AtomKind::Max, 1), std::pair(AtomKind::Min, -1)})
    if (const auto margin = ((a->value - b->value) * sign - test).as_constant();
        margin && *margin >= 0 && *margin <= 1)
      return is(atoms_.add({kind, outside, NULL_TREE, a->value, b->value}));
  return is(b->value + if_at_least_zero(test, a->value - b->value));
}

} // namespace ssaopt::poly
