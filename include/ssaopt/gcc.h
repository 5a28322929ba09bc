// GCC's headers in an order that works. Include this, or any other ssaopt header, after the
// standard and isl headers that you need: GCC poisons names that those use.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <variant>
#include <vector>

// clang-format off
#pragma GCC visibility push(default)
#include "gcc-plugin.h"
#include "bversion.h"
#include "backend.h"
#include "target.h"
#include "rtl.h"
#include "tree.h"
#include "gimple.h"
#include "cfghooks.h"
#include "tree-pass.h"
#include "memmodel.h"
#include "ssa.h"
#include "cgraph.h"
#include "diagnostic.h"
#include "gimple-pretty-print.h"
#include "alias.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "calls.h"
#include "cfganal.h"
#include "cfgloop.h"
#include "cfgloopmanip.h"
#include "except.h"
#include "tree-eh.h"
#include "gimple-iterator.h"
#include "gimple-fold.h"
#include "gimplify.h"
#include "gimplify-me.h"
#include "gimple-walk.h"
#include "tree-cfg.h"
#include "tree-cfgcleanup.h"
#include "tree-dfa.h"
#include "tree-inline.h"
#include "tree-into-ssa.h"
#include "tree-iterator.h"
#include "tree-ssa.h"
#include "tree-ssa-loop.h"
#include "tree-ssa-loop-niter.h"
#include "attribs.h"
#include "internal-fn.h"
#include "langhooks.h"
#include "predict.h"
#include "stmt.h"
#include "value-query.h"
#include "varasm.h"
#include "context.h"
#include "pass_manager.h"
#pragma GCC visibility pop
// clang-format on

// From builtins.h and optabs-tree.h, which include headers that may not be there.
#pragma GCC visibility push(default)
unsigned get_object_alignment(tree);
tree mathfn_built_in(tree, built_in_function);
internal_fn associated_internal_fn(tree);
bool can_vec_perm_var_p(machine_mode);
bool supportable_convert_operation(tree_code, tree, tree, tree_code *);
#if BUILDING_GCC_MAJOR >= 15
bool can_vec_mask_load_store_p(machine_mode, machine_mode, bool, internal_fn * = nullptr,
                               vec<int> * = nullptr);
#elif BUILDING_GCC_MAJOR == 14
bool can_vec_mask_load_store_p(machine_mode, machine_mode, bool, internal_fn * = nullptr);
#else
bool can_vec_mask_load_store_p(machine_mode, machine_mode, bool);
#endif
#pragma GCC visibility pop

// The other differences between GCC 12 and 16. No other file tests the version.
namespace ssaopt {

/// The kind of clobber that ends a variable's life.
#if BUILDING_GCC_MAJOR >= 14
constexpr clobber_kind end_of_life = CLOBBER_STORAGE_END;
#else
constexpr clobber_kind end_of_life = CLOBBER_EOL;
#endif

/// Whether an AVX-512 masked access looks to the RTL passes like a blend with the whole vector.
constexpr bool takes_masks_for_blends = BUILDING_GCC_MAJOR < 14;

/// Whether `pow(x, 2)` ends up as `x * x`. The library's result can differ in the last bit.
inline bool multiplies_out_squares() {
  return optimize && !optimize_debug && (BUILDING_GCC_MAJOR < 16 || !flag_errno_math);
}

/// The lanes that `mask` leaves out are zero on x86, whose masked loads are the ones in use.
inline gcall *build_masked_load(tree type, tree address, tree alignment, tree mask) {
  return gimple_build_call_internal(IFN_MASK_LOAD, BUILDING_GCC_MAJOR >= 15 ? 4 : 3, address,
                                    alignment, mask, build_zero_cst(type));
}

/// Whether an `asm` input can be in a register or in memory. `outputs` are their constraints.
inline bool allows_variable(const char *input, const std::vector<const char *> &outputs) {
  bool in_memory = false;
  bool in_register = false;
  parse_input_constraint(&input, 0, 0, static_cast<int>(outputs.size()), 0, outputs.data(),
                         &in_memory, &in_register
#if BUILDING_GCC_MAJOR >= 16
                         ,
                         nullptr
#endif
  );
  return in_memory || in_register;
}

} // namespace ssaopt
