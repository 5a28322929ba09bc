// Gives uninitialised locals a value, for code that reads them earlier than the source does.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// Each local that can reach one of `names` uninitialised, directly or through PHIs, starts at
/// zero.
void zero_uninitialised(std::vector<tree> names);

} // namespace ssaopt
