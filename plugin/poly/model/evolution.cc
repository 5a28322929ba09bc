#include "poly/model/evolution.h"

#include "ssaopt/ranges.h"

namespace ssaopt::poly {
namespace {

using AtomKind = Atom::Kind;

/// Whether arithmetic on exact operands gives an exact result.
bool cannot_wrap(tree type) {
  return POINTER_TYPE_P(type) || TYPE_OVERFLOW_UNDEFINED(type);
}

/// Large unsigned constants are mostly small negative ones.
Form of_constant(tree constant) {
  const HOST_WIDE_INT value = wi::to_wide(constant).to_shwi();
  if (value >= 0 || !TYPE_UNSIGNED(TREE_TYPE(constant)))
    return {value, true};
  if (TYPE_PRECISION(TREE_TYPE(constant)) == 1)
    return {1, true};
  return {value, false};
}

/// The one value that a header PHI takes on entry, or null.
tree initial_value(gphi *phi, edge back) {
  tree initial = NULL_TREE;
  for (edge e : gimple_bb(phi)->preds) {
    tree value = PHI_ARG_DEF_FROM_EDGE(phi, e);
    if (e != back && initial && !operand_equal_p(initial, value))
      return NULL_TREE;
    initial = e == back ? initial : value;
  }
  return initial;
}

/// The pointers that hand their values round in each iteration, if `phi` is one of a few such.
/// Each takes its next value from the one after it.
std::vector<gimple *> cycle_through(gphi *phi, edge back) {
  std::vector<gimple *> cycle{phi};
  while (POINTER_TYPE_P(TREE_TYPE(gimple_phi_result(phi))) && cycle.size() <= longest_rotation) {
    tree next = PHI_ARG_DEF_FROM_EDGE(cycle.back(), back);
    auto *from = TREE_CODE(next) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(next)) : nullptr;
    if (from == phi)
      return cycle;
    if (!from || gimple_bb(from) != back->dest)
      break;
    cycle.push_back(from);
  }
  return {};
}

/// Fortran reads an array's strides from its descriptor, and replaces a zero in the first by one.
bool is_probably_one(tree name) {
  gimple *definition = SSA_NAME_DEF_STMT(name);
  auto *phi = dyn_cast<gphi *>(definition);
  return lang_GNU_Fortran() && phi && gimple_phi_num_args(phi) == 2 &&
         gimple_bb(phi)->loop_father->header != gimple_bb(phi) &&
         TYPE_PRECISION(TREE_TYPE(name)) == TYPE_PRECISION(sizetype) &&
         (integer_onep(gimple_phi_arg_def(phi, 0)) || integer_onep(gimple_phi_arg_def(phi, 1)));
}

} // namespace

bool Evolution::is_index_type(tree type) {
  return (INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) && TYPE_PRECISION(type) <= widest;
}

Form Evolution::merged(Form form, const Form &other, Polynomial value, bool exact) {
  form.obligations.insert(other.obligations.begin(), other.obligations.end());
  return {std::move(value), exact, std::move(form.obligations)};
}

Polynomial Evolution::accept(const Form &form) {
  accepted_.insert(form.obligations.begin(), form.obligations.end());
  return form.value;
}

Form Evolution::oblige(Form form, Obligation obligation) {
  const auto same = [&](const Obligation &other) {
    return other.value == obligation.value && other.where == obligation.where &&
           other.least == obligation.least && other.most == obligation.most;
  };
  const auto known = std::ranges::find_if(obligations_, same);
  form.obligations.insert(known - obligations_.begin());
  if (known == obligations_.end())
    obligations_.push_back(std::move(obligation));
  return form;
}

std::vector<Obligation> Evolution::obligations() const {
  std::vector<Obligation> accepted;
  accepted.reserve(accepted_.size());
  for (size_t index : accepted_)
    accepted.push_back(obligations_[index]);
  return accepted;
}

std::optional<Polynomial> Evolution::value(tree value, basic_block use) {
  const Result form = at(value, use);
  return form ? std::optional(accept(*form)) : std::nullopt;
}

std::optional<Polynomial> Evolution::address(tree reference, basic_block use) {
  const Result form = of_reference(reference, use);
  return form ? std::optional(accept(*form)) : std::nullopt;
}

