#include "poly/model/graph.h"

#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// Where a struct holds several arrays, each is an array of its own.
tree array_field(tree reference) {
  tree field = NULL_TREE;
  for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
    if (TREE_CODE(reference) == COMPONENT_REF && TREE_CODE(TREE_TYPE(reference)) == ARRAY_TYPE)
      field = TREE_OPERAND(reference, 1);
    else if (TREE_CODE(reference) == ARRAY_REF)
      field = NULL_TREE;
  return field;
}

bool must_be_guarded(gassign *assign) {
  tree type = TREE_TYPE(gimple_assign_lhs(assign));
  return gimple_could_trap_p(assign) ||
         (ANY_INTEGRAL_TYPE_P(type) && TYPE_OVERFLOW_UNDEFINED(type) &&
          (arith_code_with_undefined_signed_overflow(gimple_assign_rhs_code(assign)) ||
           gimple_assign_rhs_code(assign) == TRUNC_DIV_EXPR ||
           gimple_assign_rhs_code(assign) == TRUNC_MOD_EXPR));
}

} // namespace

Graph::Graph(Nest &nest, const Control &control, Evolution &evolution, Invariants &invariants,
             const std::vector<tree> &outputs, Phis style)
    : nest_(nest), outline_(nest.outline), control_(control), evolution_(evolution),
      invariants_(invariants), style_(style) {
  for (const Outline::Loop &loop : outline_.loops)
    nest.spans.emplace_back(loop.first_rank * block_positions,
                            (loop.last_rank + 1) * block_positions -
                                static_cast<int>(loop.depth + 1) * exit_positions);
  for (basic_block block : outline_.blocks) {
    int position = outline_.rank(block) * block_positions + 1;
    for (gphi *phi : phis(block))
      positions_[phi] = position;
    for (gimple *stmt : statements(block))
      if (!is_gimple_debug(stmt))
        positions_[stmt] = position += 2;
  }
  find_temporaries();
  assign_scalars();
  if (style == Phis::Shared)
    share_scalars();
  add_effects();
  for (edge e : control.assumed())
    add_scan(e);
  for (gphi *phi : scalar_phis_)
    add_phi_writes(phi);
  for (tree output : outputs)
    add_result(output);
  drop_unread_temporaries();
  mark_temporary_arrays();
  check_swaps();
  // A scan relies on the guard to keep the rows that it reads apart from those that are written.
  if (scans.empty())
    join_fixed_rows();
  for (const auto &[array, load] : tables_)
    if (nest.arrays[array].written)
      refuse(Reason::NotAffine,
             "the address on " + line_of(load) +
                 " is not linear in the loop counters, and the loops write to that array");
  if (style == Phis::Apart)
    return;
  drop_idle_scalars();
  drop_self_copies();
  merge_stores();
  read_back_for_totals();
  for (int effect : std::vector<int>(effects))
    if (is_total(effect))
      store_slow_terms(effect);
  for (int effect : effects)
    narrow_to_changes(effect);
}

int Graph::add(Operation operation) {
  const bool is_effect = operation.node.kind == Kind::Write || operation.node.sets_errno();
  if (is_effect)
    operation.needed_on = operation.domain;
  operations.push_back(std::move(operation));
  const int index = static_cast<int>(operations.size()) - 1;
  if (is_effect)
    effects.push_back(index);
  return index;
}

int Graph::add_at(gimple *stmt, Node node, bool guarded) {
  basic_block block = gimple_bb(stmt);
  node.source = stmt;
  node.guard = guarded ? reached({block, false}) : Node::none;
  node.depends_on_data = guarded && control_.of({block, false}).depends_on_data;
  return add({std::move(node), position_of(stmt), outline_.loop_of(block), control_.domain(block)});
}

