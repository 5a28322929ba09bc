// Chooses the loops of a group whose iterations threads share out.
#pragma once

#include "poly/schedule/group.h"

namespace ssaopt::poly {

/// Plans what one task runs.
using PlanTask = std::function<Outcome(Group)>;

/// Cuts a loop whose iterations are independent, or are so on each side of a pivot, into slices.
std::optional<Outcome> in_slices(const Planning &planning, const Group &group,
                                 const PlanTask &plan_task);

/// For a group whose outermost `loop` runs in order: makes its iterations the stages of a pipeline,
/// whose tasks own slices of the next loop.
std::optional<Outcome> in_stages(const Planning &planning, const Group &group, LoopId loop,
                                 const PlanTask &plan_task);

} // namespace ssaopt::poly
