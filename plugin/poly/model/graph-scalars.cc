// The part of Graph that turns PHIs, and values that outlive their loops, into scalars.
#include "poly/model/graph.h"

#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {

using Kind = Node::Kind;

int Graph::add_scalar(std::string name, tree type, LoopId home) {
  nest_.arrays.push_back({name.empty() ? "temporary" : std::move(name), true, true, home, type});
  return static_cast<int>(nest_.arrays.size()) - 1;
}

int Graph::after_loop(tree name, LoopId left) {
  const Outline::Loop &loop = outline_.loops[left];
  basic_block header = loop.source->header;
  const int position = nest_.spans[left].second + 1;
  const isl::set &domain = control_.of({header, true}).domain;
  // A header PHI's scalar holds its next value if the loop ends at the bottom. Otherwise it holds
  // the PHI, unless another that shares it comes before an exit.
  for (gphi *phi : phis(header)) {
    const auto takes_over = [&](gphi *other) {
      const int rank = outline_.rank(gimple_bb(other));
      return scalar_of_.at(other) == scalar_of_.at(phi) && rank > loop.first_rank &&
             rank <= outline_.rank(loop.exit()->src);
    };
    if (scalar_of_.contains(phi) &&
        (loop.ends_at_bottom()
             ? name == PHI_ARG_DEF_FROM_EDGE(phi, loop.back)
             : name == gimple_phi_result(phi) && std::ranges::none_of(scalar_phis_, takes_over)))
      return add({Node::of_scalar(Kind::Read, TREE_TYPE(name), scalar_of_.at(phi)), position,
                  loop.parent, domain});
  }
  const int index = add_at(SSA_NAME_DEF_STMT(name),
                           Node::compute(SSA_NAME, TREE_TYPE(name), {define(name)}), false);
  return through_scalar(index, loop.parent, position, domain);
}

/// A loop-closed PHI: the last iteration writes it, and the code after the loop reads it.
int Graph::close_loop(tree name, LoopId left) {
  const Outline::Loop &loop = outline_.loops[left];
  basic_block last = loop.exits[0]->src;
  edge stay = other_way(loop.exit());
  const Control::Facts &facts = control_.of({last, false});
  const isl::set leaves = facts.domain.subtract(control_.of_edge(stay).domain).coalesce();
  const int guard =
      logical(BIT_AND_EXPR, {reached({last, false}), logical(BIT_NOT_EXPR, {taken(stay)})});
  if (!facts.depends_on_data)
    operations[guard].true_on = leaves;
  Node value = Node::compute(SSA_NAME, TREE_TYPE(name), {value_of(name, last)});
  value.source = SSA_NAME_DEF_STMT(name);
  const int index = add(
      {std::move(value), outline_.rank(last) * block_positions + edge_position - 2, left, leaves});
  return through_scalar(index, loop.parent, nest_.spans[left].second + 1,
                        control_.of({loop.source->header, true}).domain, guard);
}

int Graph::through_scalar(int index, LoopId home, int position, const isl::set &domain, int guard) {
  const Operation value = operations[index];
  tree result = value.node.source ? gimple_get_lhs(value.node.source) : NULL_TREE;
  // Vectors of truth values have no layout in memory.
  const bool is_truth = TREE_CODE(value.node.type) == BOOLEAN_TYPE;
  tree type = is_truth ? unsigned_char_type_node : value.node.type;
  const int scalar = add_scalar(result ? source_name(result) : "", type, home);
  if (is_truth)
    index = add({Node::compute(NOP_EXPR, type, {index}), value.position, value.loop, value.domain});
  Node write = Node::of_scalar(Kind::Write, type, scalar, {index});
  write.guard = guard;
  add({std::move(write), value.position + 1, value.loop, value.domain});
  const int read = add({Node::of_scalar(Kind::Read, type, scalar), position, home, domain});
  if (!is_truth)
    return read;
  return add({Node::compute(NE_EXPR, value.node.type, {read, fixed(build_zero_cst(type))}),
              position, home, domain});
}

int Graph::define_phi(gphi *phi) {
  basic_block block = gimple_bb(phi);
  tree result = gimple_phi_result(phi);
  if (const auto scalar = scalar_of_.find(phi); scalar != scalar_of_.end())
    return add_at(phi, Node::of_scalar(Kind::Read, TREE_TYPE(result), scalar->second), false);
  if (block->loop_father->header == block)
    return add({Node::index(TREE_TYPE(result), *evolution_.value(result, block))});
  std::vector<int> values;
  values.reserve(gimple_phi_num_args(phi));
  for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
    values.push_back(value_of(gimple_phi_arg_def(phi, i), block));
  return selection(phi, values, phi);
}

