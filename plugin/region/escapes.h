// Values that leave a region whose code is being replaced.
#pragma once

#include "ssaopt/region.h"

namespace ssaopt {

/// The real uses of `output` beyond the region.
std::vector<use_operand_p> escaping_uses(const Region &region, tree output);

/// Makes `uses` of `output` read whichever of `versions` was defined last on the way to them.
void merge_versions(tree output, const std::vector<tree> &versions,
                    const std::vector<use_operand_p> &uses);

/// Tells debuggers that what the region defines is unknown beyond it.
void reset_escaping_debug_uses(const Region &region);

/// The blocks beyond the region whose immediate dominators are in it.
std::vector<basic_block> dominated_beyond(const Region &region);

void recompute_dominators(const std::vector<basic_block> &blocks);

} // namespace ssaopt
