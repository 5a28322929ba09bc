// What holds of any box of a band. The box's corners are parameters, so that isl answers each
// question once for cache blocks and register tiles alike.
#pragma once

#include "poly/schedule/arrangement.h"

namespace ssaopt::poly {

/// By axis. An axis that runs one value at a time has the same first and last.
using Box = std::vector<Interval>;

class Frame {
public:
  Frame(const Nest &nest, const Band &band)
      : nest_(nest), band_(band), inside_(universe(nest.context.ctx(), band.axes())),
        known_(band.group().known) {}

  /// Leaves one value of an axis, and returns the range of all.
  Interval fix(unsigned axis, Variable counter);

  /// Gives the other axes corners, and returns the whole range of each. Boxes must lie within
  /// those, and not be empty.
  std::map<unsigned, Interval> open_box(const std::vector<unsigned> &axes, Variables &variables);

  bool has_box() const { return !corners_.empty(); }

  /// The points of a box.
  const isl::set &inside() const { return inside_; }

  FromIsl in(const Box &box) const;

  /// The part of the box, along one axis, that may hold instances.
  Interval occupied(const Box &box, unsigned axis);

  /// Where along `axis` a statement with a convex region has instances, if the box has one value
  /// of each other axis. The result may reach beyond the box.
  FromIsl::Slice line_of(size_t statement, const Box &box, unsigned axis);

  /// Where along the inner axis a kernel may run in a box.
  struct Room {
    isl::basic_set filled; ///< Where it has an instance in each row and lane.
    std::vector<isl::basic_set> obstacles;
    bool is_ragged;
  };
  const Room &room_for(const Kernel &kernel, unsigned inner);

private:
  isl::pw_aff parameter(Variable variable) const;
  isl::set along(unsigned axis, const isl::set &points) const;
  isl::set obstructed_points(const Kernel &kernel) const;

  const Nest &nest_;
  const Band &band_;
  isl::set inside_;
  isl::set known_; ///< As for a group, and also of the corners.
  std::map<unsigned, std::pair<Variable, Variable>> corners_;
  std::map<unsigned, Variable> fixed_;
  std::map<unsigned, isl::basic_set> hulls_;
  std::map<size_t, isl::basic_set> regions_; ///< Less what holds in any box.
  std::map<size_t, Room> rooms_;
};

} // namespace ssaopt::poly
