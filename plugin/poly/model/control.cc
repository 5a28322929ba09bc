#include "poly/model/control.h"

#include "poly/model/zero-tests.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {

Control::Control(const Outline &outline, Atoms &atoms, Evolution &evolution, bool assumes_dense,
                 isl::ctx context)
    : outline_(outline), atoms_(atoms), evolution_(evolution), context_(context) {
  // In the order of the blocks, so that the first of several equal loads stands for them all.
  for (basic_block block : outline.blocks) {
    if (block->loop_father->header == block)
      add_bounds(outline.loop_of(block));
    for (edge e : block->succs)
      if (std::ranges::contains(outline.failures, e))
        add_check(e);
  }
  for (basic_block block : outline.blocks) {
    const LoopId loop = outline.loop_of(block);
    const bool is_header = outline.loops[loop].source->header == block;
    add_place({block, is_header});
    if (is_header)
      add_header(loop);
    for (edge e : block->succs)
      if (is_conditional(e))
        tests_[e] = block == outline.loops[loop].exit()->src
                        ? Test{bounds_[loop].stay, Test::Relation::AtLeast}
                        : evolution.test(e);
    if (assumes_dense && !of({block, false}).depends_on_data)
      if (edge always = edge_for_nonzero(block, outline, atoms, evolution);
          always && is_conditional(always) && !test(always)) {
        assumed_.push_back(always);
        for (edge e : block->succs)
          tests_[e] = Test{e == always ? 0 : -1, Test::Relation::AtLeast};
      }
  }
}

void Control::add_bounds(LoopId loop) {
  const Outline::Loop &shape = outline_.loops[loop];
  std::optional<Bounds> bounds = evolution_.bounds(loop);
  if (!bounds)
    refuse(Reason::NotAffine,
           "the loop on " + line_of(location_of(shape.source->header)) +
               (shape.exits.size() > 1
                    ? " has an early exit"
                    : " does not count to a bound that is known when it starts"));
  bounds_.push_back(std::move(*bounds));
}

void Control::add_check(edge failure) {
  const std::optional<Test> passes = evolution_.test(other_way(failure), Degree::Any);
  if (!passes)
    refuse(Reason::ControlFlow,
           "the check on " + line_of(location_of(failure->src)) + " depends on data");
  checks_.push_back({failure->src, *passes});
}

Place Control::place_in(LoopId loop, basic_block block) const {
  const LoopId inner = outline_.loop_of(block);
  if (inner == loop)
    return {block, false};
  return {outline_.loops[outline_.at_dimension(inner, outline_.dimensions(loop))].source->header,
          true};
}

std::optional<Place> Control::source_of(edge e) const {
  if (!outline_.contains(e->src))
    return std::nullopt;
  const Outline::Loop &loop = outline_.loops[outline_.loop_of(e->src)];
  return loop.is_exit(e) ? Place{loop.source->header, true} : Place{e->src, false};
}

bool Control::is_conditional(edge e) const {
  return (e->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE)) && outline_.contains(e->src) &&
         !outline_.loops[outline_.loop_of(e->src)].is_exit(e) &&
         std::none_of(begin(e->src->succs), end(e->src->succs),
                      [&](edge way) { return outline_.is_ruled_out(way); });
}

std::vector<edge> Control::edges_into(Place place) const {
  std::vector<edge> edges;
  for (edge e : place.block->preds)
    if (!(place.is_loop && e == outline_.loops[outline_.loop_of(place.block)].back) &&
        !outline_.is_earlier_exit(e))
      edges.push_back(e);
  return edges;
}

