// When each part of a nest runs.
//
// Within one loop's body, an inner loop counts as a single place beside the body's own blocks, so
// each body is acyclic. A test that is affine narrows the domains below it. Any other test leaves
// them as they are and makes the places below it depend on data.
#pragma once

#include "poly/model/evolution.h"

namespace ssaopt::poly {

struct Place {
  basic_block block;
  bool is_loop; ///< The whole loop that `block` heads, as seen from outside.

  bool operator<(const Place &other) const {
    return std::pair(block->index, is_loop) < std::pair(other.block->index, other.is_loop);
  }
};

/// A test that stops the program, or throws, unless it `passes`. That need not be affine.
struct Check {
  basic_block where;
  Test passes;
};

class Control {
public:
  struct Facts {
    isl::set domain; ///< The iterations in which it runs, or if it depends on data, may run.
    bool depends_on_data;
    std::optional<Place> same_as; ///< An earlier place that runs exactly when this one does.
  };

  Control(const Outline &outline, Atoms &atoms, Evolution &evolution, bool assumes_dense,
          isl::ctx context);

  const Facts &of(Place place) const { return facts_.at(place); }
  const isl::set &domain(basic_block block) const { return of({block, false}).domain; }

  /// The edges into `place` from its own loop's body.
  std::vector<edge> edges_into(Place place) const;

  /// The place that `e` leaves from; nothing for the edge into the nest.
  std::optional<Place> source_of(edge e) const;

  /// Whether `e` is taken only sometimes when its source place runs.
  bool is_conditional(edge e) const;

  /// For a conditional edge, its affine test if it has one.
  const std::optional<Test> &test(edge e) const { return tests_.at(e); }

  Facts of_edge(edge e) const;
  isl::set where(const Test &test, const isl::set &domain) const;

  /// The edges that are taken to be always taken; see zero-tests.h.
  const std::vector<edge> &assumed() const { return assumed_; }

  const std::vector<Check> &checks() const { return checks_; }

  const Bounds &bounds(LoopId loop) const { return bounds_[loop]; }

  /// The iterations of `loop` that go on to another.
  isl::set continuing(LoopId loop) const;

private:
  Place place_in(LoopId loop, basic_block block) const;
  bool always_reaches(Place from, Place to) const;
  void add_bounds(LoopId loop);
  void add_check(edge failure);
  void add_place(Place place);
  void add_header(LoopId loop);

  const Outline &outline_;
  Atoms &atoms_;
  Evolution &evolution_;
  isl::ctx context_;
  std::map<Place, Facts> facts_;
  std::unordered_map<edge, std::optional<Test>> tests_;
  std::vector<Bounds> bounds_;
  std::vector<edge> assumed_;
  std::vector<Check> checks_;
};

} // namespace ssaopt::poly
