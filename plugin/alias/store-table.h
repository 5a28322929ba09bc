// Lists of store numbers under keys, all in one array. Most lists hold a single store, so a
// container for each would cost far more than the stores themselves.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// Stores whose addresses differ by constants are one family.
using FamilyId = int;
constexpr FamilyId no_family = -1;

class StoreTable {
  struct Entry;

public:
  using Key = std::pair<int, std::int64_t>;

  /// The numbers under one key, less one family's.
  class List {
  public:
    List() = default;
    List(const Entry *first, const Entry *last, FamilyId left_out)
        : first_(first), last_(last), left_out_(left_out) {}

    bool is_empty() const { return first_ == last_; }

    /// Moves `before` up to the nearest member at or before `number`, and `after` down to the
    /// nearest after it.
    void narrow(unsigned number, unsigned &before, unsigned &after) const;

  private:
    const Entry *first_;
    const Entry *last_;
    FamilyId left_out_;
  };

  void reserve(size_t count) { entries_.reserve(count); }

  /// Add in rising order of numbers, then call `finish` once.
  void add(Key key, unsigned number, FamilyId family = no_family) {
    entries_.push_back({key, number, family});
  }
  void finish();

  List find(Key key, FamilyId left_out = no_family) const;

private:
  struct Entry {
    Key key;
    unsigned number;
    FamilyId family;
    unsigned run_below = 0; ///< How many neighbours on either side are of the same family.
    unsigned run_above = 0;
  };

  std::vector<Entry> entries_;
  mutable std::ptrdiff_t last_found_ = 0;
};

} // namespace ssaopt
