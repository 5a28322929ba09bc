#include "poly/schedule/machine.h"

namespace ssaopt::poly {
namespace {

int count_registers() {
  const machine_mode vector =
      targetm.vectorize.preferred_simd_mode(as_a<scalar_mode>(TYPE_MODE(float_type_node)));
  int count = 0;
  for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER; ++number)
    count += !this_target_hard_regs->x_fixed_regs[number] &&
             targetm.hard_regno_mode_ok(number, vector) &&
             targetm.hard_regno_nregs(number, vector) == 1;
  return std::clamp(count, 8, 32);
}

} // namespace

Machine::Machine()
    : registers(count_registers()),
      fuses(flag_fp_contract_mode == FP_CONTRACT_FAST &&
            direct_internal_fn_supported_p(IFN_FMA, double_type_node, OPTIMIZE_FOR_SPEED)),
      masks_accesses(
          lanes_for(float_type_node) > 1 &&
          can_mask_accesses(build_vector_type(float_type_node, lanes_for(float_type_node)))),
      gcc_vectorizes(flag_tree_loop_vectorize &&
                     flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP),
      line_bytes(std::max(param_l1_cache_line_size, 32)),
      l1_bytes(std::int64_t{std::max(param_l1_cache_size, 16)} << 10),
      l2_bytes(std::int64_t{std::max(param_l2_cache_size, 128)} << 10) {}

bool fits_in_lane(tree type) {
  if (SCALAR_FLOAT_TYPE_P(type))
    return TYPE_MODE(type) == TYPE_MODE(float_type_node) ||
           TYPE_MODE(type) == TYPE_MODE(double_type_node);
  return TREE_CODE(type) == INTEGER_TYPE && type_has_mode_precision_p(type) &&
         TYPE_PRECISION(type) <= 64;
}

int Machine::lanes_for(tree type) {
  if (!fits_in_lane(type))
    return 1;
  const machine_mode mode = targetm.vectorize.preferred_simd_mode(SCALAR_TYPE_MODE(type));
  // Where the length is not known, the shortest is that of the target's fixed vectors.
  return VECTOR_MODE_P(mode) ? static_cast<int>(constant_lower_bound(GET_MODE_NUNITS(mode))) : 1;
}

bool can_mask_accesses(tree vector_type) {
  const machine_mode mode = TYPE_MODE(vector_type);
  const machine_mode mask = TYPE_MODE(truth_type_for(vector_type));
  return VECTOR_MODE_P(mode) && can_vec_mask_load_store_p(mode, mask, true) &&
         can_vec_mask_load_store_p(mode, mask, false);
}

bool is_square_root(const Node &node) {
  if (!node.is_call())
    return false;
  const combined_fn function = gimple_call_combined_fn(node.source);
  return function == CFN_BUILT_IN_SQRT || function == CFN_BUILT_IN_SQRTF || function == CFN_SQRT;
}

bool has_vector_form(const Node &node, const Statement &statement, int lanes) {
  const bool is_truth = TREE_CODE(node.type) == BOOLEAN_TYPE;
  const auto vector_type = [&] { return build_vector_type(node.type, lanes); };
  if (is_square_root(node))
    return direct_internal_fn_supported_p(IFN_SQRT, vector_type(), OPTIMIZE_FOR_SPEED);
  switch (node.code) {
  case COND_EXPR:
  case FLOAT_EXPR:
  case FIX_TRUNC_EXPR:
  CASE_CONVERT:
  case PAREN_EXPR:
  case MIN_EXPR:
  case MAX_EXPR:
  case ABS_EXPR:
  case BIT_AND_EXPR:
  case BIT_IOR_EXPR:
  case BIT_XOR_EXPR:
  case BIT_NOT_EXPR:
    return true;
  case PLUS_EXPR:
  case MINUS_EXPR:
  case MULT_EXPR:
  case RDIV_EXPR:
  case NEGATE_EXPR:
  case ABSU_EXPR:
    return !is_truth;
  case LSHIFT_EXPR:
  case RSHIFT_EXPR:
    return statement.nodes[node.operands[1]].kind == Node::Kind::Fixed;
  default:
    return TREE_CODE_CLASS(node.code) == tcc_comparison;
  }
}

} // namespace ssaopt::poly
