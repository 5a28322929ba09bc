// The place that a load reads, as seen from some earlier point of the program.
#pragma once

#include "alias/address.h"
#include "alias/storage.h"
#include "ssaopt/alias-walk.h"

namespace ssaopt {

/// What stays the same along a walk.
struct LoadedReference {
  explicit LoadedReference(tree reference);

  /// Whether the reference means the same on both sides of a back edge into `header`.
  bool survives_back_edge(basic_block header) const;

  const Storage &storage();

  tree reference;
  ao_ref for_oracle;

private:
  std::optional<Storage> storage_;
};

struct Location {
  /// In terms of the names at the current point; nothing if the address could not be followed.
  std::optional<Footprint> footprint;

  /// If not zero, the location is the footprint moved on by any number of these steps, in bits.
  std::int64_t step = 0;

  /// Whether GCC's oracle may still be asked about the original reference.
  bool oracle_applies = true;

  Location across(edge e, const LoadedReference &load) const;

  /// Whether every place that `other` stands for is among this one's.
  bool includes(const Location &other) const;
  bool operator==(const Location &other) const;

  /// How `stmt`, which has a VDEF, defines the location; nothing if it cannot touch it.
  std::optional<Definition> defined_by(gimple *stmt, LoadedReference &load) const;
};

} // namespace ssaopt
