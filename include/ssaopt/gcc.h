// GCC's headers in an order that works. Include this, or any other ssaopt header, after the
// standard and isl headers that you need: GCC poisons names that those use.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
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
#include <ranges>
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
#if BUILDING_GCC_MAJOR < 16
#error "ssaopt needs GCC 16"
#endif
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
bool can_vec_mask_load_store_p(machine_mode, machine_mode, bool, internal_fn * = nullptr,
                               vec<int> * = nullptr);
#pragma GCC visibility pop
