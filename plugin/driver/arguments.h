// -fplugin-arg-ssaopt-KEY[=VALUE]
#pragma once

#include "driver/pass-table.h"

namespace ssaopt {

/// Reports each bad argument as a GCC error.
Request parse_arguments(const plugin_name_args &plugin);

std::string help_text();

} // namespace ssaopt
