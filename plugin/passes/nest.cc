// Expands, reschedules and vectorises loop nests.
#include "passes/pass.h"
#include "poly/planned-nest.h"
#include "ssaopt/extraction.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

bool has_nest() {
  for (class loop *loop = current_loops->tree_root->inner; loop; loop = loop->next)
    if (loop->inner)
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
void apply(const std::vector<poly::PlannedNest> &plans) {
  std::vector<Region> fast_paths;
  for (auto plan = plans.rbegin(); plan != plans.rend(); ++plan)
    fast_paths.push_back(plan->apply());
  Extractor extractor;
  for (auto path = fast_paths.rbegin(); path != fast_paths.rend(); ++path)
    if (Checked<Extracted> extracted = extractor.extract(*path, "nest"))
      Settings::exempt(extracted->function);
}

} // namespace

unsigned run_nest(Settings &settings) {
  if (!has_nest())
    return 0;
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  poly::PlannedNest::Surroundings surroundings;
  std::vector<poly::PlannedNest> plans;
  // Outer loops come first. Where one is refused, the nests inside it get their turn.
  class loop *taken = nullptr;
  for (basic_block block : blocks_in_flow_order()) {
    class loop *loop = block->loop_father;
    if (loop->header != block || !loop->inner || (taken && flow_loop_nested_p(taken, loop)))
      continue;
    if (gimple *last = final_statement(block); last && Settings::is_exempt(last))
      continue;
    Checked<> allowed = check_options();
    if (allowed && !settings.force && !optimize_loop_nest_for_speed_p(loop))
      allowed = Refusal{Reason::Unprofitable, "it rarely runs"};
    Checked<poly::PlannedNest> plan =
        allowed ? poly::PlannedNest::plan(loop, surroundings, settings.force) : allowed.refusal();
    if (!plan) {
      remark_missed(location_of(block), plan.refusal());
    } else if (taken = loop; settings.allow_transformation()) {
      remark_optimized(location_of(block), plan->summary());
      plans.push_back(std::move(*plan));
    }
  }
  if (!plans.empty())
    apply(plans);
  loop_optimizer_finalize();
  return plans.empty() ? 0 : TODO_cleanup_cfg;
}

} // namespace ssaopt
