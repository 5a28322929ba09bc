#include "support/source-text.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// For code that was inlined from a system header, the place where the user called it.
location_t users_location(const gimple *stmt) {
  location_t location = gimple_location(stmt);
  for (tree scope = gimple_block(stmt);
       scope && TREE_CODE(scope) == BLOCK && in_system_header_at(location);
       scope = BLOCK_SUPERCONTEXT(scope))
    if (inlined_function_outer_scope_p(scope))
      location = LOCATION_LOCUS(BLOCK_SOURCE_LOCATION(scope));
  return location;
}

} // namespace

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
  return line_of(users_location(stmt));
}

std::string value_text(tree value) {
  if (TREE_CODE(value) == INTEGER_CST && tree_fits_shwi_p(value))
    return std::to_string(tree_to_shwi(value));
  const std::string name = source_name(value);
  return name.empty() ? dump_text(value) : name;
}

std::string operator_name(tree_code code) {
  std::string name = op_symbol_code(code);
  if (!name.contains("<<<") && !ISALPHA(name[0]))
    return name;
  name = get_tree_code_name(code);
  return name.erase(std::min(name.size(), name.rfind("_expr")));
}

std::string callee_name(const gcall *call) {
  if (gimple_call_internal_p(call))
    return internal_fn_name(gimple_call_internal_fn(call));
  tree callee = gimple_call_fndecl(call);
  return callee ? lang_hooks.decl_printable_name(callee, 0) : "indirect_call";
}

std::string describe_call(const gcall *call) {
  const bool is_direct = gimple_call_internal_p(call) || gimple_call_fndecl(call);
  return is_direct ? "the call to " + quoted(callee_name(call)) : "the indirect call";
}

location_t location_of(basic_block block) {
  const auto known = [](const gimple *stmt) {
    return stmt && !is_gimple_debug(stmt) && gimple_code(stmt) != GIMPLE_LABEL &&
           LOCATION_LOCUS(gimple_location(stmt)) > BUILTINS_LOCATION;
  };
  // An assumption that an inlined accessor states is not the loop's test.
  for (int skipped = 0; skipped < 8 && EDGE_COUNT(block->succs) == 2; ++skipped)
    if (const bool first = is_never_taken(EDGE_SUCC(block, 0));
        first || is_never_taken(EDGE_SUCC(block, 1)))
      block = EDGE_SUCC(block, first ? 1 : 0)->dest;
  if (gimple *last = final_statement(block); known(last) && is_ctrl_stmt(last))
    return users_location(last);
  for (const gimple *stmt : statements(block))
    if (known(stmt))
      return users_location(stmt);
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
