#include "poly/schedule/plain-loops.h"

#include "poly/schedule/vector-loops.h"

namespace ssaopt::poly {

PlainLoops::PlainLoops(const Planning &planning, const Band &band, const Arrangement &arrangement,
                       Frame &frame)
    : planning_(planning), band_(band), arrangement_(arrangement), frame_(frame) {
  const std::vector<unsigned> &order = arrangement.order;
  parts_ = band.group().components(band.along(order.empty() ? 0 : order.back()));
  for (const std::vector<size_t> &part : parts_)
    is_simple_ &= !order.empty() && part.size() == 1 && is_convex(band.region(part[0]));
}

Variable PlainLoops::counter_along(unsigned axis) const {
  return planning_.variables.add(planning_.nest.outline.loops[band_.loop_along(axis)].name);
}

LoopKind PlainLoops::kind_for(size_t statement) const {
  // Beside kernels, plain loops see only slivers.
  if (arrangement_.order.empty() || !arrangement_.kernels.empty() || !band_.is_solid(statement) ||
      !std::count(parts_.begin(), parts_.end(), std::vector{statement}))
    return LoopKind::Outer;
  const unsigned axis = arrangement_.order.back();
  return planning_.cost_of(statement, band_.group())
      .kind_of_loop(band_.direction(statement, axis), band_.carries(statement, axis));
}

Code PlainLoops::in(Box box) {
  if (!is_simple_)
    return through_isl(frame_.in(box));
  std::vector<Loop> loops;
  for (unsigned axis : arrangement_.order)
    if (axis != arrangement_.order.back() && !(box[axis].first == box[axis].last)) {
      const Variable counter = counter_along(axis);
      loops.push_back({counter, frame_.occupied(box, axis), 1, {}});
      box[axis] = {counter, counter};
    }
  return inside_loops(std::move(loops), innermost(box));
}

Code PlainLoops::everywhere() {
  if (!is_simple_)
    return through_isl(frame_.in({}));
  Box box(band_.axes());
  std::vector<Loop> loops;
  for (unsigned axis : arrangement_.order)
    if (axis != arrangement_.order.back()) {
      const Variable counter = counter_along(axis);
      loops.push_back({counter, frame_.fix(axis, counter), 1, {}});
      box[axis] = {counter, counter};
    }
  return inside_loops(std::move(loops), innermost(box));
}

Code PlainLoops::innermost(const Box &box) {
  const unsigned axis = arrangement_.order.back();
  Code code;
  for (const std::vector<size_t> &part : parts_) {
    auto [range, exists] = frame_.line_of(part[0], box, axis);
    const bool is_once = range.first == range.last;
    if (frame_.has_box() && is_once)
      exists = exists && box[axis].first <= range.first && range.last <= box[axis].last;
    else if (frame_.has_box())
      range = box[axis].within(range);
    Loop loop{counter_along(axis), range, 1, {}, kind_for(part[0])};
    std::vector<Expr> point;
    for (unsigned each = 0; each < band_.axes(); ++each)
      point.push_back(each != axis ? box[each].first : is_once ? range.first : loop.counter);
    loop.body = {Run{part[0], band_.counters_at(part[0], point)}};
    code.emplace_back(
        If{exists, is_once ? loop.body : with_vector_loops(planning_, band_, axis, {loop})});
  }
  return code;
}

Code PlainLoops::through_isl(const FromIsl &from) const {
  const std::vector<unsigned> &order = arrangement_.order;
  unsigned deepest = 0;
  for (const auto &entry : band_.group().domains)
    deepest = std::max(deepest, entry.second.tuple_dim());
  const isl::set &inside = frame_.inside();
  isl::union_map schedule = isl::union_map::empty(inside.ctx());
  for (size_t part = 0; part < parts_.size(); ++part)
    for (size_t statement : parts_[part]) {
      std::vector<isl::pw_aff> time;
      time.reserve(order.size() + 1);
      for (unsigned axis : order)
        time.push_back(dimension_on(inside, axis));
      time.insert(time.end() - (order.empty() ? 0 : 1),
                  constant_on(inside, static_cast<std::int64_t>(part)));
      isl::map when = band_.points(statement).apply_range(tuple_of(inside, time));
      if (parts_.size() < band_.group().domains.size())
        when = concatenated(when, original_time(planning_.nest, statement, deepest));
      schedule = schedule.unite(when);
    }
  const Code loops = from.loops(schedule, planning_.variables, band_.axes(),
                                [&](size_t statement) { return kind_for(statement); });
  return order.empty() ? loops : with_vector_loops(planning_, band_, order.back(), loops);
}

} // namespace ssaopt::poly
