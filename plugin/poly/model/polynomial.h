// Integer polynomials over atoms: loop counters, run-time values, and the few non-linear functions
// that isl understands. `a[i * n + j]` is one, which is why affine forms do not suffice.
#pragma once

#include "poly/isl.h"

namespace ssaopt::poly {

using AtomId = int;

/// A product of atoms, sorted; empty for the constant term.
using Monomial = std::vector<AtomId>;

/// Arithmetic that overflows 64 bits, or grows very long, refuses the nest.
class Polynomial {
public:
  Polynomial(std::int64_t constant = 0) { add({}, constant); }
  static Polynomial of_atom(AtomId atom) { return of_term({atom}, 1); }
  static Polynomial of_term(Monomial monomial, std::int64_t coefficient);

  const std::map<Monomial, std::int64_t> &terms() const { return terms_; }
  std::int64_t coefficient(const Monomial &monomial) const;
  std::optional<std::int64_t> as_constant() const;
  bool is_zero() const { return terms_.empty(); }

  /// What `atom` is multiplied by.
  Polynomial factor_of(AtomId atom) const;
  Polynomial substituted(AtomId atom, const Polynomial &value) const;

  /// The greatest common divisor of the coefficients; 0 for zero.
  std::int64_t content() const;

  /// The congruent polynomial, modulo 2 to the `bits`, whose coefficients are nearest to zero.
  Polynomial wrapped(unsigned bits) const;

  /// `divisor` must divide the content.
  Polynomial operator/(std::int64_t divisor) const;

  friend Polynomial operator+(Polynomial left, const Polynomial &right);
  friend Polynomial operator*(const Polynomial &left, const Polynomial &right);
  friend Polynomial operator-(const Polynomial &left, const Polynomial &right) {
    return left + right * -1;
  }
  auto operator<=>(const Polynomial &) const = default;

private:
  void add(const Monomial &monomial, std::int64_t coefficient);

  std::map<Monomial, std::int64_t> terms_;
};

/// `monomial` without the atoms of `divisor`, if it has them all.
std::optional<Monomial> quotient(const Monomial &monomial, const Monomial &divisor);

} // namespace ssaopt::poly
