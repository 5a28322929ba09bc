// Dumps each load's real definitions, and each stored, returned or tested value as an expression.
#include "passes/pass.h"
#include "ssaopt/expression.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

bool is_load(const gimple *stmt) {
  return gimple_assign_load_p(stmt) && gimple_vuse(stmt);
}

bool is_store(const gimple *stmt) {
  return gimple_assign_single_p(stmt) && gimple_vdef(stmt) && !gimple_clobber_p(stmt);
}

/// The values and references that the statement's lines mention.
std::vector<tree> traced_operands(gimple *stmt) {
  if (is_store(stmt))
    return {gimple_assign_lhs(stmt), gimple_assign_rhs1(stmt)};
  if (is_a<gcond *>(stmt))
    return {gimple_cond_lhs(stmt), gimple_cond_rhs(stmt)};
  if (const auto *choice = dyn_cast<gswitch *>(stmt))
    return {gimple_switch_index(choice)};
  if (const auto *exit = dyn_cast<greturn *>(stmt); exit && gimple_return_retval(exit))
    return {gimple_return_retval(exit)};
  return {};
}

class Tracer {
public:
  explicit Tracer(const std::vector<tree> &roots) : printer_(walker_, roots) {}

  void trace(gimple *stmt) {
    if (is_load(stmt))
      trace_load(stmt);
    const std::vector<tree> operands = traced_operands(stmt);
    if (operands.empty())
      return;
    const std::string first = printer_.text(operands[0]);
    if (is_store(stmt))
      print(stmt, "store " + first + " = " + printer_.text(operands[1]));
    else if (is_a<gcond *>(stmt))
      print(stmt, "test " + first + " " + op_symbol_code(gimple_cond_code(stmt)) + " " +
                      printer_.text(operands[1]));
    else
      print(stmt, (is_a<gswitch *>(stmt) ? "test " : "return ") + first);
    print_names();
  }

private:
  static void print(const gimple *stmt, const std::string &text) {
    dump_line(line_of(stmt) + ": " + text);
  }

  void print_names() {
    for (const std::string &definition : printer_.take_definitions())
      dump_line("    where " + definition);
  }

  std::string describe(const Definition &definition) {
    std::string text = name_of(definition.kind);
    gimple *stmt = definition.stmt;
    if (!stmt)
      return text;
    text += ", " + line_of(stmt) + ": ";
    if (const auto *call = dyn_cast<gcall *>(stmt))
      return text + describe_call(call);
    if (!is_gimple_assign(stmt))
      return text + "asm";
    return text + (gimple_clobber_p(stmt) ? "the end of " : "") +
           printer_.text(gimple_assign_lhs(stmt));
  }

  void trace_load(gimple *load) {
    print(load, "load " + printer_.text(gimple_assign_rhs1(load)));
    std::vector<Definition> definitions = walker_.definitions_of(load).definitions;
    const auto line = [](const Definition &definition) {
      return definition.stmt ? gimple_lineno(definition.stmt) : -1;
    };
    std::ranges::stable_sort(
        definitions, [&](const Definition &a, const Definition &b) { return line(a) < line(b); });
    for (const Definition &definition : definitions)
      dump_line("    " + describe(definition));
    print_names();
  }

  AliasWalker walker_;
  ExpressionPrinter printer_;
};

} // namespace

unsigned run_trace(Settings &) {
  if (!dump_file)
    return 0;
  const std::vector<basic_block> blocks = all_blocks();
  std::vector<tree> roots;
  for (basic_block block : blocks)
    for (gimple *stmt : statements(block))
      for (tree operand : traced_operands(stmt))
        roots.push_back(operand);
  Tracer tracer(roots);
  for (basic_block block : blocks)
    for (gimple *stmt : statements(block))
      tracer.trace(stmt);
  dump_line("");
  return 0;
}

} // namespace ssaopt
