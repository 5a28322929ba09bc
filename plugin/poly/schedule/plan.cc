#include "poly/schedule/plan.h"

namespace ssaopt::poly {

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

} // namespace ssaopt::poly
