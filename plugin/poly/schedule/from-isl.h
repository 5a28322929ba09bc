// Turns isl's sets and schedules into expressions and loops.
#pragma once

#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// The isl parameter that stands for a variable of the plan.
isl::id parameter_of(isl::ctx context, Variable variable);

class FromIsl {
public:
  explicit FromIsl(const Nest &nest) : nest_(nest), known_(nest.context) {}

  /// For code that runs only where the parameters are in `known`. `values` replaces some variables.
  FromIsl(const Nest &nest, const isl::set &known, std::map<Variable, Expr> values)
      : nest_(nest), known_(known), values_(std::move(values)) {}

  /// Where the parameters are in `set`, given that they are in `known`.
  Expr condition(const isl::set &set, const isl::set &known) const;

  /// `function` at the point `dimensions`, rounded down.
  Expr value(const isl::aff &function, const std::vector<Expr> &dimensions) const;

  /// From the least member of a one-dimensional set to its greatest. Unlike `bounds`, it is safe to
  /// load from, for the parameters that are `known`.
  Interval exact_bounds(const isl::set &values, const isl::set &known) const;

  /// An interval that holds a one-dimensional set.
  Interval bounds(const isl::set &values) const;

  /// Like `bounds`, without the parts of the set that the parameters rule out. Those could add
  /// billions of idle iterations to a loop.
  Interval loop_bounds(const isl::set &values) const;

  struct Slice {
    Interval range;
    Expr exists;
  };

  /// The part of `outer` that lies in a one-dimensional `piece` without divisions.
  Slice slice(const isl::basic_set &piece, const Interval &outer) const;

  /// The values of `axis` for which `point` lies in such a piece. `outer` supplies the bounds that
  /// the piece lacks.
  Slice line(const isl::basic_set &piece, std::vector<Expr> point, unsigned axis,
             const std::optional<Interval> &outer) const;

  /// Loops that run the instances in the order of `schedule`. A loop over `vector_dimension` that
  /// holds one statement is of the `kind_for` that. The loops around it are not split into cases.
  Code loops(const isl::union_map &schedule, Variables &variables, unsigned vector_dimension,
             const std::function<LoopKind(size_t)> &kind_for) const;

private:
  class Tree;

  Expr parameter(const isl::id &id) const;
  std::vector<Slice> parts_of(const isl::set &values) const;

  const Nest &nest_;
  isl::set known_;
  std::map<Variable, Expr> values_;
};

/// The bounds of a loop over a one-dimensional set, of which each iteration takes the part from
/// `first` to `last`. Adds what holds of those to `known`, which is convex.
Interval enter_loop(const Nest &nest, isl::set &known, const isl::set &values, Variable first,
                    Variable last);

} // namespace ssaopt::poly
