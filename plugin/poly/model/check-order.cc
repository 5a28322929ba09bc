#include "poly/model/check-order.h"

namespace ssaopt::poly {

const Check *CheckOrder::ahead_of(const std::vector<basic_block> &blocks) const {
  return first_undecided([&](const Check &check) {
    return std::ranges::none_of(blocks,
                                [&](basic_block block) { return comes_first(block, check.where); });
  });
}

const Check *CheckOrder::ahead_of(const Width &width) const {
  return control_.checks().empty() || stays_in_table(width)
             ? nullptr
             : first_undecided([](const Check &) { return true; });
}

const Check *CheckOrder::first_undecided(const std::function<bool(const Check &)> &matters) const {
  for (const Check &check : control_.checks())
    if (pending_.affects(check) && matters(check))
      return &check;
  return nullptr;
}

/// Whether `block` has always run by the time that `other` ends.
bool CheckOrder::comes_first(basic_block block, basic_block other) const {
  if (dominated_by_p(CDI_DOMINATORS, other, block))
    return true;
  if (control_.of({block, false}).depends_on_data)
    return false;
  const unsigned shared =
      outline_.dimensions(outline_.common_loop(outline_.loop_of(block), outline_.loop_of(other)));
  const isl::set rounds = first_dimensions(control_.domain(other), shared)
                              .intersect_params(pending_.without(nest_.context));
  const auto precede =
      outline_.rank(block) < outline_.rank(other) ? isl_set_lex_le_set : isl_set_lex_lt_set;
  return rounds.is_subset(
      isl::manage(
          precede(first_dimensions(control_.domain(block), shared).release(), rounds.copy()))
          .range());
}

/// Whether the source keeps the rows of a table short of its end, which it subtracts the start
/// from. They then lie in one object, whatever check fails on the way through them.
bool CheckOrder::stays_in_table(const Width &width) const {
  const Atoms &atoms = nest_.atoms;
  const AtomId start = *atoms.base_of(atoms[width.bytes.terms().begin()->first[0]].left);
  const auto limits_rows = [&](const Test &test) {
    std::set<AtomId> used;
    test.collect(atoms, used);
    return test.relation == Test::Relation::AtLeast && used.contains(start) &&
           atoms.varies_in(test.value) == only(width.loop);
  };
  return limits_rows({control_.bounds(width.loop).stay, Test::Relation::AtLeast}) ||
         std::ranges::any_of(control_.checks(), [&](const Check &check) {
           return check.where != width.where && limits_rows(check.passes) &&
                  dominated_by_p(CDI_DOMINATORS, width.where, check.where) &&
                  !pending_.affects(check);
         });
}

} // namespace ssaopt::poly
