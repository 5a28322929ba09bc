// Takes the guards off reads that cannot fault, because the nest touches their cells in any case.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Where that holds for all of a statement but a thin border, the border becomes a statement.
void unguard_safe_reads(Nest &nest);

} // namespace ssaopt::poly
