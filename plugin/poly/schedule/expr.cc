#include "poly/schedule/expr.h"

namespace ssaopt::poly {
namespace {

using Op = Expr::Op;

bool are_constant(const Expr &a, const Expr &b) {
  return a.op == Op::Constant && b.op == Op::Constant;
}

/// `value` as something plus a constant.
std::pair<Expr, std::int64_t> split_constant(const Expr &value) {
  if (value.op == Op::Constant)
    return {0, value.value};
  if (value.op == Op::Add && value.operands[1].op == Op::Constant)
    return {value.operands[0], value.operands[1].value};
  return {value, 0};
}

/// `b - a`, if that is plainly constant.
std::optional<std::int64_t> distance(const Expr &a, const Expr &b) {
  const auto [a_rest, a_constant] = split_constant(a);
  const auto [b_rest, b_constant] = split_constant(b);
  return a_rest == b_rest ? std::optional(b_constant - a_constant) : std::nullopt;
}

Expr atom_expr(AtomId id, const Atoms &atoms, const Counters &counters) {
  const Atom &atom = atoms[id];
  const auto of = [&](const Polynomial &part) { return to_expr(part, atoms, counters); };
  switch (atom.kind) {
  case Atom::Kind::Counter:
    return counters.at(atoms.dimension_of(id));
  case Atom::Kind::Row:
    return {Op::Row, {of(atom.left - Polynomial::of_atom(*atoms.base_of(atom.left)))}, id};
  case Atom::Kind::Whole:
    return of(atom.left);
  case Atom::Kind::Min:
    return min_of(of(atom.left), of(atom.right));
  case Atom::Kind::Max:
    return max_of(of(atom.left), of(atom.right));
  case Atom::Kind::Floor:
    return floor_divide(of(atom.left), *atom.right.as_constant());
  default:
    return {Op::Input, {}, id};
  }
}

} // namespace

Expr operator+(const Expr &a, const Expr &b) {
  const auto [a_rest, a_constant] = split_constant(a);
  const auto [b_rest, b_constant] = split_constant(b);
  std::int64_t constant = 0;
  if (__builtin_add_overflow(a_constant, b_constant, &constant))
    return {Op::Add, {a, b}};
  const Expr rest = a_rest.is(0) ? b_rest : b_rest.is(0) ? a_rest : Expr(Op::Add, {a_rest, b_rest});
  return rest.is(0) ? constant : constant == 0 ? rest : Expr(Op::Add, {rest, constant});
}

Expr operator-(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(b, a);
  return difference ? *difference : a + b * -1;
}

Expr operator*(const Expr &a, const Expr &b) {
  if (a.op == Op::Constant && b.op != Op::Constant)
    return b * a;
  if (b.is(0) || b.is(1))
    return b.is(0) ? 0 : a;
  const auto [rest, constant] = split_constant(a);
  std::int64_t product = 0;
  if (b.op == Op::Constant && constant != 0 && !__builtin_mul_overflow(constant, b.value, &product))
    return rest * b + product;
  return a.is(0) ? 0 : Expr(Op::Multiply, {a, b});
}

Expr operator<=(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  return difference ? Expr(*difference >= 0) : Expr(Op::LessEqual, {a, b});
}

Expr operator&&(const Expr &a, const Expr &b) {
  return a.is(1) || b.is(0) ? b : b.is(1) || a.is(0) || a == b ? a : Expr(Op::And, {a, b});
}

Expr operator||(const Expr &a, const Expr &b) {
  return a.is(0) || b.is(1) ? b : b.is(0) || a.is(1) || a == b ? a : Expr(Op::Or, {a, b});
}

Expr equal(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  return difference ? Expr(*difference == 0) : Expr(Op::Equal, {a, b});
}

Expr min_of(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  return !difference ? Expr(Op::Min, {a, b}) : *difference >= 0 ? a : b;
}

Expr max_of(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  return !difference ? Expr(Op::Max, {a, b}) : *difference >= 0 ? b : a;
}

Expr floor_divide(const Expr &a, std::int64_t divisor) {
  if (are_constant(a, divisor))
    return a.value / divisor - (a.value % divisor < 0 ? 1 : 0);
  return divisor == 1 ? a : Expr(Op::FloorDivide, {a, divisor});
}

Expr select(const Expr &condition, const Expr &then, const Expr &otherwise) {
  if (condition.op == Op::Constant)
    return condition.is(0) ? otherwise : then;
  return {Op::Select, {condition, then, otherwise}};
}

Expr checked(const Expr &a) {
  return a.operands.empty() ? a : Expr(Op::Checked, {a});
}

/// Fixed factors come first, and terms with outer counters before those with inner ones, so that
/// as much as possible can leave the inner loops.
Expr to_expr(const Polynomial &polynomial, const Atoms &atoms, const Counters &counters) {
  std::multimap<LoopSet, Expr> terms;
  for (auto [monomial, coefficient] : polynomial.terms()) {
    Monomial factors = monomial;
    std::stable_partition(factors.begin(), factors.end(),
                          [&](AtomId id) { return !atoms[id].varies_in; });
    Expr product = coefficient;
    for (AtomId id : factors)
      product = product * atom_expr(id, atoms, counters);
    terms.emplace(atoms.varies_in(Polynomial::of_term(monomial, 1)), product);
  }
  Expr sum = 0;
  for (const auto &term : terms)
    sum = sum + term.second;
  return sum;
}

} // namespace ssaopt::poly