/// Whether no loop lies between a join and the branch that leads to it.
bool Graph::is_selection(gphi *phi) const {
  basic_block block = gimple_bb(phi);
  if (gimple_phi_num_args(phi) == 1 || style_ == Phis::Apart)
    return gimple_phi_num_args(phi) == 1;
  const int branch = outline_.rank(get_immediate_dominator(CDI_DOMINATORS, block));
  return std::ranges::none_of(outline_.loops, [&](const Outline::Loop &loop) {
    return loop.last_rank >= branch && loop.last_rank < outline_.rank(block);
  });
}

void Graph::assign_scalars() {
  for (basic_block block : outline_.blocks)
    for (gphi *phi : phis(block)) {
      tree result = gimple_phi_result(phi);
      if (virtual_operand_p(result))
        continue;
      const bool is_header = block->loop_father->header == block;
      const std::optional<Polynomial> induction =
          is_header ? evolution_.value(result, block) : std::nullopt;
      if (is_header ? induction && nest_.atoms.is_computable(*induction) : is_selection(phi))
        continue;
      const LoopId loop = outline_.loop_of(block);
      scalar_phis_.push_back(phi);
      scalar_of_[phi] =
          add_scalar(source_name(result), TREE_TYPE(result),
                     is_header && style_ == Phis::Shared ? outline_.loops[loop].parent : loop);
    }
}

/// Sharing is always right, as each PHI is read just after its edge wrote it. It pays where a value
/// is only handed on.
void Graph::share_scalars() {
  const auto is_handed_on = [&](gphi *from, gphi *to) {
    class loop *own = gimple_bb(from)->loop_father;
    const bool leaves = !flow_bb_inside_loop_p(own, gimple_bb(to));
    const std::vector<use_operand_p> uses = real_uses(gimple_phi_result(from));
    return std::ranges::all_of(uses, [&](use_operand_p use) {
      return USE_STMT(use) == to ||
             (leaves && flow_bb_inside_loop_p(own, gimple_bb(USE_STMT(use))));
    });
  };
  for (gphi *phi : scalar_phis_)
    for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i) {
      tree argument = gimple_phi_arg_def(phi, i);
      auto *from =
          TREE_CODE(argument) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(argument)) : nullptr;
      if (!scalar_of_.contains(from) || !is_handed_on(from, phi))
        continue;
      const int kept = scalar_of_[phi];
      const int merged = scalar_of_[from];
      std::set<basic_block> blocks;
      const auto clashes = [&](gphi *other) {
        return (scalar_of_[other] == kept || scalar_of_[other] == merged) &&
               !blocks.insert(gimple_bb(other)).second;
      };
      if (std::ranges::any_of(scalar_phis_, clashes))
        continue;
      nest_.arrays[kept].home =
          outline_.common_loop(nest_.arrays[kept].home, nest_.arrays[merged].home);
      for (gphi *other : scalar_phis_)
        if (scalar_of_[other] == merged)
          scalar_of_[other] = kept;
    }
}

int Graph::position_on(edge e) const {
  const std::optional<Place> source = control_.source_of(e);
  if (!source)
    return -exit_positions;
  return source->is_loop ? nest_.spans[outline_.loop_of(source->block)].second + 4
                         : outline_.rank(e->src) * block_positions + edge_position;
}

void Graph::add_phi_writes(gphi *phi) {
  basic_block block = gimple_bb(phi);
  const LoopId home = outline_.loop_of(block);
  const Outline::Loop &own = outline_.loops[home];
  for (edge e : block->preds) {
    if (outline_.is_earlier_exit(e))
      continue;
    const std::optional<Place> source = control_.source_of(e);
    const LoopId inner = outline_.loop_of(e->src);
    const LoopId loop = source && source->is_loop ? outline_.loops[inner].parent : inner;
    basic_block use = loop == outside ? nullptr : outline_.loops[loop].source->header;
    Node write = Node::of_scalar(Kind::Write, TREE_TYPE(gimple_phi_result(phi)), scalar_of_.at(phi),
                                 {value_of(PHI_ARG_DEF_FROM_EDGE(phi, e), use)});
    if (style_ == Phis::Apart && block == own.source->header)
      write.reader = e == own.back ? Polynomial::of_atom(home) + 1 : control_.bounds(home).first;
    // A loop that ends at the bottom may as well write in its last iteration too.
    const bool every_time = style_ == Phis::Shared && e == own.back && own.ends_at_bottom();
    write.guard = every_time ? reached(*source) : taken(e);
    add({std::move(write), position_on(e), loop,
         every_time ? control_.domain(e->src) : control_.of_edge(e).domain});
  }
}

