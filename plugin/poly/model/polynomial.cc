#include "poly/model/polynomial.h"

namespace ssaopt::poly {
namespace {

void refuse_if(bool too_large) {
  if (too_large)
    refuse(Reason::OverBudget, "its index arithmetic is too large to analyse");
}

} // namespace

void Polynomial::add(const Monomial &monomial, std::int64_t coefficient) {
  constexpr size_t most_terms = 64;
  constexpr size_t highest_degree = 8;
  if (coefficient == 0)
    return;
  std::int64_t &sum = terms_[monomial];
  refuse_if(__builtin_add_overflow(sum, coefficient, &sum) || sum == INT64_MIN ||
            terms_.size() > most_terms || monomial.size() > highest_degree);
  if (sum == 0)
    terms_.erase(monomial);
}

Polynomial Polynomial::of_term(Monomial monomial, std::int64_t coefficient) {
  std::ranges::sort(monomial);
  Polynomial term;
  term.add(monomial, coefficient);
  return term;
}

std::int64_t Polynomial::coefficient(const Monomial &monomial) const {
  const auto term = terms_.find(monomial);
  return term == terms_.end() ? 0 : term->second;
}

std::optional<std::int64_t> Polynomial::as_constant() const {
  if (terms_.size() > terms_.count({}))
    return std::nullopt;
  return coefficient({});
}

Polynomial Polynomial::factor_of(AtomId atom) const {
  Polynomial factor;
  for (const auto &[monomial, coefficient] : terms_)
    if (const std::optional<Monomial> rest = quotient(monomial, {atom}))
      factor.add(*rest, coefficient);
  return factor;
}

Polynomial Polynomial::substituted(AtomId atom, const Polynomial &value) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : terms_) {
    Polynomial term = coefficient;
    for (AtomId factor : monomial)
      term = term * (factor == atom ? value : of_atom(factor));
    result = result + term;
  }
  return result;
}

std::int64_t Polynomial::content() const {
  std::int64_t divisor = 0;
  for (const auto &term : terms_)
    divisor = std::gcd(divisor, term.second);
  return divisor;
}

Polynomial Polynomial::wrapped(unsigned bits) const {
  Polynomial result;
  for (const auto &[monomial, coefficient] : terms_)
    result.add(monomial, sext_hwi(coefficient, bits));
  return result;
}

Polynomial Polynomial::operator/(std::int64_t divisor) const {
  Polynomial result = *this;
  for (auto &term : result.terms_)
    term.second /= divisor;
  return result;
}

Polynomial operator+(Polynomial left, const Polynomial &right) {
  for (const auto &[monomial, coefficient] : right.terms_)
    left.add(monomial, coefficient);
  return left;
}

Polynomial operator*(const Polynomial &left, const Polynomial &right) {
  Polynomial product;
  for (const auto &[first, a] : left.terms_)
    for (const auto &[second, b] : right.terms_) {
      Monomial monomial;
      std::ranges::merge(first, second, std::back_inserter(monomial));
      std::int64_t coefficient = 0;
      refuse_if(__builtin_mul_overflow(a, b, &coefficient));
      product.add(monomial, coefficient);
    }
  return product;
}

std::optional<Monomial> quotient(const Monomial &monomial, const Monomial &divisor) {
  if (!std::ranges::includes(monomial, divisor))
    return std::nullopt;
  Monomial rest;
  std::ranges::set_difference(monomial, divisor, std::back_inserter(rest));
  return rest;
}

} // namespace ssaopt::poly
