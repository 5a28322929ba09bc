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

private:
  Variable counter_along(unsigned axis) const;
  Code innermost(const Box &box);
  Code through_isl(const FromIsl &from) const;

  const Planning &planning_;
  const Band &band_;
  const Arrangement &arrangement_;
  Frame &frame_;
  std::vector<std::vector<size_t>> parts_; ///< The statements that must share an innermost loop.

  /// Whether each part is one statement on a convex region. That needs no syntax tree from isl,
  /// which would take longer than all the rest of the planning.
  bool is_simple_ = true;
};

} // namespace ssaopt::poly
