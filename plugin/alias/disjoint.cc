#include "ssaopt/disjoint.h"

namespace ssaopt {

DisjointGroups::DisjointGroups() {
  // Clique 1 is for the function's own parameters, and points-to analysis rewrites it.
  if (cfun->last_clique < USHRT_MAX)
    clique_ = cfun->last_clique = std::max<unsigned short>(cfun->last_clique, 1) + 1;
}

tree DisjointGroups::mark(tree reference, unsigned short group) const {
  reference = unshare_expr(reference);
  tree base = reference;
  while (handled_component_p(base))
    base = TREE_OPERAND(base, 0);
  if (clique_ && (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF)) {
    MR_DEPENDENCE_CLIQUE(base) = clique_;
    MR_DEPENDENCE_BASE(base) = group;
  }
  return reference;
}

} // namespace ssaopt
