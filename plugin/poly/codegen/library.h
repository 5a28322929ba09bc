// Calls to run-time libraries, for what the user must ask for.
#pragma once

#include "poly/codegen/builder.h"

namespace ssaopt::poly {

/// Calls a C function that never throws and whose parameters have the types of `arguments`.
tree call_library(Builder &builder, const char *name, tree result,
                  const std::vector<tree> &arguments);

/// The calling thread's `errno`.
tree errno_reference(Builder &builder);

/// Runs `code`, then puts `errno` back.
void keeping_errno(Builder &builder, const std::function<void()> &code);

} // namespace ssaopt::poly
