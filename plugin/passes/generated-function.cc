#include "passes/generated-function.h"

#include "passes/pass.h"

namespace ssaopt {
namespace {

/// No source can spell it.
constexpr const char *mark = "ssaopt silenced";

bool warns(std::string_view pass) {
  constexpr std::array names{"bounds", "strlen", "uninit", "waccess", "wrestrict"};
  return std::ranges::contains(names, pass);
}

void override_gate(void *runs, void *) {
  if (cfun && is_generated(cfun->decl) && warns(current_pass->name))
    *static_cast<bool *>(runs) = false;
}

void silence_warnings_in(tree function) {
  // Most files have no fast path, and so never pay for the callback.
  if (static bool is_registered = false; !std::exchange(is_registered, true))
    register_callback("ssaopt", PLUGIN_OVERRIDE_GATE, override_gate, nullptr);
  DECL_ATTRIBUTES(function) = tree_cons(get_identifier(mark), NULL_TREE, DECL_ATTRIBUTES(function));
}

/// Generated code has few constants, jumps or common expressions left for these to find, and only
/// its hottest loops need a register allocation of their own.
void spare_idle_passes(tree function) {
  constexpr int hottest_loops = 6;
  gcc_options options = global_options;
  for (int *flag :
       {&options.x_flag_tree_vrp, &options.x_flag_thread_jumps, &options.x_flag_tree_ccp,
        &options.x_flag_tree_dom, &options.x_flag_tree_slp_vectorize, &options.x_flag_gcse,
        &options.x_flag_gcse_after_reload, &options.x_flag_rerun_cse_after_loop,
        &options.x_flag_split_loops, &options.x_flag_tree_partial_pre, &options.x_flag_dse})
    *flag = 0;
  options.x_param_ira_max_loops_num = hottest_loops;
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) =
      build_optimization_node(&options, &global_options_set);
}

} // namespace

bool is_generated(tree function) {
  return function && lookup_attribute(mark, DECL_ATTRIBUTES(function));
}

void finish_generated(tree function) {
  Settings::exempt(function);
  silence_warnings_in(function);
  spare_idle_passes(function);
}

} // namespace ssaopt
