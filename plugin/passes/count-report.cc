#include "passes/count-report.h"

#include "passes/pass.h"

namespace ssaopt {
namespace {

enum Field : std::uint8_t { Entries, Iterations, Longest, Printed, FieldCount };

constexpr const char *label_attribute = "ssaopt loop";
constexpr const char *progress_name = "__ssaopt_count_progress";
constexpr int after_user_destructors = MAX_RESERVED_INIT_PRIORITY;

tree string_literal(const std::string &text) {
  return build_string_literal(text.size() + 1, text.c_str());
}

tree relaxed() {
  return build_int_cst(integer_type_node, MEMMODEL_RELAXED);
}

/// Keeps a name within its column and row of the report.
std::string within_cell(std::string_view text) {
  std::string result;
  for (char c : text)
    result += c == '\t' ? "\\t" : c == '\n' ? "\\n" : std::string(1, c);
  return result;
}

tree field_address(tree first_field, Field field) {
  return fold_build_pointer_plus_hwi(first_field, field * int_size_in_bytes(count_type()));
}

tree field(tree first_field, Field which) {
  return build_simple_mem_ref(field_address(first_field, which));
}

tree first_field(tree record) {
  return build1(ADDR_EXPR, build_pointer_type(count_type()),
                build4(ARRAY_REF, count_type(), record, size_zero_node, NULL_TREE, NULL_TREE));
}

tree assign(tree target, tree value) {
  return build2(MODIFY_EXPR, void_type_node, target, fold_convert(TREE_TYPE(target), value));
}

tree compare(tree_code code, tree left, tree right) {
  return build2(code, boolean_type_node, left, right);
}

tree is_zero(tree value) {
  return compare(EQ_EXPR, value, build_zero_cst(TREE_TYPE(value)));
}

tree sequence(std::initializer_list<tree> parts) {
  tree list = alloc_stmt_list();
  for (tree part : parts)
    append_to_statement_list_force(part, &list);
  return list;
}

tree when(tree condition, tree then, tree otherwise = NULL_TREE) {
  return build3(COND_EXPR, void_type_node, condition, then, otherwise);
}

tree progress_function() {
  if (symtab_node *known = symtab_node::get_for_asmname(get_identifier(progress_name)))
    return known->decl;
  tree type = build_function_type_list(void_type_node, build_pointer_type(count_type()),
                                       count_type(), count_type(), NULL_TREE);
  tree function = build_fn_decl(progress_name, type);
  SET_DECL_ASSEMBLER_NAME(function, DECL_NAME(function));
  DECL_ATTRIBUTES(function) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
  Settings::exempt(function);
  DECL_UNINLINABLE(function) = DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(function) = true;
  cgraph_node::get_create(function);
  return function;
}

/// if (trip != reported) {
///   iterations += trip - reported;
///   for (seen = 0; seen < trip;) seen = compare_and_swap (&longest, seen, trip);
/// }
void define_progress_function(tree function) {
  DECL_EXTERNAL(function) = TREE_PUBLIC(function) = false;
  TREE_STATIC(function) = DECL_IGNORED_P(function) = true;
  DECL_RESULT(function) = build_decl(UNKNOWN_LOCATION, RESULT_DECL, NULL_TREE, void_type_node);
  DECL_CONTEXT(DECL_RESULT(function)) = function;
  DECL_INITIAL(function) = make_node(BLOCK);
  BLOCK_SUPERCONTEXT(DECL_INITIAL(function)) = function;
  const auto prepend_parameter = [&](tree type) {
    tree parameter = build_decl(UNKNOWN_LOCATION, PARM_DECL, NULL_TREE, type);
    DECL_ARG_TYPE(parameter) = type;
    DECL_CONTEXT(parameter) = function;
    DECL_ARTIFICIAL(parameter) = true;
    DECL_CHAIN(parameter) = DECL_ARGUMENTS(function);
    return DECL_ARGUMENTS(function) = parameter;
  };
  tree reported = prepend_parameter(count_type());
  tree trip = prepend_parameter(count_type());
  tree record = prepend_parameter(build_pointer_type(count_type()));

  push_struct_function(function);
  tree seen = create_tmp_var(count_type());
  tree add = build_call_expr(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_ADD_8), 3,
                             field_address(record, Iterations),
                             build2(MINUS_EXPR, count_type(), trip, reported), relaxed());
  tree load = build_call_expr(builtin_decl_explicit(BUILT_IN_ATOMIC_LOAD_8), 2,
                              field_address(record, Longest), relaxed());
  tree swap = build_call_expr(builtin_decl_explicit(BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_8), 3,
                              field_address(record, Longest), seen, trip);
  tree raise = build1(LOOP_EXPR, void_type_node,
                      sequence({build1(EXIT_EXPR, void_type_node, compare(GE_EXPR, seen, trip)),
                                assign(seen, swap)}));
  DECL_SAVED_TREE(function) =
      when(compare(NE_EXPR, trip, reported), sequence({add, assign(seen, load), raise}));
  pop_cfun();
  gimplify_function_tree(function);
  cgraph_node::add_new_function(function, false);
}

tree call_library(const char *name, tree result, std::initializer_list<tree> arguments,
                  size_t fixed = ~size_t{0}) {
  std::vector<tree> values(arguments);
  std::vector<tree> types;
  for (size_t i = 0; i < std::min(fixed, values.size()); ++i)
    types.push_back(TREE_TYPE(values[i]));
  const int count = static_cast<int>(types.size());
  tree type = fixed == ~size_t{0} ? build_function_type_array(result, count, types.data())
                                  : build_varargs_function_type_array(result, count, types.data());
  return build_call_expr_loc_array(UNKNOWN_LOCATION, build_fn_decl(name, type),
                                   static_cast<int>(values.size()), values.data());
}

/// Each translation unit writes its rows. The first in a process starts the file afresh, and tells
/// the others through the environment, which unlike a symbol reaches every loaded library.
tree build_report(const std::vector<tree> &records) {
  tree text_type = const_ptr_type_node;
  const auto getenv = [&](const char *name) {
    return call_library("getenv", text_type, {string_literal(name)});
  };
  const auto choose = [&](tree condition, tree then, tree otherwise) {
    return build3(COND_EXPR, text_type, condition, fold_convert(text_type, then),
                  fold_convert(text_type, otherwise));
  };
  const char *started = "SSAOPT_COUNTS_STARTED";
  tree chosen = save_expr(getenv("SSAOPT_COUNTS"));
  tree path = save_expr(choose(is_zero(chosen), string_literal("ssaopt.counts"), chosen));
  tree is_first = save_expr(is_zero(getenv(started)));
  tree file = save_expr(call_library(
      "fopen", ptr_type_node, {path, choose(is_first, string_literal("w"), string_literal("a"))}));
  const auto print = [&](std::initializer_list<tree> arguments) {
    return call_library("fprintf", integer_type_node, arguments, 2);
  };

  tree heading = string_literal("loop\tfunction\tentries\titerations\tlongest\n");
  tree mark = call_library("setenv", integer_type_node,
                           {string_literal(started), string_literal("1"), integer_one_node});
  tree rows = sequence({when(is_first, sequence({mark, print({file, heading})}))});
  for (tree record : records) {
    tree label = TREE_VALUE(lookup_attribute(label_attribute, DECL_ATTRIBUTES(record)));
    const auto count = [&](Field which) { return field(first_field(record), which); };
    tree row = print({file, string_literal("%s\t%llu\t%llu\t%llu\n"),
                      string_literal(TREE_STRING_POINTER(TREE_VALUE(label))), count(Entries),
                      count(Iterations), count(Longest)});
    tree once = sequence({assign(count(Printed), integer_one_node), row});
    append_to_statement_list_force(when(is_zero(count(Printed)), once), &rows);
  }
  append_to_statement_list_force(call_library("fclose", integer_type_node, {file}), &rows);
  return when(is_zero(file), call_library("perror", void_type_node, {path}), rows);
}

} // namespace

