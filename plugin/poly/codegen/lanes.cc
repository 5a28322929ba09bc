#include "poly/codegen/lanes.h"

#include "poly/codegen/instance.h"
#include "poly/schedule/machine.h"

namespace ssaopt::poly {
namespace {

bool is_truth(tree type) {
  return TREE_CODE(type) == BOOLEAN_TYPE;
}

tree bits_of(tree type) {
  return build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(type)), false);
}

} // namespace

tree LaneOperations::type_for(tree element) const {
  return lanes_ == 1 ? element : build_vector_type(TYPE_MAIN_VARIANT(element), lanes_);
}

tree LaneOperations::spread(const Lanes &value, tree element) {
  return lanes_ > 1 && value.is_uniform() ? builder_.broadcast(type_for(element), value.value)
                                          : value.value;
}

tree LaneOperations::mask(const Lanes &truth, tree element) {
  tree wanted = truth_type_for(type_for(element));
  // GCC may select lane by lane if it can see that the comparison was of another width.
  if (useless_type_conversion_p(wanted, TREE_TYPE(truth.value)))
    return lanes_ == 1 || int_size_in_bytes(truth.mask_of) == int_size_in_bytes(element)
               ? truth.value
               : builder_.opaque(truth.value, mask_output);
  tree bits = bits_of(element);
  tree numbers = NULL_TREE;
  if (truth.is_uniform()) {
    numbers = spread({builder_.op(NEGATE_EXPR, bits, builder_.convert(bits, truth.value))}, bits);
  } else {
    tree own = type_for(bits_of(truth.mask_of));
    numbers = converted(NOP_EXPR, bits,
                        builder_.op(VEC_COND_EXPR, own, truth.value, build_minus_one_cst(own),
                                    build_zero_cst(own)));
  }
  return TYPE_MODE(wanted) == TYPE_MODE(type_for(bits)) && VECTOR_MODE_P(TYPE_MODE(wanted))
             ? builder_.op(VIEW_CONVERT_EXPR, wanted, numbers)
             : builder_.op(NE_EXPR, wanted, numbers, build_zero_cst(type_for(bits)));
}

/// Left to itself, GCC may change a vector's width in halves. A direct conversion must be hidden
/// from its simplifier, which takes a round trip from doubles to floats for exact.
tree LaneOperations::converted(tree_code code, tree element, tree vector) {
  tree from = TREE_TYPE(vector);
  tree type = type_for(element);
  if (TYPE_MODE(element) == TYPE_MODE(TREE_TYPE(from)))
    return builder_.op(VIEW_CONVERT_EXPR, type, vector);
  if (can_hide(type) && int_size_in_bytes(type) != int_size_in_bytes(from) &&
      supportable_convert_operation(code, type, from, &code))
    return builder_.opaque(builder_.op(code, type, vector), vector_output);
  return builder_.emit(gimple_build_call_internal(IFN_VEC_CONVERT, 1, vector), type);
}

tree LaneOperations::lane(const Lanes &value, tree type, int index) {
  if (value.is_uniform())
    return value.value;
  if (!value.mask_of)
    return builder_.lane(value.value, index);
  tree bits = bits_of(value.mask_of);
  const Lanes numbers = select(bits, value, {build_one_cst(bits)}, {build_zero_cst(bits)});
  return builder_.op(NE_EXPR, type, builder_.lane(numbers.value, index), build_zero_cst(bits));
}

Lanes LaneOperations::gather(tree type, const std::function<tree(int)> &each) {
  if (lanes_ == 1)
    return {each(0)};
  tree element = is_truth(type) ? integer_type_node : type;
  std::vector<tree> values;
  values.reserve(lanes_);
  for (int index = 0; index < lanes_; ++index)
    values.push_back(builder_.convert(element, each(index)));
  const Lanes vector{builder_.vector_of(type_for(element), values)};
  return is_truth(type) ? compare(NE_EXPR, element, vector, {integer_zero_node}) : vector;
}

/// By halves, for which targets have instructions.
tree LaneOperations::join(std::vector<tree> pieces) {
  for (size_t count = pieces.size(); count > 1; count /= 2) {
    tree half = TREE_TYPE(pieces[0]);
    tree type = build_vector_type(TREE_TYPE(half), TYPE_VECTOR_SUBPARTS(half) * 2);
    for (size_t i = 0; i < count / 2; ++i)
      pieces[i] = builder_.vector_of(type, {pieces[2 * i], pieces[2 * i + 1]});
  }
  return pieces[0];
}

