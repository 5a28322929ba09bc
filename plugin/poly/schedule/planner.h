// Finds a fast order for a nest's instances, from the outside in.
//
// A group of statements is distributed into the parts that no dependence cycle ties together. A
// part that forms a band is run as one (see boxes.h). Otherwise its outermost loop that carries a
// dependence stays a loop, and the rest is planned inside it; parallel loops sink inwards.
//
// Dependences treat scalars as fully expanded. Before a scalar's uses may be pulled apart, each
// loop that it is expanded along must run around them: in strips if that loop is parallel, which
// shrinks the scalar to a window, or else one iteration at a time.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// For the statements in the source's order.
double original_cycles(Planning &planning, const std::vector<Dependence> &dependences,
                       Locality locality);

/// Plans the statements of the nest in `planning`, after splitting them where that helps.
Outcome plan_statements(Nest &nest, Planning &planning, const std::vector<Dependence> &dependences);

} // namespace ssaopt::poly
