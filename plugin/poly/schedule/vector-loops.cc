#include "poly/schedule/vector-loops.h"

namespace ssaopt::poly {
namespace {

/// `whole` runs a vector's worth of `loop`'s iterations at each step.
Code in_vectors(const Planning &planning, const Loop &loop, Tile whole) {
  const int lanes = whole.shape.lanes;
  const Variable first = planning.variables.add("first");
  const Variable last = planning.variables.add("last");
  const Variable tail = planning.variables.add("tail");
  // Lanes that run against the loop start at the last of their iterations.
  const bool is_mirrored = whole.shape.across_lanes != whole.shape.inner;
  whole.range = {Expr(first) + (is_mirrored ? lanes - 1 : 0), Expr(tail) - 1};
  Tile clipped = whole;
  clipped.slides.clear();
  clipped.range = is_mirrored ? Interval{last, last} : Interval{tail, tail};
  clipped.last_lane = Expr(last) - tail;
  const Step rest = planning.machine.masks_accesses
                        ? Step(If{Expr(tail) <= last, {clipped}, {}})
                        : Step(Loop{loop.counter, {tail, last}, 1, loop.body});
  return {Assign{first, loop.range.first}, Assign{last, loop.range.last},
          If{Expr(first) <= last,
             {Assign{tail, first + floor_divide(Interval{first, last}.length(), lanes) * lanes},
              If{Expr(first) + 1 <= tail, {whole}, {}}, rest},
             {}}};
}

bool implies(const std::vector<Node> &nodes, int test, int other) {
  return test == other || (test != Node::none && nodes[test].code == BIT_AND_EXPR &&
                           (implies(nodes, nodes[test].operands[0], other) ||
                            implies(nodes, nodes[test].operands[1], other)));
}

/// GCC skips the source's loop if such a test fails, as for a pivot that is out of reach.
int find_precondition(const std::vector<Node> &nodes, const std::vector<Treatment> &treatments) {
  for (int test = static_cast<int>(nodes.size()); test-- > 0;) {
    const Treatment &own = treatments[test];
    const auto depends = [&](const Node &node) {
      return !node.sets_errno() &&
             (node.kind != Node::Kind::Write || implies(nodes, node.guard, test));
    };
    if (nodes[test].kind == Node::Kind::Compute && !moves(own.inner) && !moves(own.rows) &&
        !moves(own.lanes) && std::ranges::all_of(nodes, depends))
      return test;
  }
  return Node::none;
}

Tile vector_tile(const StatementCost &cost, const Loop &loop, TileShape shape, Slides slides) {
  const Run &run = std::get<Run>(loop.body[0].action);
  shape.across_lanes = slides.empty() ? cost.lanes_along(shape.inner) : shape.inner;
  shape.lanes = slides.empty() ? cost.lanes() : cost.dense_lanes();
  Tile tile{run.statement, shape,          cost.treat(shape), loop.counter, loop.range,
            run.counters,  shape.rows - 1, shape.lanes - 1,   shape.lanes};
  tile.slides = std::move(slides);
  tile.extremes = cost.extremes_along(shape.inner);
  tile.totals = cost.totals_along(shape.inner);
  return tile;
}

Code rewritten(const Planning &planning, const Band &band, unsigned axis, const Loop &loop) {
  const size_t statement = std::get<Run>(loop.body[0].action).statement;
  const StatementCost cost = planning.cost_of(statement, band.group());
  const Direction direction = band.direction(statement, axis);
  const bool puzzles_gcc = cost.has_conditions() || !cost.extremes_along(direction).empty() ||
                           !cost.totals_along(direction).empty();
  if (loop.step != 1)
    return {Loop{loop.counter, loop.range, loop.step, loop.body,
                 puzzles_gcc ? LoopKind::Outer : LoopKind::Vector}};
  if (!cost.fills_vectors(direction))
    return {loop};
  Tile tile = vector_tile(cost, loop, {direction},
                          band.orders(statement, axis) ? Slides() : cost.slides(direction));
  tile.precondition = find_precondition(planning.nest.statements[statement].nodes, tile.treatments);
  const bool suits_gcc = tile.slides.empty() && tile.shape.across_lanes == direction &&
                         cost.is_contiguous(direction) && !puzzles_gcc;
  // A masked tail is far less code than GCC's, but holds up a load of its cells that follows soon.
  const bool wants_short_code = planning.machine.masks_accesses && !planning.is_heavy(statement);
  return suits_gcc && !wants_short_code ? Code{loop} : in_vectors(planning, loop, tile);
}

} // namespace

std::optional<Tile> jammed_vectors(const Planning &planning, const Band &band, unsigned axis,
                                   unsigned across, int rows, const Loop &loop) {
  const size_t statement = std::get<Run>(loop.body[0].action).statement;
  const StatementCost cost = planning.cost_of(statement, band.group());
  const Direction direction = band.direction(statement, axis);
  const Direction down = band.direction(statement, across);
  const Tile tile =
      vector_tile(cost, loop, {direction, down, {}, rows}, cost.slides(direction, down, rows));
  return tile.slides.empty() || !tile.extremes.empty() || !tile.totals.empty()
             ? std::nullopt
             : std::optional(tile);
}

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
