#include "poly/versions.h"

#include "poly/expand/diagonals.h"
#include "poly/expand/fusion.h"
#include "poly/expand/onto-elements.h"
#include "poly/expand/scratch.h"
#include "poly/expand/subtotals.h"
#include "poly/schedule/guard.h"
#include "poly/schedule/planner.h"
#include "poly/schedule/size-test.h"
#include "poly/schedule/split.h"
#include "poly/schedule/stack.h"
#include "support/remark.h"

namespace ssaopt::poly {
namespace {

using Notes = std::vector<std::string>;

// In isl's operations.
constexpr unsigned long plan_budget = 3'000'000;
constexpr unsigned long restating_budget = 2'000'000;
constexpr unsigned long guard_budget = 1'000'000;

/// What copies of scratch arrays must gain over a plan that pays without them, as that stays too.
constexpr double second_version_gain = 1.7;

struct Attempt {
  Attempt(const Nest &nest, const Goal &goal)
      : version(std::make_unique<Version>(nest)),
        planning{version->nest, version->plan.variables, goal.force, goal.threads},
        dependences(find_dependences(version->nest)) {
    planning.weigh_statements();
  }

  void plan(const Notes &notes) {
    for (const std::string &text : notes)
      outcome.note(text);
    outcome.then(plan_statements(version->nest, planning, dependences));
  }

  std::unique_ptr<Version> version;
  Planning planning;
  std::vector<Dependence> dependences;
  Outcome outcome;
};

/// Rewrites the statements in the ways that may or may not pay, and says how.
Notes restate(Nest &nest) {
  Notes changes;
  for (auto rewrite : {bypass_scratch_arrays, straighten_diagonals, fuse_copies, add_subtotals,
                       split_around_pivots})
    for (const std::string &text : rewrite(nest))
      changes.push_back(text);
  if (!changes.empty())
    for (const std::string &text : map_scalars_onto_elements(nest))
      changes.push_back(text);
  return changes;
}

class Contest {
public:
  Contest(const Nest &nest, const IslContext &context, const Goal &goal, const Notes &notes)
      : nest_(nest), context_(context), goal_(goal), notes_(notes) {}

  Versions run() {
    context_.allow(plan_budget);
    auto best = std::make_unique<Attempt>(nest_, goal_);
    Planning &planning = best->planning;
    before_ = original_cycles(planning, best->dependences, Locality::Streaming);
    before_if_cached_ = original_cycles(planning, best->dependences, Locality::Cached);
    planning.source_cycles = source_cycles_ =
        before_if_cached_ / std::ranges::max(planning.weights);
    best->plan(notes_);
    if (std::unique_ptr<Attempt> restated = challenge(*best, restate, least_gain))
      best = std::move(restated);

    Versions versions;
    if (std::unique_ptr<Attempt> expanded =
            challenge(*best, expand_scratch_arrays, pays(*best) ? second_version_gain : least_gain);
        expanded && pays(*expanded))
      versions.push_back(finish(*expanded));
    if (!versions.empty() && (!is_special(*versions[0]) || !pays(*best)))
      return versions;
    if (!pays(*best))
      refuse(Reason::Unprofitable, "no order that its dependences allow would be clearly faster");
    versions.push_back(finish(*best));
    return versions;
  }

private:
  /// Rewrites the nest further, and plans that. Null unless the plan is better by `margin`.
  std::unique_ptr<Attempt> challenge(const Attempt &holder, Notes (*rewrite)(Nest &),
                                     double margin) {
    context_.allow(restating_budget);
    try {
      Nest nest = restated_ ? *restated_ : nest_;
      const Notes changes = rewrite(nest);
      if (changes.empty())
        return nullptr;
      auto attempt = std::make_unique<Attempt>(nest, goal_);
      restated_.emplace(std::move(nest));
      notes_.insert(notes_.end(), changes.begin(), changes.end());
      attempt->planning.source_cycles = source_cycles_;
      attempt->plan(notes_);
      if (goal_.force || attempt->outcome.cycles * margin < holder.outcome.cycles)
        return attempt;
    } catch (const Refusal &refusal) {
      dump_line("once restated, " + refusal.message);
    } catch (const isl::exception &) {
      dump_line("once restated, it is too complex to plan");
    }
    return nullptr;
  }

  /// Whether its guard asks more than that of a plan without copies would.
  bool is_special(const Version &version) const {
    return limits_scratch(version.plan) || !nest_.context.is_subset(version.nest.context);
  }

  bool pays(const Attempt &attempt) const {
    return goal_.force || attempt.outcome.cycles * least_gain <= before_;
  }

  std::unique_ptr<Version> finish(Attempt &attempt) const {
    context_.allow(guard_budget);
    Outcome &outcome = attempt.outcome;
    auto &[nest, plan, cycles, gain] = *attempt.version;
    cycles = outcome.cycles;
    gain = before_ / cycles;
    dump_line("estimated gain: " + std::to_string(gain));
    plan.body = std::move(outcome.code);
    plan.windows = outcome.windows;
    plan.panel_bytes = outcome.panel_bytes;
    plan.notes = outcome.notes;
    give_scratch_room(plan, nest);
    write_guard(plan, nest,
                goal_.force
                    ? Expr(1)
                    : size_test(attempt.planning, outcome, before_if_cached_ < outcome.cycles));
    return std::move(attempt.version);
  }

  const Nest &nest_;
  const IslContext &context_;
  const Goal &goal_;
  Notes notes_;
  std::optional<Nest> restated_;
  double before_ = 0; ///< Cycles that the source takes...
  double before_if_cached_ = 0;
  double source_cycles_ = 0; ///< ...and for each instance of its heaviest statement.
};

} // namespace

Versions plan_versions(const Nest &nest, const IslContext &context, const Goal &goal,
                       const Notes &notes) {
  return Contest(nest, context, goal, notes).run();
}

} // namespace ssaopt::poly
