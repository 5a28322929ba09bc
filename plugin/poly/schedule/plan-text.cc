#include "poly/schedule/plan-text.h"

#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// One statement as a macro of its loops' counters.
class StatementPrinter {
public:
  StatementPrinter(const Nest &nest, const Statement &statement)
      : nest_(nest), statement_(statement), uses_(statement.nodes.size()) {
    for (const Node &node : statement.nodes) {
      for (int operand : node.operands)
        ++uses_[operand];
      if (node.guard != Node::none)
        ++uses_[node.guard];
    }
  }

  std::string text(size_t number) && {
    for (const Node &node : statement_.nodes)
      add(node);
    return "#define S" + std::to_string(number) + "(" + join(counters(statement_.loop), ", ") +
           ") " + join(lines_, "; \\\n    ");
  }

private:
  std::vector<std::string> counters(LoopId loop) const {
    std::vector<std::string> names;
    for (; loop != outside; loop = nest_.outline.loops[loop].parent)
      names.insert(names.begin(), nest_.outline.loops[loop].name);
    return names;
  }

  std::string place(const Node &access) const {
    const Array &array = nest_.arrays[access.array];
    if (array.is_scalar) {
      std::vector<std::string> subscripts = counters(array.home);
      if (access.reader)
        subscripts.back() = nest_.atoms.text(*access.reader);
      if (array.is_scratch())
        subscripts.push_back("byte " + nest_.atoms.text(access.polynomial));
      return array.name + (subscripts.empty() ? "" : "[" + join(subscripts, "][") + "]");
    }
    const Polynomial base = Polynomial::of_atom(*nest_.atoms.base_of(access.polynomial));
    const Polynomial bytes = access.polynomial - base;
    const std::int64_t size = int_size_in_bytes(access.type);
    if (bytes.content() % size != 0)
      return "at_byte(" + nest_.atoms.text(access.polynomial) + ")";
    const std::string pointer = nest_.atoms.text(base);
    return (array.table ? "(" + pointer + ")" : pointer) + "[" + nest_.atoms.text(bytes / size) +
           "]";
  }

  std::string computation(const Node &node) const {
    std::vector<std::string> operands;
    operands.reserve(node.operands.size());
    for (int operand : node.operands)
      operands.push_back(texts_[operand]);
    if (node.code == COND_EXPR)
      return "(" + operands[0] + " ? " + operands[1] + " : " + operands[2] + ")";
    if (CONVERT_EXPR_CODE_P(node.code) || node.code == FLOAT_EXPR || node.code == FIX_TRUNC_EXPR)
      return "(" + dump_text(node.type) + ")" + operands[0];
    if (node.is_lookup()) {
      std::string address = operands[0] + " + " + operands[1];
      for (size_t i = 2; i < operands.size(); i += 2)
        address += " + " + operands[i + 1] + "*" + operands[i];
      return "at_byte(" + address + ")";
    }
    if (node.is_call())
      return callee_name(as_a<gcall *>(node.source)) + "(" + join(operands, ", ") + ")";
    const bool is_not = node.code == BIT_NOT_EXPR && TREE_CODE(node.type) == BOOLEAN_TYPE;
    const std::string name = is_not ? "!" : operator_name(node.code);
    if (ISALPHA(name[0]))
      return name + "(" + join(operands, ", ") + ")";
    return operands.size() == 1 ? name + operands[0] : "(" + join(operands, " " + name + " ") + ")";
  }

  /// A value that is used once is written where it is used, unless a write comes between.
  void add(const Node &node) {
    const size_t index = texts_.size();
    const std::string guard = node.guard == Node::none ? "" : "if (" + texts_[node.guard] + ") ";
    std::string text = node.kind == Node::Kind::Fixed ? value_text(node.value)
                       : node.kind == Node::Kind::Index
                           ? "(" + nest_.atoms.text(node.polynomial) + ")"
                       : node.kind == Node::Kind::Compute ? computation(node)
                                                          : place(node);
    if (node.kind == Node::Kind::Write) {
      const std::string &value = texts_[node.operands[0]];
      lines_.push_back(guard + (node.length ? value : text + " = " + value));
    } else if (uses_[index] == 0) {
      lines_.push_back(guard + text);
    } else if (node.kind != Node::Kind::Fixed && (uses_[index] > 1 || outlives_write(index))) {
      lines_.push_back("t" + std::to_string(index) + " = " + text);
      text = "t" + std::to_string(index);
    }
    texts_.push_back(text);
  }

  bool outlives_write(size_t index) const {
    for (size_t later = index + 1; later < statement_.nodes.size(); ++later) {
      const Node &node = statement_.nodes[later];
      if (node.guard == static_cast<int>(index) ||
          std::ranges::contains(node.operands, static_cast<int>(index)))
        break;
      if (node.kind == Node::Kind::Write)
        return true;
    }
    return false;
  }