Evolution::Result Evolution::at(tree value, basic_block use) {
  constexpr unsigned long most_steps = 200'000;
  if (++steps_ > most_steps)
    refuse(Reason::OverBudget, "its index arithmetic is too large to analyse");
  if (!is_index_type(TREE_TYPE(value)))
    return std::nullopt;
  if (TREE_CODE(value) == INTEGER_CST)
    return wi::min_precision(wi::to_wide(value), SIGNED) < widest - 1 ? Result(of_constant(value))
                                                                      : std::nullopt;
  if (TREE_CODE(value) == ADDR_EXPR)
    return of_reference(TREE_OPERAND(value, 0), use);
  if (UNARY_CLASS_P(value) || BINARY_CLASS_P(value))
    return of_operation(TREE_CODE(value), TREE_TYPE(value), TREE_OPERAND(value, 0),
                        BINARY_CLASS_P(value) ? TREE_OPERAND(value, 1) : NULL_TREE, use);
  if (TREE_CODE(value) != SSA_NAME)
    return std::nullopt;
  Result form = of_name(value);
  for (LoopId loop = outline_.loop_of(defining_block(value));
       form && !outline_.encloses(loop, outline_.loop_of(use)); loop = outline_.loops[loop].parent)
    form = leave(std::move(*form), loop);
  return form;
}

Evolution::Result Evolution::exactly(tree value, basic_block use) {
  Result form = at(value, use);
  tree type = TREE_TYPE(value);
  if (!form || form->exact || POINTER_TYPE_P(type))
    return form;
  if (TREE_CODE(value) == INTEGER_CST)
    return tree_fits_shwi_p(value) ? Result({tree_to_shwi(value), true}) : std::nullopt;
  Obligation in_range{form->value, use, std::nullopt, std::nullopt};
  const unsigned bits = TYPE_PRECISION(type) - (TYPE_UNSIGNED(type) ? 0 : 1);
  if (bits < widest - 1)
    in_range.most = (std::int64_t{1} << bits) - 1;
  if (TYPE_UNSIGNED(type) || in_range.most)
    in_range.least = TYPE_UNSIGNED(type) ? 0 : -*in_range.most - 1;
  form->exact = true;
  return oblige(std::move(*form), std::move(in_range));
}

Evolution::Result Evolution::exactly_affine(tree value, basic_block use) {
  Result form = POINTER_TYPE_P(TREE_TYPE(value)) ? std::nullopt : exactly(value, use);
  const std::optional<Polynomial> affine = form ? atoms_.as_affine(form->value) : std::nullopt;
  return affine ? Result({*affine, true, form->obligations}) : std::nullopt;
}

Form Evolution::opaque(tree value) {
  tree type = TREE_TYPE(value);
  const Polynomial atom =
      atoms_.add({POINTER_TYPE_P(type) ? AtomKind::Pointer : AtomKind::Input, outside, value});
  if (std::ranges::contains(ones_, value) ||
      (TREE_CODE(value) == SSA_NAME && is_probably_one(value)))
    return oblige({1, true}, {atom, outline_.blocks[0], 1, 1});
  return {atom, !(TYPE_UNSIGNED(type) && is_read_as_signed(type))};
}

Evolution::Result Evolution::of_name(tree name) {
  if (const auto known = known_.find(name); known != known_.end())
    return known->second;
  Result form = of_definition(name);
  return known_[name] = std::move(form);
}

