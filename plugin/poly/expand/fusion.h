// Fuses a recurrence with the loop after it that copies its row to where the next one will read it.
// The two are then one statement, which a wavefront can run in one tile.
//
//     for (j ...) row[j] = f(row[j - 1], last[j - 1]);       for (j ...) {
//     for (j ...) last[j] = row[j];                     =>     row[j] = f(row[j - 1], last[j - 1]);
//                                                              last[j - 1] = row[j - 1]; }
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

/// Returns a phrase for each change.
std::vector<std::string> fuse_copies(Nest &nest);

} // namespace ssaopt::poly
