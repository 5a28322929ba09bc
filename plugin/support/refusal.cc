#include "ssaopt/refusal.h"

namespace ssaopt {

const char *name_of(Reason reason) {
  switch (reason) {
  case Reason::AbnormalEdge:
    return "abnormal-edge";
  case Reason::NoContinuation:
    return "no-continuation";
  case Reason::TypeMismatch:
    return "type-mismatch";
  case Reason::InvalidStatement:
    return "invalid-statement";
  case Reason::InvalidEdge:
    return "invalid-edge";
  case Reason::SeveralEntries:
    return "several-entries";
  case Reason::NeedsFrame:
    return "needs-frame";
  case Reason::ControlFlow:
    return "control-flow";
  case Reason::SideEffect:
    return "side-effect";
  case Reason::NotAffine:
    return "not-affine";
  case Reason::Dependence:
    return "dependence";
  case Reason::Unprofitable:
    return "unprofitable";
  case Reason::OverBudget:
    return "over-budget";
  }
  gcc_unreachable();
}

void fail_on(const Refusal &refusal) {
  internal_error("ssaopt: a pass ignored a refusal (%s): %s", name_of(refusal.reason),
                 refusal.message.c_str());
}

} // namespace ssaopt
