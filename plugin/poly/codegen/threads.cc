#include "poly/codegen/threads.h"

#include "poly/codegen/library.h"
#include "region/record.h"
#include "ssa/branch.h"
#include "ssaopt/extraction.h"

namespace ssaopt::poly {
namespace {

/// A variable that the threads share, and that starts at zero.
tree shared_word(Builder &builder, const char *name) {
  tree address = Local(unsigned_type_node, name).address();
  builder.store(TREE_OPERAND(address, 0), build_zero_cst(unsigned_type_node));
  return address;
}

tree atomically(Builder &builder, built_in_function operation, tree address, tree value) {
  return builder.emit(gimple_build_call(builtin_decl_explicit(operation), 3, address, value,
                                        build_int_cst(integer_type_node, MEMMODEL_RELAXED)),
                      unsigned_type_node);
}

void if_nonzero(Builder &builder, tree value, const std::function<void()> &then) {
  builder.when(builder.op(NE_EXPR, boolean_type_node, value, build_zero_cst(TREE_TYPE(value))),
               profile_probability::unlikely(), then);
}

/// Runs `code`, and leaves what it sets this thread's `errno` to in `error` instead. Tasks that may
/// run in any order can only set it to the same value.
void reporting_errno(Builder &builder, tree error, const std::function<void()> &code) {
  keeping_errno(builder, [&] {
    builder.store(errno_reference(builder), integer_zero_node);
    code();
    tree value = builder.convert(unsigned_type_node, builder.load(errno_reference(builder)));
    if_nonzero(builder, value,
               [&] { atomically(builder, BUILT_IN_ATOMIC_EXCHANGE_4, error, value); });
  });
}

/// How many stages each task of a pipeline has finished.
class Progress {
public:
  explicit Progress(Builder &builder) : builder_(builder) {
    tree type = build_array_type_nelts(unsigned_type_node, Stages::most_tasks * spacing / 4);
    counts_ = Local(type, "progress").address();
    builder.store(TREE_OPERAND(counts_, 0), build_constructor(type, nullptr));
  }

  /// Runs `body` once the task before has finished `stage`, and then lets the next one go on.
  void in_turn(tree task, tree stage, const std::function<void()> &body) {
    tree finished = builder_.convert(unsigned_type_node, stage);
    tree one = build_one_cst(index_type());
    builder_.when(builder_.op(GE_EXPR, boolean_type_node, task, one), profile_probability::likely(),
                  [&] { await(builder_.op(MINUS_EXPR, index_type(), task, one), finished); });
    body();
    tree more =
        builder_.op(PLUS_EXPR, unsigned_type_node, finished, build_one_cst(unsigned_type_node));
    builder_.emit(gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_STORE_4), 3,
                                    count_of(task), more,
                                    build_int_cst(integer_type_node, MEMMODEL_RELEASE)),
                  void_type_node);
  }

private:
  static constexpr std::int64_t spacing = 64; ///< Bytes; a cache line for each count.

  tree count_of(tree task) {
    tree offset =
        builder_.op(MULT_EXPR, sizetype, builder_.convert(sizetype, task), size_int(spacing));
    return builder_.op(POINTER_PLUS_EXPR, ptr_type_node, counts_, offset);
  }

  /// Yields, since the thread that it waits for may need this core.
  void await(tree task, tree stage) {
    tree place = count_of(task);
    builder_.repeat([&] {
      tree finished =
          builder_.emit(gimple_build_call(builtin_decl_explicit(BUILT_IN_ATOMIC_LOAD_4), 2, place,
                                          build_int_cst(integer_type_node, MEMMODEL_ACQUIRE)),
                        unsigned_type_node);
      tree is_early = builder_.op(LE_EXPR, boolean_type_node, finished, stage);
      builder_.when(is_early, profile_probability::unlikely(),
                    [&] { call_library(builder_, "sched_yield", integer_type_node, {}); });
      return is_early;
    });
  }

  Builder &builder_;
  tree counts_;
};

std::vector<const Node *> nodes_in(const Nest &nest, const Code &code) {
  std::set<size_t> statements;
  for_each_step(code, [&](const Step &step) {
    if (const auto *run = std::get_if<Run>(&step.action))
      statements.insert(run->statement);
    else if (const auto *tile = std::get_if<Tile>(&step.action))
      statements.insert(tile->statement);
  });
  std::vector<const Node *> nodes;
  for (size_t statement : statements)
    for (const Node &node : nest.statements[statement].nodes)
      nodes.push_back(&node);
  return nodes;
}

