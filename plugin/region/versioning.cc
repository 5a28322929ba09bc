#include "ssaopt/versioning.h"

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

Checked<Versioning> Versioning::open(Region region) {
  if (Checked<> possible = check(region); !possible)
    return possible.refusal();
  return Versioning(std::move(region));
}

Versioning::Versioning(Region region) : region_(std::move(region)) {
  calculate_dominance_info(CDI_DOMINATORS);
  basic_block test = split_edge(*region_.split_header());
  fallback_ = split_edge(single_succ_edge(test));
  exits_ = region_.exits();
  for (edge e : exits_)
    memory_.open_join(split_edge(e));
  outputs_ = region_.boundary().outputs;
  for (basic_block block : region_.blocks())
    for (basic_block child : get_dominated_by(CDI_DOMINATORS, block))
      if (!region_.contains(child))
        dominated_.push_back(child);

  basic_block replacement = new_block(test, test->loop_father, test->count);
  add_false_arm(single_succ_edge(test), boolean_false_node, replacement,
                profile_probability::never());
  always_ = as_a<gcond *>(final_statement(test));
  leave_ = gimple_build_nop();
  Point::end_of(replacement).insert(leave_);
  make_single_succ_edge(replacement, exits_[0]->dest, EDGE_FALLTHRU);
  set_immediate_dominator(CDI_DOMINATORS, replacement, test);
  fallback_->count = profile_count::zero();
  repair_dominators();
}

void Versioning::repair_dominators() {
  auto_vec<basic_block> blocks(dominated_.size());
  for (basic_block block : dominated_)
    blocks.quick_push(block);
  iterate_fix_dominators(CDI_DOMINATORS, blocks, false);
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
  repair_dominators();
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
  repair_dominators();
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

void Versioning::merge(tree output, const std::vector<use_operand_p> &uses) {
  const std::string name = source_name(output);
  Local merged(TREE_TYPE(output), name.empty() ? "merged" : name.c_str());
  std::vector<tree> &versions = supplied_[output];
  versions.push_back(output);
  for (tree version : versions) {
    gimple *definition = SSA_NAME_DEF_STMT(version);
    if (gimple_code(definition) != GIMPLE_ASM || !stmt_ends_bb_p(definition))
      merged.write(*Point::after(definition), version).value();
    else
      for (edge e : gimple_bb(definition)->succs)
        merged.write(*Point::on(e), version).value();
  }
  for (use_operand_p use : uses) {
    gimple *user = USE_STMT(use);
    SET_USE(use, merged.value_at(is_a<gphi *>(user) ? Point::end_of(reading_block(use))
                                                    : Point::before(user)));
  }
}

void Versioning::commit() {
  memory_.close_joins();
  memory_.commit();
  scale_counts();
  for (basic_block block : region_.blocks())
    for (tree name : names_defined_in(block))
      reset_debug_uses(name, [&](basic_block user) { return !region_.contains(user); });

  // Merging may add blocks inside the region, so find what is outside first.
  std::vector<std::vector<use_operand_p>> escapes(outputs_.size());
  for (size_t i = 0; i < outputs_.size(); ++i)
    for (use_operand_p use : real_uses(outputs_[i]))
      if (region_.is_outside(use))
        escapes[i].push_back(use);
  for (size_t i = 0; i < outputs_.size(); ++i)
    merge(outputs_[i], escapes[i]);

  gimple_stmt_iterator marker = gsi_for_stmt(leave_);
  gsi_remove(&marker, true);
  const auto changes_loop = [&](edge e) { return e->dest->loop_father != fallback_->loop_father; };
  if (std::any_of(exits_.begin(), exits_.end(), changes_loop))
    loops_state_set(LOOPS_NEED_FIXUP);
}

} // namespace ssaopt
