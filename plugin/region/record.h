// A new local that holds several values, so that one address passes them all.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

class Record {
public:
  /// Has a field for the type of each of `values`.
  Record(const std::vector<tree> &values, const char *name);

  tree decl() const { return decl_; }

  /// A new reference to one field.
  tree field(size_t index) const;

private:
  tree decl_;
  std::vector<tree> fields_;
};

} // namespace ssaopt