/// Makes the call take its arguments from one record, and returns it as a region of its own.
Region pass_through_record(gcall *call) {
  std::vector<tree> arguments;
  arguments.reserve(gimple_call_num_args(call));
  for (unsigned i = 0; i < gimple_call_num_args(call); ++i)
    arguments.push_back(gimple_call_arg(call, i));
  const Record record(arguments, "arguments");
  MemorySsa memory;
  for (unsigned i = 0; i < arguments.size(); ++i)
    memory.insert(Point::before(call), gimple_build_assign(record.field(i), arguments[i])).value();
  basic_block block = split_at(Point::before(call))->dest;
  for (unsigned i = 0; i < arguments.size(); ++i) {
    tree loaded = make_ssa_name(TREE_TYPE(record.field(i)));
    memory.insert(Point::before(call), gimple_build_assign(loaded, record.field(i))).value();
    gimple_call_set_arg(call, i, loaded);
  }
  update_stmt(call);
  return *Region::of_blocks({block});
}

} // namespace

TaskLoop emit_task_loop(Values &values, const Parallel &parallel,
                        const std::function<void()> &emit_body) {
  Builder &builder = values.builder();
  const std::vector<const Node *> nodes = nodes_in(values.nest(), parallel.body);
  const bool sets_errno = std::ranges::any_of(nodes, &Node::sets_errno);
  tree count = values.number(parallel.count);
  tree next = shared_word(builder, "next_task");
  tree error = sets_errno ? shared_word(builder, "error") : NULL_TREE;
  // A copy, so that `hand_to_threads` can change it.
  tree has_several = builder.emit(
      gimple_build_assign(NULL_TREE, values.truth(Expr(2) <= parallel.count)), boolean_type_node);
  std::optional<Progress> progress;
  if (parallel.stages)
    progress.emplace(builder);
  const auto run_task = [&] {
    if (!progress)
      return emit_body();
    builder.loop(build_zero_cst(index_type()), values.number(parallel.stages->count - 1), 1,
                 LoopKind::Outer, [&](tree stage) {
                   values.assign(parallel.stages->stage, stage);
                   progress->in_turn(values.number(parallel.task), stage, emit_body);
                 });
  };
  const auto take_tasks = [&] {
    // A single task runs on the caller, which may belong to a team of the user's.
    const auto ask_team = [&](const char *function, int if_alone) {
      tree answer =
          builder.convert(index_type(), call_library(builder, function, integer_type_node, {}));
      return builder.op(COND_EXPR, index_type(), has_several, answer,
                        build_int_cst(index_type(), if_alone));
    };
    // Each thread starts with the task of its own number, whose data it may still have in cache.
    Local task(index_type(), "task");
    builder.write(task, ask_team("omp_get_thread_num", 0));
    tree team = ask_team("omp_get_num_threads", 1);
    builder.repeat([&] {
      tree exists = builder.op(LT_EXPR, boolean_type_node, builder.read(task), count);
      values.assign(parallel.task, builder.read(task));
      builder.when(exists, profile_probability::likely(), [&] {
        run_task();
        tree taken = atomically(builder, BUILT_IN_ATOMIC_FETCH_ADD_4, next,
                                build_one_cst(unsigned_type_node));
        builder.write(
            task, builder.op(PLUS_EXPR, index_type(), team, builder.convert(index_type(), taken)));
      });
      return exists;
    });
  };

  TaskLoop loop{nullptr, nullptr, has_several};
  keeping_errno(builder, [&] {
    loop.first = builder.split()->dest;
    builder.apart([&] {
      values.with_own_buffers(
          [&] { error ? reporting_errno(builder, error, take_tasks) : take_tasks(); });
    });
    loop.last = builder.split()->src;
  });
  // The scalars that tasks write are dead now, but a masked read may still seem to need them.
  for (const Node *node : nodes)
    if (Local *local = node->kind == Node::Kind::Write ? values.register_of(*node) : nullptr)
      builder.write(*local, build_zero_cst(TREE_TYPE(local->decl())));
  if (error) {
    tree value = builder.convert(integer_type_node, builder.load(TREE_OPERAND(error, 0)));
    if_nonzero(builder, value, [&] { builder.store(errno_reference(builder), value); });
  }
  return loop;
}

std::vector<tree> hand_to_threads(Region loop, tree has_several) {
  gcc_assert(loop.boundary().outputs.empty());
  Checked<Extracted> tasks = Extractor().extract(std::move(loop), "tasks");
  if (!tasks) {
    gimple_assign_set_rhs1(SSA_NAME_DEF_STMT(has_several), boolean_false_node);
    update_stmt(SSA_NAME_DEF_STMT(has_several));
    return {};
  }
  Region unpacking = pass_through_record(tasks->call);
  const Extracted entry = *Extractor().extract(std::move(unpacking), "thread");

  MemorySsa memory;
  const Branch branch =
      add_branch(Point::before(entry.call), has_several, profile_probability::likely());
  Builder builder(branch.then, memory, gimple_location(entry.call));
  tree any = build_zero_cst(unsigned_type_node);
  call_library(builder, "GOMP_parallel", void_type_node,
               {build_fold_addr_expr(entry.function), gimple_call_arg(entry.call, 0), any, any});
  memory.commit();
  memory.move(entry.call, branch.otherwise).value();
  return {tasks->function, entry.function};
}

} // namespace ssaopt::poly
