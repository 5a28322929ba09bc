// Every pass, and where it runs.
#pragma once

#include "passes/pass.h"

namespace ssaopt {

enum class Stage : std::uint8_t {
  Source, ///< Right after GCC builds SSA form, at every -O level: the code as it was written.
  Early,  ///< After early inlining and any profile, before the rest of inlining, at every -O level.
  Optimized, ///< After inlining and points-to analysis, which -O0 and -Og do not run.
  Late,      ///< After GCC's own redundancy elimination, which they do not run either.
};

struct PassInfo {
  const char *name;
  Stage stage;
  unsigned (*run)(Settings &);
  bool on_for_speed; ///< On by default at -O2 and above, unless optimising for size.
  bool only_dumps;   ///< Its result is its dump, so asking for the pass asks for the dump.
  void (*finish_unit)();
  const char *help;
};

/// In the order in which they run.
const std::vector<PassInfo> &pass_table();

/// What the command line asked for.
struct Request {
  Settings settings;
  std::map<std::string, bool> passes; ///< By name; the rest keep their defaults.
  std::vector<std::string> dumps;     ///< As `-fdump-tree-ssaopt-` would go on.
};

/// `request` must outlive the compilation.
void register_passes(const char *plugin_name, Request &request);

} // namespace ssaopt
