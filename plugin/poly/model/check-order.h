// A check in the source may be all that keeps a load from faulting:
//
//     assert (row < rows);            the guard tests this for every iteration...
//     width = table[row].width;       ...before it loads this
//
// So a load may go ahead of the nest only when the guard has decided each check that can run before
// it.
#pragma once

#include "poly/model/nest.h"
#include "poly/model/pending.h"

namespace ssaopt::poly {

class CheckOrder {
public:
  CheckOrder(const Nest &nest, const Control &control, const Pending &pending)
      : nest_(nest), outline_(nest.outline), control_(control), pending_(pending) {}

  // These give a check that the guard has yet to decide first, or null.

  /// For a statement that the source runs, or one just like it, in each of these blocks.
  const Check *ahead_of(const std::vector<basic_block> &blocks) const;

  /// For the loop that reads the length of each row.
  const Check *ahead_of(const Width &width) const;

private:
  const Check *first_undecided(const std::function<bool(const Check &)> &matters) const;
  bool comes_first(basic_block block, basic_block other) const;
  bool stays_in_table(const Width &width) const;

  const Nest &nest_;
  const Outline &outline_;
  const Control &control_;
  const Pending &pending_;
};

} // namespace ssaopt::poly
