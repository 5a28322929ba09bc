// Makes each function count the stores that it runs, and call `report (name, count)` as it returns.
#include <ssaopt/local.h>
#include <ssaopt/memory-ssa.h>
#include <ssaopt/ranges.h>

using namespace ssaopt;

namespace {

gcall *build_report(tree count) {
  const char *name = function_name(cfun);
  tree type = build_function_type_list(void_type_node, const_ptr_type_node, long_integer_type_node,
                                       NULL_TREE);
  return gimple_build_call(build_fn_decl("report", type), 2,
                           build_string_literal(strlen(name) + 1, name), count);
}

void count_stores() {
  Local stores(long_integer_type_node, "stores");
  MemorySsa memory;
  stores
      .write(Point::start_of(ENTRY_BLOCK_PTR_FOR_FN(cfun)), build_zero_cst(long_integer_type_node))
      .value();

  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (gimple_store_p(stmt) && !gimple_clobber_p(stmt)) {
        const Point point = Point::before(stmt);
        tree more = make_ssa_name(long_integer_type_node);
        point.insert(gimple_build_assign(more, PLUS_EXPR, stores.read(point),
                                         build_one_cst(long_integer_type_node)));
        stores.write(point, more).value();
      } else if (is_a<greturn *>(stmt)) {
        const Point point = Point::before(stmt);
        memory.insert(point, build_report(stores.read(point))).value();
      }
}

class StoresPass final : public gimple_opt_pass {
public:
  StoresPass()
      : gimple_opt_pass({GIMPLE_PASS, "stores", OPTGROUP_NONE, TV_NONE, PROP_ssa, 0, 0, 0, 0}, g) {}

  unsigned execute(function *) override {
    if (std::string_view(function_name(cfun)) != "report")
      count_stores();
    return 0;
  }
};

} // namespace

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  register_pass_info position{new StoresPass, "ssa", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
  return 0;
}
