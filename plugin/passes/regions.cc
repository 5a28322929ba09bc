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

std::string title_of(const Region &region) {
  return (region.is_loop() ? "loop region at " : "branch region at ") + line_of(region.location());
}

void dump_region(const Region &region) {
  dump_line(title_of(region) + ", header " + number_of(region.header()));
  std::vector<basic_block> blocks = region.blocks();
  std::ranges::sort(blocks, [](basic_block a, basic_block b) { return a->index < b->index; });
  const auto print_edge = [](edge e) { return number_of(e->src) + "->" + number_of(e->dest); };
  const Boundary boundary = region.boundary();
  dump_list("blocks", blocks, number_of);
  dump_list("entries", region.entries(), print_edge);
  dump_list("exits", region.exits(), print_edge);
  dump_list("inputs", boundary.inputs, dump_text);
  dump_list("outputs", boundary.outputs, dump_text);
}

/// Adds the CFG to the dump's graph once more, with a cluster for each region.
class GraphWriter {
public:
  GraphWriter() {
    find_regions([&](const Region &region) {
      const size_t cluster = clusters_.size();
      clusters_[owner_[region.header()]].inner.push_back(cluster);
      clusters_.push_back({title_of(region)});
      for (basic_block block : region.blocks())
        owner_[block] = cluster;
    });
    for (basic_block block : all_blocks())
      clusters_[owner_[block]].blocks.push_back(block);
  }

  std::string text() const {
    std::string dot;
    constexpr size_t closing = ~size_t{0};
    for (std::vector<size_t> work{0}; !work.empty();) {
      const size_t index = work.back();
      work.pop_back();
      if (index == closing) {
        dot += "}\n";
        continue;
      }
      dot += "subgraph cluster_" + prefix_ + std::to_string(index) + " {\nlabel=\"" +
             clusters_[index].title + "\";\n";
      for (basic_block block : clusters_[index].blocks)
        dot += prefix_ + number_of(block) + " [shape=box,label=\"bb " + number_of(block) + "\"];\n";
      work.push_back(closing);
      work.insert(work.end(), clusters_[index].inner.rbegin(), clusters_[index].inner.rend());
    }
    for (basic_block block : all_blocks())
      for (edge e : block->succs)
        if (e->dest->index != EXIT_BLOCK)
          dot += prefix_ + number_of(block) + " -> " + prefix_ + number_of(e->dest) + ";\n";
    return dot;
  }

private:
  struct Cluster {
    std::string title;
    std::vector<size_t> inner{};
    std::vector<basic_block> blocks{};
  };

  std::string prefix_ = "regions" + std::to_string(cfun->funcdef_no) + "_";
  std::vector<Cluster> clusters_{{"the function at " + line_of(DECL_SOURCE_LOCATION(cfun->decl))}};
  std::unordered_map<basic_block, size_t> owner_;
};

void add_to_graph() {
  const std::unique_ptr<FILE, int (*)(FILE *)> file(
      fopen((std::string(dump_file_name) + ".dot").c_str(), "a"), fclose);
  if (!file)
    fatal_error(UNKNOWN_LOCATION, "cannot open %s.dot: %m", dump_file_name);
  fprintf(file.get(), "%s", GraphWriter().text().c_str());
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
    if (dump_flags & TDF_GRAPH)
      add_to_graph();
  }
  return 0;
}

} // namespace ssaopt
