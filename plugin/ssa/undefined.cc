#include "ssa/undefined.h"

namespace ssaopt {
namespace {

void start_at_zero(tree name) {
  set_ssa_default_def(cfun, SSA_NAME_VAR(name), NULL_TREE);
  gsi_insert_on_edge_immediate(single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun)),
                               gimple_build_assign(name, build_zero_cst(TREE_TYPE(name))));
}

} // namespace

void zero_uninitialised(std::vector<tree> names) {
  for (std::unordered_set<tree> seen; !names.empty();) {
    tree name = names.back();
    names.pop_back();
    if (TREE_CODE(name) != SSA_NAME || !seen.insert(name).second)
      continue;
    if (const auto *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(name)))
      for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
        names.push_back(gimple_phi_arg_def(phi, i));
    else if (SSA_NAME_IS_DEFAULT_DEF(name) && ssa_undefined_value_p(name) &&
             !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
      start_at_zero(name);
  }
}

} // namespace ssaopt