std::optional<int> Graph::first_overwrite(int read, int user) const {
  const Operation &from = operations[read];
  const Operation &to = operations[user];
  int end = to.position;
  const bool repeats = to.loop != from.loop;
  if (repeats)
    end = nest_.spans[outline_.at_dimension(to.loop, outline_.dimensions(from.loop))].second;
  std::optional<int> first;
  for (int effect : effects) {
    const Operation &write = operations[effect];
    const bool between = write.position > from.position &&
                         (repeats ? write.position <= end
                                  : std::pair(write.position, effect) < std::pair(end, user));
    if (between && write.node.array == from.node.array &&
        (!first || write.position < operations[*first].position))
      first = effect;
  }
  return first;
}

/// A scalar that feeds only itself can go, as can a pointer that walks a row once addresses have
/// become polynomials.
void Graph::drop_idle_scalars() {
  std::set<int> live;
  for (const auto &result : nest_.results)
    live.insert(result.second);
  const auto is_needed = [&](int effect) {
    const Node &node = operations[effect].node;
    return node.kind != Kind::Write || !nest_.arrays[node.array].is_scalar ||
           live.contains(node.array) || operations[node.operands[0]].node.code == COMPOUND_EXPR;
  };
  std::vector<int> pending = scans;
  std::vector<bool> is_seen(operations.size());
  do {
    while (!pending.empty()) {
      const int index = pending.back();
      pending.pop_back();
      if (index == Node::none || is_seen[index])
        continue;
      is_seen[index] = true;
      const Node &node = operations[index].node;
      live.insert(node.array);
      pending.insert(pending.end(), node.operands.begin(), node.operands.end());
      pending.push_back(node.guard);
    }
    std::ranges::copy_if(effects, std::back_inserter(pending),
                         [&](int effect) { return !is_seen[effect] && is_needed(effect); });
  } while (!pending.empty());
  std::erase_if(effects, std::not_fn(is_needed));
}

/// A write of what the scalar already holds can go, unless another write comes between.
void Graph::drop_self_copies() {
  const auto is_real = [&](int effect) {
    const Node &write = operations[effect].node;
    if (write.kind != Kind::Write || !nest_.arrays[write.array].is_scalar)
      return true;
    const Node &value = operations[write.operands[0]].node;
    return value.kind != Kind::Read || value.array != write.array;
  };
  const auto first_copy = std::stable_partition(effects.begin(), effects.end(), is_real);
  std::vector<int> copies(first_copy, effects.end());
  effects.erase(first_copy, effects.end());
  for (auto copy = copies.begin(); copy != copies.end();)
    if (first_overwrite(operations[*copy].node.operands[0], *copy)) {
      effects.push_back(*copy);
      copies.erase(copy);
      copy = copies.begin();
    } else {
      ++copy;
    }
}

/// The instances of `effect` in which `value` is what its scalar holds already.
isl::set Graph::where_unchanged(int value, int effect, unsigned depth) const {
  constexpr unsigned deepest = 8;
  const Node &node = operations[value].node;
  const isl::set &all = *operations[effect].domain;
  if (node.kind == Kind::Read && node.array == operations[effect].node.array &&
      !first_overwrite(value, effect))
    return all;
  if (node.code != COND_EXPR || depth == deepest)
    return isl::set::empty(all.space());
  const isl::set then = where_unchanged(node.operands[1], effect, depth + 1);
  const isl::set otherwise = where_unchanged(node.operands[2], effect, depth + 1);
  const std::optional<isl::set> &holds = operations[node.operands[0]].true_on;
  if (!holds || holds->tuple_dim() != all.tuple_dim())
    return then.intersect(otherwise);
  return then.intersect(*holds).unite(otherwise.subtract(*holds)).coalesce();
}

/// `s = k < i ? s + x : s` is `s += x` on a smaller domain.
void Graph::narrow_to_changes(int effect) {
  Operation &write = operations[effect];
  if (write.node.kind == Kind::Write && nest_.arrays[write.node.array].is_scalar &&
      operations[write.node.operands[0]].node.code == COND_EXPR)
    write.needed_on =
        write.domain->subtract(where_unchanged(write.node.operands[0], effect, 0)).coalesce();
}

void Graph::add_result(tree output) {
  const int value = value_of(output, nullptr);
  const int scalar = add_scalar(source_name(output), TREE_TYPE(output), outside);
  add({Node::of_scalar(Kind::Write, TREE_TYPE(output), scalar, {value}), nest_.spans[0].second + 4,
       outside, universe(nest_.context.ctx(), 0)});
  nest_.results.emplace_back(output, scalar);
}

} // namespace ssaopt::poly
