#include "poly/codegen/library.h"

namespace ssaopt::poly {

tree call_library(Builder &builder, const char *name, tree result,
                  const std::vector<tree> &arguments) {
  std::vector<tree> types;
  auto_vec<tree> values;
  for (tree argument : arguments) {
    types.push_back(TREE_TYPE(argument));
    values.safe_push(argument);
  }
  tree callee = build_fn_decl(
      name, build_function_type_array(result, static_cast<int>(types.size()), types.data()));
  SET_DECL_ASSEMBLER_NAME(callee, DECL_NAME(callee));
  return builder.emit(gimple_build_call_vec(callee, values), result);
}

tree errno_reference(Builder &builder) {
  return build_simple_mem_ref(
      call_library(builder, "__errno_location", build_pointer_type(integer_type_node), {}));
}

void keeping_errno(Builder &builder, const std::function<void()> &code) {
  tree place = errno_reference(builder);
  tree before = builder.load(place);
  code();
  builder.store(unshare_expr(place), before);
}

} // namespace ssaopt::poly
