#include "poly/codegen/instance.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// Calls `access` on the place that a node goes to. It branches, as the others need not exist.
void at_place(Values &values, const Node &node, const Counters &counters,
              const std::function<void(tree)> &access, size_t tried = 0) {
  const auto placed = values.plan().placements.find(&node);
  if (placed == values.plan().placements.end() || tried == placed->second.size())
    return access(values.reference(node, counters, node.type));
  const Placement &placement = placed->second[tried];
  values.builder().when(
      values.truth(placement.condition), profile_probability::even(),
      [&] { access(values.heap_reference(placement, node.type)); },
      [&] { at_place(values, node, counters, access, tried + 1); });
}

tree load(Values &values, const Node &read, const Counters &counters) {
  Builder &builder = values.builder();
  if (!values.plan().placements.contains(&read))
    return builder.load(values.reference(read, counters, read.type));
  Local value(read.type, "expanded");
  at_place(values, read, counters, [&](tree place) { builder.write(value, builder.load(place)); });
  return builder.read(value);
}

tree look_up(Builder &builder, const Node &lookup, const std::vector<tree> &operands) {
  tree offset = operands[1];
  for (size_t i = 2; i < operands.size(); i += 2) {
    tree subscript = builder.convert(sizetype, operands[i]);
    offset = builder.op(
        PLUS_EXPR, sizetype, offset,
        builder.op(MULT_EXPR, sizetype, subscript, builder.convert(sizetype, operands[i + 1])));
  }
  tree original = gimple_assign_rhs1(lookup.source);
  return builder.load(memory_at(builder.op(POINTER_PLUS_EXPR, ptr_type_node, operands[0], offset),
                                lookup.type,
                                std::min(get_object_alignment(original), TYPE_ALIGN(lookup.type)),
                                reference_alias_ptr_type(original)));
}

tree evaluate(Values &values, const Node &node, const Counters &counters,
              const std::vector<tree> &known) {
  Builder &builder = values.builder();
  if (node.length)
    return build_zero_cst(node.type);
  locate(builder, node);
  std::vector<tree> operands;
  operands.reserve(node.operands.size());
  for (int operand : node.operands)
    operands.push_back(known[operand]);
  switch (node.kind) {
  case Kind::Fixed:
    return unshare_expr(node.value);
  case Kind::Index:
    return values.index(node, counters);
  case Kind::Compute:
    return compute(builder, node, operands);
  case Kind::Read:
    if (Local *local = values.register_of(node))
      return builder.read(*local);
    return load(values, node, counters);
  case Kind::Write:
    if (Local *local = values.register_of(node))
      builder.write(*local, operands[0]);
    else
      at_place(values, node, counters, [&](tree place) { builder.store(place, operands[0]); });
    return NULL_TREE;
  }
  gcc_unreachable();
}

} // namespace

void locate(Builder &builder, const Node &node) {
  if (node.source && gimple_has_location(node.source))
    builder.set_location(gimple_location(node.source));
}

tree compute(Builder &builder, const Node &node, const std::vector<tree> &operands) {
  if (node.code == COMPOUND_EXPR)
    return operands[1];
  if (node.is_lookup())
    return look_up(builder, node, operands);
  if (!node.is_call())
    return builder.op(node.code, node.type, operands[0],
                      operands.size() > 1 ? operands[1] : NULL_TREE,
                      operands.size() > 2 ? operands[2] : NULL_TREE);
  gimple *call = gimple_copy(node.source);
  for (unsigned i = 0; i < gimple_call_num_args(call); ++i)
    gimple_call_set_arg(call, i, operands[i]);
  return builder.emit(call, node.type);
}

void emit_instance(Values &values, const Run &run) {
  Builder &builder = values.builder();
  const std::vector<Node> &nodes = values.nest().statements[run.statement].nodes;
  std::vector<tree> known(nodes.size());
  for (size_t first = 0, end = 0; first < nodes.size(); first = end) {
    const int guard = nodes[first].guard;
    while (end < nodes.size() && nodes[end].guard == guard)
      ++end;
    std::map<size_t, Local> results;
    for (size_t i = first; i < end && guard != Node::none; ++i)
      if (nodes[i].kind != Kind::Write && !VOID_TYPE_P(nodes[i].type))
        builder.write(results.try_emplace(i, nodes[i].type, "guarded").first->second,
                      build_zero_cst(nodes[i].type));
    builder.when(guard == Node::none ? boolean_true_node : known[guard],
                 profile_probability::even(), [&] {
                   for (size_t i = first; i < end; ++i)
                     known[i] = evaluate(values, nodes[i], run.counters, known);
                   for (auto &[i, result] : results)
                     builder.write(result, known[i]);
                 });
    for (auto &[i, result] : results)
      known[i] = builder.read(result);
  }
}

} // namespace ssaopt::poly
