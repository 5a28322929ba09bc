#include "passes/silence.h"

namespace ssaopt {
namespace {

/// No source can spell it.
constexpr const char *mark = "ssaopt silenced";

bool warns(std::string_view pass) {
  constexpr std::array names{"bounds", "strlen", "uninit", "waccess", "wrestrict"};
  return std::find(names.begin(), names.end(), pass) != names.end();
}

void override_gate(void *runs, void *) {
  if (cfun && lookup_attribute(mark, DECL_ATTRIBUTES(cfun->decl)) && warns(current_pass->name))
    *static_cast<bool *>(runs) = false;
}

} // namespace

void silence_warnings_in(tree function) {
  // Most files have no fast path, and so never pay for the callback.
  if (static bool is_registered = false; !std::exchange(is_registered, true))
    register_callback("ssaopt", PLUGIN_OVERRIDE_GATE, override_gate, nullptr);
  DECL_ATTRIBUTES(function) = tree_cons(get_identifier(mark), NULL_TREE, DECL_ATTRIBUTES(function));
}

} // namespace ssaopt
