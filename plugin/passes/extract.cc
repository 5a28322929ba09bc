// Moves loops, cold code or every region into functions of their own.
#include "passes/cold-regions.h"
#include "passes/pass.h"
#include "ssaopt/extraction.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

/// Regions nested deeper than this stay in the function that their ancestor became.
constexpr int deepest = 32;

/// The outermost eligible regions, less the one that `whole` heads: that is the function itself.
std::vector<Region> choose_regions(Extractor &extractor, ExtractMode mode, bool force,
                                   basic_block whole) {
  std::vector<Region> chosen;
  std::unordered_set<basic_block> taken{whole};
  const auto consider = [&](const Region &found) {
    const Region region = found.with_handlers();
    if (std::ranges::any_of(region.blocks(),
                            [&](basic_block block) { return taken.contains(block); }))
      return;
    Checked<> eligible = extractor.check(region);
    if (eligible && mode == ExtractMode::Cold && !force)
      eligible = check_worth_moving(region);
    if (!eligible)
      return remark_missed(region.location(), eligible.refusal());
    taken.insert(region.blocks().begin(), region.blocks().end());
    chosen.push_back(region);
  };
  const auto is_free = [&](basic_block header) { return !taken.contains(header); };
  if (mode == ExtractMode::Cold)
    find_cold_regions(is_free, consider);
  else if (mode == ExtractMode::All)
    find_regions(consider, is_free);
  else
    for (basic_block block : blocks_in_flow_order())
      if (class loop *loop = block->loop_father; loop->header == block && loop_depth(loop) == 1)
        consider(Region::of_loop(loop));
  return chosen;
}

void mark_cold(tree function) {
  DECL_ATTRIBUTES(function) =
      tree_cons(get_identifier("cold"), NULL_TREE, DECL_ATTRIBUTES(function));
  cgraph_node::get(function)->frequency = NODE_FREQUENCY_UNLIKELY_EXECUTED;
}

void extract_from_current(Settings &settings, basic_block whole, int depth) {
  std::vector<Extracted> children;
  {
    Extractor extractor;
    std::vector<Region> regions =
        choose_regions(extractor, settings.extract, settings.force, whole);
    // Last first: a new call then renames the memory state only as far as the next one.
    std::ranges::reverse(regions);
    for (Region &region : regions) {
      const location_t location = region.location();
      const char *kind = settings.extract == ExtractMode::Cold ? "unlikely"
                         : region.is_loop()                    ? "loop"
                                                               : "branch";
      if (!extractor.check(region) || !settings.allow_transformation())
        continue;
      children.push_back(
          *extractor.extract(std::move(region), kind + std::to_string(LOCATION_LINE(location))));
      if (settings.extract == ExtractMode::Cold)
        mark_cold(children.back().function);
      remark_optimized(location, "extracted " + quoted(dump_text(children.back().function)));
    }
  }
  if (settings.extract != ExtractMode::All || depth == deepest)
    return;
  for (const Extracted &child : children) {
    push_cfun(DECL_STRUCT_FUNCTION(child.function));
    extract_from_current(settings, child.header, depth + 1);
    free_dominance_info(CDI_DOMINATORS);
    pop_cfun();
  }
}

} // namespace

unsigned run_extract(Settings &settings) {
  extract_from_current(settings, nullptr, 0);
  // After the profile is read, no later pass would bring the calls' counts up to date.
  if (cleanup_tree_cfg())
    cgraph_edge::rebuild_edges();
  return 0;
}

} // namespace ssaopt
