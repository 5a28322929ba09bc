// A band gives each instance of a group a point in one grid, so that no dependence leads backwards
// along any axis. Its axes can then run in any order, and any box of the grid can be cut into
// smaller boxes that run one after another. Updates that commute may swap places to that end.
#pragma once

#include "poly/schedule/axes.h"

namespace ssaopt::poly {

class Band {
public:
  /// A band that tells all instances of each statement apart, if one is found.
  static std::optional<Band> find(const Planning &planning, const Group &group);

  unsigned axes() const { return axes_; }
  const Group &group() const { return group_; }

  /// The statement with most instances.
  size_t heaviest() const { return heaviest_; }

  /// Whether one of the heaviest statement's axes mixes several of its loops.
  bool is_skewed() const;

  /// From a statement's instances to their points.
  const isl::map &points(size_t statement) const { return points_.at(statement); }

  const isl::set &region(size_t statement) const { return regions_.at(statement); }

  /// A statement's counters at one of its points.
  Counters counters_at(size_t statement, const std::vector<Expr> &point) const;

  /// Whether the statement's region is as thick as the band, rather than lying in a plane.
  bool is_solid(size_t statement) const { return solid_.contains(statement); }

  /// For such a statement, how its counters move along an axis.
  Direction direction(size_t statement, unsigned axis) const;

  /// The heaviest statement's loop that an axis mainly is.
  LoopId loop_along(unsigned axis) const { return direction(heaviest_, axis).begin()->first; }

  /// The dependences, between points, whose ends agree on all axes but `axis`.
  const std::vector<Dependence> &along(unsigned axis) const;

  /// The same, for all axes but two.
  std::vector<Dependence> within(unsigned axis, unsigned other) const;

  /// Whether `statement` depends on itself along `axis` alone.
  bool orders(size_t statement, unsigned axis) const;

  /// Whether it does so in a way that keeps a loop along the axis from running in vectors.
  bool carries(size_t statement, unsigned axis) const;

  /// The values that the statements' points take on `axis`, where `constraint` holds.
  isl::set values(unsigned axis, const isl::set &constraint) const;

private:
  Band(const Planning &planning, const Group &group, const Rows &rows);

  const Nest *nest_;
  Group group_;
  unsigned axes_;
  size_t heaviest_;
  std::map<size_t, isl::map> points_;
  std::map<size_t, isl::set> regions_;
  std::map<size_t, isl::multi_aff> counters_;
  std::set<size_t> solid_;
  std::vector<Dependence> dependences_;
  mutable std::map<unsigned, std::vector<Dependence>> along_;
};

} // namespace ssaopt::poly
