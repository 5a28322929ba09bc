// The run-time side of `count`: a record for each source loop, and code that updates and prints it.
// The code is generated into the program, which so needs only the C library.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The type of every count.
inline tree count_type() {
  return long_long_unsigned_type_node;
}

/// The record of the `ordinal`th loop at `location` in the current function. Every copy of the
/// loop in a program, from inline functions and templates, shares it.
tree loop_record(location_t location, unsigned ordinal);

/// A call that counts one entry.
gcall *build_entry_call(tree record);

/// A call that accounts for a trip that has reached `trip` iterations, `reported` of which an
/// earlier call has added to the total.
gcall *build_progress_call(tree record, tree trip, tree reported);

} // namespace ssaopt
