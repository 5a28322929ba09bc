#include "poly/schedule/plan.h"

namespace ssaopt::poly {
namespace {

size_t size_of(const Expr &expr) {
  size_t size = 1;
  for (const Expr &operand : expr.operands)
    size += size_of(operand);
  return size;
}

} // namespace

std::optional<std::int64_t> lane_step(const Nest &nest, const Node &index,
                                      const Direction &across_lanes) {
  const std::optional<Polynomial> step = nest.atoms.change(index.polynomial, across_lanes);
  return step && TREE_CODE(index.type) == INTEGER_TYPE ? step->as_constant() : std::nullopt;
}

Code inside_loops(std::vector<Loop> loops, Code body) {
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    loop->body = std::move(body);
    body = {std::move(*loop)};
  }
  return body;
}

void for_each_step(const Code &code, const std::function<void(const Step &)> &visit) {
  for (const Step &step : code) {
    visit(step);
    if (const auto *loop = std::get_if<Loop>(&step.action)) {
      for_each_step(loop->body, visit);
    } else if (const auto *parallel = std::get_if<Parallel>(&step.action)) {
      for_each_step(parallel->body, visit);
    } else if (const auto *branch = std::get_if<If>(&step.action)) {
      for_each_step(branch->then, visit);
      for_each_step(branch->otherwise, visit);
    }
  }
}

std::int64_t cells_in(const Window &window) {
  std::int64_t cells = 1;
  for (const WindowAxis &axis : window)
    cells *= axis.size;
  return cells;
}

size_t terms_in(const Code &code) {
  size_t terms = 0;
  for_each_step(code, [&](const Step &step) {
    if (const auto *assign = std::get_if<Assign>(&step.action))
      terms += size_of(assign->value);
    else if (const auto *loop = std::get_if<Loop>(&step.action))
      terms += size_of(loop->range.first) + size_of(loop->range.last);
    else if (const auto *branch = std::get_if<If>(&step.action))
      terms += size_of(branch->condition);
    else if (const auto *require = std::get_if<Require>(&step.action))
      terms += size_of(require->condition);
  });
  return terms;
}

Expr Plan::checked_in_guard(const std::string &name, const Expr &value) {
  if (value.operands.empty())
    return value;
  const Expr wanted = checked(value);
  for (const Step &step : guard)
    if (const auto *assign = std::get_if<Assign>(&step.action); assign && assign->value == wanted)
      return assign->variable;
  const Variable variable = variables.add(name);
  guard.emplace_back(Assign{variable, wanted});
  return variable;
}

} // namespace ssaopt::poly
