#include "poly/model/atoms.h"

#include "support/source-text.h"

namespace ssaopt::poly {

namespace {

/// An unnamed pointer goes by the variable that it was loaded or computed from.
std::string name_of_input(tree value) {
  tree origin = value;
  for (int steps = 0; steps < 8 && source_name(origin).empty(); ++steps)
    if (TREE_CODE(origin) == ADDR_EXPR || REFERENCE_CLASS_P(origin))
      origin = TREE_OPERAND(origin, 0);
    else if (TREE_CODE(origin) == SSA_NAME && POINTER_TYPE_P(TREE_TYPE(origin)) &&
             is_gimple_assign(SSA_NAME_DEF_STMT(origin)))
      origin = gimple_assign_rhs1(SSA_NAME_DEF_STMT(origin));
  std::string known = source_name(origin);
  // A variable-length array 'row' lies behind a pointer that GCC calls 'row.7'.
  if (tree pointer = TREE_CODE(value) == SSA_NAME ? SSA_NAME_IDENTIFIER(value) : NULL_TREE;
      known.empty() && pointer && POINTER_TYPE_P(TREE_TYPE(value)))
    known.assign(IDENTIFIER_POINTER(pointer), strcspn(IDENTIFIER_POINTER(pointer), "."));
  return known.empty() ? dump_text(value) : known;
}

/// A constant this large, less something, is taken for a size.
constexpr std::int64_t least_size = 16;

} // namespace

using AtomKind = Atom::Kind;

Atoms::Atoms(const Outline &outline, isl::ctx context) : outline_(outline), context_(context) {
  // The outline may yet get more loops.
  for (LoopId loop = 0; loop < most_loops; ++loop)
    atoms_.push_back({AtomKind::Counter, loop, NULL_TREE, {}, {}, only(loop)});
}

Polynomial Atoms::add(Atom atom) {
  const auto same = [&](const Atom &other) {
    return other.kind == atom.kind && other.loop == atom.loop && other.left == atom.left &&
           other.right == atom.right &&
           (atom.kind == AtomKind::Row || other.value == atom.value ||
            operand_equal_p(other.value, atom.value));
  };
  const auto id = static_cast<AtomId>(std::ranges::find_if(atoms_, same) - atoms_.begin());
  if (static_cast<size_t>(id) == atoms_.size()) {
    atom.varies_in =
        varies_in(atom.left) | varies_in(atom.right) | (atom.loop == outside ? 0 : only(atom.loop));
    atoms_.push_back(std::move(atom));
  }
  return Polynomial::of_atom(id);
}

AtomId Atoms::add_stand_in(const char *name) {
  tree stand_in = create_tmp_var_raw(ssizetype);
  DECL_NAME(stand_in) = get_identifier(name);
  DECL_ARTIFICIAL(stand_in) = false;
  atoms_.push_back({AtomKind::Input, outside, stand_in});
  return static_cast<AtomId>(atoms_.size()) - 1;
}

LoopSet Atoms::varies_in(const Polynomial &polynomial) const {
  LoopSet loops = 0;
  for (const auto &term : polynomial.terms())
    for (AtomId id : term.first)
      loops |= atoms_[id].varies_in;
  return loops;
}

Monomial Atoms::fixed_part(const Monomial &monomial) const {
  Monomial fixed = monomial;
  std::erase_if(fixed, [&](AtomId id) { return atoms_[id].varies_in != 0; });
  return fixed;
}

std::optional<AtomId> Atoms::base_of(const Polynomial &address) const {
  std::optional<AtomId> base;
  for (const auto &[monomial, coefficient] : address.terms())
    for (AtomId id : monomial)
      if (atoms_[id].is_address()) {
        if (base || monomial.size() > 1 || coefficient != 1)
          return std::nullopt;
        base = id;
      }
  return base;
}

bool Atoms::is_computable(const Polynomial &value) const {
  std::set<AtomId> used;
  collect(value, used);
  return std::ranges::none_of(used, [&](AtomId id) { return atoms_[id].kind == AtomKind::Row; });
}

void Atoms::collect(const Polynomial &polynomial, std::set<AtomId> &atoms) const {
  for (const auto &term : polynomial.terms())
    for (AtomId id : term.first)
      if (atoms.insert(id).second) {
        collect(atoms_[id].left, atoms);
        collect(atoms_[id].right, atoms);
      }
}

/// The atom should be positive, as strides must be: `n - k + 1` and `512 - k` keep their sign, and
/// `2 - n` does not.
Polynomial Atoms::whole(const Polynomial &polynomial) {
  const auto &terms = polynomial.terms();
  const Polynomial opposite = polynomial / -polynomial.content();
  const auto is_low = [](const auto &term) {
    return term.second < (term.first.empty() ? least_size : 0);
  };
  const auto is_opposite = [&](const Atom &atom) {
    return atom.kind == AtomKind::Whole && atom.left == opposite;
  };
  const bool is_turned =
      std::ranges::all_of(terms, is_low) || std::ranges::any_of(atoms_, is_opposite);
  const std::int64_t scale = is_turned ? -polynomial.content() : polynomial.content();
  return add({AtomKind::Whole, outside, NULL_TREE, polynomial / scale}) * scale;
}

Polynomial Atoms::multiply(const Polynomial &left, const Polynomial &right) {
  if (left.as_constant() || right.as_constant())
    return left * right;
  const auto factor = [&](const Polynomial &side) {
    return side.terms().size() > 1 && !varies_in(side) ? whole(side) : side;
  };
  return factor(left) * factor(right);
}

Polynomial Atoms::with_triangles(const Polynomial &polynomial) {
  Polynomial result = polynomial;
  for (const auto &[monomial, coefficient] : polynomial.terms())
    if (monomial.size() == 2 && monomial[0] == monomial[1]) {
      const Polynomial root = Polynomial::of_atom(monomial[0]);
      const Polynomial square = add({AtomKind::Triangle, outside, NULL_TREE, root}) * 2 - root;
      result = result + (square - root * root) * coefficient;
    }
  return result;
}

Polynomial Atoms::expanded(const Polynomial &polynomial) {
  std::set<AtomId> used;
  collect(polynomial, used);
  Polynomial result = polynomial;
  // An atom is younger than its parts. A distance between pointers stays whole.
  for (AtomId id : used | std::views::reverse)
    if (const Atom &atom = atoms_[id];
        atom.kind == AtomKind::Whole && std::ranges::none_of(atom.left.terms(), [&](auto &term) {
          return !term.first.empty() && atoms_[term.first[0]].is_address();
        }))
      result = result.substituted(id, atom.left);
  return with_triangles(result);
}

Polynomial Atoms::triangle(const Polynomial &value) {
  return with_triangles(value * (value + 1)) / 2;
}

Polynomial Atoms::substituted(const Polynomial &polynomial,
                              const std::vector<Polynomial> &counters) {
  const auto of_atom = [&](AtomId id) {
    Atom atom = atoms_[id];
    if (atom.kind == AtomKind::Counter)
      return counters[dimension_of(id)];
    if (!atom.varies_in)
      return Polynomial::of_atom(id);
    atom.left = substituted(atom.left, counters);
    atom.right = substituted(atom.right, counters);
    return add(atom);
  };
  Polynomial sum;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    Polynomial product = coefficient;
    for (AtomId id : monomial)
      product = product * of_atom(id);
    sum = sum + product;
  }
  return sum;
}

