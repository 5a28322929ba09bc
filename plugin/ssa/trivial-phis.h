// A PHI is trivial when it merges one value, or one value and itself.
//
// PHIs are passed by their results. GCC recycles a removed PHI at once but a released name only
// after the pass, so a name tells reliably that its PHI is gone.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The PHI that defines `name`, or null if there is none or it has been removed.
gphi *live_phi(tree name);

/// Makes every use of the name `from` read the name `to`. Returns the PHIs that changed.
std::vector<tree> replace_name(tree from, tree to);

/// Removes the trivial PHIs among `candidates`, and those that this makes trivial. A PHI of
/// constants stays, as does one whose removal would overlap names on an abnormal edge.
///
/// A PHI is looked at again only when a removal changed one of its arguments, and no PHI is
/// created, so this ends after at most one removal for each join block and variable.
void remove_trivial_phis(std::vector<tree> candidates);

} // namespace ssaopt
