#include "poly/isl.h"

#include "poly/codegen/generate.h"
#include "poly/expand/onto-elements.h"
#include "poly/model/build.h"
#include "poly/planned-nest.h"
#include "poly/schedule/planner.h"
#include "ssaopt/ranges.h"
#include "ssaopt/versioning.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

// In isl's operations, of which it does some ten million a second.
constexpr unsigned long model_budget = 1'000'000;
constexpr unsigned long plan_budget = 3'000'000;

} // namespace

struct PlannedNest::Parts {
  explicit Parts(Outline shape) : outline(std::move(shape)) {}

  Outline outline;
  IslContext context;
  std::optional<Nest> nest;
  Plan plan;
};

PlannedNest::Surroundings::Surroundings() : walker(std::in_place) {
  for (basic_block block : blocks_in_flow_order())
    flow_rank.emplace(block, flow_rank.size());
}

PlannedNest::PlannedNest(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
PlannedNest::PlannedNest(PlannedNest &&other) noexcept = default;
PlannedNest &PlannedNest::operator=(PlannedNest &&other) noexcept = default;
PlannedNest::~PlannedNest() = default;

Checked<PlannedNest> PlannedNest::plan(class loop *root, Surroundings &surroundings, bool force) {
  std::unique_ptr<Parts> parts;
  try {
    parts = std::make_unique<Parts>(Outline(root, surroundings.flow_rank));
    Region region = Region::of_loop(root);
    if (Checked<> possible = Versioning::check(region); !possible)
      return possible.refusal();
    if (region.entries().size() > 1) {
      region.split_header().value();
      surroundings.walker.emplace();
    }

    parts->context.allow(model_budget);
    Nest &nest = parts->nest.emplace(build_model(parts->outline, region.boundary().outputs,
                                                 *surroundings.walker, parts->context.get()));
    dump_line("nest at " + line_of(region.location()) + ", assuming " + text_of(nest.context));
    const std::vector<std::string> expansions = map_scalars_onto_elements(nest);
    dump_model(nest);

    parts->context.allow(plan_budget);
    parts->plan = plan_nest(nest, force);
    parts->plan.notes.insert(parts->plan.notes.begin(), expansions.begin(), expansions.end());
    if (dump_file)
      dump_line(to_text(parts->plan, nest));
    parts->context.allow(0);
    return PlannedNest(std::move(parts));
  } catch (const Refusal &refusal) {
    return refusal;
  } catch (const isl::exception &failure) {
    dump_line(std::string("isl: ") + failure.what());
    return Refusal{Reason::OverBudget, "it is too complex to analyse within the budget"};
  }
}

std::string PlannedNest::summary() const {
  return parts_->plan.notes.empty() ? "regenerated the loops" : join(parts_->plan.notes, ", ");
}

Region PlannedNest::apply() const {
  return generate(*parts_->nest, parts_->plan, Region::of_loop(parts_->outline.loops[0].source));
}

} // namespace ssaopt::poly
