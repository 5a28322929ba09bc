// Runs the instances in a box of a band one at a time, or in simple vector loops.
#pragma once

#include "poly/schedule/frame.h"

namespace ssaopt::poly {

class PlainLoops {
public:
  PlainLoops(const Planning &planning, const Band &band, const Arrangement &arrangement,
             Frame &frame);

  /// Statements get innermost loops of their own where the dependences allow.
  Code in(Box box);

  /// For a frame that has no box.
  Code everywhere();

  /// Of the statement's innermost loop.
  LoopKind kind_for(size_t statement) const;

  /// Whether rows run side by side.
  bool jams() const { return jams_; }

private:
  Variable counter_along(unsigned axis) const;
  Code around_innermost(std::vector<Loop> loops, const Box &box);

  /// The statement's innermost loop in a box that has one value of each other axis, and whether it
  /// runs there.
  std::pair<Loop, Expr> line(size_t statement, const Box &box);
  Code innermost(size_t statement, const Box &box, const Expr &skipped = 0);
  Code jammed(size_t statement, Box box, const Expr &last_row);
  Code through_isl(const FromIsl &from) const;

  const Planning &planning_;
  const Band &band_;
  const Arrangement &arrangement_;
  Frame &frame_;
  std::vector<std::vector<size_t>> parts_; ///< The statements that must share an innermost loop.

  /// Whether each part is one statement on a convex region. That needs no syntax tree from isl,
  /// which would take longer than all the rest of the planning.
  bool is_simple_ = true;
  bool jams_ = false;
};

} // namespace ssaopt::poly
