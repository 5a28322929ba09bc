#include "poly/codegen/generate.h"

#include "poly/codegen/instance.h"
#include "poly/codegen/path-log.h"
#include "poly/codegen/threads.h"
#include "poly/codegen/tile.h"
#include "ssaopt/versioning.h"

namespace ssaopt::poly {
namespace {

/// The blocks from `first` to `last`, short of `fallback`.
Region region_between(basic_block first, basic_block last, basic_block fallback) {
  std::vector<basic_block> blocks{first};
  std::unordered_set<basic_block> seen{first};
  for (size_t next = 0; next < blocks.size(); ++next)
    for (edge e : blocks[next]->succs)
      if (blocks[next] != last && e->dest != fallback && seen.insert(e->dest).second)
        blocks.push_back(e->dest);
  return *Region::of_blocks(std::move(blocks));
}

/// The scalar that `output` ends in. Once a nest has a fast path, copies of its results escape.
int scalar_behind(const Nest &nest, tree output) {
  for (const auto &[name, scalar] : nest.results)
    if (name == output)
      return scalar;
  gcc_assert(gimple_assign_ssa_name_copy_p(SSA_NAME_DEF_STMT(output)));
  return scalar_behind(nest, gimple_assign_rhs1(SSA_NAME_DEF_STMT(output)));
}

/// Where the generator has put the fast path: the body and the end of the guard.
struct Generated {
  basic_block first = nullptr;
  basic_block last = nullptr;
  std::vector<TaskLoop> task_loops;
};

class Generator {
public:
  Generator(const Nest &nest, const Plan &plan, const Goal &goal, Versioning &versioning,
            const std::vector<tree> &results, location_t location)
      : log_(goal.logs_paths ? std::optional(PathLog(location)) : std::nullopt),
        versioning_(versioning), builder_(versioning.guard(), versioning.memory(), location),
        values_(nest, plan, builder_) {
    // All but the size test belongs to the fast path, where it costs small nests no registers.
    const auto rest =
        std::ranges::find_if(plan.guard | std::views::reverse, &Step::is_size_test).base();
    emit(Code(plan.guard.begin(), rest));
    generated_.first = builder_.split()->dest;
    values_.declare_registers();
    emit(Code(rest, plan.guard.end()));
    (*this)(Require{1, "its addresses overflow"});
    builder_.move_to(versioning.replacement());
    if (log_)
      log_->say_once(builder_, "the new loops ran");
    values_.start_body();
    emit(plan.body);
    values_.end_buffers();
    generated_.last = builder_.split()->src;
    for (tree output : results) {
      tree result = values_.result(scalar_behind(nest, output));
      versioning.supply(output, builder_.convert(TREE_TYPE(output), result)).value();
    }
  }

  Generated generated() const { return generated_; }

  void operator()(const Assign &assign) {
    values_.assign(assign.variable, values_.number(assign.value));
  }
  void operator()(const Run &run) { emit_instance(values_, run); }
  void operator()(const Tile &tile) { emit_tile(values_, tile); }
  void operator()(const Hoist &hoist) { values_.hoist(hoist.source); }
  void operator()(const Define &define) { values_.define(define); }
  void operator()(const Tabulate &table) { values_.tabulate(*table.rotation); }

  void operator()(const Allocate &allocate) {
    tree heap = values_.allocate(allocate.bytes);
    require(builder_.op(NE_EXPR, boolean_type_node, heap, null_pointer_node), "the heap is full");
  }

  void operator()(const Loop &loop) {
    tree first = values_.number(loop.range.first);
    builder_.loop(first, values_.number(loop.range.last), loop.step, loop.kind, [&](tree counter) {
      values_.assign(loop.counter, counter);
      emit(loop.body);
    });
  }

  void operator()(const Parallel &parallel) {
    generated_.task_loops.push_back(
        emit_task_loop(values_, parallel, [&] { emit(parallel.body); }));
  }

  void operator()(const If &branch) {
    builder_.when(
        values_.truth(branch.condition),
        branch.is_rare ? profile_probability::unlikely() : profile_probability::likely(),
        [&] { emit(branch.then); }, [&] { emit(branch.otherwise); });
  }

  /// Each part of a conjunction gets its own branch, so a small nest leaves at the first.
  void operator()(const Require &test) {
    if (test.condition.op == Expr::Op::And) {
      for (const Expr &part : test.condition.operands)
        (*this)(Require{part, test.failure, test.is_size_test});
      return;
    }
    tree holds = values_.truth(test.condition);
    if (tree overflow = values_.take_overflow(); !integer_zerop(overflow))
      holds = builder_.op(BIT_AND_EXPR, boolean_type_node, holds,
                          builder_.op(BIT_NOT_EXPR, boolean_type_node, overflow));
    if (!integer_onep(holds))
      require(holds, test.failure,
              test.is_size_test ? profile_probability::unlikely()
                                : profile_probability::very_likely());
  }

private:
  void require(tree holds, const std::string &failure,
               profile_probability likelihood = profile_probability::very_likely()) {
    if (log_)
      builder_.when(holds, likelihood, {},
                    [&] { log_->say_once(builder_, "the original loops ran: " + failure); });
    versioning_.require(holds, likelihood);
  }

  void emit(const Code &code) {
    for (const Step &step : code)
      std::visit(*this, step.action);
  }

  std::optional<PathLog> log_;
  Versioning &versioning_;
  Builder builder_;
  Values values_;
  Generated generated_;
};

} // namespace

FastPath generate(const Nest &nest, const Plan &plan, const Goal &goal, Region region) {
  const location_t location = region.location();
  const std::vector<tree> results = nest.outline.results();
  Versioning versioning = std::move(*Versioning::open(region, nest.outline.loops[0].exit()));
  const Generated code = Generator(nest, plan, goal, versioning, results, location).generated();
  versioning.commit();
  std::vector<tree> functions;
  for (const auto &[first, last, has_several] : code.task_loops)
    for (tree function : hand_to_threads(region_between(first, last, nullptr), has_several))
      functions.push_back(function);
  return {region_between(code.first, code.last, versioning.fallback()), std::move(region),
          functions};
}

} // namespace ssaopt::poly
