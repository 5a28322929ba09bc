#include "poly/schedule/stack.h"

namespace ssaopt::poly {
namespace {

/// How many bytes of a scratch array the nest can use, if that is known.
std::optional<std::int64_t> most_bytes(const Nest &nest, const Array &array) {
  std::int64_t bytes = *array.layout.levels[0].stride.as_constant();
  for (const Level &level : array.layout.levels) {
    const isl::set range = level.range.intersect_params(nest.context);
    const isl::val steps = range.dim_max_val(0).sub(range.dim_min_val(0));
    const std::optional<std::int64_t> stride = level.stride.as_constant();
    bytes += stride && *stride < window_budget && steps.is_int() && steps.lt(window_budget)
                 ? *stride * integer_of(steps)
                 : window_budget;
  }
  if (tree pointer = nest.atoms[array.base].value; TREE_CODE(pointer) == ADDR_EXPR)
    if (const std::int64_t declared = int_size_in_bytes(TREE_TYPE(TREE_OPERAND(pointer, 0)));
        declared > 0)
      bytes = std::min(bytes, declared);
  return bytes < window_budget ? std::optional(bytes) : std::nullopt;
}

} // namespace

std::int64_t longest_strip(const Nest &nest, LoopId loop) {
  // Arrays of unknown length should have room to be long, so they get just a vector of copies.
  constexpr std::int64_t vector_bytes = 64;
  std::int64_t bytes = 0;
  std::int64_t shortest = 1;
  for (const Array &array : nest.arrays) {
    if (!array.is_scratch() || !nest.outline.encloses(loop, array.home))
      continue;
    if (loop != array.home)
      return 1;
    bytes += most_bytes(nest, nest.arrays[array.stands_for]).value_or(window_budget);
    shortest = std::max(shortest, vector_bytes / int_size_in_bytes(array.type));
  }
  return bytes ? std::max(shortest, window_budget / bytes) : INT64_MAX;
}

void give_scratch_room(Plan &plan, const Nest &nest) {
  std::int64_t left = window_budget + panel_budget - plan.panel_bytes;
  std::int64_t bytes_for_each = 0;
  for (const auto &[scalar, window] : plan.windows) {
    const std::int64_t bytes = cells_in(window) * int_size_in_bytes(nest.arrays[scalar].type);
    if (nest.arrays[scalar].is_scratch())
      bytes_for_each += bytes;
    else
      left -= bytes;
  }
  for (const auto &entry : plan.windows)
    if (const Array &array = nest.arrays[entry.first]; array.is_scratch()) {
      const std::int64_t room =
          std::max<std::int64_t>(left / bytes_for_each, 1) * int_size_in_bytes(array.type);
      const std::int64_t needed =
          most_bytes(nest, nest.arrays[array.stands_for]).value_or(INT64_MAX);
      plan.scratch[entry.first] = {std::min(room, needed), needed <= room};
    }
}

bool limits_scratch(const Plan &plan) {
  return std::ranges::any_of(plan.scratch,
                             [](const auto &entry) { return !entry.second.is_ample; });
}

} // namespace ssaopt::poly