Evolution::Result Evolution::of_definition(tree name) {
  constexpr unsigned farthest_outside = 8;
  gimple *definition = SSA_NAME_DEF_STMT(name);
  const bool is_inside = outline_.contains(defining_block(name));
  if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) && (is_inside || depth_outside_ > 0))
    return std::nullopt;

  // Names inside an earlier nest may be gone by the time this one's code is written.
  const bool is_on_the_way =
      flow_bb_inside_loop_p(defining_block(name)->loop_father, outline_.blocks[0]);
  Result form;
  if (is_inside && is_a<gphi *>(definition)) {
    form = of_phi(as_a<gphi *>(definition));
  } else if (is_inside && gimple_assign_load_p(definition) && gimple_vuse(definition)) {
    return of_load(definition);
  } else if (is_gimple_assign(definition) && !gimple_vuse(definition) &&
             (is_inside || (depth_outside_ < farthest_outside && is_on_the_way))) {
    depth_outside_ += !is_inside;
    form = of_operation(gimple_assign_rhs_code(definition), TREE_TYPE(name),
                        gimple_assign_rhs1(definition), gimple_assign_rhs2(definition),
                        is_inside ? gimple_bb(definition) : outline_.blocks[0]);
    depth_outside_ -= !is_inside;
  }
  if (form && !is_inside) {
    // What was computed before the nest may have wrapped on purpose. Pointers that differ by more
    // than a constant are better kept apart, so that the guard can tell them from each other.
    const bool is_far = POINTER_TYPE_P(TREE_TYPE(name)) &&
                        !(form->value.terms().size() == 1 + form->value.terms().count({}) &&
                          atoms_.base_of(form->value));
    const auto is_doubtful = [&](size_t index) { return obligations_[index].least != 1; };
    if (is_far || std::ranges::any_of(form->obligations, is_doubtful))
      form.reset();
  }
  return form || invariants_.of(name) == Fixed::No ? form : opaque(name);
}

Evolution::Result Evolution::of_load(gimple *load) {
  tree name = gimple_assign_lhs(load);
  tree reference = gimple_assign_rhs1(load);
  if (tree stored = is_local(reference) ? invariants_.stored_value(reference, load) : NULL_TREE)
    return at(stored, gimple_bb(load));
  const Fixed fixed = invariants_.of(name);
  const bool is_pointer = POINTER_TYPE_P(TREE_TYPE(name));
  const Result address =
      fixed != Fixed::No || is_pointer ? of_reference(reference, gimple_bb(load)) : std::nullopt;
  if (!address)
    return std::nullopt;
  if (Result turn = is_pointer && fixed != Fixed::Yes && !atoms_.varies_in(address->value)
                        ? of_swapped(load)
                        : std::nullopt)
    return turn;
  if (fixed == Fixed::No) {
    if (!atoms_.varies_in(address->value) || invariants_.of_memory(load) == Fixed::No)
      return std::nullopt;
    return Form{atoms_.add({AtomKind::Row, outside, reference, address->value}), true,
                address->obligations};
  }
  // Loads that GCC could not prove equal are, once the guard has shown that nothing writes there.
  loads_.emplace_back(load, address->value);
  const auto earlier = std::ranges::find_if(loads_, [&](const auto &other) {
    return other.second == address->value &&
           types_compatible_p(TREE_TYPE(gimple_assign_lhs(other.first)), TREE_TYPE(name));
  });
  repeated_.emplace_back(load, earlier->first);
  const Form value = opaque(gimple_assign_lhs(earlier->first));
  return merged(value, *address, value.value, value.exact);
}

Evolution::Result Evolution::of_conversion(tree type, tree operand, basic_block where) {
  tree from = TREE_TYPE(operand);
  const bool widens = TYPE_PRECISION(type) > TYPE_PRECISION(from);
  Result form = widens ? exactly(operand, where) : at(operand, where);
  if (form)
    form->exact &=
        (widens && TYPE_UNSIGNED(from)) ||
        (TYPE_PRECISION(type) >= TYPE_PRECISION(from) && TYPE_SIGN(type) == TYPE_SIGN(from));
  return form;
}

Polynomial Evolution::floor_of(const Polynomial &value, std::int64_t divisor) {
  const std::int64_t remainder = (value.coefficient({}) % divisor + divisor) % divisor;
  if ((value - remainder).content() % divisor == 0)
    return (value - remainder) / divisor;
  return atoms_.add({AtomKind::Floor, outside, NULL_TREE, value, divisor});
}

