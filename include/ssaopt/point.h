// A place between two statements, where code may legally go.
//
// Some places that a pass wants do not exist in a block: after a call that may throw, before
// `setjmp`, on an edge. Making the Point splits an edge to create them, and keeps dominators,
// loops and counts valid.
//
//     x = f ();  --eh-->              x = f ();  --eh-->
//         |            after(call)        |
//       join           ==========>     <point>
//                                         |
//                                       join
#pragma once

#include "ssaopt/refusal.h"

namespace ssaopt {

class Point {
public:
  /// Before a PHI or a label means the start of the block. Before `setjmp` means on the way to
  /// its first return only.
  static Point before(gimple *stmt);

  /// After a statement that ends its block means on its normal outgoing edge; refused if there is
  /// none or there are several.
  static Checked<Point> after(gimple *stmt);

  /// After the PHIs and labels. For the entry block, where the function starts.
  static Point start_of(basic_block block);

  /// Before the statement that ends the block, if one does.
  static Point end_of(basic_block block);

  /// Runs exactly when `e` is taken; refused for an abnormal edge.
  static Checked<Point> on(edge e);

  basic_block block() const { return next_ ? gimple_bb(next_) : block_; }

  /// The statements on either side, or null at the ends of the block.
  gimple *next() const { return next_; }
  gimple *previous() const;

  /// Links in a statement that does not touch memory (see MemorySsa for those). The point stays
  /// behind it, so statements run in the order in which they were inserted.
  void insert(gimple *stmt) const;
  void insert_all(gimple_seq sequence) const;

private:
  Point(basic_block block, gimple *next) : block_(block), next_(next) {}

  basic_block block_;
  gimple *next_;
};

} // namespace ssaopt
