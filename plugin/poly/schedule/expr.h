// Index arithmetic in the generated code: signed 64-bit integers, and conditions on them.
#pragma once

#include "poly/model/atoms.h"

namespace ssaopt::poly {

enum class Variable : int {};

struct Expr {
  enum class Op : std::uint8_t {
    Constant,
    Variable,
    Input, ///< The Input or Pointer atom `value`, as an integer.
    Row,   ///< What the Row atom `value` would load from this offset into its table.
    Add,
    Multiply,
    Min,
    Max,
    Scalar,      ///< The scalar `value`, which is in a register.
    Threads,     ///< How many the run-time library offers.
    FloorDivide, ///< By a positive number.
    Select,
    LessEqual,
    Equal,
    And,
    Or,
    Checked, ///< In a guard: its operand, and the guard fails if computing that overflows.
  };

  Expr(std::int64_t constant = 0) : value(constant) {}
  Expr(Variable variable) : op(Op::Variable), value(static_cast<int>(variable)) {}
  Expr(Op operation, std::vector<Expr> arguments, std::int64_t id = 0)
      : op(operation), value(id), operands(std::move(arguments)) {}

  bool is(std::int64_t constant) const { return op == Op::Constant && value == constant; }
  bool operator==(const Expr &) const = default;

  Op op = Op::Constant;
  std::int64_t value;
  std::vector<Expr> operands;
};

// These fold constants. The constants 0 and 1 also serve as false and true.
Expr operator+(const Expr &a, const Expr &b);
Expr operator-(const Expr &a, const Expr &b);
Expr operator*(const Expr &a, const Expr &b);
Expr operator<=(const Expr &a, const Expr &b);
Expr operator&&(const Expr &a, const Expr &b);
Expr operator||(const Expr &a, const Expr &b);
Expr equal(const Expr &a, const Expr &b);
Expr min_of(const Expr &a, const Expr &b);
Expr max_of(const Expr &a, const Expr &b);
Expr floor_divide(const Expr &a, const Expr &divisor);
/// `a * (a + 1) / 2`.
Expr triangle_of(const Expr &a);

Expr select(const Expr &condition, const Expr &then, const Expr &otherwise);
Expr checked(const Expr &a);

/// The value of each loop's counter, by dimension.
using Counters = std::vector<Expr>;

Expr to_expr(const Polynomial &polynomial, const Atoms &atoms, const Counters &counters = {});

/// From `first` to `last`, both included.
struct Interval {
  Expr first;
  Expr last;

  Expr length() const { return last - first + 1; }
  Interval within(const Interval &other) const {
    return {max_of(first, other.first), min_of(last, other.last)};
  }
};

} // namespace ssaopt::poly
