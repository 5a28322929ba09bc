// Counts how often code mentions each local that lives in memory and each exception region, so
// that a region's share can be compared with the function's.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

/// Calls `visit` on each local variable, parameter or result that `stmt` names.
void for_each_local(gimple *stmt, const std::function<void(tree)> &visit);

/// Whether `stmt` is a call whose arguments are numbers of exception regions.
bool names_handlers(const gimple *stmt);

/// The exception regions that `stmt` resumes, dispatches on or reads the exception of.
std::vector<eh_region> handled_regions(gimple *stmt);

class Mentions {
public:
  Mentions() = default;
  explicit Mentions(const std::vector<basic_block> &blocks) { add(blocks, 1); }

  void add(const std::vector<basic_block> &blocks, int sign);

  /// Of a declaration or an exception region.
  int of(const void *thing) const;

  /// In order of first mention.
  const std::vector<tree> &locals() const { return locals_; }

private:
  std::unordered_map<const void *, int> counts_;
  std::vector<tree> locals_;
};

/// The locals of `inside` that must stay in the parent: it mentions them too, or they may still be
/// alive when the region is left.
std::vector<tree> shared_locals(const Region &region, const Mentions &inside, const Mentions &all);

} // namespace ssaopt
