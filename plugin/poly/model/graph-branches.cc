// The part of Graph that turns branches into conditions and selections.
#include "poly/model/graph.h"

namespace ssaopt::poly {

/// Can be evaluated wherever its operands can.
int Graph::logical(tree_code code, std::vector<int> operands) {
  int position = 0;
  for (int operand : operands)
    position = std::max(position, operations[operand].position);
  return add({Node::compute(code, boolean_type_node, std::move(operands)), position});
}

int Graph::evaluate_test(gimple *branch) {
  basic_block block = gimple_bb(branch);
  return add_at(branch,
                Node::compute(gimple_cond_code(branch), boolean_type_node,
                              {value_of(gimple_cond_lhs(branch), block),
                               value_of(gimple_cond_rhs(branch), block)}),
                gimple_could_trap_p(branch));
}

int Graph::affine_test(const Test &test, const isl::set &domain) {
  constexpr std::array codes{GE_EXPR, EQ_EXPR, NE_EXPR, BIT_AND_EXPR, BIT_IOR_EXPR};
  std::vector<int> operands;
  operands.reserve(2);
  for (const Test &part : test.parts)
    operands.push_back(affine_test(part, domain));
  if (operands.empty())
    operands = {add({Node::index(long_long_integer_type_node, test.value)}),
                fixed(build_zero_cst(long_long_integer_type_node))};
  const int index = logical(codes.at(static_cast<size_t>(test.relation)), std::move(operands));
  operations[index].true_on = control_.where(test, domain);
  if (test.parts.empty())
    operations[index].test = test;
  return index;
}

int Graph::condition(edge e) {
  if (const auto known = conditions_.find(e); known != conditions_.end())
    return known->second;
  int index = 0;
  gimple *branch = final_statement(e->src);
  if (const std::optional<Test> &test = control_.test(e)) {
    index = affine_test(*test, control_.domain(e->src));
  } else if (e->flags & EDGE_FALSE_VALUE) {
    index = logical(BIT_NOT_EXPR, {condition(other_way(e))});
  } else {
    index = evaluate_test(branch);
  }
  return conditions_[e] = index;
}

int Graph::taken(edge e) {
  const std::optional<Place> source = control_.source_of(e);
  if (!source)
    return fixed(boolean_true_node);
  if (!control_.is_conditional(e))
    return reached(*source);
  const int index = logical(BIT_AND_EXPR, {reached(*source), condition(e)});
  if (const Control::Facts facts = control_.of_edge(e); !facts.depends_on_data)
    operations[index].true_on = facts.domain;
  return index;
}

/// True if `place` runs, given that the counters of the loops around it are in range.
int Graph::reached(Place place) {
  if (const auto known = reached_.find(place); known != reached_.end())
    return known->second;
  const Control::Facts &facts = control_.of(place);
  int index = 0;
  if (facts.same_as) {
    index = reached(*facts.same_as);
  } else if (!place.is_loop && place.block->loop_father->header == place.block) {
    index = reached({place.block, true});
  } else {
    const std::vector<edge> edges = control_.edges_into(place);
    index = taken(edges[0]);
    for (size_t i = 1; i < edges.size(); ++i)
      index = logical(BIT_IOR_EXPR, {index, taken(edges[i])});
    if (!facts.depends_on_data)
      operations[index].true_on = facts.domain;
  }
  return reached_[place] = index;
}

/// A simpler condition that is the same wherever `fork` runs.
int Graph::beyond(basic_block fork, int condition) {
  const int known = reached({fork, false});
  if (condition == known)
    return fixed(boolean_true_node);
  const Operation &whole = operations[condition];
  if (whole.domain || whole.node.operands.size() < 2 || !whole.node.is_logic() || condition < known)
    return condition;
  const auto [entry, is_new] = simplified_.try_emplace({known, condition}, condition);
  if (!is_new)
    return entry->second;
  const std::vector<int> parts{beyond(fork, whole.node.operands[0]),
                               beyond(fork, whole.node.operands[1])};
  if (whole.node.code == BIT_AND_EXPR && parts[0] == fixed(boolean_true_node)) {
    entry->second = parts[1];
  } else if (parts != whole.node.operands) {
    entry->second = logical(whole.node.code, parts);
    operations[entry->second].true_on = whole.true_on;
  }
  return entry->second;
}

/// How many ands and ors a condition takes.
size_t Graph::logic_in(int condition) const {
  std::set<int> seen;
  size_t count = 0;
  for (std::vector<int> pending{condition}; !pending.empty();) {
    const int index = pending.back();
    pending.pop_back();
    if (const Node &node = operations[index].node; node.is_logic() && seen.insert(index).second) {
      count += node.operands.size() - 1;
      pending.append_range(node.operands);
    }
  }
  return count;
}

/// Exactly one of the conditions holds wherever the value is used, so the dearest needs no test.
int Graph::choice(std::vector<Way> ways, Operation selection) {
  const auto cost = [&](const Way &way) { return logic_in(way.condition); };
  const auto dearest = std::ranges::max_element(ways, {}, cost);
  int chosen = dearest->value;
  ways.erase(dearest);
  for (const auto &[condition, value] : ways) {
    selection.node.operands = {condition, value, chosen};
    chosen = add(selection);
  }
  return chosen;
}

/// The one of `values` that goes with the edge that led to `phi`.
int Graph::selection(gphi *phi, const std::vector<int> &values, gimple *where) {
  if (std::ranges::count(values, values[0]) == std::ssize(values))
    return values[0];
  basic_block fork = get_immediate_dominator(CDI_DOMINATORS, gimple_bb(phi));
  std::vector<Way> ways;
  for (unsigned i = 0; i < values.size(); ++i) {
    const int condition = beyond(fork, taken(gimple_phi_arg_edge(phi, i)));
    const auto same = std::ranges::find(ways, values[i], &Way::value);
    if (same == ways.end())
      ways.push_back({condition, values[i]});
    else
      same->condition = logical(BIT_IOR_EXPR, {same->condition, condition});
  }
  Node node = Node::compute(COND_EXPR, TREE_TYPE(gimple_get_lhs(where)), {});
  node.source = where;
  return choice(std::move(ways), {node, position_of(where), outline_.loop_of(gimple_bb(where)),
                                  control_.domain(gimple_bb(where))});
}

} // namespace ssaopt::poly
