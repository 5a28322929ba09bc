#include "poly/model/assumptions.h"

#include "poly/model/layout.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

[[noreturn]] void refuse_as_not_linear(basic_block where) {
  refuse(Reason::NotAffine, "the arithmetic near " + line_of(location_of(where)) +
                                " is not linear in the loop counters");
}

} // namespace

Assumptions::Assumptions(Nest &nest, const Control &control,
                         const std::vector<Obligation> &obligations)
    : nest_(nest), control_(control) {
  for (const Obligation &obligation : obligations) {
    const std::optional<Polynomial> affine = nest.atoms.as_affine(obligation.value);
    if (!affine) {
      untested_.push_back({obligation, false});
      continue;
    }
    const isl::set domain = control.domain(obligation.where).intersect_params(nest.context);
    const isl::pw_aff value = nest.atoms.to_isl(*affine, domain);
    if (obligation.least)
      rule_out(value.lt_set(constant_on(domain, *obligation.least)).intersect(domain));
    if (obligation.most)
      rule_out(value.gt_set(constant_on(domain, *obligation.most)).intersect(domain));
  }
  for (const auto &[where, passes] : control.checks()) {
    for (const Test &part : passes.conjuncts())
      assume(part, where);
    if (nest.context.is_empty())
      refuse(Reason::ControlFlow,
             "the check on " + line_of(location_of(where)) + " can always fail");
  }
}

void Assumptions::rule_out(const isl::set &instances) {
  nest_.narrow(nest_.context.subtract(instances.params()));
}

void Assumptions::assume(Test test, basic_block where) {
  // A size that is not zero is greater, and so the context stays in one piece.
  if (const auto &terms = test.value.terms(); test.relation == Test::Relation::Unequal &&
                                              terms.size() == 1 &&
                                              !nest_.atoms.varies_in(test.value))
    test = {test.value * (terms.begin()->second > 0 ? 1 : -1) - 1, Test::Relation::AtLeast};
  if (test.is_affine(nest_.atoms))
    rule_out(
        control_.where(test.negated(), control_.domain(where).intersect_params(nest_.context)));
  else if (test.relation == Test::Relation::AtLeast)
    untested_.push_back({{test.value, where, 0, std::nullopt}, true});
  else
    refuse_as_not_linear(where);
}

RangeCheck Assumptions::range_check(const Sum &sum, const isl::set &context) {
  const auto &[value, where, least, most] = sum.obligation;
  std::vector<isl::map> ignored;
  const std::optional<Layout> layout = find_layout(
      nest_.atoms, {{value, control_.domain(where).intersect_params(context), 1}}, ignored);
  if (!layout)
    refuse_as_not_linear(where);
  return {*layout, least, most, sum.is_in_source};
}

void Assumptions::test_early(const isl::set &safe, const Pending &pending) {
  for (const Sum &sum : std::exchange(untested_, {}))
    if (!pending.affects(sum.obligation.value) && !pending.affects(sum.obligation.where))
      nest_.hoisted.push_back({range_check(sum, safe), safe});
    else
      untested_.push_back(sum);
}

void Assumptions::test_the_rest() {
  for (const Sum &sum : std::exchange(untested_, {}))
    nest_.range_checks.push_back(range_check(sum, nest_.context));
}

} // namespace ssaopt::poly