  const Nest &nest_;
  const Statement &statement_;
  std::vector<int> uses_;
  std::vector<std::string> texts_;
  std::vector<std::string> lines_;
};

class Printer {
public:
  Printer(const Plan &plan, const Nest &nest) : plan_(plan), nest_(nest) {}

  std::string run() && {
    for (size_t index = 0; index < nest_.statements.size(); ++index)
      line(StatementPrinter(nest_, nest_.statements[index]).text(index));
    line("");
    print(plan_.guard);
    line("");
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
  void operator()(const Define &define) {
    line(nest_.atoms.name(define.input) + " = " + of(define.value) + ";");
  }
  void operator()(const Tabulate &table) {
    std::vector<std::string> pointers;
    pointers.reserve(table.rotation->pointers.size());
    for (const Polynomial &pointer : table.rotation->pointers)
      pointers.push_back(nest_.atoms.text(pointer));
    line("rows = {" + join(pointers, ", ") + "};");
  }
  void operator()(const Require &require) {
    line("if (!" + of(require.condition, true) + ") goto original;");
  }
  void operator()(const Allocate &allocate) {
    line("if (!(heap = calloc(" + of(allocate.bytes) + ", 1))) goto original;");
  }
  void operator()(const Loop &loop) {
    block(header(loop.counter, loop.range, loop.step) +
              (loop.kind >= LoopKind::Vector ? " /* simd */" : ""),
          loop.body);
  }
  void operator()(const Parallel &parallel) {
    const std::string tasks = header(parallel.task, {0, parallel.count - 1}, 1);
    if (const std::optional<Stages> &stages = parallel.stages)
      block(tasks + " /* on threads, each a stage behind the one before */",
            {Loop{stages->stage, {0, stages->count - 1}, 1, parallel.body}});
    else
      block(tasks + " /* on threads */", parallel.body);
  }
  void operator()(const If &branch) {
    if (branch.condition.op == Expr::Op::Constant)
      return print(branch.condition.is(0) ? branch.otherwise : branch.then);
    block("if (" + of(branch.condition) + ")", branch.then);
    if (!branch.otherwise.empty())
      block("else", branch.otherwise);
  }
  void operator()(const Tile &tile) {
    line(header(tile.counter, tile.range, tile.step) + " /* " + std::to_string(tile.shape.rows) +
         "x" + std::to_string(tile.shape.width()) + " register tile */");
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

  static bool is_negative(const Expr &term) {
    const Expr &factor = term.op == Expr::Op::Multiply ? term.operands[1] : term;
    return factor.op == Expr::Op::Constant && factor.value < 0;
  }

  std::string conjunction(const Expr &value) const {
    if (value.op == Expr::Op::And)
      return conjunction(value.operands[0]) + " && " + conjunction(value.operands[1]);
    return of(value, value.op == Expr::Op::Or);
  }

  std::string of(const Expr &value, bool bracketed = false) const {
    using Op = Expr::Op;
    const auto infix = [&](const char *symbol, bool binds_tightly, const Expr &right) {
      const std::string text =
          of(value.operands[0], binds_tightly) + symbol + of(right, binds_tightly);
      return bracketed ? "(" + text + ")" : text;
    };
    switch (value.op) {
    case Op::Constant:
      return std::to_string(value.value);
    case Op::Variable:
      return plan_.variables.name(static_cast<Variable>(value.value)) + "_" +
             std::to_string(value.value);
    case Op::Input:
      return nest_.atoms.name(static_cast<AtomId>(value.value));
    case Op::Row:
      return "row_at" + list(value.operands);
    case Op::Scalar:
      return nest_.arrays[value.value].name;
    case Op::Threads:
      return "omp_get_max_threads()";
    case Op::Add:
      return is_negative(value.operands[1]) ? infix(" - ", false, value.operands[1] * -1)
                                            : infix(" + ", false, value.operands[1]);
    case Op::Multiply:
      return infix(" * ", true, value.operands[1]);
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
      return infix(" <= ", false, value.operands[1]);
    case Op::Equal:
      if (const Op negated = value.operands[0].op;
          value.operands[1].is(0) && (negated == Op::Equal || negated == Op::And))
        return "!(" + of(value.operands[0]) + ")";
      return infix(" == ", false, value.operands[1]);
    case Op::And:
      return bracketed ? "(" + conjunction(value) + ")" : conjunction(value);
    case Op::Or:
      return infix(" || ", true, value.operands[1]);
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

std::string to_text(const Plan &plan, const Nest &nest) {
  return Printer(plan, nest).run();
}

} // namespace ssaopt::poly
