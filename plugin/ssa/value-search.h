// Finds which version of a variable reaches a block, and creates the PHIs that this takes. Both
// updaters rest on it: the variable is a new local or GCC's virtual operand.
//
// The search runs backwards from the block until every path has met a *source*, a block whose
// outgoing version is known. Among the blocks it crossed, one needs a PHI exactly when two
// disjoint paths from different sources end there. So the PHIs are minimal, on irreducible graphs
// too, and they are pruned, since each leads to the block that was asked about.
//
// It keeps no facts about the function but its own answers. It uses dominators, when GCC has
// them, to jump over subtrees that hold no definition.
#pragma once

#include "support/number-map.h"

namespace ssaopt {

/// What is known about a variable without searching.
class Sources {
public:
  virtual ~Sources() = default;

  /// The version at the end of `block` if the block alone settles it, else null.
  virtual tree leaving(basic_block block) = 0;

  /// Every block that holds a definition or a PHI, or null if they are not known.
  virtual const vec<basic_block> *defining_blocks() { return nullptr; }

  virtual void created(gphi *phi) = 0;
};

class ValueSearch {
public:
  ValueSearch(tree variable, Sources &sources) : variable_(variable), sources_(sources) {}

  /// The version at the start of `block`, which has no PHI for the variable unless this search
  /// made it. A path without a definition brings the variable's default definition.
  tree entering(basic_block block) { return search(block, true); }

  /// The same, but null where a new PHI would be needed. The variable is then dead there.
  tree existing_entering(basic_block block) { return search(block, false); }

  tree leaving(basic_block block);

  /// Drops the answers so far; needed after a new definition or a change to the CFG.
  void forget();

private:
  /// A version that exists, or the version at the start of a node; neither if not yet known.
  struct Value {
    tree version = NULL_TREE;
    int node = -1;

    explicit operator bool() const { return version || node >= 0; }
    bool operator==(const Value &) const = default;
  };

  struct Node {
    basic_block block;
    unsigned first_input = 0;
    unsigned input_count = 0;
    unsigned explored = 0;
    bool needs_phi = false;
    Value label{};
  };

  tree search(basic_block block, bool may_create);
  Value value_at_start(basic_block block);
  void gather_inputs(int node);
  void explore(int root);
  basic_block undefining_dominator(basic_block block);
  Value label_of(Value input) const { return input.version ? input : nodes_[input.node].label; }
  bool label_round();
  void create_phis();
  tree undefined() const { return get_or_create_ssa_default_def(cfun, variable_); }

  tree variable_;
  Sources &sources_;
  NumberMap<int> node_of_;
  auto_vec<Node, 8> nodes_;
  auto_vec<Value, 16> inputs_;
  auto_vec<int, 8> postorder_; ///< The current query's nodes, predecessors first.
  basic_block last_jump_ = nullptr;
  size_t steps_since_jump_ = 0;
};

} // namespace ssaopt