tree loop_record(location_t location, unsigned ordinal) {
  const expanded_location place = expand_location(location);
  const char *file = place.file ? place.file : main_input_filename;
  const std::unique_ptr<char, void (*)(void *)> path(lrealpath(file), free);
  const std::string line = ":" + std::to_string(place.line);
  const std::string identity =
      path.get() + line + ":" + std::to_string(place.column) + ":" + std::to_string(ordinal);
  tree name = get_identifier(
      ("__ssaopt_count_" + std::to_string(std::hash<std::string>()(identity))).c_str());
  if (symtab_node *known = symtab_node::get_for_asmname(name))
    return known->decl;

  tree record =
      build_decl(location, VAR_DECL, name, build_array_type_nelts(count_type(), FieldCount));
  SET_DECL_ASSEMBLER_NAME(record, name);
  TREE_STATIC(record) = TREE_PUBLIC(record) = TREE_ADDRESSABLE(record) = true;
  DECL_ARTIFICIAL(record) = DECL_IGNORED_P(record) = DECL_VISIBILITY_SPECIFIED(record) = true;
  DECL_VISIBILITY(record) = VISIBILITY_HIDDEN;
  SET_DECL_ALIGN(record, 64);
  DECL_USER_ALIGN(record) = true;
  DECL_INITIAL(record) = build_zero_cst(TREE_TYPE(record));
  const std::string label =
      within_cell(file) + line + "\t" +
      within_cell(lang_hooks.decl_printable_name(DECL_ORIGIN(current_function_decl), 0));
  DECL_ATTRIBUTES(record) =
      tree_cons(get_identifier(label_attribute),
                build_tree_list(NULL_TREE, build_string(label.size(), label.c_str())), NULL_TREE);
  make_decl_one_only(record, name);
  varpool_node::finalize_decl(record);
  varpool_node::get(record)->externally_visible = true;
  return record;
}

gcall *build_entry_call(tree record) {
  return gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_FETCH_ADD_8), 3,
                           first_field(record), build_one_cst(count_type()), relaxed());
}

gcall *build_progress_call(tree record, tree trip, tree reported) {
  return gimple_build_call(progress_function(), 3, first_field(record), trip, reported);
}

void finish_count() {
  std::vector<tree> records;
  varpool_node *variable;
  FOR_EACH_VARIABLE (variable)
    if (lookup_attribute(label_attribute, DECL_ATTRIBUTES(variable->decl)))
      records.push_back(variable->decl);
  if (records.empty())
    return;
  const auto place = [](tree record) {
    const expanded_location where = expand_location(DECL_SOURCE_LOCATION(record));
    return std::tuple(std::string_view(where.file ? where.file : ""), where.line, where.column,
                      DECL_UID(record));
  };
  std::ranges::sort(records, [&](tree a, tree b) { return place(a) < place(b); });
  define_progress_function(progress_function());
  cgraph_build_static_cdtor('D', build_report(records), after_user_destructors);
}

} // namespace ssaopt