Evolution::Result Evolution::of_division(tree_code code, tree left, tree right, basic_block where) {
  // GCC writes `a - b / 2` as `a + b / -2`.
  if (code == TRUNC_DIV_EXPR && tree_fits_shwi_p(right) && tree_to_shwi(right) < 0 &&
      tree_to_shwi(right) > -coefficient_limit) {
    Result form = of_division(code, left, ssize_int(-tree_to_shwi(right)), where);
    if (form)
      form->value = form->value * -1;
    return form;
  }
  if (!tree_fits_shwi_p(right) || tree_to_shwi(right) <= 0 ||
      tree_to_shwi(right) >= (code == RSHIFT_EXPR ? 20 : coefficient_limit))
    return std::nullopt;
  const std::int64_t operand = tree_to_shwi(right);
  const std::int64_t divisor = code == RSHIFT_EXPR    ? std::int64_t{1} << operand
                               : code == BIT_AND_EXPR ? operand + 1
                                                      : operand;
  if (Result half = divisor == 2 && code != TRUNC_MOD_EXPR && code != BIT_AND_EXPR
                        ? of_even_half(left, where)
                        : std::nullopt)
    return half;
  Result form = exactly_affine(left, where);
  if (!form || (code == BIT_AND_EXPR && !pow2p_hwi(divisor)))
    return std::nullopt;
  if (code == TRUNC_DIV_EXPR || code == TRUNC_MOD_EXPR)
    form = oblige(*form, {form->value, where, 0, std::nullopt});
  const Polynomial floor = floor_of(form->value, divisor);
  form->value =
      code == TRUNC_MOD_EXPR || code == BIT_AND_EXPR ? form->value - floor * divisor : floor;
  return form;
}

/// Half of a product such as `i * (i + 1)`.
Evolution::Result Evolution::of_even_half(tree value, basic_block where) {
  const Result form = exactly(value, where);
  if (!form)
    return std::nullopt;
  const Polynomial twice = atoms_.expanded(form->value);
  const bool has_triangle = std::ranges::any_of(twice.terms(), [&](const auto &term) {
    return term.first.size() == 1 && atoms_[term.first[0]].kind == AtomKind::Triangle;
  });
  return has_triangle && twice.content() % 2 == 0 ? Result({twice / 2, true, form->obligations})
                                                  : std::nullopt;
}

/// `(i + 1) % n` or `(i + n - 1) % n`, on the assumption that it wraps around at most once.
Evolution::Result Evolution::of_period(tree left, tree right, basic_block where) {
  const Result sum = exactly_affine(left, where);
  const Result period = sum ? exactly_affine(right, where) : std::nullopt;
  if (!period || atoms_.varies_in(period->value) || !atoms_.varies_in(sum->value) ||
      sum->value.terms().size() < 2)
    return std::nullopt;
  const Polynomial &n = period->value;
  const bool was_lifted = (sum->value - n).terms().size() < sum->value.terms().size();
  const Polynomial x = was_lifted ? sum->value - n : sum->value;
  const Form form =
      merged(*sum, *period, x + if_at_least_zero(x * -1 - 1, n) - if_at_least_zero(x - n, n), true);
  return oblige(oblige(form, {sum->value, where, 0, std::nullopt}),
                {n * 2 - x, where, 1, std::nullopt});
}

Evolution::Result Evolution::of_operation(tree_code code, tree type, tree left, tree right,
                                          basic_block where) {
  switch (code) {
  case SSA_NAME:
  case INTEGER_CST:
  case ADDR_EXPR:
    return at(left, where);
  CASE_CONVERT:
    return is_index_type(TREE_TYPE(left)) ? of_conversion(type, left, where) : std::nullopt;
  case NEGATE_EXPR:
  case BIT_NOT_EXPR:
    if (Result form = at(left, where))
      return Form{form->value * -1 - (code == BIT_NOT_EXPR ? 1 : 0),
                  form->exact && cannot_wrap(type), form->obligations};
    return std::nullopt;
  case LSHIFT_EXPR:
    if (Result form = at(left, where); form && tree_fits_uhwi_p(right) && tree_to_uhwi(right) < 31)
      return Form{form->value * (std::int64_t{1} << tree_to_uhwi(right)), false, form->obligations};
    return std::nullopt;
  case ABS_EXPR:
    if (Result form = TYPE_OVERFLOW_UNDEFINED(type) ? exactly_affine(left, where) : std::nullopt)
      return Form{atoms_.add({AtomKind::Max, outside, NULL_TREE, form->value, form->value * -1}),
                  true, form->obligations};
    return std::nullopt;
  case TRUNC_MOD_EXPR:
    return TREE_CODE(right) == INTEGER_CST ? of_division(code, left, right, where)
                                           : of_period(left, right, where);
  case TRUNC_DIV_EXPR:
  case EXACT_DIV_EXPR:
  case RSHIFT_EXPR:
  case BIT_AND_EXPR:
    return of_division(code, left, right, where);
  case MIN_EXPR:
  case MAX_EXPR: {
    const Result a = exactly_affine(left, where);
    const Result b = a ? exactly_affine(right, where) : std::nullopt;
    if (!b)
      return std::nullopt;
    const AtomKind kind = code == MIN_EXPR ? AtomKind::Min : AtomKind::Max;
    return merged(*a, *b, atoms_.add({kind, outside, NULL_TREE, a->value, b->value}), true);
  }
  case PLUS_EXPR:
  case POINTER_PLUS_EXPR:
  case MINUS_EXPR:
  case POINTER_DIFF_EXPR:
  case MULT_EXPR:
    break;
  default:
    return std::nullopt;
  }
  const Result a = at(left, where);
  const Result b = a ? at(right, where) : std::nullopt;
  if (!b)
    return std::nullopt;
  const Polynomial value = code == MULT_EXPR ? atoms_.multiply(a->value, b->value)
                           : code == MINUS_EXPR || code == POINTER_DIFF_EXPR
                               ? with_even_rows(a->value - b->value, where)
                               : a->value + b->value;
  const bool exact = a->exact && b->exact && cannot_wrap(type);
  // GCC writes `a[i - 1]` with 32-bit pointers as `a + (i + 536870911) * 8`, and unsigned sums
  // alike.
  const bool wraps = !exact && TYPE_PRECISION(type) >= 32;
  return merged(*a, *b, wraps ? value.wrapped(TYPE_PRECISION(type)) : value, exact);
}