/// Swaps the blocks off the diagonal, of each size in turn.
void LaneOperations::transpose(std::vector<tree> &vectors) {
  const auto count = static_cast<int>(vectors.size());
  for (int size = 1; size < count; size *= 2)
    for (int row = 0; row < count; ++row) {
      if (row & size)
        continue;
      tree upper = vectors[row];
      tree lower = vectors[row + size];
      vectors[row] = builder_.shuffle(
          upper, lower, [&](int lane) { return lane & size ? lanes_ + lane - size : lane; });
      vectors[row + size] = builder_.shuffle(
          upper, lower, [&](int lane) { return lane & size ? lanes_ + lane : lane + size; });
    }
}

Lanes LaneOperations::compare(tree_code code, tree element, const Lanes &a, const Lanes &b) {
  if (a.is_uniform() && b.is_uniform())
    return {builder_.op(code, boolean_type_node, a.value, b.value)};
  tree left = spread(a, element);
  return {builder_.op(code, truth_type_for(type_for(element)), left, spread(b, element)), element};
}

Lanes LaneOperations::select(tree type, const Lanes &condition, const Lanes &then,
                             const Lanes &otherwise) {
  if (condition.is_uniform() && then.is_uniform() && otherwise.is_uniform())
    return {builder_.op(COND_EXPR, type, condition.value, then.value, otherwise.value)};
  tree chooser = mask(condition, type);
  tree first = spread(then, type);
  return {builder_.op(VEC_COND_EXPR, type_for(type), chooser, first, spread(otherwise, type))};
}

Lanes LaneOperations::differ(tree type, const Lanes &a, const Lanes &b) {
  const auto as_bits = [&](const Lanes &value) {
    return Lanes{builder_.op(VIEW_CONVERT_EXPR, type_for(bits_of(type)), spread(value, type))};
  };
  const Lanes left = as_bits(a);
  return compare(NE_EXPR, bits_of(type), left, as_bits(b));
}

Lanes LaneOperations::by_lane(const Node &node, const std::vector<Lanes> &operands) {
  return gather(node.type, [&](int index) {
    std::vector<tree> scalars;
    scalars.reserve(operands.size());
    for (size_t i = 0; i < operands.size(); ++i)
      scalars.push_back(lane(operands[i], operand_type(node, i), index));
    return poly::compute(builder_, node, scalars);
  });
}

Lanes LaneOperations::compute_truth(const Node &node, const std::vector<Lanes> &operands) {
  tree compared = operand_type(node, 0);
  if (!is_truth(compared))
    return compare(node.code, compared, operands[0], operands[1]);
  const auto first_mask = std::ranges::find_if_not(operands, &Lanes::is_uniform);
  tree element = first_mask->mask_of;
  std::vector<tree> masks;
  masks.reserve(operands.size());
  for (const Lanes &operand : operands)
    masks.push_back(mask(operand, element));
  const auto of = [&](tree_code code, tree left, tree right = NULL_TREE) {
    return builder_.op(code, TREE_TYPE(left), left, right);
  };
  switch (node.code) {
  case COND_EXPR: {
    tree then = of(BIT_AND_EXPR, masks[0], masks[1]);
    return {of(BIT_IOR_EXPR, then, of(BIT_AND_EXPR, of(BIT_NOT_EXPR, masks[0]), masks[2])),
            element};
  }
  case EQ_EXPR:
    return {of(BIT_NOT_EXPR, of(BIT_XOR_EXPR, masks[0], masks[1])), element};
  case BIT_NOT_EXPR:
    return {of(BIT_NOT_EXPR, masks[0]), element};
  CASE_CONVERT:
    return {masks[0], element};
  default:
    return {of(node.code == NE_EXPR ? BIT_XOR_EXPR : node.code, masks[0], masks[1]), element};
  }
}

Lanes LaneOperations::convert(const Node &node, const Lanes &operand) {
  tree from = operand_type(node, 0);
  if (is_truth(from))
    return select(node.type, operand, {build_one_cst(node.type)}, {build_zero_cst(node.type)});
  return {converted(node.is_call() ? NOP_EXPR : node.code, node.type, operand.value)};
}

Lanes LaneOperations::compute_wrapping(const Node &node, const std::vector<Lanes> &operands) {
  const auto as = [&](tree type, const Lanes &value) {
    return Lanes{value.is_uniform() ? builder_.convert(type, value.value)
                                    : converted(NOP_EXPR, type, value.value)};
  };
  tree wrapping = unsigned_type_for(node.type);
  const bool is_uniform = std::ranges::all_of(operands, &Lanes::is_uniform);
  std::vector<tree> values;
  values.reserve(operands.size());
  for (const Lanes &operand : operands)
    values.push_back(is_uniform ? as(wrapping, operand).value
                                : spread(as(wrapping, operand), wrapping));
  return as(node.type, {builder_.op(node.code, TREE_TYPE(values[0]), values[0], values[1])});
}

