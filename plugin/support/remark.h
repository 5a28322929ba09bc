// Remarks for -fopt-info and the pass's dump, prefixed with the name of the running pass.
#pragma once

#include "ssaopt/refusal.h"

namespace ssaopt {

void remark_optimized(location_t location, const std::string &what);
void remark_missed(location_t location, const Refusal &refusal);

/// Writes a line to the running pass's dump, if it has one.
void dump_line(const std::string &line);

/// Whether the dump was asked for with `-details`.
bool dumping_details();

} // namespace ssaopt