bool Atoms::is_linear(const Polynomial &polynomial) const {
  return std::ranges::all_of(polynomial.terms(), [&](const auto &term) {
    const auto &[monomial, coefficient] = term;
    if (monomial.empty())
      return std::abs(coefficient) < parameter_limit;
    const Atom &atom = atoms_[monomial[0]];
    return monomial.size() == 1 && !atom.is_address() &&
           !(atom.kind == AtomKind::Triangle && atom.varies_in) &&
           std::abs(coefficient) < coefficient_limit;
  });
}

std::optional<Polynomial> Atoms::as_affine(const Polynomial &polynomial) {
  Polynomial affine;
  Polynomial addresses;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
    const Polynomial term = Polynomial::of_term(monomial, coefficient);
    if (monomial.size() == 1 && atoms_[monomial[0]].kind == AtomKind::Pointer)
      addresses = addresses + term;
    else
      affine = affine + (monomial.size() > 1 && !varies_in(term) ? whole(term) : term);
  }
  if (!addresses.is_zero()) {
    const auto &terms = addresses.terms();
    if (terms.size() != 2 || terms.begin()->second != -terms.rbegin()->second)
      return std::nullopt;
    affine = affine + whole(addresses);
  }
  return is_linear(affine) ? std::optional(affine) : std::nullopt;
}