std::optional<Lanes> LaneOperations::compute_masked(const Node &node,
                                                    const std::vector<Lanes> &operands,
                                                    const Lanes &guard) {
  if (lanes_ == 1 || !has_masked_form(node, lanes_) ||
      std::ranges::all_of(operands, &Lanes::is_uniform))
    return std::nullopt;
  tree type = type_for(node.type);
  tree chooser = mask(guard, node.type);
  tree left = spread(operands[0], node.type);
  return Lanes{builder_.emit(
      gimple_build_call_internal(get_conditional_internal_fn(node.code), 4, chooser, left,
                                 spread(operands[1], node.type), build_zero_cst(type)),
      type)};
}

Lanes LaneOperations::better(Extreme extreme, tree type, const Lanes &kept, const Lanes &other) {
  return select(type, compare(extreme == Extreme::Greatest ? GT_EXPR : LT_EXPR, type, other, kept),
                other, kept);
}

Lanes LaneOperations::best_lane(Extreme extreme, tree type, const Lanes &value) {
  return fold(type, value,
              [&](const Lanes &a, const Lanes &b) { return better(extreme, type, a, b); });
}

Lanes LaneOperations::fold(tree type, Lanes value, const Combination &combine) {
  for (int half = lanes_ / 2; half > 0; half /= 2)
    value = combine(
        value, {builder_.shuffle(value.value, value.value, [&](int lane) { return lane ^ half; })});
  return {lane(value, type, 0)};
}

Lanes LaneOperations::series(tree type, tree first, std::int64_t step) {
  tree wrapping = unsigned_type_for(type);
  tree start = spread({builder_.convert(wrapping, first)}, wrapping);
  const Lanes offsets =
      gather(wrapping, [&](int lane) { return build_int_cst(wrapping, lane * step); });
  return {
      converted(NOP_EXPR, type, builder_.op(PLUS_EXPR, type_for(wrapping), start, offsets.value))};
}

Lanes LaneOperations::call(const Node &node, const std::vector<Lanes> &operands) {
  tree type = operand_type(node, 0);
  const internal_fn function = function_of(node);
  if (!has_instruction(node, statement_, lanes_)) {
    // As the C library does: a number before a NaN, and the second of two that are equal.
    const Lanes &a = operands[0];
    const Lanes &b = operands[1];
    const Lanes yields = compare(function == IFN_FMAX ? UNLE_EXPR : UNGE_EXPR, type, a, b);
    const Lanes chosen = select(type, yields, b, a);
    return select(type, compare(UNORDERED_EXPR, type, b, b), a, chosen);
  }
  auto_vec<tree> arguments;
  for (const Lanes &operand : operands)
    arguments.safe_push(spread(operand, type));
  const Lanes result{
      builder_.emit(gimple_build_call_internal_vec(function, arguments), type_for(type))};
  return types_compatible_p(type, node.type) ? result : convert(node, result);
}

Lanes LaneOperations::compute(const Node &node, const std::vector<Lanes> &operands) {
  std::vector<tree> values;
  values.reserve(operands.size());
  for (const Lanes &operand : operands)
    values.push_back(operand.value);
  if (std::ranges::all_of(operands, &Lanes::is_uniform))
    return {poly::compute(builder_, node, values)};
  if (!has_vector_form(node, statement_, lanes_))
    return by_lane(node, operands);
  if (is_truth(node.type))
    return compute_truth(node, operands);
  if (node.code == COND_EXPR)
    return select(node.type, operands[0], operands[1], operands[2]);
  if (CONVERT_EXPR_CODE_P(node.code) || node.code == FLOAT_EXPR || node.code == FIX_TRUNC_EXPR)
    return convert(node, operands[0]);
  if (node.is_call())
    return call(node, operands);
  const bool shifts = node.code == LSHIFT_EXPR || node.code == RSHIFT_EXPR;
  for (size_t i = 0; i < (shifts ? 1 : values.size()); ++i)
    values[i] = spread(operands[i], operand_type(node, i));
  return {builder_.op(node.code, type_for(node.type), values[0],
                      values.size() > 1 ? values[1] : NULL_TREE)};
}

} // namespace ssaopt::poly
