// A plugin that times edits or walks, through ssaopt or through GCC's own tools.
// Arguments: tool=ssaopt|known|gcc|gcc-all, then kind=walk, or kind=near|far|store|first-store, shape=, blocks=, edits= and
// optionally batch. With `whole`, it walks in every function, after points-to analysis, in turns
// with the tool that it names; lead=0|1 says in which functions that one goes first.
#include <valgrind/callgrind.h>

#include "graphs.h"

#include "ssaopt/alias-walk.h"
#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"

namespace {

using namespace ssaopt;
using Arguments = std::map<std::string, std::string>;

/// Fills in a function `void f (int number, int *cell)` that has only its return.
class Editor {
public:
  Editor(const Graph &graph, const std::string &kind) : graph_(graph) {
    tree parameters = DECL_ARGUMENTS(current_function_decl);
    number_ = get_or_create_ssa_default_def(cfun, parameters);
    cell_ = get_or_create_ssa_default_def(cfun, DECL_CHAIN(parameters));
    free_dominance_info(CDI_DOMINATORS);
    basic_block last = single_succ(ENTRY_BLOCK_PTR_FOR_FN(cfun));
    for (size_t i = 1; i < graph.successors.size(); ++i) {
      blocks_.push_back(create_empty_bb(last->prev_bb));
      add_bb_to_loop(blocks_.back(), last->loop_father);
    }
    blocks_.push_back(last);
    redirect_edge_succ(single_pred_edge(last), blocks_[0]);
    for (size_t i = 0; i + 1 < blocks_.size(); ++i)
      branch(blocks_[i], graph.successors[i]);
    for (const Graph::Piece &piece : graph.pieces)
      end_of(piece.last)
          .insert(
              gimple_build_assign(make_ssa_name(integer_type_node), build_simple_mem_ref(cell_)));
    for (int block : graph.storing(kind))
      end_of(block).insert(gimple_build_assign(build_simple_mem_ref(cell_), number_));
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
  }

  void time(const Arguments &arguments) {
    const std::string &kind = arguments.at("kind");
    const bool with_gcc = arguments.at("tool") == "gcc";
    const bool in_batch = arguments.contains("batch");
    const auto set_up = [&] {
      // ssaopt uses dominators if it has them, and they pay only over long distances.
      if (kind == "far" || (kind == "first-store" && !in_batch))
        calculate_dominance_info(CDI_DOMINATORS);
    };
    const auto update = [&] { with_gcc ? update_ssa(TODO_update_ssa) : memory_.commit(); };
    const auto edit = [&](const Graph::Piece &from, const Graph::Piece &to) {
      if (Graph::edits_memory(kind))
        add_store(from, with_gcc);
      else
        add_local(from, to, with_gcc);
      if (!in_batch && (with_gcc || Graph::edits_memory(kind)))
        update();
    };
    graph_.time_edits(kind, std::stoi(arguments.at("edits")), set_up, edit, update);
    verify_ssa(false, true);
  }

private:
  Point end_of(int block) const { return Point::end_of(blocks_[block]); }

  void branch(basic_block block, const std::vector<int> &targets) {
    auto_vec<tree> cases;
    for (int target : targets) {
      make_edge(block, blocks_[target], targets.size() == 1 ? EDGE_FALLTHRU : 0);
      if (targets.size() > 1)
        cases.safe_push(build_case_label(
            target == targets.back() ? NULL_TREE : build_int_cst(integer_type_node, target),
            NULL_TREE, gimple_block_label(blocks_[target])));
    }
    if (targets.size() > 1) {
      tree otherwise = cases.pop();
      Point::end_of(block).insert(gimple_build_switch(number_, otherwise, cases));
    }
  }

  void add_store(const Graph::Piece &piece, bool with_gcc) {
    gimple *store = gimple_build_assign(build_simple_mem_ref(cell_), number_);
    if (with_gcc)
      end_of(piece.arm).insert(store);
    else
      memory_.stage(end_of(piece.arm), store).value();
  }

