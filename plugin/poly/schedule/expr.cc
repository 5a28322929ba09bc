#include "poly/schedule/expr.h"

namespace ssaopt::poly {
namespace {

using Op = Expr::Op;

/// A sum of scaled terms, in order of first appearance, and a constant.
class Sum {
public:
  /// False on overflow.
  bool add(const Expr &value, std::int64_t scale) {
    if (value.op == Op::Add)
      return add(value.operands[0], scale) && add(value.operands[1], scale);
    if (value.op == Op::Constant)
      return !__builtin_mul_overflow(value.value, scale, &scale) &&
             !__builtin_add_overflow(constant_, scale, &constant_);
    if (value.op == Op::Multiply && value.operands[1].op == Op::Constant)
      return !__builtin_mul_overflow(value.operands[1].value, scale, &scale) &&
             add(value.operands[0], scale);
    for (auto &[term, factor] : terms_)
      if (term == value)
        return !__builtin_add_overflow(factor, scale, &factor);
    terms_.emplace_back(value, scale);
    return true;
  }

  Expr result() const {
    std::optional<Expr> sum;
    for (const bool negative : {false, true})
      for (const auto &[term, factor] : terms_)
        if (factor != 0 && (factor < 0) == negative) {
          const Expr scaled = factor == 1 ? term : Expr(Op::Multiply, {term, factor});
          sum = sum ? Expr(Op::Add, {*sum, scaled}) : scaled;
        }
    return !sum ? constant_ : constant_ == 0 ? *sum : Expr(Op::Add, {*sum, constant_});
  }

private:
  std::vector<std::pair<Expr, std::int64_t>> terms_;
  std::int64_t constant_ = 0;
};

/// `b - a`, if that is plainly constant.
std::optional<std::int64_t> distance(const Expr &a, const Expr &b) {
  const Expr difference = b - a;
  return difference.op == Op::Constant ? std::optional(difference.value) : std::nullopt;
}

/// The minimum or maximum, without the operands that plainly never win.
Expr extreme(Op op, const Expr &a, const Expr &b) {
  if (b.op == op)
    return extreme(op, extreme(op, a, b.operands[0]), b.operands[1]);
  if (const std::optional<std::int64_t> difference = distance(a, b))
    return (*difference >= 0) == (op == Op::Min) ? a : b;
  if (a.op == op)
    for (int side : {0, 1})
      if (const Expr merged = extreme(op, a.operands[side], b);
          merged == a.operands[side] || merged == b)
        return merged == a.operands[side] ? a : Expr(op, {a.operands[1 - side], b});
  return {op, {a, b}};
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
  case Atom::Kind::If:
    return select(Expr(0) <= of(atom.left), of(atom.right), 0);
  case Atom::Kind::Triangle:
    return triangle_of(of(atom.left));
  case Atom::Kind::Floor:
    return floor_divide(of(atom.left), *atom.right.as_constant());
  default:
    return {Op::Input, {}, id};
  }
}

} // namespace

Expr operator+(const Expr &a, const Expr &b) {
  Sum sum;
  return sum.add(a, 1) && sum.add(b, 1) ? sum.result() : Expr(Op::Add, {a, b});
}

Expr operator-(const Expr &a, const Expr &b) {
  return a + b * -1;
}

Expr operator*(const Expr &a, const Expr &b) {
  if (a.op == Op::Constant && b.op != Op::Constant)
    return b * a;
  Sum sum;
  return b.op == Op::Constant && sum.add(a, b.value) ? sum.result() : Expr(Op::Multiply, {a, b});
}

Expr operator<=(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  if (difference)
    return *difference >= 0;
  if (a.op == Op::Constant && b.op == Op::Add && b.operands[1].op == Op::Constant)
    return a - b.operands[1] <= b.operands[0];
  return {Op::LessEqual, {a, b}};
}

Expr operator&&(const Expr &a, const Expr &b) {
  if (b.op == Op::And)
    return a && b.operands[0] && b.operands[1];
  const Expr *earlier = &a;
  while (earlier->op == Op::And && earlier->operands[1] != b)
    earlier = &earlier->operands[0];
  const bool is_implied = earlier->op == Op::And || *earlier == b;
  return a.is(1) || b.is(0) ? b : b.is(1) || a.is(0) || is_implied ? a : Expr(Op::And, {a, b});
}

Expr operator||(const Expr &a, const Expr &b) {
  return a.is(0) || b.is(1) ? b : b.is(0) || a.is(1) || a == b ? a : Expr(Op::Or, {a, b});
}

Expr equal(const Expr &a, const Expr &b) {
  const std::optional<std::int64_t> difference = distance(a, b);
  return difference ? Expr(*difference == 0) : Expr(Op::Equal, {a, b});
}

Expr min_of(const Expr &a, const Expr &b) {
  return extreme(Op::Min, a, b);
}

Expr max_of(const Expr &a, const Expr &b) {
  return extreme(Op::Max, a, b);
}

Expr floor_divide(const Expr &a, const Expr &divisor) {
  if (a.op == Op::Constant && divisor.op == Op::Constant)
    return a.value / divisor.value - (a.value % divisor.value < 0 ? 1 : 0);
  return divisor.is(1) ? a : Expr(Op::FloorDivide, {a, divisor});
}

/// Halving the even factor first keeps it right where the product wraps around.
Expr triangle_of(const Expr &a) {
  return floor_divide(a + 1, 2) * (floor_divide(a, 2) * 2 + 1);
}

Expr select(const Expr &condition, const Expr &then, const Expr &otherwise) {
  if (condition.op == Op::Constant)
    return condition.is(0) ? otherwise : then;
  if (then == otherwise)
    return then;
  return {Op::Select, {condition, then, otherwise}};
}

Expr checked(const Expr &a) {
  return a.operands.empty() ? a : Expr(Op::Checked, {a});
}

/// Fixed factors come first, and terms with outer counters before those with inner ones, so that
/// as much as possible can leave the inner loops.
Expr to_expr(const Polynomial &polynomial, const Atoms &atoms, const Counters &counters) {
  std::multimap<LoopSet, Expr> terms;
  for (const auto &[monomial, coefficient] : polynomial.terms()) {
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
