#pragma once

#include "poly/schedule/plan.h"

namespace ssaopt::poly {

/// The statements, the guard and the loops as readable C. It is for people, not for a compiler.
std::string to_text(const Plan &plan, const Nest &nest);

} // namespace ssaopt::poly
