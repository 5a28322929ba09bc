// Splits the header of each region, and dumps what goes in and out.
#include "passes/pass.h"
#include "ssaopt/ranges.h"
#include "ssaopt/region.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

template <class Items, class Print>
void dump_list(const char *title, const Items &items, Print print) {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const auto &item : items)
    parts.push_back(print(item));
  dump_line(std::string("  ") + title + ": " + (parts.empty() ? "none" : join(parts, " ")));
}

std::string number_of(basic_block block) {
  return block == EXIT_BLOCK_PTR_FOR_FN(cfun) ? "return" : std::to_string(block->index);
}

void dump_region(const Region &region) {
  dump_line(std::string(region.is_loop() ? "loop" : "branch") + " region at " +
            line_of(region.location()) + ", header " + number_of(region.header()));
  std::vector<basic_block> blocks = region.blocks();
  std::sort(blocks.begin(), blocks.end(),
            [](basic_block a, basic_block b) { return a->index < b->index; });
  const auto print_edge = [](edge e) { return number_of(e->src) + "->" + number_of(e->dest); };
  const Boundary boundary = region.boundary();
  dump_list("blocks", blocks, number_of);
  dump_list("entries", region.entries(), print_edge);
  dump_list("exits", region.exits(), print_edge);
  dump_list("inputs", boundary.inputs, dump_text);
  dump_list("outputs", boundary.outputs, dump_text);
}

/// Outer regions come first. A split adds a block to the regions around it only, so the ones
/// still to come stay as they were found.
void split_headers(Settings &settings) {
  std::vector<Region> crowded;
  find_regions([&](Region region) {
    if (region.needs_split())
      crowded.push_back(std::move(region));
  });
  for (Region &region : crowded) {
    const size_t entries = region.entries().size();
    if (Checked<> possible = region.can_split_header(); !possible) {
      remark_missed(region.location(), possible.refusal());
    } else if (region.needs_split() && settings.allow_transformation()) {
      region.split_header().value();
      if (entries > 1)
        remark_optimized(region.location(), "split a header that " + std::to_string(entries) +
                                                " edges enter from outside");
    }
  }
}

} // namespace

unsigned run_regions(Settings &settings) {
  split_headers(settings);
  if (dump_file) {
    find_regions(dump_region);
    dump_line("");
  }
  return 0;
}

} // namespace ssaopt
