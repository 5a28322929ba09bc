#include "poly/isl.h"

#include "poly/codegen/generate.h"
#include "poly/expand/arrays.h"
#include "poly/expand/onto-elements.h"
#include "poly/expand/plain-totals.h"
#include "poly/expand/scalars.h"
#include "poly/expand/short-loops.h"
#include "poly/expand/windows.h"
#include "poly/model/build.h"
#include "poly/model/increments.h"
#include "poly/planned-nest.h"
#include "poly/schedule/group.h"
#include "poly/schedule/guard.h"
#include "poly/schedule/in-order.h"
#include "poly/schedule/machine.h"
#include "poly/schedule/plan-text.h"
#include "poly/versions.h"
#include "ssaopt/ranges.h"
#include "ssaopt/versioning.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// GCC's range analysis recurses along arithmetic, and overflows its stack on much more than this.
constexpr size_t most_terms = 25000;

// In isl's operations, of which it does some ten million a second, or one million in dataflow.
constexpr unsigned long model_budget = 1'000'000;
constexpr unsigned long expansion_budget = 1'500'000;

/// Dumps have a budget of their own, so that asking for one never changes the code.
void dump_within_budget(const IslContext &context, const std::function<void()> &dump) {
  if (!dump_file)
    return;
  context.allow(model_budget);
  try {
    dump();
  } catch (const isl::exception &) {
    dump_line("the rest is too complex to print");
  }
}

void dump_removed_dependences(const Nest &nest, const std::vector<Dependence> &before) {
  const std::vector<Dependence> after = find_dependences(nest);
  for (Dependence removed : before) {
    for (const Dependence &kept : after)
      if (kept.from == removed.from && kept.to == removed.to)
        removed.pairs = removed.pairs.subtract(kept.pairs);
    if (!removed.pairs.is_empty())
      dump_line("removed dependence " +
                text_of(removed.pairs.coalesce().gist_params(nest.context)));
  }
}

Versions plan_expansion(const Nest &model, const IslContext &context, const Goal &goal) {
  Versions versions;
  Nest &nest = versions.emplace_back(std::make_unique<Version>(model))->nest;
  std::vector<Dependence> before;
  dump_within_budget(context, [&] {
    dump_line("before:");
    dump_model(nest);
    before = find_dependences(nest);
  });
  context.allow(expansion_budget);
  expand_scalars(nest);
  versions[0]->plan = plan_in_order(nest, expand_arrays(nest), goal.most_heap_bytes);
  dump_within_budget(context, [&] {
    dump_line("after:");
    dump_model(nest);
    dump_removed_dependences(nest, before);
  });
  return versions;
}

Versions plan_speed(Nest &nest, const IslContext &context, const Goal &goal,
                    std::vector<std::string> changes = {}) {
  anchor_windows(nest);
  expand_scalars(nest);
  changes.append_range(unroll_short_loops(nest, Machine::lanes_for));
  make_totals_plain(nest);
  changes.append_range(map_scalars_onto_elements(nest));
  dump_within_budget(context, [&] {
    dump_model(nest);
    for (const Dependence &dependence :
         dumping_details() ? find_dependences(nest) : std::vector<Dependence>())
      dump_line("dependence " + text_of(dependence.pairs.gist_params(nest.context)));
  });
  return plan_versions(nest, context, goal, changes);
}

Checked<Versions> unless_refused(const std::function<Versions()> &plan) {
  try {
    Versions versions = plan();
    for (const auto &version : versions)
      if (terms_in(version->plan.guard) + terms_in(version->plan.body) > most_terms)
        refuse(Reason::OverBudget, "its new bounds and run-time tests would be too large");
    return versions;
  } catch (const Refusal &refusal) {
    return refusal;
  } catch (const isl::exception &failure) {
    dump_line(std::string("isl: ") + failure.what());
    return Refusal{Reason::OverBudget, "it is too complex to analyse within the budget"};
  }
}

/// Models the nest for the case that each of some values is 1.
using Modeller = std::function<Nest(const std::vector<tree> &ones)>;

