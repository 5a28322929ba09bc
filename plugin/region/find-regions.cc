#include "ssaopt/ranges.h"
#include "ssaopt/region.h"

namespace ssaopt {
namespace {

bool is_branch(basic_block block) {
  gimple *last = final_statement(block);
  return last && (is_a<gcond *>(last) || is_a<gswitch *>(last));
}

/// The blocks that `branch` dominates and reaches before its arms meet, less any that are also
/// entered from beyond them.
std::vector<basic_block> branch_blocks(basic_block branch) {
  basic_block meeting = get_immediate_dominator(CDI_POST_DOMINATORS, branch);
  std::vector<basic_block> blocks{branch};
  std::unordered_set<basic_block> members{branch};
  for (size_t next = 0; next < blocks.size(); ++next)
    for (edge e : blocks[next]->succs)
      if (e->dest != meeting && e->dest->index != EXIT_BLOCK &&
          dominated_by_p(CDI_DOMINATORS, e->dest, branch) && members.insert(e->dest).second)
        blocks.push_back(e->dest);

  std::vector<basic_block> doubtful(blocks.begin() + 1, blocks.end());
  while (!doubtful.empty()) {
    basic_block block = doubtful.back();
    doubtful.pop_back();
    const bool entered = std::any_of(begin(block->preds), end(block->preds),
                                     [&](edge e) { return !members.contains(e->src); });
    if (block != branch && entered && members.erase(block))
      for (edge e : block->succs)
        doubtful.push_back(e->dest);
  }
  std::erase_if(blocks, [&](basic_block block) { return !members.contains(block); });
  return blocks;
}

} // namespace

void find_regions(const std::function<void(Region)> &visit,
                  const std::function<bool(basic_block)> &is_wanted) {
  calculate_dominance_info(CDI_DOMINATORS);
  calculate_dominance_info(CDI_POST_DOMINATORS);
  for (basic_block block : blocks_in_flow_order()) {
    if (is_wanted && !is_wanted(block))
      continue;
    class loop *loop = block->loop_father;
    const bool heads_loop = loop && loop->header == block;
    if (heads_loop)
      visit(Region::of_loop(loop));
    // A loop's own test is no branch of its own: its arms meet where the loop ends.
    if (!is_branch(block) || (loop && loop_exits_from_bb_p(loop, block)))
      continue;
    std::vector<basic_block> blocks = branch_blocks(block);
    if (blocks.size() > 1 && !(heads_loop && blocks.size() == loop->num_nodes))
      visit(*Region::of_blocks(std::move(blocks)));
  }
  free_dominance_info(CDI_POST_DOMINATORS);
}

} // namespace ssaopt
