// The two symbols that GCC looks for.
#include "driver/arguments.h"

#include "plugin-version.h"

namespace ssaopt {
namespace {

/// Packagers rewrite the configure line, which GCC's own check compares too.
bool is_built_for(const plugin_gcc_version &loader) {
  if (std::string_view(loader.basever) == gcc_version.basever)
    return true;
  error_at(UNKNOWN_LOCATION,
           "ssaopt was built for GCC %s, but this is GCC %s; rebuild it with %<make GCC=%> "
           "naming this compiler",
           gcc_version.basever, loader.basever);
  return false;
}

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

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *loader) {
  using namespace ssaopt;
  if (!is_built_for(*loader))
    return 1;
  static const std::string help = help_text();
  static plugin_info info{SSAOPT_VERSION, help.c_str()};
  static Request request = parse_arguments(*plugin);
  register_callback(plugin->base_name, PLUGIN_INFO, nullptr, &info);
  register_callback(plugin->base_name, PLUGIN_ATTRIBUTES, register_attributes, nullptr);
  register_passes(plugin->base_name, request);
  return 0;
}

#pragma GCC visibility pop
