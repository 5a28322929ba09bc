#include "support/source-text.h"

#include "ssaopt/ranges.h"

namespace ssaopt {

std::string dump_text(tree node) {
  pretty_printer printer;
  dump_generic_node(&printer, node, 0, TDF_SLIM, false);
  return pp_formatted_text(&printer);
}

std::string source_name(tree node) {
  tree decl = TREE_CODE(node) == SSA_NAME ? SSA_NAME_VAR(node) : node;
  if (!decl || !DECL_P(decl) || !DECL_NAME(decl))
    return {};
  const bool invented = VAR_P(decl) && DECL_ARTIFICIAL(decl);
  return invented ? "" : IDENTIFIER_POINTER(DECL_NAME(decl));
}

std::string line_of(location_t location) {
  const int line = LOCATION_LINE(location);
  return line ? "line " + std::to_string(line) : "an unknown line";
}

std::string line_of(const gimple *stmt) {
  return line_of(gimple_location(stmt));
}

std::string describe_call(const gcall *call) {
  if (gimple_call_internal_p(call))
    return "the call to " + quoted(internal_fn_name(gimple_call_internal_fn(call)));
  if (tree callee = gimple_call_fndecl(call))
    return "the call to " + quoted(lang_hooks.decl_printable_name(callee, 0));
  return "the indirect call";
}

location_t location_of(basic_block block) {
  const auto known = [](const gimple *stmt) {
    return stmt && !is_gimple_debug(stmt) && gimple_code(stmt) != GIMPLE_LABEL &&
           LOCATION_LOCUS(gimple_location(stmt)) > BUILTINS_LOCATION;
  };
  if (gimple *last = final_statement(block); known(last) && is_ctrl_stmt(last))
    return gimple_location(last);
  for (const gimple *stmt : statements(block))
    if (known(stmt))
      return gimple_location(stmt);
  return DECL_SOURCE_LOCATION(current_function_decl);
}

std::string quoted(std::string_view text) {
  return "'" + std::string(text) + "'";
}

std::string join(const std::vector<std::string> &parts, std::string_view separator) {
  std::string text;
  for (const std::string &part : parts) {
    if (&part != &parts.front())
      text += separator;
    text += part;
  }
  return text;
}

} // namespace ssaopt