int Graph::memory_array(tree reference, const Polynomial &address, bool is_typed) {
  const AtomId base = *nest_.atoms.base_of(address);
  if (tree local = temporary_at(address); local && is_gimple_reg_type(TREE_TYPE(local)))
    refuse(Reason::InvalidStatement,
           quoted(nest_.atoms.name(base)) + " is accessed in parts, or lives on after its loop");
  const Atom &pointer = nest_.atoms[base];
  const bool has_rows = pointer.kind == Atom::Kind::Row;
  const std::optional<AtomId> root = has_rows ? nest_.atoms.base_of(pointer.left) : base;
  if (!root || nest_.atoms[*root].kind == Atom::Kind::Row)
    refuse(Reason::NotAffine, "it goes through more than one table of pointers");
  tree field = array_field(has_rows ? pointer.value : reference);
  const auto [entry, is_new] = arrays_.try_emplace(
      {Polynomial::of_atom(*root) + (has_rows ? 1 : 0), field}, nest_.arrays.size());
  const Storage storage = Storage::of_reference(reference);
  tree alias_type = reference_alias_ptr_type(reference);
  if (is_new) {
    Array &array = nest_.arrays.emplace_back();
    array.name = field && DECL_NAME(field) ? source_name(field) : nest_.atoms.name(*root);
    array.base = *root;
    array.storage = storage;
  }
  Array &array = nest_.arrays[entry->second];
  if (has_rows || array.storage.in_restrict_scope != storage.in_restrict_scope ||
      array.storage.restrict_base != storage.restrict_base)
    array.storage = {};
  if (is_typed && !array.alias_type)
    array.alias_type = alias_type;
  if (is_typed && !alias_ptr_types_compatible_p(array.alias_type, alias_type))
    array.alias_type = any_type_pointer();
  return entry->second;
}

/// `a[0][j]` is a row of the same array as `a[i][j]`, though its pointer is fixed during the nest.
void Graph::join_fixed_rows() {
  for (Operation &operation : operations) {
    Node &node = operation.node;
    if (!node.is_access() || nest_.arrays[node.array].is_scalar)
      continue;
    const AtomId base = *nest_.atoms.base_of(node.polynomial);
    tree pointer = nest_.atoms[base].value;
    if (TREE_CODE(pointer) != SSA_NAME || !outline_.contains(defining_block(pointer)) ||
        !gimple_assign_load_p(SSA_NAME_DEF_STMT(pointer)))
      continue;
    tree entry = gimple_assign_rhs1(SSA_NAME_DEF_STMT(pointer));
    const std::optional<Polynomial> place = evolution_.address(entry, defining_block(pointer));
    const std::optional<AtomId> table = place ? nest_.atoms.base_of(*place) : std::nullopt;
    const auto rows =
        table ? arrays_.find({Polynomial::of_atom(*table) + 1, array_field(entry)}) : arrays_.end();
    if (rows == arrays_.end() ||
        !(nest_.arrays[rows->second].written || nest_.arrays[node.array].written))
      continue;
    node.polynomial = node.polynomial.substituted(
        base, nest_.atoms.add({Atom::Kind::Row, outside, entry, *place}));
    nest_.arrays[rows->second].written |= node.kind == Kind::Write;
    node.array = memory_array(node.value, node.polynomial, !node.length);
  }
}

/// The guard keeps other arrays away from the pointers that take turns. This does so within theirs.
void Graph::check_swaps() const {
  const std::vector<gimple *> stores = evolution_.swapping_stores();
  const auto is_swap = [&](const Node &write) {
    return std::ranges::contains(stores, write.source);
  };
  for (int one : effects)
    for (int other : effects) {
      const Node &swap = operations[one].node;
      const Node &write = operations[other].node;
      if (write.kind == Kind::Write && is_swap(swap) && write.may_overlap(swap) &&
          !(is_swap(write) && write.polynomial == swap.polynomial))
        refuse(Reason::NotAffine,
               line_of(write.source) + " may overwrite a pointer that the loops swap");
    }
}

int Graph::access(gimple *stmt, Kind kind, tree reference) {
  const std::optional<Polynomial> address = evolution_.address(reference, gimple_bb(stmt));
  if (const std::optional<Lookup> lookup =
          !address && kind == Kind::Read
              ? find_lookup(as_a<gassign *>(stmt), evolution_, nest_.atoms)
              : std::nullopt)
    return look_up(stmt, *lookup);
  if (!address || !nest_.atoms.base_of(*address))
    refuse(Reason::NotAffine,
           "the address on " + line_of(stmt) + " is not linear in the loop counters");
  Node node{kind, TYPE_MAIN_VARIANT(TREE_TYPE(reference))};
  if (const std::optional<int> scalar = scalar_at(*address, node.type, stmt)) {
    node.array = *scalar;
  } else {
    node.value = reference;
    node.polynomial = *address;
    node.array = memory_array(reference, *address, true);
  }
  if (kind == Kind::Write) {
    nest_.arrays[node.array].written = true;
    node.operands = {value_of(gimple_assign_rhs1(stmt), gimple_bb(stmt))};
  }
  const bool is_guarded = kind == Kind::Write || node.value;
  return add_at(stmt, std::move(node), is_guarded);
}

