// What the driver and the passes know of each other.
#pragma once

#include "passes/report.h"

namespace ssaopt {

enum class ExtractMode : std::uint8_t { Loops, Cold, All };

/// The user's choices that passes act on, and the count of transformations so far.
class Settings {
public:
  bool force = false;
  bool threads = false;
  bool log_paths = false;
  ExtractMode extract = ExtractMode::Loops;
  std::int64_t expand_limit = std::int64_t{256} << 20; ///< Bytes of heap for one nest.
  std::optional<Report> report;
  std::optional<std::string> only;
  std::optional<unsigned long> limit;

  /// Set by `nest` to see the current function again, once GCC has removed redundant accesses.
  bool wants_second_turn = false;

  /// Set once the current function calls a fast path.
  bool wants_parking = false;

  /// Whether `only` and `no_ssaopt` let passes work on `function`.
  bool covers(tree function) const;

  /// Whether `stmt` was inlined from a function marked `no_ssaopt`.
  static bool is_exempt(const gimple *stmt);

  /// Keeps all passes away from a function that one of them made.
  static void exempt(tree function);

  /// Call once for each transformation, just before making it; false once `limit` is reached.
  bool allow_transformation() { return !limit || made_++ < *limit; }

private:
  unsigned long made_ = 0;
};

constexpr const char *exemption_attribute = "no_ssaopt";

// Each works on the current function and returns GCC's TODO flags.
unsigned run_trace(Settings &settings);
unsigned run_report(Settings &settings);
unsigned run_regions(Settings &settings);
unsigned run_count(Settings &settings);
unsigned run_extract(Settings &settings);
unsigned run_expand(Settings &settings);
unsigned run_nest(Settings &settings);
unsigned run_parking(Settings &settings);
unsigned run_forward(Settings &settings);
unsigned run_hoist(Settings &settings);

/// Adds the code that writes the report, once `run_count` has seen every function.
void finish_count();

} // namespace ssaopt
