#include "ssaopt/region.h"

#include "ssa/merge-edges.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

void sort_by_version(std::vector<tree> &names) {
  std::ranges::sort(names,
                    [](tree a, tree b) { return SSA_NAME_VERSION(a) < SSA_NAME_VERSION(b); });
  names.erase(std::unique(names.begin(), names.end()), names.end());
}

} // namespace

Region::Region(std::vector<basic_block> blocks)
    : blocks_(std::move(blocks)), members_(blocks_.begin(), blocks_.end()) {}

Checked<Region> Region::of_blocks(std::vector<basic_block> blocks) {
  Region region(std::move(blocks));
  const auto is_fixed = [](basic_block block) { return block->index < NUM_FIXED_BLOCKS; };
  if (region.members_.size() != region.blocks_.size() ||
      std::ranges::any_of(region.blocks_, is_fixed))
    return Refusal{Reason::ControlFlow, "a region takes real blocks, each once"};
  const auto is_entered = [&](basic_block block) {
    return std::any_of(begin(block->preds), end(block->preds),
                       [&](edge e) { return !region.contains(e->src); });
  };
  const auto first = region.blocks_.begin();
  const auto entered = std::count_if(first, region.blocks_.end(), is_entered);
  if (entered != 1)
    return Refusal{Reason::SeveralEntries,
                   "control enters at " + std::to_string(entered) + " of the blocks"};
  const auto header = std::find_if(first, region.blocks_.end(), is_entered);
  std::rotate(first, header, header + 1);
  return region;
}

Region Region::of_loop(const class loop *loop) {
  need_dominators();
  basic_block *body = get_loop_body(loop);
  std::vector<basic_block> blocks(body, body + loop->num_nodes);
  free(body);
  return Region(std::move(blocks));
}

std::vector<edge> Region::entries() const {
  std::vector<edge> edges;
  for (edge e : header()->preds)
    if (!contains(e->src))
      edges.push_back(e);
  return edges;
}

std::vector<edge> Region::exits() const {
  std::vector<edge> edges;
  for (basic_block block : blocks_)
    for (edge e : block->succs)
      if (!contains(e->dest))
        edges.push_back(e);
  return edges;
}

Region Region::with_handlers() const {
  Region grown = *this;
  const auto is_inside = [&](edge e) { return grown.contains(e->src); };
  for (size_t next = 0; next < grown.blocks_.size(); ++next)
    for (edge e : grown.blocks_[next]->succs)
      if ((next >= blocks_.size() || (e->flags & EDGE_EH)) && e->dest->index != EXIT_BLOCK &&
          !grown.contains(e->dest) &&
          std::all_of(begin(e->dest->preds), end(e->dest->preds), is_inside)) {
        grown.blocks_.push_back(e->dest);
        grown.members_.insert(e->dest);
      }
  return grown;
}

location_t Region::location() const {
  return location_of(header());
}

bool Region::needs_split() const {
  const std::vector<edge> outside = entries();
  return outside.size() > 1 || outside[0]->src == ENTRY_BLOCK_PTR_FOR_FN(cfun);
}

Checked<> Region::can_split_header() const {
  for (edge e : entries())
    if (e->flags & EDGE_COMPLEX)
      return Refusal{Reason::AbnormalEdge, "an abnormal or exception edge enters the region"};
  return {};
}

Checked<edge> Region::split_header() {
  if (Checked<> possible = can_split_header(); !possible)
    return possible.refusal();
  const std::vector<edge> outside = entries();
  return needs_split() ? merge_edges(outside) : outside[0];
}

bool Region::is_outside(use_operand_p use) const {
  return !contains(gimple_bb(USE_STMT(use))) || !contains(reading_block(use));
}

Boundary Region::boundary() const {
  Boundary boundary;
  const auto note_use = [&](tree value) {
    if (TREE_CODE(value) == SSA_NAME && !contains(defining_block(value)))
      boundary.inputs.push_back(value);
  };
  for (basic_block block : blocks_) {
    for (gphi *phi : phis(block))
      if (!virtual_operand_p(gimple_phi_result(phi)))
        for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
          note_use(gimple_phi_arg_def(phi, i));
    for (gimple *stmt : statements(block)) {
      ssa_op_iter iterator;
      tree name;
      if (!is_gimple_debug(stmt))
        FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_USE)
          note_use(name);
    }
    for (tree name : names_defined_in(block)) {
      const std::vector<use_operand_p> uses = real_uses(name);
      if (std::ranges::any_of(uses, [&](use_operand_p use) { return is_outside(use); }))
        boundary.outputs.push_back(name);
    }
  }
  sort_by_version(boundary.inputs);
  sort_by_version(boundary.outputs);
  return boundary;
}

} // namespace ssaopt
