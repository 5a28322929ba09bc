// Expands loop nests, and for `nest` also reschedules and vectorises them.
#include "passes/generated-function.h"
#include "passes/pass.h"
#include "poly/planned-nest.h"
#include "ssa/undefined.h"
#include "ssaopt/extraction.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

/// A single loop has no better order, but its values can be expanded.
bool is_candidate(const class loop *loop, const poly::Goal &goal) {
  return loop->inner || goal.only_expands;
}

bool has_candidate(const poly::Goal &goal) {
  for (class loop *loop = current_loops->tree_root->inner; loop; loop = loop->next)
    if (is_candidate(loop, goal))
      return true;
  return false;
}

Checked<> check_options() {
  if (flag_trapv || cfun->can_throw_non_call_exceptions)
    return Refusal{Reason::SideEffect,
                   "under -ftrapv and -fnon-call-exceptions, arithmetic must keep its order"};
  return {};
}

/// Each fast path becomes a function, so that its stack and registers cost nothing when the
/// original loops run.
void apply_all(const std::vector<poly::PlannedNest> &plans, const char *suffix) {
  std::vector<poly::FastPath> paths;
  for (auto plan = plans.rbegin(); plan != plans.rend(); ++plan)
    for (poly::FastPath &path : plan->apply())
      paths.push_back(std::move(path));
  // A guard reads inputs that the source may read only under a condition.
  std::vector<tree> inputs;
  for (const poly::FastPath &path : paths)
    for (tree input : path.original.boundary().inputs)
      inputs.push_back(input);
  zero_uninitialised(std::move(inputs));
  Extractor extractor;
  for (const poly::FastPath &path : paths) {
    std::ranges::for_each(path.functions, finish_generated);
    if (Checked<Extracted> extracted = extractor.extract(path.region, suffix))
      finish_generated(extracted->function);
  }
}

/// Whether GCC has yet to clear away structs that inlining left in `loop`, such as the closures
/// behind a subscript of `std::mdspan`.
bool has_leftovers(class loop *loop) {
  const Region region = Region::of_loop(loop);
  for (basic_block block : region.blocks())
    for (gimple *stmt : statements(block))
      if (tree ended =
              gimple_clobber_p(stmt, CLOBBER_STORAGE_END) ? gimple_assign_lhs(stmt) : NULL_TREE;
          ended && VAR_P(ended) && DECL_FROM_INLINE(ended) &&
          TREE_CODE(TREE_TYPE(ended)) == RECORD_TYPE)
        return true;
  return false;
}

struct Verdict {
  class loop *loop;
  location_t location;
  Checked<poly::PlannedNest> plan;

  bool may_change_after_cleanup() const {
    return !plan &&
           (plan.refusal().reason == Reason::NotAffine ||
            plan.refusal().reason == Reason::InvalidStatement) &&
           has_leftovers(loop);
  }
};

/// Outer loops come first. Where one is refused, the nests inside it get their turn. So does a
/// single loop, if data picks the rows that it runs on; that one is left in silence unless it
/// gains.
std::vector<Verdict> plan_all(const poly::Goal &goal) {
  poly::PlannedNest::Surroundings surroundings;
  std::vector<Verdict> verdicts;
  class loop *taken = nullptr;
  std::unordered_set<const class loop *> irregular;
  for (basic_block block : blocks_in_flow_order()) {
    class loop *loop = block->loop_father;
    if (loop->header != block ||
        !(is_candidate(loop, goal) || irregular.contains(loop_outer(loop))) ||
        (taken && flow_loop_nested_p(taken, loop)))
      continue;
    if (gimple *last = final_statement(block); last && Settings::is_exempt(last))
      continue;
    Checked<> allowed = check_options();
    if (allowed && !goal.force && !optimize_loop_nest_for_speed_p(loop))
      allowed = Refusal{Reason::Unprofitable, "it rarely runs"};
    Checked<poly::PlannedNest> plan =
        allowed ? poly::PlannedNest::plan(loop, surroundings, goal) : allowed.refusal();
    taken = plan ? loop : taken;
    if (!plan && plan.refusal().reason == Reason::NotAffine)
      irregular.insert(loop);
    if (plan || is_candidate(loop, goal))
      verdicts.push_back({loop, location_of(block), std::move(plan)});
  }
  return verdicts;
}

/// Reports each verdict, and returns the plans that `limit` allows.
std::vector<poly::PlannedNest> announce(std::vector<Verdict> verdicts, Settings &settings) {
  std::vector<poly::PlannedNest> plans;
  for (auto &[loop, location, plan] : verdicts)
    if (!plan) {
      remark_missed(location, plan.refusal());
      if (settings.report)
        settings.report->add_nest(location, false, plan.refusal().message);
    } else if (settings.allow_transformation()) {
      remark_optimized(location, plan->summary());
      if (settings.report)
        settings.report->add_nest(location, true, plan->summary(), plan->text());
      plans.push_back(std::move(*plan));
    }
  return plans;
}

unsigned transform_nests(Settings &settings, bool only_expands) {
  // Each thread has a rounding mode of its own.
  const poly::Goal goal{only_expands, settings.force || only_expands,
                        settings.threads && !flag_rounding_math, settings.log_paths,
                        settings.expand_limit};
  const bool may_wait = !only_expands && !std::exchange(settings.wants_second_turn, false);
  if (!has_candidate(goal))
    return 0;
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  std::vector<Verdict> verdicts = plan_all(goal);
  if (may_wait && std::ranges::any_of(verdicts, &Verdict::may_change_after_cleanup)) {
    dump_line("this function waits until GCC has cleaned up after inlining");
    settings.wants_second_turn = true;
    verdicts.clear();
  }
  const std::vector<poly::PlannedNest> plans = announce(std::move(verdicts), settings);
  if (!plans.empty())
    apply_all(plans, only_expands ? "expanded" : "nest");
  settings.wants_parking |= !plans.empty();
  loop_optimizer_finalize();
  return plans.empty() ? 0 : TODO_cleanup_cfg;
}

} // namespace

unsigned run_expand(Settings &settings) {
  return transform_nests(settings, true);
}

unsigned run_nest(Settings &settings) {
  return transform_nests(settings, false);
}

} // namespace ssaopt
