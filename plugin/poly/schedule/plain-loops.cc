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

  const size_t main = band.heaviest();
  if (!is_simple_ || order.size() < 2 || kind_for(main) != LoopKind::Vector || !arrangement.slides)
    return;
  const std::vector<Dependence> in_plane = band.within(order.back(), order.end()[-2]);
  const std::vector<std::vector<size_t>> parts = band.group().components(in_plane);
  jams_ = parts.size() == parts_.size() &&
          std::ranges::none_of(in_plane, [](const Dependence &d) { return d.from == d.to; });
  if (jams_)
    parts_ = parts;
}

Variable PlainLoops::counter_along(unsigned axis) const {
  return planning_.variables.add(planning_.nest.outline.loops[band_.loop_along(axis)].name);
}

LoopKind PlainLoops::kind_for(size_t statement) const {
  // Beside kernels, plain loops see only slivers.
  if (arrangement_.order.empty() || !arrangement_.kernels.empty() || !band_.is_solid(statement) ||
      !std::ranges::contains(parts_, std::vector{statement}))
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
    if (axis != arrangement_.order.back() && (jams_ || !(box[axis].first == box[axis].last))) {
      const Variable counter = counter_along(axis);
      loops.push_back({counter, frame_.occupied(box, axis), 1, {}});
      box[axis] = {counter, counter};
    }
  return around_innermost(std::move(loops), box);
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
  return around_innermost(std::move(loops), box);
}

Code PlainLoops::around_innermost(std::vector<Loop> loops, const Box &box) {
  Code code;
  for (const std::vector<size_t> &part : parts_)
    append(code, jams_ ? jammed(part[0], box, loops.back().range.last) : innermost(part[0], box));
  if (jams_)
    loops.back().step = jammed_rows;
  return inside_loops(std::move(loops), std::move(code));
}

std::pair<Loop, Expr> PlainLoops::line(size_t statement, const Box &box) {
  const unsigned axis = arrangement_.order.back();
  auto [range, exists] = frame_.line_of(statement, box, axis);
  const bool is_once = range.first == range.last;
  if (frame_.has_box() && is_once)
    exists = exists && box[axis].first <= range.first && range.last <= box[axis].last;
  else if (frame_.has_box())
    range = box[axis].within(range);
  Loop loop{counter_along(axis), range, 1, {}, kind_for(statement)};
  std::vector<Expr> point;
  point.reserve(band_.axes());
  for (unsigned each = 0; each < band_.axes(); ++each)
    point.push_back(each != axis ? box[each].first : is_once ? range.first : loop.counter);
  loop.body = {Run{statement, band_.counters_at(statement, point)}};
  return {loop, exists};
}

Code PlainLoops::innermost(size_t statement, const Box &box, const Expr &skipped) {
  auto [loop, exists] = line(statement, box);
  if (loop.range.first == loop.range.last)
    return {If{exists, loop.body, {}}};
  loop.range.first = loop.range.first + skipped;
  return {If{exists, with_vector_loops(planning_, band_, arrangement_.order.back(), {loop}), {}}};
}

/// The whole vectors of a full set of rows run side by side, and then the rest row by row.
Code PlainLoops::jammed(size_t statement, Box box, const Expr &last_row) {
  const unsigned across = arrangement_.order.end()[-2];
  const Interval rows{box[across].first, box[across].first + (jammed_rows - 1)};
  const auto [top, has_top] = line(statement, box);
  box[across] = {rows.last, rows.last};
  const auto [bottom, has_bottom] = line(statement, box);
  std::optional<Tile> tile;
  if (top.kind == LoopKind::Vector && top.range.first == bottom.range.first &&
      top.range.last == bottom.range.last && !(top.range.first == top.range.last))
    tile = jammed_vectors(planning_, band_, arrangement_.order.back(), across, jammed_rows, top);

  Code code;
  Expr done = 0;
  if (tile) {
    const Variable length = planning_.variables.add("jammed");
    const Expr whole = floor_divide(top.range.length(), tile->step) * tile->step;
    tile->range.last = top.range.first + length - 1;
    code = {
        Assign{length, select(rows.last <= last_row && has_top && has_bottom, max_of(whole, 0), 0)},
        If{Expr(1) <= length, {*tile}, {}}};
    done = length;
  }
  const Variable row = counter_along(across);
  box[across] = {row, row};
  code.emplace_back(
      Loop{row, {rows.first, min_of(rows.last, last_row)}, 1, innermost(statement, box, done)});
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