  void add_local(const Graph::Piece &from, const Graph::Piece &to, bool with_gcc) {
    if (with_gcc) {
      tree local = create_tmp_reg(integer_type_node, "local");
      for (int block : {from.first, from.arm})
        end_of(block).insert(gimple_build_assign(local, number_));
      end_of(to.last).insert(gimple_build_assign(make_ssa_name(integer_type_node), local));
      return;
    }
    Local local(integer_type_node, "local");
    for (int block : {from.first, from.arm})
      local.write(end_of(block), number_).value();
    local.read(end_of(to.last));
  }

  const Graph &graph_;
  std::vector<basic_block> blocks_;
  tree number_;
  tree cell_;
  MemorySsa memory_;
};

void walk_to_first(AliasWalker &, gimple *load) {
  ao_ref reference;
  ao_ref_init(&reference, gimple_assign_rhs1(load));
  unsigned limit = INT_MAX;
  walk_non_aliased_vuses(
      &reference, gimple_vuse(load), true, [](ao_ref *, tree, void *) -> void * { return nullptr; },
      nullptr, nullptr, nullptr, limit, nullptr);
}

void walk_to_all(AliasWalker &, gimple *load) {
  ao_ref reference;
  ao_ref_init(&reference, gimple_assign_rhs1(load));
  walk_aliased_vdefs(
      &reference, gimple_vuse(load), [](ao_ref *, tree, void *) { return true; }, nullptr, nullptr);
}

/// In microseconds, for all loads.
double time_walks(const std::string &tool) {
  const std::map<std::string, void (*)(AliasWalker &, gimple *)> walks{
      {"gcc", walk_to_first},
      {"gcc-all", walk_to_all},
      {"known", [](AliasWalker &walker, gimple *load) { walker.known_definitions_of(load); }},
      {"ssaopt", [](AliasWalker &walker, gimple *load) { walker.definitions_of(load); }}};
  const auto walk = walks.at(tool);
  std::vector<gimple *> loads;
  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (gimple_assign_load_p(stmt) && gimple_vuse(stmt))
        loads.push_back(stmt);
  calculate_dominance_info(CDI_DOMINATORS);
  CALLGRIND_START_INSTRUMENTATION;
  const auto start = std::chrono::steady_clock::now();
  AliasWalker walker;
  for (gimple *load : loads)
    walk(walker, load);
  const std::chrono::duration<double, std::micro> elapsed =
      std::chrono::steady_clock::now() - start;
  return elapsed.count();
}

void race_walks(const Arguments &arguments) {
  const std::array tools{arguments.at("tool"), arguments.at("whole")};
  const int first = (cfun->funcdef_no + std::stoi(arguments.at("lead"))) % 2;
  std::array<double, 2> times{};
  for (int turn : {first, 1 - first})
    times.at(turn) = time_walks(tools.at(turn));
  printf("%g %g\n", times[0], times[1]);
}

class TimingPass final : public gimple_opt_pass {
public:
  explicit TimingPass(Arguments arguments)
      : gimple_opt_pass({GIMPLE_PASS, "timing", OPTGROUP_NONE, TV_NONE, PROP_ssa, 0, 0, 0, 0}, g),
        arguments_(std::move(arguments)) {}

  unsigned execute(function *) override {
    if (arguments_.contains("whole")) {
      race_walks(arguments_);
      return 0;
    }
    if (arguments_.at("kind") == "walk") {
      printf("%g\n", time_walks(arguments_.at("tool")));
    } else {
      const Graph graph(arguments_.at("shape"), std::stoi(arguments_.at("blocks")));
      Editor(graph, arguments_.at("kind")).time(arguments_);
    }
    exit(0);
  }

private:
  Arguments arguments_;
};

} // namespace

#pragma GCC visibility push(default)

int plugin_is_GPL_compatible;

int plugin_init(plugin_name_args *plugin, plugin_gcc_version *) {
  Arguments arguments;
  for (int i = 0; i < plugin->argc; ++i)
    arguments[plugin->argv[i].key] = plugin->argv[i].value ? plugin->argv[i].value : "";
  const char *anchor = arguments.contains("whole") ? "alias" : "ssa";
  register_pass_info position{new TimingPass(arguments), anchor, 1, PASS_POS_INSERT_AFTER};
  register_callback(plugin->base_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
  return 0;
}

#pragma GCC visibility pop
