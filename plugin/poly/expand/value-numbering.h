// Builds one statement from the nodes of several, without doing anything twice.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Appends the nodes of `later`, which has the same instances. A value that `statement` has already
/// worked out, loaded or stored is used again, and a store that nothing sees is dropped. The
/// statement needs `tidy`.
void append_statement(Statement &statement, const Statement &later);

} // namespace ssaopt::poly