Evolution::Result Evolution::of_reference(tree reference, basic_block use) {
  Form sum{0, false};
  const auto add = [&](const Result &part, const Result &scale) {
    if (part && scale)
      sum = merged(merged(sum, *part, 0, false), *scale,
                   (sum.value + atoms_.multiply(part->value, scale->value))
                       .wrapped(TYPE_PRECISION(sizetype)),
                   false);
    return part && scale;
  };
  const Result once = Form{1, true};
  for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0)) {
    bool known = TREE_CODE(reference) == REALPART_EXPR || TREE_CODE(reference) == VIEW_CONVERT_EXPR;
    if (TREE_CODE(reference) == ARRAY_REF) {
      tree index = TREE_OPERAND(reference, 1);
      const Result size = at(array_ref_element_size(reference), use);
      const bool widens = TYPE_PRECISION(TREE_TYPE(index)) < TYPE_PRECISION(sizetype);
      known =
          add(widens ? exactly(index, use) : at(index, use), size) &&
          add(of_operation(NEGATE_EXPR, ssizetype, array_ref_low_bound(reference), NULL_TREE, use),
              size);
    } else if (TREE_CODE(reference) == COMPONENT_REF) {
      const HOST_WIDE_INT bits = tree_to_shwi(DECL_FIELD_BIT_OFFSET(TREE_OPERAND(reference, 1)));
      known = add(at(component_ref_field_offset(reference), use), once) &&
              add(Form{bits / BITS_PER_UNIT}, once);
    } else if (TREE_CODE(reference) == IMAGPART_EXPR) {
      known = add(Form{int_size_in_bytes(TREE_TYPE(reference))}, once);
    }
    if (!known)
      return std::nullopt;
  }
  if (TREE_CODE(reference) == MEM_REF)
    return add(at(TREE_OPERAND(reference, 0), use), once) &&
                   add(at(TREE_OPERAND(reference, 1), use), once)
               ? Result(sum)
               : std::nullopt;
  if (!SSA_VAR_P(reference) || (VAR_P(reference) && DECL_HARD_REGISTER(reference)))
    return std::nullopt;
  add(opaque(build_fold_addr_expr(reference)), once);
  return sum;
}

/// A counter runs as the variable that the loop tests does, or its negation, if that moves by
/// one. Any start would be right, but this one keeps `a[i][j]` free of skew in a triangular nest.
Polynomial Evolution::first_counter(LoopId loop) {
  const Outline::Loop &shape = outline_.loops[loop];
  gphi *phi = outline_.tested_phi(loop);
  tree initial = phi ? initial_value(phi, shape.back) : NULL_TREE;
  if (!initial || POINTER_TYPE_P(TREE_TYPE(initial)))
    return 0;
  tree next = PHI_ARG_DEF_FROM_EDGE(phi, shape.back);
  gimple *step = nullptr;
  do
    step = TREE_CODE(next) == SSA_NAME ? SSA_NAME_DEF_STMT(next) : nullptr;
  while (step && gimple_assign_cast_p(step) && (next = gimple_assign_rhs1(step)));
  if (!step || !is_gimple_assign(step) || gimple_assign_rhs_code(step) != PLUS_EXPR)
    return 0;
  tree amount = gimple_assign_rhs2(step);
  const Result start = at(initial, shape.source->header);
  const std::optional<Polynomial> affine = start ? atoms_.as_affine(start->value) : std::nullopt;
  if (!affine)
    return 0;
  return *affine * (integer_onep(amount) ? 1 : integer_all_onesp(amount) ? -1 : 0);
}