/// Plans for any increments, and for increments of 1 if that case differs.
Versions plan_by_increments(const Modeller &model, const IslContext &context, const Goal &goal) {
  Nest nest = model({});
  std::vector<tree> increments;
  Expr are_ones = 1;
  for (AtomId id : find_increments(nest)) {
    increments.push_back(nest.atoms[id].value);
    are_ones = are_ones && equal(to_expr(Polynomial::of_atom(id), nest.atoms), 1);
  }
  if (increments.empty() || nest.outline.is_one_loop())
    return plan_speed(nest, context, goal);

  Checked<Versions> general = unless_refused([&] { return plan_speed(nest, context, goal); });
  Checked<Versions> contiguous = unless_refused([&] {
    Nest special = model(increments);
    return plan_speed(special, context, goal, {"for increments of 1"});
  });
  if (!general && !contiguous)
    throw Refusal(general.refusal());
  if (!general)
    return std::move(*contiguous);
  const auto is_like = [&](const Version &special) {
    const Version &any = *general->front();
    return any.cycles < special.cycles * least_gain && any.gain < special.gain * least_gain;
  };
  if (contiguous ? is_like(*contiguous->front()) && !goal.force
                 : contiguous.refusal().reason != Reason::Unprofitable)
    return std::move(*general);
  Versions all = contiguous ? std::move(*contiguous) : Versions();
  for (std::unique_ptr<Version> &version : *general) {
    add_to_guard(version->plan, equal(are_ones, 0), "its increments are 1");
    all.push_back(std::move(version));
  }
  return all;
}

} // namespace

struct PlannedNest::Parts {
  Parts(class loop *loop, const Goal &aim) : root(loop), goal(aim) {}

  Versions plan(Surroundings &surroundings) {
    Outline outline(root, surroundings.flow_rank);
    Region region = Region::of_loop(root);
    if (Checked<> possible = Versioning::check(region); !possible)
      throw Refusal(possible.refusal());
    if (region.entries().size() > 1) {
      region.split_header().value();
      surroundings.walker.emplace();
    }

    const auto model_with = [&](const std::vector<tree> &ones) {
      context.allow(model_budget);
      Nest nest = build_model(outlines.emplace_back(outline),
                              goal.only_expands ? Phis::Apart : Phis::Shared, ones,
                              *surroundings.walker, context.get());
      if (dump_file)
        dump_line("nest at " + line_of(region.location()) + ", assuming " + text_of(nest.context));
      return nest;
    };
    Versions all = goal.only_expands ? plan_expansion(model_with({}), context, goal)
                                     : plan_by_increments(model_with, context, goal);
    context.allow(0);
    for (const auto &version : all)
      if (dump_file)
        dump_line(to_text(version->plan, version->nest));
    return all;
  }

  class loop *root;
  Goal goal;
  std::deque<Outline> outlines; ///< Each model adds to its own.
  IslContext context;
  Versions versions;
};

PlannedNest::Surroundings::Surroundings() : walker(std::in_place) {
  for (basic_block block : blocks_in_flow_order())
    flow_rank.emplace(block, flow_rank.size());
}

PlannedNest::PlannedNest(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
PlannedNest::PlannedNest(PlannedNest &&other) noexcept = default;
PlannedNest &PlannedNest::operator=(PlannedNest &&other) noexcept = default;
PlannedNest::~PlannedNest() = default;

Checked<PlannedNest> PlannedNest::plan(class loop *root, Surroundings &surroundings,
                                       const Goal &goal) {
  auto parts = std::make_unique<Parts>(root, goal);
  Checked<Versions> versions = unless_refused([&] { return parts->plan(surroundings); });
  if (!versions)
    return versions.refusal();
  parts->versions = std::move(*versions);
  return PlannedNest(std::move(parts));
}

std::string PlannedNest::summary() const {
  std::vector<std::string> summaries;
  for (const auto &version : parts_->versions)
    summaries.push_back(version->plan.notes.empty() ? "regenerated the loops"
                                                    : join(version->plan.notes, ", "));
  return join(summaries, "; or else ");
}

std::string PlannedNest::text() const {
  std::vector<std::string> texts;
  for (const auto &version : parts_->versions)
    texts.push_back(to_text(version->plan, version->nest));
  return join(texts, "original:\n");
}

std::vector<FastPath> PlannedNest::apply() const {
  std::vector<FastPath> paths;
  for (const auto &version : parts_->versions)
    paths.push_back(
        generate(version->nest, version->plan, parts_->goal, Region::of_loop(parts_->root)));
  return paths;
}

} // namespace ssaopt::poly
