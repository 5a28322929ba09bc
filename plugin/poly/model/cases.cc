#include "poly/model/cases.h"

namespace ssaopt::poly {
namespace {

using AtomKind = Atom::Kind;

bool is_choice(const Atom &atom) {
  return atom.varies_in && (atom.kind == AtomKind::Min || atom.kind == AtomKind::Max ||
                            atom.kind == AtomKind::If || atom.kind == AtomKind::Floor);
}

std::set<AtomId> choices_in(const Polynomial &value, const Atoms &atoms) {
  std::set<AtomId> choices;
  for (const auto &term : value.terms())
    for (AtomId id : term.first)
      if (is_choice(atoms[id]))
        choices.insert(id);
  return choices;
}

/// The instances for one choice of the parameters, under which `long_loops` are long.
isl::set example_of(const isl::set &instances, const std::vector<unsigned> &long_loops) {
  constexpr std::int64_t length = 1000;
  isl::set parameters = instances.params();
  for (unsigned loop : long_loops) {
    const isl::set values = values_of(instances, loop);
    const isl::set ahead =
        tuple_of(values, {dimension_on(values, 0).add(constant_on(values, length))}).range();
    if (const isl::set roomy = parameters.intersect(values.intersect(ahead).params());
        !roomy.is_empty())
      parameters = roomy;
  }
  return instances.intersect_params(parameters.sample_point());
}

/// The case around one instance.
class Neighbourhood {
public:
  /// The instance lies near the middle of `example`, and `lean` tips it off the diagonals.
  Neighbourhood(const Atoms &atoms, const isl::set &instances, const isl::set &example, int lean)
      : atoms_(atoms), all_(instances), point_(example), case_{instances, Share::Case} {
    constexpr std::int64_t least_long = 32;
    for (int i = 0; i < static_cast<int>(instances.tuple_dim()); ++i) {
      const std::int64_t first = integer_of(point_.dim_min_val(i));
      const std::int64_t length = integer_of(point_.dim_max_val(i)) - first;
      is_long_.push_back(length >= least_long);
      const isl::pw_aff counter = dimension_on(point_, i);
      point_ = point_.intersect(
          counter.ge_set(constant_on(point_, first + length * (16 + lean * (i + 1)) / 32)));
      point_ =
          point_.intersect(counter.le_set(constant_on(point_, integer_of(point_.dim_min_val(i)))));
    }
  }

  const Case &found() const { return case_; }

  void settle(const Test &test) {
    const Polynomial value = settle(test.value);
    if (is_at_least_zero(value).value_or(false) && test.relation != Test::Relation::AtLeast)
      is_at_least_zero(value - 1);
  }

  Polynomial settle(const Polynomial &value) {
    for (AtomId id : choices_in(value, atoms_))
      if (tried_.insert(id).second)
        if (const std::optional<Polynomial> outcome = outcome_of(id))
          case_.settled.emplace(id, *outcome);
    return case_.simplified(value);
  }

private:
  /// Narrows the case to where the answer is the same. No answer if the case would be thin.
  std::optional<bool> is_at_least_zero(const Polynomial &value) {
    const auto is_long = [&](const auto &term) {
      return !term.first.empty() && atoms_[term.first[0]].kind == AtomKind::Counter &&
             is_long_[atoms_.dimension_of(term.first[0])];
    };
    if (!value.as_constant() &&
        (!choices_in(value, atoms_).empty() || std::ranges::none_of(value.terms(), is_long)))
      return std::nullopt;
    const isl::set holds = atoms_.to_isl(value, all_).ge_set(constant_on(all_, 0));
    const bool answer = point_.is_subset(holds);
    case_.instances = answer ? case_.instances.intersect(holds) : case_.instances.subtract(holds);
    return answer;
  }

  std::optional<Polynomial> outcome_of(AtomId id) {
    const Atom &atom = atoms_[id];
    const Polynomial left = settle(atom.left);
    const Polynomial right = settle(atom.right);
    if (atom.kind == AtomKind::Floor)
      return wrap_of(id, left, *right.as_constant());
    const std::optional<bool> holds = is_at_least_zero(atom.kind == AtomKind::If    ? left
                                                       : atom.kind == AtomKind::Max ? left - right
                                                                                    : right - left);
    if (!holds)
      return std::nullopt;
    return atom.kind == AtomKind::If ? (*holds ? right : 0) : *holds ? left : right;
  }

  /// A quotient that changes only near the ends, as in a periodic subscript.
  std::optional<Polynomial> wrap_of(AtomId id, const Polynomial &dividend, std::int64_t divisor) {
    const isl::pw_aff quotient = atoms_.to_isl(Polynomial::of_atom(id), all_);
    const isl::set values = tuple_of(all_, {quotient}).range();
    if (!values.dim_max_val(0).sub(values.dim_min_val(0)).le(2))
      return std::nullopt;
    const std::int64_t own = integer_of(tuple_of(point_, {quotient}).range().dim_min_val(0));
    const Polynomial remainder = dividend - Polynomial(own) * divisor;
    if (!is_at_least_zero(remainder) || !is_at_least_zero(remainder - divisor))
      return std::nullopt;
    return own;
  }

  const Atoms &atoms_;
  isl::set all_;
  isl::set point_;
  Case case_;
  std::vector<bool> is_long_; ///< By dimension.
  std::set<AtomId> tried_;
};

} // namespace

Polynomial Case::simplified(Polynomial value) const {
  for (const auto &[atom, outcome] : settled)
    value = value.substituted(atom, outcome);
  return value;
}

std::vector<Case> find_cases(const Nest &nest, const isl::set &instances,
                             const std::vector<unsigned> &long_loops,
                             const std::vector<Test> &tests,
                             const std::vector<Polynomial> &addresses) {
  const auto has_choice = [&](const Polynomial &address) {
    return !choices_in(address, nest.atoms).empty();
  };
  if ((tests.empty() && std::ranges::none_of(addresses, has_choice)) || instances.is_empty())
    return {{instances, Share::Whole}};

  const isl::set example = example_of(instances, long_loops);
  std::vector<Case> cases;
  isl::set rest = instances;
  for (int lean : {-1, 1}) {
    Neighbourhood around(nest.atoms, instances, example, lean);
    for (const Test &test : tests)
      around.settle(test);
    for (const Polynomial &address : addresses)
      around.settle(address);
    if (Case found = around.found(); found.instances.is_subset(rest)) {
      found.instances = found.instances.coalesce();
      rest = rest.subtract(found.instances).coalesce();
      cases.push_back(std::move(found));
    }
  }
  if (!rest.is_empty())
    cases.push_back({rest, Share::Border});
  if (cases.size() == 1 && cases[0].settled.empty())
    return {{instances, Share::Whole}};
  return cases;
}

} // namespace ssaopt::poly
