// What `report=DIR` shows of a translation unit. It is plain text and numbers, so it outlives the
// functions that it describes.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

struct Report {
  /// A file's name and a line of it.
  using Line = std::pair<std::string, int>;

  struct Nest {
    std::string pass;
    bool is_optimized;
    std::string remark;
    std::string code; ///< The guard and the loops; empty if the nest was left alone.
  };

  struct Load {
    int first_column; ///< In bytes, from 1; 0 if it is not known.
    int last_column;
    std::set<std::pair<Line, std::string>> definitions; ///< Each with its kind.
  };

  struct Function {
    std::string name;
    Line line;
    std::string picture; ///< SVG.
  };

  static Line line_at(location_t location);

  /// Nests in system headers are left out.
  void add_nest(location_t location, bool is_optimized, std::string remark, std::string code = {});

  std::string folder;
  std::multimap<Line, Nest> nests{};
  std::multimap<Line, Load> loads{};
  std::vector<Function> functions{};
};

/// The current function's blocks, edges and regions as SVG; empty if it has no region.
std::string draw_regions();

/// Writes the page under a name of its own, whole or not at all. Failure is a GCC error.
void write_page(const Report &report);

} // namespace ssaopt
