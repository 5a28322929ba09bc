// Has the guard test what the model rests on: that no counter or subscript wraps around, and that
// none of the source's checks fails.
//
// What is affine narrows the nest's context at once. Any other sum gets a RangeCheck.
#pragma once

#include "poly/model/nest.h"
#include "poly/model/pending.h"

namespace ssaopt::poly {

class Assumptions {
public:
  Assumptions(Nest &nest, const Control &control, const std::vector<Obligation> &obligations);

  /// Puts the tests of the sums that are known by now among the hoisted work, where the guard has
  /// shown only that the parameters are `safe`.
  void test_early(const isl::set &safe, const Pending &pending);

  void test_the_rest();

private:
  struct Sum {
    Obligation obligation;
    bool is_in_source;
  };

  void rule_out(const isl::set &instances);
  void assume(Test test, basic_block where);
  RangeCheck range_check(const Sum &sum, const isl::set &context);

  Nest &nest_;
  const Control &control_;
  std::vector<Sum> untested_;
};

} // namespace ssaopt::poly
