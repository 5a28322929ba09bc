// Draws blocks one below the other in flow order, with a bar on the left for each region that
// holds them and the edges as arcs on the right.
#include "passes/report.h"
#include "ssaopt/ranges.h"
#include "ssaopt/region.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

constexpr size_t most_blocks = 300;
constexpr int row_height = 24;
constexpr int bar_width = 14;
constexpr int box_width = 150;
constexpr int widest_arc = 120;

std::string number(const char *name, int value) {
  return std::string(" ") + name + "=\"" + std::to_string(value) + "\"";
}

std::string rectangle(const char *style, int x, int y, int width, int height,
                      const std::string &title) {
  return std::string("<rect class=\"") + style + "\"" + number("x", x) + number("y", y) +
         number("width", width) + number("height", height) + "><title>" + title + "</title></rect>";
}

std::string arc(int x, int from_row, int to_row) {
  const bool goes_back = to_row <= from_row;
  const int bulge = x + std::min(widest_arc, 14 + 12 * std::abs(to_row - from_row));
  const int from = from_row * row_height + row_height / 2 + 4;
  const int to = to_row * row_height + row_height / 2 - 4;
  std::ostringstream path;
  path << "<path class=\"" << (goes_back ? "back" : "onward") << "\" d=\"M" << x << ' ' << from
       << 'C' << bulge << ' ' << from << ' ' << bulge << ' ' << to << ' ' << x << ' ' << to
       << "m6 -3l-6 3l6 3\"/>";
  return path.str();
}

} // namespace

std::string draw_regions() {
  const std::vector<basic_block> order = blocks_in_flow_order();
  if (order.size() > most_blocks)
    return "<p>More than " + std::to_string(most_blocks) +
           " blocks; <code>dump=regions-graph</code> draws any number.</p>";
  std::unordered_map<basic_block, int> rows;
  for (basic_block block : order)
    rows.emplace(block, rows.size());

  std::string shapes;
  std::unordered_map<basic_block, int> depths;
  int columns = 0;
  find_regions([&](const Region &region) {
    const char *kind = region.is_loop() ? "loop" : "branch";
    const std::string title = kind + (" at " + line_of(region.location()));
    const int column = depths[region.header()];
    columns = std::max(columns, column + 1);
    std::set<int> held;
    for (basic_block block : region.blocks()) {
      depths[block] = column + 1;
      held.insert(rows.at(block));
    }
    for (int row : held)
      if (int end = row; !held.contains(row - 1)) {
        while (held.contains(end))
          ++end;
        shapes += rectangle(kind, column * bar_width, row * row_height + 2, bar_width - 4,
                            (end - row) * row_height - 4, title);
      }
  });
  if (columns == 0)
    return {};

  const int left = columns * bar_width;
  for (basic_block block : order) {
    const int y = rows.at(block) * row_height;
    const std::string name = "block " + std::to_string(block->index);
    const location_t location = location_of(block);
    shapes += rectangle("block", left, y + 2, box_width, row_height - 4, name) + "<text" +
              number("x", left + 6) + number("y", y + 16) + ">" + name +
              (location == DECL_SOURCE_LOCATION(cfun->decl) ? "" : ", " + line_of(location)) +
              "</text>";
    for (edge e : block->succs)
      if (rows.contains(e->dest))
        shapes += arc(left + box_width, rows.at(block), rows.at(e->dest));
  }
  return "<svg role=\"img\" aria-label=\"Blocks and regions\"" +
         number("width", left + box_width + widest_arc) +
         number("height", static_cast<int>(order.size()) * row_height) + ">" + shapes + "</svg>";
}

} // namespace ssaopt
