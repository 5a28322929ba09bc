// Range-based loops over GIMPLE.
//
//   for (gimple *stmt : statements(block)) ...
//
// The loop body may remove the current statement, and does not see what it inserts next to it.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The statements of a sequence, from one of them to the last.
template <class Statement>
class Sequence {
public:
  class Iterator {
  public:
    explicit Iterator(gimple *stmt) : current_(stmt), next_(stmt ? stmt->next : nullptr) {}
    Statement *operator*() const { return static_cast<Statement *>(current_); }
    Iterator &operator++() { return *this = Iterator(next_); }
    bool operator==(const Iterator &other) const { return current_ == other.current_; }

  private:
    gimple *current_;
    gimple *next_;
  };

  explicit Sequence(gimple *first) : first_(first) {}
  Iterator begin() const { return Iterator(first_); }
  Iterator end() const { return Iterator(nullptr); }

private:
  gimple *first_;
};

inline Sequence<gimple> statements(basic_block block) {
  return Sequence<gimple>(bb_seq(block));
}

inline Sequence<gphi> phis(basic_block block) {
  return Sequence<gphi>(phi_nodes(block));
}

/// The last statement of `block` that is not a debug statement, or null.
inline gimple *final_statement(basic_block block) {
  return gsi_stmt(gsi_last_nondebug_bb(block));
}

/// Whether `e` leads only to `__builtin_unreachable`, as in the assumptions that libraries state.
inline bool is_never_taken(edge e) {
  return EDGE_COUNT(e->dest->succs) == 0 && e->dest->index != EXIT_BLOCK &&
         gimple_seq_unreachable_p(bb_seq(e->dest));
}

/// The operands that read `name`, debug statements aside.
std::vector<use_operand_p> real_uses(tree name);

/// The block in which `use` reads its value: a PHI reads at the end of the incoming block.
basic_block reading_block(use_operand_p use);

/// Makes the debug statements that mention `name`, in the blocks that `where` picks, say that
/// their variable is unknown.
void reset_debug_uses(tree name, const std::function<bool(basic_block)> &where);

/// The block that defines `name`; the entry block for a parameter or an undefined value.
basic_block defining_block(tree name);

/// The results of the block's PHIs and statements, virtual operands aside.
std::vector<tree> names_defined_in(basic_block block);

/// Computes the dominators if they are missing. Unlike GCC's function, it otherwise costs nothing.
void need_dominators();

/// The blocks of the current function, in layout order.
std::vector<basic_block> all_blocks();

/// Its reachable blocks in reverse postorder, with each loop's blocks together. Also marks the
/// edges that lead backwards in this order, and no others, with `EDGE_DFS_BACK`.
std::vector<basic_block> blocks_in_flow_order();

} // namespace ssaopt