Evolution::Result Evolution::of_phi(gphi *phi) {
  basic_block block = gimple_bb(phi);
  const LoopId loop = outline_.loop_of(block);
  const Outline::Loop &shape = outline_.loops[loop];
  if (block != shape.source->header) {
    tree same = degenerate_phi_result(phi);
    return same ? at(same, block)
                : of_choice(phi, get_immediate_dominator(CDI_DOMINATORS, block), 0);
  }
  if (const std::vector<gimple *> cycle = cycle_through(phi, shape.back); cycle.size() > 1)
    return of_rotation(loop, cycle, [&](gimple *member) {
      tree initial = initial_value(as_a<gphi *>(member), shape.back);
      return initial ? at(initial, block) : std::nullopt;
    });
  tree name = gimple_phi_result(phi);
  tree initial = initial_value(phi, shape.back);
  const Result start = initial ? at(initial, block) : std::nullopt;
  if (!start)
    return std::nullopt;

  const auto next_given = [&](const Form &assumed) {
    std::unordered_map<tree, Result> before = known_;
    known_[name] = assumed;
    Result next = at(PHI_ARG_DEF_FROM_EDGE(phi, shape.back), block);
    known_ = std::move(before);
    return next;
  };
  const Polynomial probe = atoms_.add({AtomKind::Probe, loop, name});
  const Result probed = next_given({probe, true});
  if (!probed)
    return std::nullopt;
  // The step may grow evenly, as when it passes over the rows of a triangle.
  const Polynomial step = probed->value - probe;
  const Polynomial growth = step.factor_of(loop);
  const Polynomial base_step = step.substituted(loop, 0);
  if ((atoms_.varies_in(base_step) | atoms_.varies_in(growth)) &
      ~outline_.loops_around(shape.parent))
    return std::nullopt;

  const Polynomial counter = Polynomial::of_atom(loop);
  const Polynomial first = first_counter(loop);
  Polynomial value = start->value + atoms_.multiply(base_step, counter - first);
  if (!growth.is_zero())
    value = value + growth * (atoms_.triangle(counter - 1) - atoms_.triangle(first - 1));
  const Form guess{value, start->exact && probed->exact, start->obligations};
  // Going round once more gathers the obligations that make the guess true, by induction.
  const Result confirmed = next_given(guess);
  if (!confirmed || !(confirmed->value == guess.value + step))
    return std::nullopt;
  return merged(guess, *confirmed, guess.value, guess.exact);
}

/// `form` as it is when `loop` is left.
Evolution::Result Evolution::leave(Form form, LoopId loop) {
  if (!(atoms_.varies_in(form.value) & only(loop)))
    return form;
  const Result stay = stay_form(loop);
  if (!stay)
    return std::nullopt;
  const Polynomial last =
      floor_of(stay->value.substituted(loop, 0), -stay->value.coefficient({loop})) + 1;
  const Polynomial first = first_counter(loop);
  Polynomial value = form.value;
  std::set<AtomId> used;
  atoms_.collect(value, used);
  for (AtomId id : used)
    if (atoms_[id].kind == AtomKind::Triangle && atoms_[id].left == Polynomial::of_atom(loop))
      value = value.substituted(id, atoms_.triangle(last));
  const Polynomial at_first = value.substituted(loop, first);
  const Polynomial slope = value.factor_of(loop);
  if ((atoms_.varies_in(at_first) | atoms_.varies_in(slope)) & only(loop))
    return std::nullopt;
  form = merged(form, *stay, at_first + atoms_.multiply(slope, last - first), form.exact);
  return oblige(form, {last - first, outline_.loops[loop].source->header, 0, std::nullopt});
}

} // namespace ssaopt::poly
