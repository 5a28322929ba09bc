// The part of Graph that rewrites stores and totals so that they stand less in the way of vectors.
#include "poly/model/graph.h"

namespace ssaopt::poly {

using Kind = Node::Kind;

bool Graph::is_store(int effect) const {
  const Node &node = operations[effect].node;
  return node.kind == Kind::Write && !node.length && !nest_.arrays[node.array].is_scalar;
}

/// Whether the earlier store can wait until the later one, which is in the other arm of a branch.
bool Graph::can_wait(int earlier, int later, basic_block other_arm) const {
  const Operation &from = operations[earlier];
  const Operation &to = operations[later];
  const auto is_between = [&](int position) {
    return from.position < position && position < to.position;
  };
  const auto interferes = [&](const Operation &access) {
    return access.node.array == from.node.array && is_between(access.position) &&
           !dominated_by_p(CDI_DOMINATORS, gimple_bb(access.node.source), other_arm);
  };
  return from.position < to.position && from.node.same_place(to.node) &&
         std::ranges::none_of(operations, interferes) &&
         std::ranges::none_of(
             nest_.spans, [&](const auto &span) { return is_between(span.first); });
}

/// `if (c) a[i] = x; else a[i] = y;` becomes `a[i] = c ? x : y`, inner branches first.
void Graph::merge_stores() {
  std::unordered_map<basic_block, std::vector<int>> stores; // That run just when the block does.
  const auto first_to_run_with = [&](basic_block block) {
    while (const std::optional<Place> &earlier = control_.of({block, false}).same_as) {
      if (earlier->is_loop)
        break;
      block = earlier->block;
    }
    return block;
  };
  for (int effect : effects)
    if (is_store(effect))
      stores[first_to_run_with(gimple_bb(operations[effect].node.source))].push_back(effect);
  for (auto block = outline_.blocks.rbegin(); block != outline_.blocks.rend(); ++block) {
    const auto is_arm = [&](edge e) {
      return control_.is_conditional(e) && !control_.test(e) && single_pred_p(e->dest);
    };
    if (EDGE_COUNT((*block)->succs) != 2 ||
        !std::all_of(begin((*block)->succs), end((*block)->succs), is_arm))
      continue;
    edge first = EDGE_SUCC(*block, 0);
    edge second = EDGE_SUCC(*block, 1);
    if (outline_.rank(second->dest) < outline_.rank(first->dest))
      std::swap(first, second);
    for (int earlier : stores[first->dest]) {
      std::vector<int> &others = stores[second->dest];
      const auto later = std::ranges::find_if(
          others, [&](int store) { return can_wait(earlier, store, second->dest); });
      if (later == others.end())
        continue;
      Operation &store = operations[*later];
      const Node choice = Node::compute(
          COND_EXPR, store.node.type,
          {condition(first), operations[earlier].node.operands[0], store.node.operands[0]});
      store.node.operands = {add({choice, store.position, store.loop, store.domain})};
      store.node.guard = reached({*block, false});
      store.node.depends_on_data = control_.of({*block, false}).depends_on_data;
      effects.erase(std::ranges::find(effects, earlier));
      stores[first_to_run_with(*block)].push_back(*later);
      others.erase(later);
    }
  }
}

/// Whether it writes a scalar that is carried from row to row, and so ties all iterations together.
bool Graph::is_total(int effect) const {
  const Operation &write = operations[effect];
  return write.node.kind == Kind::Write && nest_.arrays[write.node.array].is_scalar &&
         outline_.dimensions(nest_.arrays[write.node.array].home) + 2 <=
             outline_.dimensions(write.loop);
}

/// In `total += 1 / sqrt(x)`, gives the term a scalar, so that vectors can work it out ahead.
void Graph::store_slow_terms(int total) {
  const int scalar = operations[total].node.array;
  Operation &sum = operations[operations[total].node.operands[0]];
  if (sum.node.code != PLUS_EXPR && sum.node.code != MINUS_EXPR)
    return;
  for (int &term : sum.node.operands) {
    bool is_slow = false;
    bool is_free = operations[term].domain && operations[term].loop == sum.loop &&
                   operations[term].node.guard == sum.node.guard;
    std::vector<int> needed{term};
    for (size_t next = 0; next < needed.size(); ++next) {
      const Node &node = operations[needed[next]].node;
      is_slow |= node.code == RDIV_EXPR || node.is_call();
      is_free &= node.array != scalar;
      for (int operand : node.operands)
        if (!std::ranges::contains(needed, operand))
          needed.push_back(operand);
    }
    if (is_slow && is_free && operations[term].position + 1 < sum.position)
      term = through_scalar(term, sum.loop, sum.position, *sum.domain);
  }
}

/// A total, such as a table's greatest entry, reads back what was stored. It can then run apart
/// from the loops that fill the table.
void Graph::read_back_for_totals() {
  const auto has_total = [&](LoopId loop) {
    return std::ranges::any_of(
        effects, [&](int effect) { return operations[effect].loop == loop && is_total(effect); });
  };
  for (int effect : effects) {
    const Operation &store = operations[effect];
    if (!is_store(effect) || store.node.depends_on_data || !has_total(store.loop) ||
        operations[store.node.operands[0]].node.kind != Kind::Compute)
      continue;
    Node read = store.node;
    read.kind = Kind::Read;
    read.operands.clear();
    const int stored = add({read, store.position + 1, store.loop, store.domain});
    for (Operation &user : operations)
      if (user.node.kind == Kind::Compute && user.loop == store.loop &&
          user.position > store.position && user.domain && user.domain->is_subset(*store.domain))
        std::ranges::replace(user.node.operands, store.node.operands[0], stored);
  }
}

} // namespace ssaopt::poly
