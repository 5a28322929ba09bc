#include "poly/schedule/vector-loops.h"

namespace ssaopt::poly {
namespace {

/// `whole` runs a vector's worth of `loop`'s iterations at each step.
Code in_vectors(const Planning &planning, const Loop &loop, Tile whole) {
  const int lanes = whole.shape.lanes;
  const Variable first = planning.variables.add("first");
  const Variable last = planning.variables.add("last");
  const Variable tail = planning.variables.add("tail");
  whole.range = {first, Expr(tail) - 1};
  whole.step = lanes;
  Tile clipped = whole;
  clipped.range = {tail, tail};
  clipped.last_lane = Expr(last) - tail;
  const Step rest = planning.machine.masks_accesses
                        ? Step(If{Expr(tail) <= last, {clipped}})
                        : Step(Loop{loop.counter, {tail, last}, 1, loop.body});
  return {Assign{first, loop.range.first}, Assign{last, loop.range.last},
          If{Expr(first) <= last,
             {Assign{tail, first + floor_divide(Interval{first, last}.length(), lanes) * lanes},
              If{Expr(first) + 1 <= tail, {whole}}, rest}}};
}

Code rewritten(const Planning &planning, const Band &band, unsigned axis, const Loop &loop) {
  const Run &run = std::get<Run>(loop.body[0].action);
  const Statement &statement = planning.nest.statements[run.statement];
  const StatementCost cost = planning.cost_of(run.statement, band.group());
  const Direction direction = band.direction(run.statement, axis);
  const bool suits_gcc =
      cost.is_contiguous(direction) &&
      std::none_of(statement.nodes.begin(), statement.nodes.end(),
                   [](const Node &node) { return TREE_CODE(node.type) == BOOLEAN_TYPE; });
  if (suits_gcc || loop.step != 1 || !cost.fills_vectors(direction))
    return {loop};
  const TileShape shape{direction, {}, direction, 1, 1, cost.lanes()};
  return in_vectors(planning, loop,
                    {run.statement,
                     shape,
                     cost.treat(shape),
                     loop.counter,
                     {},
                     run.counters,
                     0,
                     shape.lanes - 1});
}

} // namespace

Code with_vector_loops(const Planning &planning, const Band &band, unsigned axis,
                       const Code &code) {
  Code result;
  for (Step step : code) {
    if (auto *loop = std::get_if<Loop>(&step.action); loop && loop->kind == LoopKind::Vector) {
      append(result, rewritten(planning, band, axis, *loop));
      continue;
    } else if (loop) {
      loop->body = with_vector_loops(planning, band, axis, loop->body);
    } else if (auto *branch = std::get_if<If>(&step.action)) {
      for (Code *arm : {&branch->then, &branch->otherwise})
        *arm = with_vector_loops(planning, band, axis, *arm);
    }
    result.push_back(std::move(step));
  }
  return result;
}

} // namespace ssaopt::poly
