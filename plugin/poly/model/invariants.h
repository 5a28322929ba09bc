// Values that are the same throughout a nest, and can be computed ahead of it.
#pragma once

#include "poly/model/outline.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt::poly {

enum class Fixed : std::uint8_t {
  No,
  IfDisjoint, ///< Provided that the nest's stores miss what it loads, which the guard can test.
  Yes,
};

inline bool is_local(tree reference) {
  return auto_var_p(get_base_address(reference));
}

class Invariants {
public:
  Invariants(const Outline &outline, AliasWalker &walker) : outline_(outline), walker_(walker) {}

  Fixed of(tree value);

  /// Whether a store of the nest may reach `load`.
  Fixed of_memory(gimple *load);

  /// Whether `load` cannot fault ahead of the nest, whatever guards it: it has run before, on a
  /// Fortran argument, and those live throughout a call.
  bool rereads_argument(gimple *load) const;

  /// What `reference` holds at `load`, if one store of the nest always sets it. It may have come
  /// through copies of local structs, as an iterator does.
  tree stored_value(tree reference, gimple *load);

  /// Adds the nest's statements that a fixed `value` is computed by.
  void collect(tree value, std::unordered_set<gimple *> &statements) const;

private:
  Fixed classify(gimple *definition);

  const Outline &outline_;
  AliasWalker &walker_;
  std::unordered_map<tree, Fixed> known_;
};

} // namespace ssaopt::poly
