// Pointers in memory that change places in each iteration of the outermost loop, as they do when it
// swaps two vectors, two fields or two globals.
#pragma once

#include "poly/model/invariants.h"
#include "poly/model/polynomial.h"

namespace ssaopt::poly {

/// Takes different addresses for different places, and sees only stores of pointers to fixed
/// addresses. The model must rule out the rest.
class Swaps {
public:
  using Locate = std::function<std::optional<Polynomial>(tree reference, basic_block)>;

  Swaps(const Outline &outline, Invariants &invariants, const Locate &locate);

  /// A load of each place that takes turns with the one whose value `load` sees, starting with that
  /// one. Each place gets its next value from the one after it. Empty if there is no such cycle.
  std::vector<gimple *> cycle_seen_by(gimple *load) const;

  /// The stores that were followed.
  const std::vector<gimple *> &stores() const { return stores_; }

private:
  struct Place {
    gimple *first_load = nullptr;    ///< Of what it holds when an iteration starts.
    std::optional<Polynomial> holds; ///< The place whose first value it has now, if it has one's.
    bool is_followed = true;
  };

  std::map<Polynomial, Place> places_;
  std::unordered_map<gimple *, std::optional<Polynomial>> seen_; ///< By load.
  std::vector<gimple *> stores_;
};

} // namespace ssaopt::poly
