// How a tool says no. A refused operation has left the function as it was.
//
//   Checked<Point> point = Point::on(e);
//   if (!point)
//     return report(point.refusal().message);
//   local.write(*point, value);
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

enum class Reason : std::uint8_t {
  AbnormalEdge,     ///< An edge that cannot be split or redirected.
  NoContinuation,   ///< Nothing runs after the statement.
  TypeMismatch,     ///< A value of another type than its destination's.
  InvalidStatement, ///< A statement or operand that the operation does not take.
  InvalidEdge,      ///< An edge that exists already, or that its block cannot have.
  SeveralEntries,   ///< Blocks that control enters at more than one of them.
  NeedsFrame,       ///< Code that works only in the stack frame it was written in.
  ControlFlow,      ///< A shape of control flow that the transformation does not handle.
  SideEffect,       ///< A call, volatile access or the like, whose order must be kept.
  NotAffine,        ///< A bound or subscript that is not linear in the loop counters.
  Dependence,       ///< The order of accesses rules out every faster schedule.
  Unprofitable,     ///< The change is legal but would not pay.
  OverBudget,       ///< The analysis would take too long, or the code too much room.
};

/// A stable, lower-case name for counting refusals, such as "abnormal-edge".
const char *name_of(Reason reason);

struct Refusal {
  Reason reason;
  std::string message; ///< The cause in the user's terms, as a lower-case clause.
};

/// Stops the compiler with an internal error: a pass used a result without looking at it.
[[noreturn]] void fail_on(const Refusal &refusal);

/// A result or a refusal. Taking the result of a refusal is an internal error that quotes it.
template <class T = std::monostate>
class [[nodiscard]] Checked {
public:
  Checked() = default;
  Checked(T value) : state_(std::move(value)) {}
  Checked(Refusal refusal) : state_(std::move(refusal)) {}

  explicit operator bool() const { return state_.index() == 0; }
  const Refusal &refusal() const { return *std::get_if<Refusal>(&state_); }

  /// For callers that have ruled a refusal out.
  T &value() {
    if (!*this)
      fail_on(refusal());
    return *std::get_if<T>(&state_);
  }
  T &operator*() { return value(); }
  T *operator->() { return &value(); }

private:
  std::variant<T, Refusal> state_;
};

} // namespace ssaopt
