#include "poly/schedule/plan.h"

#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

class Printer {
public:
  Printer(const Plan &plan, const Nest &nest) : plan_(plan), nest_(nest) {}

  std::string run() && {
    print(plan_.guard);
    print(plan_.body);
    return std::move(text_);
  }

  void operator()(const Assign &assign) {
    line(of(assign.variable) + " = " + of(assign.value) + ";");
  }
  void operator()(const Run &run) { line(instance(run.statement, run.counters) + ";"); }
  void operator()(const Hoist &hoist) {
    line(dump_text(gimple_get_lhs(hoist.source)) + " = /* as on " + line_of(hoist.source) + " */;");
  }
  void operator()(const Require &require) {
    line("if (!" + of(require.condition, true) + ") goto original;");
  }
  void operator()(const Allocate &allocate) {
    line("if (!(heap = calloc(" + of(allocate.bytes) + ", 1))) goto original;");
  }
  void operator()(const Loop &loop) {
    block(header(loop.counter, loop.range, loop.step) + (loop.vectorize ? " /* simd */" : ""),
          loop.body);
  }
  void operator()(const Parallel &parallel) {
    block(header(parallel.task, {0, parallel.count - 1}, 1) + " /* on threads */", parallel.body);
  }
  void operator()(const If &branch) {
    block("if (" + of(branch.condition) + ")", branch.then);
    if (!branch.otherwise.empty())
      block("else", branch.otherwise);
  }
  void operator()(const Tile &tile) {
    line(header(tile.counter, tile.range, 1) + " /* " + std::to_string(tile.shape.rows) + "x" +
         std::to_string(tile.shape.width()) + " register tile */");
    line("  " + instance(tile.statement, tile.origin) + ";");
  }

private:
  void line(const std::string &text) { text_ += std::string(2 * depth_, ' ') + text + "\n"; }

  void print(const Code &code) {
    for (const Step &step : code)
      std::visit(*this, step.action);
  }

  void block(const std::string &opening, const Code &body) {
    line(opening + " {");
    ++depth_;
    print(body);
    --depth_;
    line("}");
  }

  std::string header(Variable counter, const Interval &range, std::int64_t step) const {
    return "for (" + of(counter) + " = " + of(range.first) + "; " + of(counter) +
           " <= " + of(range.last) + "; " + of(counter) + " += " + std::to_string(step) + ")";
  }

  std::string list(const std::vector<Expr> &values) const {
    std::vector<std::string> parts;
    parts.reserve(values.size());
    for (const Expr &value : values)
      parts.push_back(of(value));
    return "(" + join(parts, ", ") + ")";
  }

  std::string instance(size_t statement, const Counters &counters) const {
    return "S" + std::to_string(statement) + list(counters);
  }

  std::string of(const Expr &value, bool bracketed = false) const {
    using Op = Expr::Op;
    const auto infix = [&](const char *symbol, bool binds_tightly) {
      const std::string text =
          of(value.operands[0], binds_tightly) + symbol + of(value.operands[1], binds_tightly);
      return bracketed ? "(" + text + ")" : text;
    };
    switch (value.op) {
    case Op::Constant:
      return std::to_string(value.value);
    case Op::Variable:
      return plan_.variables.name(static_cast<Variable>(value.value)) + std::to_string(value.value);
    case Op::Input:
      return nest_.atoms.name(static_cast<AtomId>(value.value));
    case Op::Row:
      return "row_at" + list(value.operands);
    case Op::Threads:
      return "omp_get_max_threads()";
    case Op::Add:
      return infix(" + ", false);
    case Op::Multiply:
      return infix(" * ", true);
    case Op::Min:
      return "min" + list(value.operands);
    case Op::Max:
      return "max" + list(value.operands);
    case Op::FloorDivide:
      return "floor_div" + list(value.operands);
    case Op::Select:
      return "(" + of(value.operands[0]) + " ? " + of(value.operands[1]) + " : " +
             of(value.operands[2]) + ")";
    case Op::LessEqual:
      return infix(" <= ", false);
    case Op::Equal:
      return infix(" == ", false);
    case Op::And:
      return infix(" && ", true);
    case Op::Or:
      return infix(" || ", true);
    case Op::Checked:
      return "checked" + list(value.operands);
    }
    gcc_unreachable();
  }

  const Plan &plan_;
  const Nest &nest_;
  std::string text_;
  size_t depth_ = 0;
};

} // namespace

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

std::string to_text(const Plan &plan, const Nest &nest) {
  return Printer(plan, nest).run();
}

} // namespace ssaopt::poly