int Graph::look_up(gimple *load, const Lookup &lookup) {
  tree reference = gimple_assign_rhs1(load);
  const int array = memory_array(reference, lookup.origin, false);
  tables_.emplace_back(array, load);
  watch_bytes(nest_, nest_.arrays[array].name, reference, lookup.first, lookup.bytes);

  const Polynomial base = Polynomial::of_atom(*nest_.atoms.base_of(lookup.origin));
  std::vector<int> operands{add({Node::index(ptr_type_node, base)}),
                            add({Node::index(sizetype, lookup.origin - base)})};
  for (const auto &[value, stride] : lookup.subscripts)
    operands.insert(operands.end(), {value_of(value, gimple_bb(load)), fixed(ssize_int(stride))});
  return add_at(
      load, Node::compute(MEM_REF, TYPE_MAIN_VARIANT(TREE_TYPE(reference)), std::move(operands)),
      true);
}

/// An access that only says which bytes a copy or a fill touches.
Node Graph::block_access(gimple *stmt, Kind kind, tree reference,
                         const std::optional<Polynomial> &length) {
  const std::optional<Polynomial> address = evolution_.address(reference, gimple_bb(stmt));
  if (!address || !nest_.atoms.base_of(*address) || !length)
    refuse(Reason::NotAffine, "the bytes that " + line_of(stmt) +
                                  " copies or fills are not linear in the loop counters");
  Node node{kind, char_type_node};
  node.value = reference;
  node.polynomial = *address;
  node.length = length;
  node.array = memory_array(reference, *address, false);
  nest_.arrays[node.array].written |= kind == Kind::Write;
  return node;
}

/// The call stays a call, between its accesses.
void Graph::add_block_write(gcall *call) {
  basic_block block = gimple_bb(call);
  const std::optional<Polynomial> length = evolution_.value(gimple_call_arg(call, 2), block);
  std::vector<int> arguments;
  const auto range = [&](Kind kind, unsigned argument) {
    tree pointer = gimple_call_arg(call, argument);
    Node node = block_access(
        call, kind, build2(MEM_REF, char_type_node, pointer, build_zero_cst(ptr_type_node)),
        length);
    arguments.push_back(add({Node::index(TREE_TYPE(pointer), node.polynomial)}));
    return node;
  };
  Node write = range(Kind::Write, 0);
  std::optional<int> read;
  if (gimple_call_builtin_p(call, BUILT_IN_MEMSET))
    arguments.push_back(value_of(gimple_call_arg(call, 1), block));
  else
    read = add_at(call, range(Kind::Read, 1), true);
  arguments.push_back(add({Node::index(size_type_node, *length)}));
  if (read)
    arguments.push_back(*read);
  write.operands = {
      add_at(call, Node::compute(CALL_EXPR, void_type_node, std::move(arguments)), true)};
  add_at(call, std::move(write), true);
}

/// `object = other` or `object = {}`, which can run only once it has been given loops.
void Graph::add_object_write(gimple *assign) {
  tree source = gimple_assign_rhs1(assign);
  const Polynomial length = int_size_in_bytes(TREE_TYPE(gimple_assign_lhs(assign)));
  Node write = block_access(assign, Kind::Write, gimple_assign_lhs(assign), length);
  write.operands = {TREE_CODE(source) == CONSTRUCTOR
                        ? fixed(integer_zero_node)
                        : add_at(assign, block_access(assign, Kind::Read, source, length), true)};
  add_at(assign, std::move(write), true);
}

int Graph::fixed(tree value) {
  const auto [entry, is_new] = defined_.try_emplace(value);
  if (is_new)
    entry->second = add({Node::fixed(value)});
  return entry->second;
}

void Graph::add_scan(edge assumed) {
  gimple *branch = final_statement(assumed->src);
  const int test = evaluate_test(branch);
  Node write = Node::of_scalar(Kind::Write, integer_type_node,
                               add_scalar("has_zero", integer_type_node, outside),
                               {fixed(integer_one_node)});
  write.guard = assumed->flags & EDGE_TRUE_VALUE ? logical(BIT_NOT_EXPR, {test}) : test;
  scans.push_back(add({std::move(write), position_of(branch) + 1, outline_.loop_of(assumed->src),
                       control_.domain(assumed->src)}));
  effects.pop_back();
}

int Graph::value_of(tree value, basic_block use) {
  if (TREE_CODE(value) != SSA_NAME || !outline_.contains(defining_block(value)))
    return fixed(value);
  const LoopId loop = outline_.loop_of(defining_block(value));
  const LoopId shared = outline_.common_loop(loop, outline_.loop_of(use));
  if (shared == loop)
    return define(value);
  if (const std::optional<Polynomial> last = evolution_.value(value, use);
      last && nest_.atoms.is_computable(*last))
    return add({Node::index(TREE_TYPE(value), *last)});
  const LoopId left = outline_.at_dimension(loop, outline_.dimensions(shared));
  const auto known = after_loop_.find({value, left});
  return known != after_loop_.end()
             ? known->second
             : after_loop_[{value, left}] =
                   style_ == Phis::Apart ? close_loop(value, left) : after_loop(value, left);
}

