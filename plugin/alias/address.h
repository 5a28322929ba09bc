// Addresses as linear forms, so that two accesses can be compared however they are spelled, and an
// address can be rewritten in terms of a PHI's argument.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The sum of up to four scaled SSA names or addresses of declarations, and a constant, in bytes.
/// Arithmetic wraps at the width of a pointer.
class Address {
public:
  struct Term {
    tree name;
    std::int64_t scale;
  };

  static std::optional<Address> of_pointer(tree pointer);

  /// Also adds the reference's offset within its first byte to `bit`.
  static std::optional<Address> of_reference(tree reference, std::int64_t &bit);

  const Term *begin() const { return terms_.data(); }
  const Term *end() const { return terms_.data() + count_; }
  std::int64_t constant() const { return constant_; }

  /// Whether the two differ by a constant.
  bool same_terms(const Address &other) const;

  /// This address in terms of the names at the source of `e`, given that it is in terms of those
  /// at its destination. Nothing if a name would then mean its value from an earlier iteration.
  std::optional<Address> across(edge e) const;

  /// Whether `across` would change nothing; the common case, and quick to tell.
  bool is_kept_across(edge e) const;

private:
  class Builder;

  std::array<Term, 4> terms_{};
  unsigned count_ = 0;
  std::int64_t constant_ = 0;
};

/// The bits that an access touches.
struct Footprint {
  Address address;
  std::int64_t first_bit = 0; ///< Relative to the address's terms, so it includes the constant.
  std::int64_t bits = 0;

  static std::optional<Footprint> of_reference(tree reference);

  /// What `stmt` writes, if it is an assignment, or `memset` or the like with a constant size.
  static std::optional<Footprint> written_by(gimple *stmt);

  std::optional<Footprint> across(edge e) const;
};

/// The variable or pointer that a reference or a pointer is an offset from, if that is quick to
/// tell; else null. Addresses with different roots have different terms.
tree root_of(tree node);

/// The destination of `memset`, `memcpy` or `memmove`; null for any other statement.
tree block_write_destination(gimple *stmt);

/// Whether a walk backwards over `e` comes to code that sees an earlier value of `name`: it is back
/// below the definition, having passed it. Dominators alone tell that, on irreducible graphs too.
bool meets_earlier_value(tree name, edge e);

} // namespace ssaopt
