#include "poly/schedule/frame.h"

namespace ssaopt::poly {

using Kind = Node::Kind;

isl::pw_aff Frame::parameter(Variable variable) const {
  return parameter_on(inside_, parameter_of(inside_.ctx(), variable));
}

Interval Frame::fix(unsigned axis, Variable counter) {
  Interval range = enter_loop(nest_, known_, band_.values(axis, inside_), counter, counter);
  inside_ = inside_.intersect(dimension_on(inside_, axis).eq_set(parameter(counter)));
  fixed_[axis] = counter;
  return range;
}

std::map<unsigned, Interval> Frame::open_box(const std::vector<unsigned> &axes,
                                             Variables &variables) {
  const isl::set around = known_;
  const isl::set slice = inside_;
  std::map<unsigned, Interval> ranges;
  for (unsigned axis : axes) {
    const auto [first, last] = corners_[axis] = {variables.add("from"), variables.add("to")};
    // No range may be expressed in another axis's corners.
    isl::set facts = around;
    ranges[axis] = enter_loop(nest_, facts, band_.values(axis, slice), first, last);
    known_ = known_.intersect(facts);
    const isl::pw_aff value = dimension_on(inside_, axis);
    inside_ =
        inside_.intersect(value.ge_set(parameter(first))).intersect(value.le_set(parameter(last)));
  }
  return ranges;
}

FromIsl Frame::in(const Box &box) const {
  std::map<Variable, Expr> values;
  for (const auto &[axis, counter] : fixed_)
    values[counter] = box[axis].first;
  for (const auto &[axis, corner] : corners_) {
    values[corner.first] = box[axis].first;
    values[corner.second] = box[axis].last;
  }
  return {nest_, known_, values};
}

/// The values that those of `points` that are in a box take on an axis.
isl::set Frame::along(unsigned axis, const isl::set &points) const {
  return values_of(points.intersect(inside_).intersect_params(known_), axis);
}

Interval Frame::occupied(const Box &box, unsigned axis) {
  auto hull = hulls_.find(axis);
  if (hull == hulls_.end()) {
    const isl::set values = simple_hull(band_.values(axis, inside_).intersect_params(known_));
    hull = hulls_.emplace(axis, simple_hull(values.gist(along(axis, inside_)))).first;
  }
  return in(box).slice(hull->second, box[axis]).range;
}

FromIsl::Slice Frame::line_of(size_t statement, const Box &box, unsigned axis) {
  auto region = regions_.find(statement);
  if (region == regions_.end()) {
    const isl::set news = band_.region(statement).gist(inside_.intersect_params(known_));
    region = regions_.emplace(statement, simple_hull(news)).first;
  }
  std::vector<Expr> point;
  for (const Interval &range : box)
    point.push_back(range.first);
  return in(box).line(region->second, point, axis,
                      has_box() ? std::optional(box[axis]) : std::nullopt);
}

/// Where other statements run, and where another access meets a cell that the kernel holds.
isl::set Frame::obstructed_points(const Kernel &kernel) const {
  isl::set points = isl::set::empty(inside_.space());
  for (const auto &other : band_.group().domains)
    if (other.first != kernel.statement)
      points = points.unite(band_.region(other.first));
  const isl::map own = band_.points(kernel.statement).intersect_range(inside_);
  const std::vector<Node> &nodes = nest_.statements[kernel.statement].nodes;
  for (size_t i = 0; i < nodes.size(); ++i)
    for (const Node &other : nodes)
      if (kernel.treatments[i].held && other.array == nodes[i].array &&
          !other.same_place(nodes[i]) &&
          (other.kind == Kind::Write || nodes[i].kind == Kind::Write)) {
        const isl::set held = own.domain().apply(*nodes[i].cells);
        points = points.unite(held.apply(other.cells->reverse()).apply(own));
      }
  return points;
}

const Frame::Room &Frame::room_for(const Kernel &kernel, unsigned inner) {
  if (const auto known = rooms_.find(kernel.statement); known != rooms_.end())
    return known->second;
  const isl::set &region = band_.region(kernel.statement);
  // The region is convex, so it holds whatever lies between its points.
  std::vector<isl::set> edges{region};
  for (const auto &[axis, ends] : corners_)
    if (axis != inner)
      for (const isl::set &side : std::exchange(edges, {}))
        for (Variable end : {ends.first, ends.second})
          edges.push_back(side.intersect(dimension_on(inside_, axis).eq_set(parameter(end))));
  const isl::set whole = along(inner, inside_);
  isl::set filled = whole;
  for (const isl::set &edge : edges)
    filled = filled.intersect(along(inner, edge));

  const isl::set obstructed = along(inner, obstructed_points(kernel));
  Room room{
      simple_hull(filled.gist(whole)), {}, !isl_set_is_box(region.get()) || !obstructed.is_empty()};
  for (const isl::basic_set &piece :
       pieces_of(without_divisions(obstructed).intersect(filled).coalesce()))
    room.obstacles.push_back(simple_hull(isl::set(piece).gist(filled)));
  return rooms_.emplace(kernel.statement, room).first->second;
}

} // namespace ssaopt::poly
