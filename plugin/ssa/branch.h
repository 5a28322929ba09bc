// Structured control flow, added at a Point. Dominators, loops and counts stay valid, and no path
// bypasses an existing definition, so SSA form needs no repair.
#pragma once

#include "ssaopt/point.h"

namespace ssaopt {

/// Ends the point's block there. Returns the edge to the new block that holds the rest.
edge split_at(Point point);

/// Where `point` is after that `split`: in the second half.
Point rest_of(Point point, edge split);

/// A new block, in no loop yet if `loop` is null.
basic_block new_block(basic_block after, class loop *loop, profile_count count);

/// Turns the fall-through edge `e` into the true arm of a test of `condition`, and adds the false
/// arm, to `otherwise`.
edge add_false_arm(edge e, tree condition, basic_block otherwise, profile_probability likelihood);

struct Branch {
  Point then;
  Point otherwise;
  Point after;
};

Branch add_branch(Point point, tree condition, profile_probability likelihood);

/// A loop that runs its body at least once: `do { body } while (test)`. The test is a placeholder
/// for the caller to fill in.
struct DoLoop {
  class loop *loop;
  Point before;
  Point body;
  gcond *test;
  Point after;
};

DoLoop add_loop_at(Point point, unsigned expected_iterations);

} // namespace ssaopt
