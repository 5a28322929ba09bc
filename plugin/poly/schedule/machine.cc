#include "poly/schedule/machine.h"

namespace ssaopt::poly {
namespace {

/// Whether `fmax` and `fmin` of two zeros are known to give the second. C leaves that open.
bool library_prefers_second() {
#if defined(TARGET_SSE2) && defined(OPTION_GLIBC)
  return TARGET_64BIT && OPTION_GLIBC;
#else
  return false;
#endif
}

bool tuning_avoids_widest() {
#ifdef TARGET_AVX512BW
  return TARGET_AVX512BW && prefer_vector_width_type == PVW_AVX256 &&
         !global_options_set.x_prefer_vector_width_type;
#else
  return false;
#endif
}

/// For Intel's cores, `-march=native` gives the size of the L3 that they share instead.
std::int64_t l2_kilobytes() {
  constexpr int largest = 2048;
  constexpr int usual = 512;
  return param_l2_cache_size > largest ? usual : std::max(param_l2_cache_size, 128);
}

/// A short loop may have any number of lanes.
tree vector_type(tree element, int lanes) {
  return lanes == 1 ? element : build_vector_type(element, 1 << floor_log2(lanes));
}

bool has_mask_form(const Node &node, const Statement &statement) {
  constexpr std::array logic{BIT_AND_EXPR, BIT_IOR_EXPR, BIT_XOR_EXPR, BIT_NOT_EXPR,
                             COND_EXPR,    EQ_EXPR,      NE_EXPR,      NOP_EXPR};
  return TREE_CODE(statement.nodes[node.operands[0]].type) == BOOLEAN_TYPE
             ? std::ranges::contains(logic, node.code)
             : TREE_CODE_CLASS(node.code) == tcc_comparison;
}

} // namespace

bool can_mask_accesses(tree element, int lanes) {
  return lanes > 1 && fits_in_lane(element) && can_mask_accesses(vector_type(element, lanes));
}

std::vector<unsigned> vector_registers() {
  const machine_mode vector =
      targetm.vectorize.preferred_simd_mode(as_a<scalar_mode>(TYPE_MODE(float_type_node)));
  std::vector<unsigned> numbers;
  for (unsigned number = 0; number < FIRST_PSEUDO_REGISTER; ++number)
    if (VECTOR_MODE_P(vector) && !this_target_hard_regs->x_fixed_regs[number] &&
        targetm.hard_regno_mode_ok(number, vector) && targetm.hard_regno_nregs(number, vector) == 1)
      numbers.push_back(number);
  return numbers;
}

Machine::Machine()
    : has_wider_vectors(tuning_avoids_widest()),
      registers(std::clamp(static_cast<int>(vector_registers().size()), 8, 32)),
      fuses(flag_fp_contract_mode == FP_CONTRACT_FAST &&
            direct_internal_fn_supported_p(IFN_FMA, double_type_node, OPTIMIZE_FOR_SPEED)),
      masks_accesses(
          lanes_for(float_type_node) > 1 &&
          can_mask_accesses(build_vector_type(float_type_node, lanes_for(float_type_node)))),
      is_basic(!can_shuffle(char_type_node, 16)),
      gcc_vectorizes(flag_tree_loop_vectorize &&
                     flag_vect_cost_model != VECT_COST_MODEL_VERY_CHEAP),
      line_bytes(std::max(param_l1_cache_line_size, 32)),
      l1_bytes(std::int64_t{std::max(param_l1_cache_size, 16)} << 10),
      l2_bytes(l2_kilobytes() << 10) {}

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

bool has_masked_form(const Node &node, int lanes) {
  return SCALAR_FLOAT_TYPE_P(node.type) && fits_in_lane(node.type) &&
         (node.code == PLUS_EXPR || node.code == MINUS_EXPR || node.code == MULT_EXPR ||
          node.code == RDIV_EXPR) &&
         direct_internal_fn_supported_p(get_conditional_internal_fn(node.code),
                                        vector_type(node.type, lanes), OPTIMIZE_FOR_SPEED);
}

bool can_mask_accesses(tree vector_type) {
  const machine_mode mode = TYPE_MODE(vector_type);
  const machine_mode mask = TYPE_MODE(truth_type_for(vector_type));
  return VECTOR_MODE_P(mode) && can_vec_mask_load_store_p(mode, mask, true) &&
         can_vec_mask_load_store_p(mode, mask, false);
}

bool can_shuffle(tree element, int lanes) {
  constexpr std::int64_t shortest_bytes = 16;
  if (lanes * int_size_in_bytes(element) < shortest_bytes)
    return false;
  const machine_mode mode = TYPE_MODE(build_vector_type(element, lanes));
  return VECTOR_MODE_P(mode) && (int_size_in_bytes(element) >= 4 || can_vec_perm_var_p(mode));
}

bool has_instruction(const Node &node, const Statement &statement, int lanes) {
  const internal_fn function = function_of(node);
  if (function == IFN_LAST || !direct_internal_fn_p(function) ||
      !direct_internal_fn(function).vectorizable || (node.sets_errno() && function != IFN_SQRT))
    return false;
  tree type = statement.nodes[node.operands[0]].type;
  const auto is_alike = [&](int operand) {
    return types_compatible_p(statement.nodes[operand].type, type);
  };
  return fits_in_lane(type) && std::ranges::all_of(node.operands, is_alike) &&
         (types_compatible_p(node.type, type) ||
          (INTEGRAL_TYPE_P(type) && INTEGRAL_TYPE_P(node.type))) &&
         direct_internal_fn_supported_p(function, vector_type(type, lanes), OPTIMIZE_FOR_SPEED);
}

bool has_vector_form(const Node &node, const Statement &statement, int lanes) {
  if (node.is_call())
    return has_instruction(node, statement, lanes) ||
           ((function_of(node) == IFN_FMAX || function_of(node) == IFN_FMIN) &&
            library_prefers_second() && !flag_signaling_nans);
  if (TREE_CODE(node.type) == BOOLEAN_TYPE)
    return has_mask_form(node, statement);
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
  case PLUS_EXPR:
  case MINUS_EXPR:
  case MULT_EXPR:
  case RDIV_EXPR:
  case NEGATE_EXPR:
  case ABSU_EXPR:
    return true;
  case LSHIFT_EXPR:
  case RSHIFT_EXPR:
    return statement.nodes[node.operands[1]].kind == Node::Kind::Fixed;
  default:
    return false;
  }
}

} // namespace ssaopt::poly
