// Accesses as they happen in a nest, for the transformations that move them.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// A statement's position and a node's index: the order of events in one iteration of a loop.
using Moment = std::pair<int, int>;

struct Event {
  Statement *statement;
  int index;

  Node &node() const { return statement->nodes[index]; }
  const isl::map &cells() const { return *node().cells; }
  Moment moment() const { return {statement->position, index}; }
  bool writes() const { return node().kind == Node::Kind::Write; }
};

/// In the source's order.
std::vector<Event> events_in(Statement &statement);
std::vector<Event> events_on(Nest &nest, int array);

/// A map from the instances of `own` as linear functions of its counters, if it is one.
std::optional<std::vector<Polynomial>> as_polynomials(const Nest &nest, const Statement &own,
                                                      const isl::map &map);

/// Whether a write stores what its statement has read there, with no write in between.
bool copies_itself(const Event &write);

/// Adds a statement after those that are not later. It needs `tidy` for its name.
void insert_in_order(Nest &nest, Statement statement);

/// Returns the node's index.
int append(std::vector<Node> &nodes, Node node);

/// A node that has `value` in `type`.
int converted(std::vector<Node> &nodes, int value, tree type);

/// Leaves a node that `tidy` removes.
void erase(const Event &write);

} // namespace ssaopt::poly
