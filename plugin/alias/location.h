// The place that a load reads, as seen from some earlier point of the program.
#pragma once

#include "alias/address.h"
#include "alias/storage.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt {

/// What stays the same along a walk.
struct LoadedReference {
  explicit LoadedReference(tree reference);

  /// Whether it has the `restrict` of an inlined function. Only then must back edges be marked.
  bool holds_for_one_iteration() const;

  /// Whether GCC's oracle may be asked about it above `e` too.
  bool survives(edge e);

  const Storage &storage();

  tree reference;
  ao_ref for_oracle;

private:
  std::optional<Storage> storage_;
  bool has_names_ = false;
  auto_vec<tree, 4> names_; ///< Those in the reference that a statement defines.
};

struct Location {
  /// In terms of the names at the current point; nothing if the address could not be followed.
  std::optional<Footprint> footprint;

  /// If not zero, the location is the footprint moved on by any number of these steps, in bits.
  std::int64_t step = 0;

  /// Whether GCC's oracle may still be asked about the original reference.
  bool oracle_applies = true;

  Location across(edge e, LoadedReference &load) const;

  /// The part of `across` that concerns the footprint.
  void follow_address(edge e);

  /// Whether every place that `other` stands for is among this one's.
  bool includes(const Location &other) const;
  bool operator==(const Location &other) const;

  /// How `stmt`, which has a VDEF, defines the location; nothing if it cannot touch it.
  std::optional<Definition> defined_by(gimple *stmt, LoadedReference &load) const;

  /// The same from the addresses alone, for a statement that may write the same object.
  std::optional<Definition> overlap_with(gimple *stmt) const;
};

} // namespace ssaopt