isl::set Control::where(const Test &test, const isl::set &domain) const {
  if (test.relation == Test::Relation::Both)
    return where(test.parts[1], where(test.parts[0], domain));
  if (test.relation == Test::Relation::Either)
    return where(test.parts[0], domain).unite(where(test.parts[1], domain)).coalesce();
  // A bound by a minimum is two bounds, which isl does not always recover from the two cases.
  for (const auto &[monomial, coefficient] : test.value.terms())
    if (const Atom *atom = monomial.empty() ? nullptr : &atoms_[monomial[0]];
        test.relation == Test::Relation::AtLeast && atom && atom->varies_in &&
        atom->kind == (coefficient > 0 ? Atom::Kind::Min : Atom::Kind::Max))
      return where(
          {test.value.substituted(monomial[0], atom->left), test.relation},
          where({test.value.substituted(monomial[0], atom->right), test.relation}, domain));
  const isl::pw_aff value = atoms_.to_isl(test.value, domain);
  const isl::pw_aff zero = constant_on(domain, 0);
  const isl::set holds = test.relation == Test::Relation::AtLeast ? value.ge_set(zero)
                         : test.relation == Test::Relation::Equal ? value.eq_set(zero)
                                                                  : value.ne_set(zero);
  return domain.intersect(holds).coalesce();
}

Control::Facts Control::of_edge(edge e) const {
  const std::optional<Place> source = source_of(e);
  if (!source)
    return {universe(context_, 0), false, std::nullopt};
  const Facts &from = of(*source);
  if (!is_conditional(e))
    return {from.domain, from.depends_on_data, source};
  if (!test(e))
    return {from.domain, true, std::nullopt};
  return {where(*test(e), from.domain), from.depends_on_data, std::nullopt};
}

/// Whether every path from `from`, which dominates `to`, gets there in the same iteration.
bool Control::always_reaches(Place from, Place to) const {
  const int last = outline_.rank(to.block);
  const LoopId loop = outline_.loop_of(from.block);
  const LoopId body = from.is_loop ? outline_.loops[loop].parent : loop;
  for (int rank = outline_.rank(from.block); rank < last; ++rank) {
    basic_block block = outline_.blocks[rank];
    if (!dominated_by_p(CDI_DOMINATORS, block, from.block))
      continue;
    for (edge e : block->succs)
      if (!outline_.is_ruled_out(e) &&
          (outline_.loops[body].is_exit(e) || e == outline_.loops[body].back ||
           outline_.rank(e->dest) > last || !dominated_by_p(CDI_DOMINATORS, e->dest, from.block)))
        return false;
  }
  return true;
}

void Control::add_place(Place place) {
  constexpr unsigned most_pieces = 12;
  const std::vector<edge> edges = edges_into(place);
  Facts facts = of_edge(edges[0]);
  if (edges.size() > 1 && outline_.contains(edges[0]->src)) {
    const LoopId loop = outline_.loop_of(place.block);
    const Place dominator = place_in(place.is_loop ? outline_.loops[loop].parent : loop,
                                     get_immediate_dominator(CDI_DOMINATORS, place.block));
    if (always_reaches(dominator, place)) {
      facts = {of(dominator).domain, of(dominator).depends_on_data, dominator};
    } else {
      for (size_t i = 1; i < edges.size(); ++i) {
        const Facts other = of_edge(edges[i]);
        facts = {facts.domain.unite(other.domain).coalesce(),
                 facts.depends_on_data || other.depends_on_data, std::nullopt};
      }
    }
  }
  if (facts.domain.n_basic_set() > most_pieces)
    refuse(Reason::OverBudget,
           "the conditions around " + line_of(location_of(place.block)) + " have too many cases");
  facts_.emplace(place, facts);
}

void Control::add_header(LoopId loop) {
  basic_block header = outline_.loops[loop].source->header;
  const Facts &entry = of({header, true});
  const auto &[first, stay] = bounds_[loop];
  const Polynomial counter = Polynomial::of_atom(loop);
  const isl::set started =
      where({counter - first, Test::Relation::AtLeast}, add_dimensions(entry.domain, 1));
  const isl::set domain =
      where({counter - first, Test::Relation::Equal}, started)
          .unite(where({stay.substituted(loop, counter - 1), Test::Relation::AtLeast}, started));
  facts_.emplace(Place{header, false},
                 Facts{domain.coalesce(), entry.depends_on_data, std::nullopt});
}

isl::set Control::continuing(LoopId loop) const {
  return where({bounds_[loop].stay, Test::Relation::AtLeast},
               domain(outline_.loops[loop].source->header));
}

} // namespace ssaopt::poly
