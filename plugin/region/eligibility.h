// What keeps a region from becoming a function.
#pragma once

#include "region/mentions.h"

namespace ssaopt {

/// How exceptions cross a region's border.
struct Exceptions {
  /// Where those that leave go: a landing pad's number, or 0 for out of the function.
  std::optional<int> leave_to;

  /// The exception regions that are used nowhere else, and so move with the code.
  std::vector<eh_region> own;
};

Checked<Exceptions> check_extractable(const Region &region, const Mentions &all);

} // namespace ssaopt
