#include <fnmatch.h>

#include "passes/pass.h"

namespace ssaopt {
namespace {

bool is_marked(tree function) {
  return lookup_attribute(exemption_attribute, DECL_ATTRIBUTES(function)) != NULL_TREE;
}

/// `-ftree-parallelize-loops` makes such a function late, from loops that have had their turn, and
/// without the debug information that a part of it would refer to.
bool is_parallelized_loop(tree function) {
  return DECL_ARTIFICIAL(function) && DECL_NAME(function) &&
         strstr(IDENTIFIER_POINTER(DECL_NAME(function)), "loopfn.");
}

} // namespace

bool Settings::covers(tree function) const {
  if (is_marked(function) || is_parallelized_loop(function))
    return false;
  const auto matches = [&](const char *name) { return fnmatch(only->c_str(), name, 0) == 0; };
  tree origin = DECL_ORIGIN(function);
  return !only || matches(lang_hooks.decl_printable_name(origin, 0)) ||
         matches(lang_hooks.decl_printable_name(origin, 1)) ||
         matches(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(function)));
}

void Settings::exempt(tree function) {
  DECL_ATTRIBUTES(function) =
      tree_cons(get_identifier(exemption_attribute), NULL_TREE, DECL_ATTRIBUTES(function));
}

bool Settings::is_exempt(const gimple *stmt) {
  for (tree scope = gimple_block(stmt); scope && TREE_CODE(scope) == BLOCK;
       scope = BLOCK_SUPERCONTEXT(scope))
    if (tree origin = block_ultimate_origin(scope); origin && TREE_CODE(origin) == FUNCTION_DECL)
      return is_marked(origin);
  return false;
}

} // namespace ssaopt
