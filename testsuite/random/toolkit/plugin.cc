// A plugin that runs one check on each function. Arguments: tool=NAME, then seed=N.
#include "checks.h"

namespace {

using Check = unsigned (*)(checks::Random &);

class CheckPass final : public gimple_opt_pass {
public:
  CheckPass(Check check, unsigned seed)
      : gimple_opt_pass(
            {GIMPLE_PASS, "toolkit-check", OPTGROUP_NONE, TV_NONE, PROP_ssa, 0, 0, 0, 0}, g),
        check_(check), random_(seed) {}

  unsigned execute(function *) override {
    printf("checked %u\n", check_(random_));
    return TODO_cleanup_cfg;
  }

private:
  Check check_;
  checks::Random random_;
};

} // namespace

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  const std::map<std::string, Check> tools{
      {"local", checks::check_local},   {"memory", checks::check_memory},
      {"edges", checks::check_edges},   {"walk", checks::check_walk},
      {"region", checks::check_region}, {"versioning", checks::check_versioning}};
  register_pass_info position{
      new CheckPass(tools.at(plugin->argv[0].value), std::stoul(plugin->argv[1].value)), "ssa", 1,
      PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
  return 0;
}

#pragma GCC visibility pop
