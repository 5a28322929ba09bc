#include "ssa/value-search.h"

namespace ssaopt {

tree ValueSearch::leaving(basic_block block) {
  tree known = sources_.leaving(block);
  return known ? known : entering(block);
}

void ValueSearch::forget() {
  if (nodes_.is_empty())
    return;
  node_of_.clear();
  nodes_.truncate(0);
  inputs_.truncate(0);
  last_jump_ = nullptr;
  steps_since_jump_ = 0;
}

tree ValueSearch::search(basic_block block, bool may_create) {
  if (last_jump_ && dominated_by_p(CDI_DOMINATORS, block, last_jump_))
    block = last_jump_;
  const unsigned first_input = inputs_.length();
  const Value start = value_at_start(block);
  if (start.version)
    return start.version;
  explore(start.node);

  tree only = NULL_TREE;
  bool several = false;
  for (unsigned i = first_input; i < inputs_.length() && !several; ++i)
    if (tree version = inputs_[i].version) {
      several = only && only != version;
      only = version;
    }
  if (!several) {
    only = only ? only : undefined();
    for (int node : postorder_)
      nodes_[node].label = {only};
    return only;
  }
  if (!may_create) {
    forget();
    return NULL_TREE;
  }
  while (!label_round()) {
  }
  create_phis();
  return nodes_[start.node].label.version;
}

ValueSearch::Value ValueSearch::value_at_start(basic_block block) {
  const auto [node, is_new] = node_of_.insert(block->index);
  if (is_new) {
    node = static_cast<int>(nodes_.length());
    nodes_.safe_push({block});
  }
  tree answer = nodes_[node].label.version;
  return answer ? Value{answer} : Value{NULL_TREE, node};
}

/// The highest dominator of `block` that dominates no definition: the variable has one version
/// throughout its subtree. Looking costs a step for each definition, so it waits until the search
/// has spent as many.
basic_block ValueSearch::undefining_dominator(basic_block block) {
  if (last_jump_ && dominated_by_p(CDI_DOMINATORS, block, last_jump_))
    return last_jump_;
  constexpr size_t worth_looking = 8;
  const vec<basic_block> *definitions = sources_.defining_blocks();
  if (!definitions || ++steps_since_jump_ < worth_looking + definitions->length() ||
      !dom_info_available_p(CDI_DOMINATORS))
    return block;
  steps_since_jump_ = 0;

  for (basic_block definition : *definitions)
    if (dominated_by_p(CDI_DOMINATORS, definition, block))
      return block;
  basic_block deepest = ENTRY_BLOCK_PTR_FOR_FN(cfun);
  for (basic_block definition : *definitions)
    if (dominated_by_p(CDI_DOMINATORS, definition, deepest))
      deepest = nearest_common_dominator(CDI_DOMINATORS, definition, block);
  for (basic_block child = first_dom_son(CDI_DOMINATORS, deepest); child;
       child = next_dom_son(CDI_DOMINATORS, child))
    if (dominated_by_p(CDI_DOMINATORS, block, child))
      return last_jump_ = child;
  return block;
}

void ValueSearch::gather_inputs(int node) {
  basic_block block = nodes_[node].block;
  const unsigned first = inputs_.length();
  if (EDGE_COUNT(block->preds) == 0) {
    inputs_.safe_push({undefined()});
  } else if (basic_block top = undefining_dominator(block); top != block) {
    inputs_.safe_push(value_at_start(top));
  } else {
    for (edge e : block->preds) {
      tree known = sources_.leaving(e->src);
      inputs_.safe_push(known ? Value{known} : value_at_start(e->src));
    }
  }
  nodes_[node].first_input = first;
  nodes_[node].input_count = inputs_.length() - first;
}

void ValueSearch::explore(int root) {
  postorder_.truncate(0);
  auto_vec<int, 16> stack;
  gather_inputs(root);
  stack.quick_push(root);
  while (!stack.is_empty()) {
    Node &node = nodes_[stack.last()];
    if (node.explored == node.input_count) {
      postorder_.safe_push(stack.pop());
      continue;
    }
    const int next = inputs_[node.first_input + node.explored++].node;
    if (next >= 0 && nodes_[next].input_count == 0) {
      gather_inputs(next);
      stack.safe_push(next);
    }
  }
}

/// Spreads labels forwards from the sources and the PHIs found so far. The nodes with one label
/// are connected to its origin through each other, so two labels that meet arrive on disjoint
/// paths and prove a PHI. If that node has already passed another label on, the round must be
/// repeated: returns false. Each repeat has found a PHI; it takes about one for each loop level.
bool ValueSearch::label_round() {
  for (int index : postorder_)
    nodes_[index].label = nodes_[index].needs_phi ? Value{NULL_TREE, index} : Value{};
  bool settled = true;
  for (bool progress = true; progress;) {
    progress = false;
    for (int index : postorder_) {
      Node &node = nodes_[index];
      Value met = node.label;
      for (unsigned i = 0; i < node.input_count && !node.needs_phi; ++i)
        if (const Value label = label_of(inputs_[node.first_input + i])) {
          node.needs_phi = met && met != label;
          settled &= !(node.needs_phi && node.label);
          met = label;
        }
      if (met && !node.label) {
        node.label = node.needs_phi ? Value{NULL_TREE, index} : met;
        progress = true;
      }
    }
  }
  return settled;
}

void ValueSearch::create_phis() {
  for (int index : postorder_)
    if (Node &node = nodes_[index]; node.needs_phi)
      node.label = {gimple_phi_result(create_phi_node(variable_, node.block))};
  // A node without a label lies on a cycle that nothing enters.
  for (int index : postorder_)
    if (Node &node = nodes_[index]; !node.label.version)
      node.label = node.label ? nodes_[node.label.node].label : Value{undefined()};
  for (int index : postorder_) {
    const Node &node = nodes_[index];
    if (!node.needs_phi)
      continue;
    auto *phi = as_a<gphi *>(SSA_NAME_DEF_STMT(node.label.version));
    for (unsigned i = 0; i < node.input_count; ++i)
      add_phi_arg(phi, label_of(inputs_[node.first_input + i]).version, EDGE_PRED(node.block, i),
                  UNKNOWN_LOCATION);
    sources_.created(phi);
  }
}

} // namespace ssaopt
