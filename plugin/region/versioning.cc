#include "ssaopt/versioning.h"

#include "region/escapes.h"
#include "ssa/branch.h"
#include "ssa/clone.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {

Checked<> Versioning::check(const Region &region) {
  const std::vector<edge> exits = region.exits();
  if (exits.empty())
    return Refusal{Reason::NoContinuation, "the region never ends"};
  for (edge e : exits) {
    if (e->flags & EDGE_COMPLEX)
      return Refusal{Reason::AbnormalEdge, "an abnormal or exception edge leaves the region"};
    if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
      return Refusal{Reason::NoContinuation, "the region returns from the function"};
  }
  for (tree output : region.boundary().outputs)
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(output))
      return Refusal{Reason::AbnormalEdge,
                     quoted(dump_text(output)) + " leaves the region to cross an abnormal edge"};
  return region.can_split_header();
}

Checked<Versioning> Versioning::open(Region region, edge exit) {
  if (Checked<> possible = check(region); !possible)
    return possible.refusal();
  if (exit && !std::ranges::contains(region.exits(), exit))
    return Refusal{Reason::ControlFlow, "that edge does not leave the region"};
  return Versioning(std::move(region), exit);
}

Versioning::Versioning(Region region, edge exit) : region_(std::move(region)) {
  need_dominators();
  basic_block test = split_edge(*region_.split_header());
  fallback_ = split_edge(single_succ_edge(test));
  exits_ = region_.exits();
  std::stable_partition(exits_.begin(), exits_.end(),
                        [&](edge e) { return exit ? e == exit : !is_never_taken(e); });
  for (edge e : exits_)
    memory_.open_join(split_edge(e));
  outputs_ = region_.boundary().outputs;
  dominated_ = dominated_beyond(region_);

  basic_block replacement = new_block(test, test->loop_father, test->count);
  add_false_arm(single_succ_edge(test), boolean_false_node, replacement,
                profile_probability::never());
  always_ = as_a<gcond *>(final_statement(test));
  leave_ = gimple_build_nop();
  Point::end_of(replacement).insert(leave_);
  make_single_succ_edge(replacement, exits_[0]->dest, EDGE_FALLTHRU);
  set_immediate_dominator(CDI_DOMINATORS, replacement, test);
  fallback_->count = profile_count::zero();
  recompute_dominators(dominated_);
}

void Versioning::require(tree condition, profile_probability likelihood) {
  edge passed = split_at(guard());
  fallback_->count += add_false_arm(passed, condition, fallback_, likelihood)->count();
  passed->dest->count = passed->count();
  basic_block replacement = FALLTHRU_EDGE(passed->dest)->dest == fallback_
                                ? BRANCH_EDGE(passed->dest)->dest
                                : FALLTHRU_EDGE(passed->dest)->dest;
  replacement->count = passed->count();
  for (basic_block child : get_dominated_by(CDI_DOMINATORS, passed->dest))
    if (child != replacement)
      set_immediate_dominator(CDI_DOMINATORS, child, passed->src);
}

void Versioning::leave_if(tree condition, size_t exit) {
  edge stay = split_at(replacement());
  tree carry_on = make_ssa_name(boolean_type_node);
  Point::end_of(stay->src).insert(
      gimple_build_assign(carry_on, EQ_EXPR, condition, build_zero_cst(TREE_TYPE(condition))));
  add_false_arm(stay, carry_on, exits_.at(exit)->dest, profile_probability::even());
  stay->dest->count = stay->count();
  recompute_dominators(dominated_);
}

Checked<> Versioning::supply(tree output, tree value) {
  if (!useless_type_conversion_p(TREE_TYPE(output), TREE_TYPE(value)))
    return Refusal{Reason::TypeMismatch,
                   "the value for " + quoted(dump_text(output)) + " has another type"};
  tree copy = make_ssa_name(TREE_TYPE(output));
  replacement().insert(gimple_build_assign(copy, value));
  supplied_[output].push_back(copy);
  return {};
}

Checked<Clone> Versioning::copy_region() {
  if (Checked<> possible = check_clonable(region_.blocks()); !possible)
    return possible.refusal();
  edge entry = single_succ_edge(gimple_bb(leave_));
  Clone copy = clone_blocks(region_.blocks(), single_succ_edge(fallback_), entry);
  set_immediate_dominator(CDI_DOMINATORS, copy.blocks[0], entry->src);
  recompute_dominators(dominated_);
  for (tree output : outputs_)
    supplied_[output].push_back(copy.of(output));
  copied_ = copy.blocks;
  return copy;
}

void Versioning::scale_counts() {
  const profile_count replaced = gimple_bb(always_)->count;
  const profile_count total = replaced + fallback_->count;
  if (!total.nonzero_p())
    return;
  for (basic_block block : region_.blocks())
    block->count = block->count.apply_scale(fallback_->count, total);
  for (basic_block block : copied_)
    block->count = block->count.apply_scale(replaced, total);
}

void Versioning::commit() {
  memory_.close_joins();
  memory_.commit();
  scale_counts();
  reset_escaping_debug_uses(region_);

  // Merging may add blocks inside the region, so find what is outside first.
  std::vector<std::vector<use_operand_p>> escapes;
  escapes.reserve(outputs_.size());
  for (tree output : outputs_)
    escapes.push_back(escaping_uses(region_, output));
  for (size_t i = 0; i < outputs_.size(); ++i) {
    std::vector<tree> &versions = supplied_[outputs_[i]];
    versions.push_back(outputs_[i]);
    merge_versions(outputs_[i], versions, escapes[i]);
  }

  gimple_stmt_iterator marker = gsi_for_stmt(leave_);
  gsi_remove(&marker, true);
  const auto changes_loop = [&](edge e) { return e->dest->loop_father != fallback_->loop_father; };
  if (std::ranges::any_of(exits_, changes_loop))
    loops_state_set(LOOPS_NEED_FIXUP);
}

} // namespace ssaopt
