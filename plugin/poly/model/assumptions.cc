#include "poly/model/assumptions.h"

#include "poly/model/packed-rows.h"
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
      sums_.push_back({obligation, false});
      continue;
    }
    const isl::set domain = control.domain(obligation.where).intersect_params(nest.context);
    const isl::pw_aff value = nest.atoms.to_isl(*affine, domain);
    const auto rule_out = [&](const isl::set &broken) {
      nest.narrow(nest.context.subtract(broken.intersect(domain).params()));
    };
    if (obligation.least)
      rule_out(value.lt_set(constant_on(domain, *obligation.least)));
    if (obligation.most)
      rule_out(value.gt_set(constant_on(domain, *obligation.most)));
  }
  for (const auto &[where, passes] : control.checks())
    for (const Test &part : passes.conjuncts())
      if (part.is_affine(nest.atoms))
        checks_.push_back({where, part});
      else if (part.relation == Test::Relation::AtLeast)
        sums_.push_back({{part.value, where, 0, std::nullopt}, true});
      else
        refuse_as_not_linear(where);
}

RangeCheck Assumptions::range_check(const Sum &sum, const isl::set &safe) {
  const auto &[value, where, least, most] = sum.obligation;
  std::vector<isl::map> ignored;
  const std::vector<Offset> values{{value, control_.domain(where).intersect_params(safe), 1}};
  std::optional<Layout> layout = find_layout(nest_.atoms, values, ignored);
  if (!layout)
    layout = find_packed_layout(nest_.atoms, values, safe, RowEnds::MayTouch, ignored);
  if (!layout)
    refuse_as_not_linear(where);
  return {*layout, least, most, sum.is_in_source};
}

Failures Assumptions::failures_of(const Check &check, const Pending &pending,
                                  const isl::set &safe) const {
  const isl::set failing = pending.without(
      control_.where(check.passes.negated(), control_.domain(check.where)).params());
  if (safe.is_subset(failing) && !safe.is_empty())
    refuse(Reason::ControlFlow,
           "the check on " + line_of(location_of(check.where)) + " can always fail");
  return {failing.coalesce()};
}

void Assumptions::test_known(const Pending &pending) {
  if (sums_.empty() && checks_.empty())
    return;
  const isl::set safe = pending.without(nest_.context);
  for (const Check &check : std::exchange(checks_, {}))
    if (pending.affects(check))
      checks_.push_back(check);
    else
      nest_.hoisted.push_back({failures_of(check, pending, safe), safe});
  for (const Sum &sum : std::exchange(sums_, {}))
    if (pending.affects(sum.obligation.value) || pending.affects(sum.obligation.where))
      sums_.push_back(sum);
    else
      nest_.hoisted.push_back({range_check(sum, safe), safe});
}

} // namespace ssaopt::poly
