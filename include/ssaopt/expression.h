// Values as expressions in the user's names, traced through SSA names and through memory.
//
//   ExpressionPrinter printer(walker, roots);
//   printer.text(roots[0]);          "$1 * $1 + n"
//   printer.take_definitions();      {"$1 = a[i] - 2"}
//
// A value that is used twice, lies on a cycle or is nested too deeply gets a name and is defined
// once, so the output is linear in the size of the function.
#pragma once

#include "ssaopt/alias-walk.h"

namespace ssaopt {

class ExpressionPrinter {
public:
  /// `roots` are all the values and references that will be printed, so that sharing is known.
  ExpressionPrinter(AliasWalker &walker, const std::vector<tree> &roots);

  /// A value, or a memory reference with its subscripts and pointers traced.
  std::string text(tree node);

  /// "name = expression" for each name that the texts so far have used, and no earlier call gave.
  std::vector<std::string> take_definitions();

private:
  /// The alternatives that a load's value is chosen from.
  struct Loaded {
    std::vector<tree> values; ///< Stored by exact definitions.
    bool also_unknown = false;
  };

  struct Text {
    std::string text;
    bool is_atom = true;
    std::string operand() const { return is_atom ? text : "(" + text + ")"; }
  };

  const Loaded &loaded_by(gimple *load);
  std::vector<tree> operands_of(tree name);
  Text print(tree node, unsigned depth);
  Text print_definition(tree name, unsigned depth);
  Text print_assignment(gassign *assign, unsigned depth);
  Text print_reference(tree reference, unsigned depth);
  std::string print_list(const std::vector<tree> &nodes, unsigned depth);
  const std::string &label(tree name);

  AliasWalker &walker_;
  std::unordered_map<gimple *, Loaded> loads_;
  std::unordered_map<tree, unsigned> mentions_;
  std::unordered_map<tree, std::string> labels_;
  std::deque<tree> undefined_;
};

} // namespace ssaopt
