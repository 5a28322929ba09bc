// Where ssaopt-core.so starts; loader.cc calls it.
#include "driver/arguments.h"

namespace ssaopt {
namespace {

void register_attributes(void *, void *) {
  const auto check_target = [](tree *node, tree name, tree, int, bool *drop) {
    *drop = TREE_CODE(*node) != FUNCTION_DECL;
    if (*drop)
      warning(OPT_Wattributes, "%qE attribute applies only to functions", name);
    return NULL_TREE;
  };
  static const attribute_spec exemption{exemption_attribute, 0,      0, true, false, false, false,
                                        check_target,        nullptr};
  register_attribute(&exemption);
}

} // namespace
} // namespace ssaopt

#pragma GCC visibility push(default)

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  using namespace ssaopt;

  static const std::string help = help_text();
  static plugin_info info{SSAOPT_VERSION, help.c_str()};
  static Request request = parse_arguments(*plugin);
  register_callback(plugin->base_name, PLUGIN_INFO, nullptr, &info);
  register_callback(plugin->base_name, PLUGIN_ATTRIBUTES, register_attributes, nullptr);
  register_passes(plugin->base_name, request);
  return 0;
}

#pragma GCC visibility pop
