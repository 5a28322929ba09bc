// The part of Graph that rewrites stores and totals so that they stand less in the way of vectors.
#include "poly/model/graph.h"

#include "poly/model/truth-table.h"

namespace ssaopt::poly {

using Kind = Node::Kind;

bool Graph::is_store(int effect) const {
  const Node &node = operations[effect].node;
  return node.kind == Kind::Write && !node.length && !nest_.arrays[node.array].is_scalar;
}

/// Whether exactly one of two stores follows `fork`, and the earlier can wait until the later.
bool Graph::are_alternatives(int earlier, int later, basic_block fork) {
  const Operation &from = operations[earlier];
  const Operation &to = operations[later];
  const auto is_between = [&](int position) {
    return from.position < position && position < to.position;
  };
  if (outline_.loop_of(fork) != from.loop ||
      std::ranges::any_of(nest_.spans, [&](const auto &span) { return is_between(span.first); }))
    return false;
  TruthTable table([&](int index) -> const Node & { return operations[index].node; });
  const auto where = [&](int index) {
    return table.where(beyond(fork, operations[index].node.guard));
  };
  const TruthTable::Ways waits = where(earlier);
  const auto interferes = [&](int index) {
    return is_between(operations[index].position) &&
           operations[index].node.may_overlap(from.node) && (where(index) & waits).any();
  };
  return where(later) == ~waits &&
         std::ranges::none_of(std::views::iota(0, static_cast<int>(operations.size())),
                              interferes) &&
         table.is_complete();
}

/// `if (c) a[i] = x; else a[i] = y;` becomes `a[i] = c ? x : y`, inner branches first.
void Graph::merge_stores() {
  std::vector<std::pair<int, basic_block>> open; // Stores, and blocks that run just when they do.
  for (int later : std::vector<int>(effects)) {
    Operation &store = operations[later];
    if (!is_store(later))
      continue;
    basic_block block = gimple_bb(store.node.source);
    for (size_t other = open.size(); other-- > 0 && store.node.depends_on_data;) {
      const auto [earlier, arm] = open[other];
      const Operation &first = operations[earlier];
      basic_block fork = nearest_common_dominator(CDI_DOMINATORS, arm, block);
      if (first.loop != store.loop || !first.node.same_place(store.node) ||
          !are_alternatives(earlier, later, fork))
        continue;
      const Control::Facts &facts = control_.of({fork, false});
      store.node.operands = {choice({{beyond(fork, store.node.guard), store.node.operands[0]},
                                     {beyond(fork, first.node.guard), first.node.operands[0]}},
                                    {Node::compute(COND_EXPR, store.node.type, {}), store.position,
                                     store.loop, facts.domain})};
      store.node.guard = reached({fork, false});
      store.node.depends_on_data = facts.depends_on_data;
      store.domain = store.needed_on = facts.domain;
      block = fork;
      std::erase(effects, earlier);
      open.erase(open.begin() + static_cast<std::ptrdiff_t>(other));
    }
    if (store.node.depends_on_data)
      open.emplace_back(later, block);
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
