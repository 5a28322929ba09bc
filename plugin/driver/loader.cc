// ssaopt.so, which GCC loads. It checks which GCC that is, and then loads the passes from
// ssaopt-core.so beside it. They are a library of their own for two reasons. Under another GCC
// their symbols would fail to bind before they could say why. And some GCCs export an isl of their
// own, which only RTLD_DEEPBIND keeps apart from ours.
#include <algorithm>
#include <array>
#include <dlfcn.h>
#include <string_view>

// No more than this, since other headers define things that need the running GCC's symbols.
#pragma GCC visibility push(default)
#include "gcc-plugin.h"
#pragma GCC visibility pop

#include "plugin-version.h"

namespace {

/// Packagers rewrite the rest of the configure line, so GCC's own check is too strict.
std::string_view target_of(const plugin_gcc_version &compiler) {
  constexpr std::string_view option = "--target=";
  std::string_view line = compiler.configuration_arguments;
  const size_t at = line.find(option);
  if (at == std::string_view::npos)
    return "this machine";
  line.remove_prefix(at + option.size());
  return {line.data(), std::min(line.size(), line.find(' '))};
}

/// Plain stdio, since GCC's diagnostics change between versions.
bool is_built_for(const plugin_gcc_version &loader) {
  const std::string_view built = target_of(gcc_version);
  const std::string_view running = target_of(loader);
  if (strcmp(loader.basever, gcc_version.basever) == 0 && built == running)
    return true;
  fprintf(stderr,
          "ssaopt: error: the plugin was built for GCC %s for %.*s, but this is GCC %s for %.*s; "
          "rebuild it with 'make GCC=' and this compiler's name\n",
          gcc_version.basever, static_cast<int>(built.size()), built.data(), loader.basever,
          static_cast<int>(running.size()), running.data());
  return false;
}

} // namespace

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *loader) {
  if (!is_built_for(*loader))
    return 1;
  // The loader's $ORIGIN would be the folder of a link to this file.
  Dl_info self{};
  std::array<char, PATH_MAX + sizeof "/ssaopt-core.so"> path{};
  dladdr(&gcc_version, &self);
  if (realpath(self.dli_fname, path.data()))
    strcpy(strrchr(path.data(), '/'), "/ssaopt-core.so");
  void *core = dlopen(path.data(), RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  void *start = core ? dlsym(core, "plugin_init") : nullptr;
  if (start)
    return reinterpret_cast<plugin_init_func>(start)(plugin, loader);
  fprintf(stderr, "ssaopt: error: %s\n", dlerror());
  return 1;
}

#pragma GCC visibility pop