isl::pw_aff Atoms::to_isl(const Polynomial &affine, const isl::set &domain) const {
  const auto of_atom = [&](AtomId id) {
    const Atom &atom = atoms_[id];
    if (atom.kind == AtomKind::Counter)
      return dimension_on(domain, outline_.loops[atom.loop].depth);
    if (atom.kind == AtomKind::Whole && is_linear(atom.left))
      return to_isl(atom.left, domain);
    if (!atom.varies_in)
      return parameter_on(domain, parameter(id));
    const isl::pw_aff left = to_isl(atom.left, domain);
    if (atom.kind == AtomKind::Floor)
      return left.scale_down(value_of(context_, *atom.right.as_constant())).floor();
    const isl::pw_aff right = to_isl(atom.right, domain);
    if (atom.kind == AtomKind::If) {
      const isl::pw_aff zero = constant_on(domain, 0);
      return right.intersect_domain(left.ge_set(zero)).union_add(zero);
    }
    return atom.kind == AtomKind::Min ? left.min(right) : left.max(right);
  };
  isl::pw_aff sum = constant_on(domain, affine.coefficient({}));
  for (const auto &[monomial, coefficient] : affine.terms())
    if (!monomial.empty())
      sum = sum.add(of_atom(monomial[0]).scale(value_of(context_, coefficient)));
  return sum;
}

std::optional<Polynomial> Atoms::change(const Polynomial &polynomial,
                                        const std::map<LoopId, std::int64_t> &steps) const {
  const auto moves = [&](AtomId id) {
    const Atom &atom = atoms_[id];
    const auto stays = [&](const Polynomial &part) { return change(part, steps) == Polynomial(); };
    return atom.kind != AtomKind::Counter && atom.varies_in &&
           !(stays(atom.left) && stays(atom.right));
  };
  for (const auto &term : polynomial.terms())
    if (std::ranges::any_of(term.first, moves))
      return std::nullopt;
  Polynomial sum;
  for (const auto &[loop, step] : steps) {
    const Polynomial slope = polynomial.factor_of(loop);
    if (step && varies_in(slope) & only(loop))
      return std::nullopt;
    sum = sum + slope * step;
  }
  return varies_in(sum) ? std::nullopt : std::optional(sum);
}

// A parameter's name ends in "_p" and its atom's id.
isl::id Atoms::parameter(AtomId id) const {
  return isl::id(isl::manage(isl_id_alloc(
      isl::ctx(context_).get(), (name(id) + "_p" + std::to_string(id)).c_str(), nullptr)));
}

std::optional<AtomId> Atoms::atom_of(const isl::id &parameter) {
  const std::string name = parameter.name();
  const size_t mark = name.rfind('_');
  return mark == std::string::npos ? std::nullopt : std::optional(std::stoi(name.substr(mark + 2)));
}

std::string Atoms::name(AtomId id) const {
  const Atom &atom = atoms_[id];
  switch (atom.kind) {
  case AtomKind::Counter:
    return outline_.loops[atom.loop].name;
  case AtomKind::Row:
    return "*(" + text(atom.left) + ")";
  case AtomKind::Whole:
    return "(" + text(atom.left) + ")";
  case AtomKind::Min:
  case AtomKind::Max:
    return (atom.kind == AtomKind::Min ? "min(" : "max(") + text(atom.left) + ", " +
           text(atom.right) + ")";
  case AtomKind::If:
    return "(" + text(atom.left) + " >= 0 ? " + text(atom.right) + " : 0)";
  case AtomKind::Triangle:
    return "triangle(" + text(atom.left) + ")";
  case AtomKind::Floor:
    return "floor((" + text(atom.left) + ") / " + text(atom.right) + ")";
  default:
    return name_of_input(atom.value);
  }
}

std::string Atoms::text(const Polynomial &polynomial) const {
  std::vector<std::pair<Monomial, std::int64_t>> terms(polynomial.terms().begin(),
                                                       polynomial.terms().end());
  std::ranges::stable_sort(
      terms, [](const auto &a, const auto &b) { return a.first.size() > b.first.size(); });
  std::string sum;
  for (const auto &[monomial, coefficient] : terms) {
    std::vector<std::string> factors;
    if (std::abs(coefficient) != 1 || monomial.empty())
      factors.push_back(std::to_string(std::abs(coefficient)));
    for (AtomId id : monomial)
      factors.push_back(name(id));
    sum += coefficient < 0 ? (sum.empty() ? "-" : " - ") : (sum.empty() ? "" : " + ");
    sum += join(factors, "*");
  }
  return sum.empty() ? "0" : sum;
}

} // namespace ssaopt::poly
