// Runs a plan's tasks on libgomp's threads.
//
// The tasks first become a loop that takes the next one from a shared counter, which is right for
// any number of threads. Once the function is in SSA form again, the extractor moves that loop out.
#pragma once

#include "poly/codegen/values.h"
#include "ssaopt/region.h"

namespace ssaopt::poly {

/// The blocks from `first` to `last`, which each thread is to run.
struct TaskLoop {
  basic_block first;
  basic_block last;
  tree has_several; ///< Whether there is more than one task.
};

/// `emit_body` emits one task.
TaskLoop emit_task_loop(Values &values, const Parallel &parallel,
                        const std::function<void()> &emit_body);

/// Returns the functions that it made. If the loop cannot be extracted, one thread runs it.
std::vector<tree> hand_to_threads(Region loop, tree has_several);

} // namespace ssaopt::poly
