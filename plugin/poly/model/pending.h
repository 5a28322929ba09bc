// What the guard has yet to load, work out or measure, at some point on its way.
#pragma once

#include "poly/model/control.h"

namespace ssaopt::poly {

class Pending {
public:
  Pending(const Atoms &atoms, const Control &control, const Invariants &invariants)
      : atoms_(atoms), control_(control), invariants_(invariants) {}

  /// The nest's statements that these atoms are computed by.
  std::unordered_set<gimple *> statements_behind(const std::set<AtomId> &atoms) const;

  bool affects(const Polynomial &value) const;

  /// Whether the guard cannot yet tell that it never fails.
  bool affects(const Check &check) const;

  /// Whether the guard cannot yet tell in which iterations `block` runs.
  bool affects(basic_block block) const;

  /// `set` for some values of the parameters that are pending.
  isl::set without(isl::set set) const;

  std::unordered_set<gimple *> statements;

  /// The rows whose length is still to be tested. One atom may have several entries.
  std::vector<const Width *> widths;

  std::set<AtomId> unmeasured; ///< The widths that have not even been taken from a first row.

private:
  bool affects(const isl::id &parameter) const;

  const Atoms &atoms_;
  const Control &control_;
  const Invariants &invariants_;
};

} // namespace ssaopt::poly