int Graph::define(tree name) {
  if (const auto known = defined_.find(name); known != defined_.end())
    return known->second;
  gimple *definition = SSA_NAME_DEF_STMT(name);
  const int index = is_a<gphi *>(definition)     ? define_phi(as_a<gphi *>(definition))
                    : is_gimple_call(definition) ? define_call(as_a<gcall *>(definition))
                                                 : define_assignment(as_a<gassign *>(definition));
  return defined_[name] = index;
}

int Graph::define_assignment(gassign *assign) {
  basic_block block = gimple_bb(assign);
  tree type = TREE_TYPE(gimple_assign_lhs(assign));
  tree first = gimple_assign_rhs1(assign);
  const tree_code code = gimple_assign_rhs_code(assign);
  if (gimple_vuse(assign) || gimple_assign_load_p(assign)) {
    const std::optional<int> known = forwarded(assign);
    return known ? *known : access(assign, Kind::Read, first);
  }
  if (gimple_assign_single_p(assign) && is_gimple_val(first))
    return value_of(first, block);

  std::vector<int> operands;
  if (code == VIEW_CONVERT_EXPR || code == REALPART_EXPR || code == IMAGPART_EXPR) {
    operands = {value_of(TREE_OPERAND(first, 0), block)};
  } else if (gimple_assign_single_p(assign)) {
    refuse(Reason::InvalidStatement,
           "the address or vector that " + line_of(assign) + " builds is used as a value");
  } else if (COMPARISON_CLASS_P(first)) {
    operands = {add_at(assign,
                       Node::compute(TREE_CODE(first), TREE_TYPE(first),
                                     {value_of(TREE_OPERAND(first, 0), block),
                                      value_of(TREE_OPERAND(first, 1), block)}),
                       gimple_could_trap_p(assign))};
  }
  for (unsigned i = operands.size() + 1; i < gimple_num_ops(assign); ++i)
    operands.push_back(value_of(gimple_op(assign, i), block));
  return add_at(assign, Node::compute(code, type, std::move(operands)),
                code != COND_EXPR && must_be_guarded(assign));
}

int Graph::define_call(gcall *call) {
  std::vector<int> arguments;
  for (unsigned i = 0; i < gimple_call_num_args(call); ++i) {
    if (!is_gimple_val(gimple_call_arg(call, i)))
      refuse(Reason::InvalidStatement, describe_call(call) + " passes a struct");
    arguments.push_back(value_of(gimple_call_arg(call, i), gimple_bb(call)));
  }
  if (is_square(call))
    return add_at(
        call, Node::compute(MULT_EXPR, gimple_call_return_type(call), {arguments[0], arguments[0]}),
        flag_trapping_math);
  return add_at(call, Node::compute(CALL_EXPR, gimple_call_return_type(call), std::move(arguments)),
                true);
}

void Graph::add_effects() {
  std::set<Errno> errors;
  for (basic_block block : outline_.blocks)
    for (gimple *stmt : statements(block))
      if (block_write_destination(stmt)) {
        add_block_write(as_a<gcall *>(stmt));
      } else if (auto *call = dyn_cast<gcall *>(stmt); call && gimple_vdef(call)) {
        tree result = gimple_call_lhs(call);
        result ? define(result) : define_call(call);
        errors.insert(*effect_of(call));
      } else if (gimple_vdef(stmt) && !gimple_clobber_p(stmt)) {
        if (is_gimple_reg_type(TREE_TYPE(gimple_assign_lhs(stmt))))
          access(stmt, Kind::Write, gimple_assign_lhs(stmt));
        else
          add_object_write(stmt);
      }

  // errno ends as the last failing call set it, so calls that set it differently keep their order.
  if (errors.size() < 2 && !errors.contains(Errno::Either))
    return;
  const int order = add_scalar("errno", integer_type_node, outside);
  for (int effect : std::vector<int>(effects))
    if (const Operation call = operations[effect]; call.node.sets_errno()) {
      const int after =
          add({Node::compute(COMPOUND_EXPR, integer_type_node, {effect, fixed(integer_zero_node)}),
               call.position, call.loop, call.domain});
      add({Node::of_scalar(Kind::Write, integer_type_node, order, {after}), call.position + 1,
           call.loop, call.domain});
    }
}

} // namespace ssaopt::poly
