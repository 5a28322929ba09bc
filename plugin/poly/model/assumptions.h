// Has the guard test what the model rests on: that no counter or subscript wraps around, and that
// none of the source's checks fails.
//
// What is affine about wrapping narrows the nest's context. All else becomes hoisted work, as the
// planner would only be slowed by knowing it.
#pragma once

#include "poly/model/nest.h"
#include "poly/model/pending.h"

namespace ssaopt::poly {

class Assumptions {
public:
  Assumptions(Nest &nest, const Control &control, const std::vector<Obligation> &obligations);

  /// Adds the tests that nothing `pending` holds up to the hoisted work.
  void test_known(const Pending &pending);

private:
  struct Sum {
    Obligation obligation;
    bool is_in_source;
  };

  RangeCheck range_check(const Sum &sum, const isl::set &safe);
  Failures failures_of(const Check &check, const Pending &pending, const isl::set &safe) const;

  Nest &nest_;
  const Control &control_;
  std::vector<Sum> sums_;     ///< Those that are not affine...
  std::vector<Check> checks_; ///< ...and those that are.
};

} // namespace ssaopt::poly
