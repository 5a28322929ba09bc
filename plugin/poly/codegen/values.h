// Evaluates a plan's expressions, and finds its arrays and scalars.
#pragma once

#include "poly/codegen/builder.h"
#include "poly/schedule/plan.h"
#include "ssaopt/disjoint.h"

namespace ssaopt::poly {

class Values {
public:
  Values(const Nest &nest, const Plan &plan, Builder &builder);

  const Nest &nest() const { return nest_; }
  const Plan &plan() const { return plan_; }
  Builder &builder() const { return builder_; }

  /// Until the guard has passed, sums and products may overflow, and must wrap.
  void start_body() { may_overflow_ = false; }

  /// The scalars without a window start at zero.
  void declare_registers();

  tree number(const Expr &value);
  tree truth(const Expr &condition);

  /// Whether a Checked expression has overflowed since the last call.
  tree take_overflow() { return std::exchange(overflow_, boolean_false_node); }

  void assign(Variable variable, tree value);

  /// An Expr for a value that the plan does not know.
  Expr name(tree value);

  void hoist(gimple *source);
  void define(const Define &input);
  void tabulate(const Rotation &rotation);

  /// An Index node at one instance.
  tree index(const Node &node, const Counters &counters);

  /// The Local that holds an access's scalar, if it is a register.
  Local *register_of(const Node &access);

  /// The memory that an access touches at one instance, seen as `type`: its own or a vector of it.
  /// With `hops`, the memory that many bytes on; the instance must then be one that the source
  /// runs.
  tree reference(const Node &access, const Counters &counters, tree type,
                 const std::vector<Expr> &hops = {});

  tree panel_reference(const Expr &bytes, tree type);

  /// One of `count` places for values of `type`, which hold nothing from one use to the next.
  tree staging_reference(const Expr &index, int count, tree type);

  /// Returns the heap block, which may be null. `errno` stays as it is.
  tree allocate(const Expr &bytes);

  tree heap_reference(const Placement &placement, tree type);

  /// Ends the life of the windows, the panel and the heap block.
  void end_buffers();

  /// Gives `code` windows and a panel that end with it.
  void with_own_buffers(const std::function<void()> &code);

  /// The value that a scalar without a window ends with.
  tree result(int scalar);

private:
  tree sum_in(tree type, const Expr &value);
  tree checked_operation(internal_fn function, const Expr &value);
  tree input(tree value);
  tree pointer(const Polynomial &address, const Counters &counters);
  tree window_cell(const Node &access, const Counters &counters);
  tree offset_pointer(tree base, const Expr &offset);
  tree load_row(AtomId row, const Expr &offset);
  tree buffer(int owner, tree element, std::int64_t count, const char *name);

  const Nest &nest_;
  const Plan &plan_;
  Builder &builder_;
  DisjointGroups groups_;
  bool may_overflow_ = true;
  bool checking_ = false;
  tree overflow_ = boolean_false_node;
  std::map<Variable, tree> constants_;  ///< The variables that are assigned once...
  std::map<Variable, Local> variables_; ///< ...and the others.
  std::map<int, Local> registers_;
  std::unordered_map<tree, tree> hoisted_;
  std::map<int, tree> buffers_; ///< By scalar; below zero, the panel and those for staging.
  tree heap_ = NULL_TREE;
};

} // namespace ssaopt::poly
