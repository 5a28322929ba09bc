// What the cost model knows of the target, for the current function's options.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

struct Machine {
  Machine();

  /// How many values of `type` a vector holds; 1 if there are no such vectors.
  static int lanes_for(tree type);

  /// Whether vectors twice as long exist, which GCC's tuning avoids but the user has not ruled out.
  /// They slow some cores' clocks a little, and so pay only where arithmetic is dense.
  bool has_wider_vectors;

  int registers;       ///< For vectors and floating point.
  bool fuses;          ///< A product and a sum may become one operation.
  bool masks_accesses; ///< Vector loads and stores can leave lanes out.
  bool is_basic;       ///< Blends and most shuffles take several instructions, as in SSE2.
  bool gcc_vectorizes; ///< GCC's own vectoriser takes loops that need run-time checks.
  std::int64_t line_bytes;
  std::int64_t l1_bytes;
  std::int64_t l2_bytes;
};

/// GCC's numbers for the registers that can hold the target's vectors.
std::vector<unsigned> vector_registers();

/// Whether vector arithmetic can take an operand from memory, as on x86.
#ifdef TARGET_SSE2
constexpr bool has_memory_operands = true;
#else
constexpr bool has_memory_operands = false;
#endif

/// The `asm` outputs that stay in a general register, and on x86 in a mask or a vector register.
constexpr const char *general_output = "=r";
constexpr const char *mask_output = "=kr";
constexpr const char *vector_output = "=v";

/// Whether that output can take a value of `type`.
inline bool can_hide(tree type) {
  return has_memory_operands && VECTOR_MODE_P(TYPE_MODE(type)) && int_size_in_bytes(type) >= 16;
}

/// Whether values of `type` can be the elements of a vector.
bool fits_in_lane(tree type);

/// Whether a node can be computed on whole vectors, rather than lane by lane.
bool has_vector_form(const Node &node, const Statement &statement, int lanes);

/// Whether one instruction does a node's floating-point arithmetic in the lanes that a mask picks.
bool has_masked_form(const Node &node, int lanes);

/// Whether a node is guarded only so that it cannot overflow.
inline bool may_wrap_instead(const Node &node) {
  return TREE_CODE(node.type) == INTEGER_TYPE && fits_in_lane(node.type) &&
         (node.code == PLUS_EXPR || node.code == MINUS_EXPR || node.code == MULT_EXPR);
}

bool can_mask_accesses(tree vector_type);
bool can_mask_accesses(tree element, int lanes);

/// Whether vectors of this many `element`s can have their lanes put in any order cheaply.
bool can_shuffle(tree element, int lanes);

/// Whether the target does what a call does without one, in this many lanes.
bool has_instruction(const Node &node, const Statement &statement, int lanes);

inline bool is_square_root(const Node &node) {
  return function_of(node) == IFN_SQRT;
}

} // namespace ssaopt::poly
