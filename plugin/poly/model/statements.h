// Cuts a nest's graph into statements.
//
// A statement recomputes the cheap values that it needs and repeats the loads that nothing has
// overwritten since, so that it depends on as little as possible. Any other value that comes from
// another loop goes through a scalar. Within one loop, effects that share such a value stay in one
// statement.
#pragma once

#include "poly/model/graph.h"

namespace ssaopt::poly {

/// Fills in `nest.statements`. Each access's `cells` maps the instances that may perform it to an
/// empty tuple, for `lay_out_arrays` to complete.
void form_statements(Nest &nest, Graph &graph, Phis style);

} // namespace ssaopt::poly
