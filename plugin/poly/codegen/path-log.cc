#include "poly/codegen/path-log.h"

#include "poly/codegen/library.h"

namespace ssaopt::poly {
namespace {

tree new_static_flag() {
  tree flag =
      build_decl(UNKNOWN_LOCATION, VAR_DECL, create_tmp_var_name("said"), boolean_type_node);
  TREE_STATIC(flag) = DECL_ARTIFICIAL(flag) = DECL_IGNORED_P(flag) = true;
  varpool_node::add(flag);
  return flag;
}

} // namespace

void PathLog::say_once(Builder &builder, const std::string &event) {
  tree &flag = was_said_[event];
  flag = flag ? flag : new_static_flag();
  const expanded_location place = expand_location(nest_);
  const std::string line = std::string(place.file ? place.file : "?") + ":" +
                           std::to_string(place.line) + ": ssaopt: " + event + "\n";
  builder.when(builder.load(flag), profile_probability::very_likely(), {}, [&] {
    builder.store(flag, boolean_true_node);
    keeping_errno(builder, [&] {
      call_library(builder, "write", ssizetype,
                   {build_int_cst(integer_type_node, STDERR_FILENO),
                    build_string_literal(line.size() + 1, line.c_str()), size_int(line.size())});
    });
  });
}

} // namespace ssaopt::poly
