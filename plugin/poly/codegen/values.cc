#include "poly/codegen/values.h"

#include "poly/codegen/library.h"

namespace ssaopt::poly {
namespace {

using Op = Expr::Op;

tree element_of(tree type) {
  return VECTOR_TYPE_P(type) ? TREE_TYPE(type) : type;
}

tree substitute_name(tree *operand, int *descend, void *names) {
  *descend = !TYPE_P(*operand);
  const auto &copies = *static_cast<std::unordered_map<tree, tree> *>(names);
  if (const auto copy = copies.find(*operand); copy != copies.end())
    *operand = copy->second;
  return NULL_TREE;
}

} // namespace

Values::Values(const Nest &nest, const Plan &plan, Builder &builder)
    : nest_(nest), plan_(plan), builder_(builder) {
  std::set<Variable> assigned;
  for (const Code *code : {&plan.guard, &plan.body})
    for_each_step(*code, [&](const Step &step) {
      if (const auto *assign = std::get_if<Assign>(&step.action);
          assign && !assigned.insert(assign->variable).second)
        variables_.try_emplace(assign->variable, index_type(),
                               plan.variables.name(assign->variable).c_str());
    });
}

void Values::declare_registers() {
  for (const auto &[scalar, window] : plan_.windows)
    if (const Array &array = nest_.arrays[scalar]; window.empty() && !array.is_scratch()) {
      Local &local = registers_.try_emplace(scalar, array.type, array.name.c_str()).first->second;
      // A masked use may read it before any write.
      builder_.write(local, build_zero_cst(array.type));
    }
}

void Values::assign(Variable variable, tree value) {
  if (const auto local = variables_.find(variable); local != variables_.end())
    builder_.write(local->second, value);
  else
    constants_[variable] = value;
}

Expr Values::name(tree value) {
  const auto variable = static_cast<Variable>(-1 - static_cast<int>(constants_.size()));
  constants_[variable] = value;
  return variable;
}

void Values::hoist(gimple *source) {
  gimple *copy = gimple_copy(source);
  for (unsigned i = 1; i < gimple_num_ops(copy); ++i)
    walk_tree(gimple_op_ptr(copy, i), substitute_name, &hoisted_, nullptr);
  tree result = gimple_get_lhs(source);
  hoisted_[result] = builder_.emit(copy, TREE_TYPE(result));
}

void Values::define(const Define &input) {
  tree stand_in = nest_.atoms[input.input].value;
  hoisted_[stand_in] = builder_.convert(TREE_TYPE(stand_in), number(input.value));
}

void Values::tabulate(const Rotation &rotation) {
  tree stand_in = nest_.atoms[rotation.table].value;
  tree table = Local(TREE_TYPE(TREE_TYPE(stand_in)), "turns").address();
  hoisted_[stand_in] = table;
  std::int64_t offset = 0;
  for (const Polynomial &address : rotation.pointers) {
    builder_.store(memory_at(offset_pointer(table, offset), ptr_type_node,
                             TYPE_ALIGN(ptr_type_node), build_pointer_type(ptr_type_node)),
                   pointer(address, {}));
    offset += int_size_in_bytes(ptr_type_node);
  }
}

tree Values::input(tree value) {
  if (COMPARISON_CLASS_P(value))
    return builder_.op(TREE_CODE(value), boolean_type_node, input(TREE_OPERAND(value, 0)),
                       input(TREE_OPERAND(value, 1)));
  if (TREE_CODE(value) == ADDR_EXPR)
    if (tree base = get_base_address(TREE_OPERAND(value, 0)); DECL_P(base))
      TREE_ADDRESSABLE(base) = true;
  const auto copy = hoisted_.find(value);
  return copy == hoisted_.end() ? value : copy->second;
}

tree Values::checked_operation(internal_fn function, const Expr &value) {
  tree left = number(value.operands[0]);
  tree pair =
      builder_.emit(gimple_build_call_internal(function, 2, left, number(value.operands[1])),
                    build_complex_type(index_type()));
  tree failed =
      builder_.op(NE_EXPR, boolean_type_node, builder_.op(IMAGPART_EXPR, index_type(), pair),
                  build_zero_cst(index_type()));
  overflow_ = builder_.op(BIT_IOR_EXPR, boolean_type_node, overflow_, failed);
  return builder_.op(REALPART_EXPR, index_type(), pair);
}

tree Values::sum_in(tree type, const Expr &value) {
  if (value.op != Op::Add && value.op != Op::Multiply)
    return builder_.convert(type, number(value));
  tree left = sum_in(type, value.operands[0]);
  const Expr &right = value.operands[1];
  if (value.op == Op::Add && right.op == Op::Multiply && right.operands[1].is(-1))
    return builder_.op(MINUS_EXPR, type, left, sum_in(type, right.operands[0]));
  return builder_.op(value.op == Op::Add ? PLUS_EXPR : MULT_EXPR, type, left, sum_in(type, right));
}

tree Values::number(const Expr &value) {
  const auto binary = [&](tree_code code) {
    tree left = number(value.operands[0]);
    return builder_.op(code, index_type(), left, number(value.operands[1]));
  };
  const auto widened = [&](tree narrow) {
    tree type = TREE_TYPE(narrow);
    tree read_as = POINTER_TYPE_P(type)      ? pointer_sized_int_node
                   : is_read_as_signed(type) ? signed_type_for(type)
                                             : type;
    return builder_.convert(index_type(), builder_.convert(read_as, narrow));
  };
  switch (value.op) {
  case Op::Constant:
    return build_int_cst(index_type(), value.value);
  case Op::Variable:
    if (const auto local = variables_.find(static_cast<Variable>(value.value));
        local != variables_.end())
      return builder_.read(local->second);
    return constants_.at(static_cast<Variable>(value.value));
  case Op::Input:
    return widened(input(nest_.atoms[static_cast<AtomId>(value.value)].value));
  case Op::Row:
    return widened(load_row(static_cast<AtomId>(value.value), value.operands[0]));
  case Op::Add:
  case Op::Multiply:
    if (checking_)
      return checked_operation(value.op == Op::Add ? IFN_ADD_OVERFLOW : IFN_MUL_OVERFLOW, value);
    return builder_.convert(
        index_type(),
        sum_in(may_overflow_ ? unsigned_type_for(index_type()) : index_type(), value));
  case Op::Min:
    return binary(MIN_EXPR);
  case Op::Max:
    return binary(MAX_EXPR);
  case Op::Scalar:
    return widened(result(static_cast<int>(value.value)));
  case Op::Threads:
    return widened(call_library(builder_, "omp_get_max_threads", integer_type_node, {}));
  case Op::FloorDivide:
    if (const int shift = exact_log2(value.operands[1].value);
        shift >= 0 && value.operands[1].op == Op::Constant)
      return builder_.op(RSHIFT_EXPR, index_type(), number(value.operands[0]),
                         build_int_cst(integer_type_node, shift));
    return binary(FLOOR_DIV_EXPR);
  case Op::Select: {
    tree condition = truth(value.operands[0]);
    tree then = number(value.operands[1]);
    return builder_.op(COND_EXPR, index_type(), condition, then, number(value.operands[2]));
  }
  case Op::Checked: {
    const bool was_checking = std::exchange(checking_, true);
    tree result = number(value.operands[0]);
    checking_ = was_checking;
    return result;
  }
  default:
    return builder_.convert(index_type(), truth(value));
  }
}

tree Values::truth(const Expr &condition) {
  if (condition.op == Op::And || condition.op == Op::Or) {
    tree left = truth(condition.operands[0]);
    return builder_.op(condition.op == Op::And ? BIT_AND_EXPR : BIT_IOR_EXPR, boolean_type_node,
                       left, truth(condition.operands[1]));
  }
  if (condition.op != Op::LessEqual && condition.op != Op::Equal)
    return builder_.op(NE_EXPR, boolean_type_node, number(condition), build_zero_cst(index_type()));
  tree left = number(condition.operands[0]);
  return builder_.op(condition.op == Op::Equal ? EQ_EXPR : LE_EXPR, boolean_type_node, left,
                     number(condition.operands[1]));
}

/// The constant part is not left to the access: GCC's alias rules take a pointer never to lie
/// before its object.
tree Values::offset_pointer(tree base, const Expr &offset) {
  return builder_.op(POINTER_PLUS_EXPR, ptr_type_node, base, sum_in(sizetype, offset));
}

tree Values::load_row(AtomId row, const Expr &offset) {
  const Atom &atom = nest_.atoms[row];
  tree entry = offset_pointer(input(nest_.atoms[*nest_.atoms.base_of(atom.left)].value), offset);
  return builder_.load(
      groups_.mark(memory_at(entry, TREE_TYPE(atom.value), get_object_alignment(atom.value),
                             reference_alias_ptr_type(atom.value)),
                   0));
}

tree Values::pointer(const Polynomial &address, const Counters &counters) {
  const AtomId base = *nest_.atoms.base_of(address);
  const Expr start = to_expr(Polynomial::of_atom(base), nest_.atoms, counters);
  tree origin =
      start.op == Op::Row ? load_row(base, start.operands[0]) : input(nest_.atoms[base].value);
  return offset_pointer(origin,
                        to_expr(address - Polynomial::of_atom(base), nest_.atoms, counters));
}

tree Values::index(const Node &node, const Counters &counters) {
  if (POINTER_TYPE_P(node.type) && nest_.atoms.base_of(node.polynomial))
    return builder_.convert(node.type, pointer(node.polynomial, counters));
  tree wrapping =
      POINTER_TYPE_P(node.type) ? pointer_sized_int_node : unsigned_type_for(index_type());
  return builder_.convert(node.type,
                          sum_in(wrapping, to_expr(node.polynomial, nest_.atoms, counters)));
}

Local *Values::register_of(const Node &access) {
  const auto local = registers_.find(access.array);
  return local == registers_.end() ? nullptr : &local->second;
}

tree Values::result(int scalar) {
  return builder_.read(registers_.at(scalar));
}

void Values::end_buffers() {
  for (const auto &[owner, decl] : buffers_)
    builder_.store(decl, build_clobber(TREE_TYPE(decl), CLOBBER_STORAGE_END));
  if (heap_)
    keeping_errno(builder_, [&] { call_library(builder_, "free", void_type_node, {heap_}); });
}

void Values::with_own_buffers(const std::function<void()> &code) {
  std::map<int, tree> outer = std::exchange(buffers_, {});
  code();
  end_buffers();
  buffers_ = std::move(outer);
}

tree Values::allocate(const Expr &bytes) {
  tree size = builder_.convert(size_type_node, number(bytes));
  keeping_errno(builder_, [&] {
    heap_ = call_library(builder_, "calloc", ptr_type_node, {size, build_one_cst(size_type_node)});
  });
  return heap_;
}

tree Values::heap_reference(const Placement &placement, tree type) {
  tree place = offset_pointer(heap_, placement.offset);
  return groups_.mark(memory_at(place, type, TYPE_ALIGN(type), any_type_pointer()), 1);
}

/// The address of a local array, which is declared on first use.
tree Values::buffer(int owner, tree element, std::int64_t count, const char *name) {
  constexpr unsigned line_bits = 512;
  tree &decl = buffers_[owner];
  if (!decl) {
    decl = Local(build_array_type_nelts(element, count), name).decl();
    TREE_ADDRESSABLE(decl) = DECL_USER_ALIGN(decl) = true;
    SET_DECL_ALIGN(decl, line_bits);
  }
  return build_fold_addr_expr(decl);
}

tree Values::window_cell(const Node &access, const Counters &counters) {
  const Array &array = nest_.arrays[access.array];
  const Window &window = plan_.windows.at(access.array);
  const std::int64_t size = int_size_in_bytes(array.type);
  Expr cell = 0;
  for (const WindowAxis &axis : window)
    cell = cell * axis.size + (counters[nest_.outline.loops[axis.loop].depth] - axis.origin);
  const ScratchRoom room =
      array.is_scratch() ? plan_.scratch.at(access.array) : ScratchRoom{size, true};
  const Expr element = to_expr(access.polynomial, nest_.atoms, counters) - room.first;
  return offset_pointer(
      buffer(access.array, array.type, room.bytes / size * cells_in(window), array.name.c_str()),
      element * cells_in(window) + cell * size);
}

tree Values::reference(const Node &access, const Counters &counters, tree type,
                       const std::vector<Expr> &hops) {
  const Array &array = nest_.arrays[access.array];
  tree place =
      array.is_scalar ? window_cell(access, counters) : pointer(access.polynomial, counters);
  for (const Expr &hop : hops)
    place = hop.is(0) ? place : offset_pointer(place, hop);
  tree memory =
      array.is_scalar
          ? memory_at(place, type, TYPE_ALIGN(array.type), build_pointer_type(array.type))
          : memory_at(place, type,
                      std::min(get_object_alignment(access.value), TYPE_ALIGN(access.type)),
                      array.alias_type);
  return groups_.mark(memory, static_cast<unsigned short>(access.array + 2));
}

tree Values::staging_reference(const Expr &index, int count, tree type) {
  const auto size = static_cast<int>(int_size_in_bytes(type));
  tree place = offset_pointer(
      buffer(Node::none - count * size, char_type_node, std::int64_t{count} * size, "staged"),
      index * size);
  return groups_.mark(memory_at(place, type, TYPE_ALIGN(element_of(type)), any_type_pointer()), 1);
}

tree Values::panel_reference(const Expr &bytes, tree type) {
  tree place =
      offset_pointer(buffer(Node::none, char_type_node, plan_.panel_bytes, "panel"), bytes);
  return groups_.mark(memory_at(place, type, TYPE_ALIGN(element_of(type)), any_type_pointer()), 1);
}

} // namespace ssaopt::poly
