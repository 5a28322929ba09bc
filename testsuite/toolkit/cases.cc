// A plugin for cases-test.py: each function's name picks the edit to try on it.
#include "ssaopt/alias-walk.h"
#include "ssaopt/disjoint.h"
#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/promotion.h"
#include "ssaopt/ranges.h"

namespace {

using namespace ssaopt;

std::vector<gimple *> find_all(bool (*is_wanted)(const gimple *)) {
  std::vector<gimple *> found;
  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (is_wanted(stmt))
        found.push_back(stmt);
  return found;
}

template <class T>
void say(const char *what, const Checked<T> &result) {
  printf("%s: %s\n", what, result ? "done" : name_of(result.refusal().reason));
}

int count_virtual_phis() {
  const std::vector<basic_block> blocks = all_blocks();
  return static_cast<int>(std::count_if(blocks.begin(), blocks.end(), get_virtual_phi));
}

/// The loop's store moves below the loop. Its PHI then merges one value, the PHI of the branch
/// above, which is not new.
void simplifies_to_old_phi() {
  MemorySsa memory;
  gimple *store = find_all(gimple_store_p).back();
  const int before = count_virtual_phis();
  memory.move(store, Point::start_of(single_pred(EXIT_BLOCK_PTR_FOR_FN(cfun)))).value();
  printf("phis: %d then %d, %zu new\n", before, count_virtual_phis(),
         memory.inserted_phis().size());
}

void misuse() {
  Local local(integer_type_node, "number");
  MemorySsa memory;
  const Point start = Point::start_of(ENTRY_BLOCK_PTR_FOR_FN(cfun));
  say("another type", local.write(start, build_one_cst(double_type_node)));
  say("bare local",
      memory.insert(start, gimple_build_assign(make_ssa_name(integer_type_node), local.decl())));
  say("placed twice", memory.insert(start, find_all(gimple_store_p)[0]));
  say("used result", memory.remove(find_all(gimple_assign_load_p)[0]));
  say("after return", Point::after(final_statement(single_pred(EXIT_BLOCK_PTR_FOR_FN(cfun)))));
  for (basic_block block : all_blocks())
    for (edge e : block->preds)
      if (e->flags & EDGE_ABNORMAL) {
        say("on abnormal", Point::on(e));
        return say("remove abnormal", memory.remove_edge(e));
      }
}

/// Copies `*q` to `*p` ahead of the load of `*q`, and asks what that load sees.
void disjoint() {
  gimple *load = find_all(gimple_assign_load_p)[0];
  tree p = get_or_create_ssa_default_def(cfun, DECL_ARGUMENTS(current_function_decl));
  const DisjointGroups groups;
  MemorySsa()
      .insert(Point::before(load),
              gimple_build_assign(groups.mark(build_simple_mem_ref(p), 0), integer_one_node))
      .value();
  for (tree reference : {gimple_assign_rhs1(load), groups.mark(gimple_assign_rhs1(load), 1)})
    printf("sees: %s\n",
           name_of(AliasWalker().definitions_of(reference, gimple_vuse(load)).definitions[0].kind));
}

void promoted() {
  tree reference = gimple_assign_lhs(find_all(gimple_store_p)[0]);
  class loop *loop = current_loops->tree_root->inner;
  const Checked<> result = promote(Region::of_loop(loop), reference);
  say(function_name(cfun), result);
  for (gimple *store : find_all(gimple_store_p))
    if (result && gimple_bb(store)->loop_father == loop)
      puts("a store is left");
}

class CasePass final : public gimple_opt_pass {
public:
  CasePass()
      : gimple_opt_pass({GIMPLE_PASS, "cases", OPTGROUP_NONE, TV_NONE, PROP_ssa, 0, 0, 0, 0}, g) {}

  unsigned execute(function *) override {
    const std::map<std::string, void (*)()> cases{{"simplifies", simplifies_to_old_phi},
                                                  {"misuse", misuse},
                                                  {"disjoint", disjoint},
                                                  {"promote", promoted}};
    for (const auto &[prefix, edit] : cases)
      if (std::string_view(function_name(cfun)).starts_with(prefix))
        edit();
    return 0;
  }
};

} // namespace

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  register_pass_info position{new CasePass, "ssa", 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
  return 0;
}
