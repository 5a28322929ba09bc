// Has the program say on standard error which way a nest's guard went.
#pragma once

#include "poly/codegen/builder.h"

namespace ssaopt::poly {

class PathLog {
public:
  explicit PathLog(location_t nest) : nest_(nest) {}

  /// Prints a line, unless the running program has printed it for this nest before.
  void say_once(Builder &builder, const std::string &event);

private:
  location_t nest_;
  std::map<std::string, tree> was_said_; ///< By event, a static flag.
};

} // namespace ssaopt::poly
