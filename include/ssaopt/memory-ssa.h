// Edits that keep GCC's virtual operands current, without `update_ssa`.
//
//   MemorySsa memory;
//   memory.insert(Point::end_of(left), gimple_build_assign(x, one)).value();
//
//       # .MEM_1 = VDEF <..>                  # .MEM_1 = VDEF <..>
//        /          \                          /                 \ .
//     left          right     =>     # .MEM_2 = VDEF <.MEM_1>    right
//        \          /                x = 1;    \                 /
//       # VUSE <.MEM_1>                   # .MEM_3 = PHI <.MEM_2, .MEM_1>
//                                         # VUSE <.MEM_3>
//
// After each edit every VUSE, VDEF and virtual PHI is right, a block has at most one virtual PHI,
// and the edit has left none trivial. The updater stores nothing about the function, so it is free
// to make, and you may mix its edits with your own.
#pragma once

#include "ssaopt/point.h"

namespace ssaopt {

/// Copies of blocks, in the order of the originals.
struct Clone {
  std::vector<basic_block> blocks;
  std::unordered_map<tree, tree> names;

  /// The copy of a name that the originals define; any other value as it is.
  tree of(tree value) const {
    const auto copy = names.find(value);
    return copy == names.end() ? value : copy->second;
  }
};

class MemorySsa {
public:
  /// The virtual operand that a load at `point` would use.
  tree state_at(Point point);

  /// Inserts any statement that does not end a block. Its real operands must be in SSA form.
  Checked<> insert(Point point, gimple *stmt);

  /// The same for many statements at less cost: `stage` links each in, and `commit` gives them all
  /// their virtual operands. Between the two, blocks and edges may be added.
  Checked<> stage(Point point, gimple *stmt);
  void commit();

  /// Removes a statement that does not end a block and whose results are unused.
  Checked<> remove(gimple *stmt);

  /// Puts `replacement`, which defines the same real results, in the place of `stmt`.
  Checked<> replace(gimple *stmt, gimple *replacement);

  /// Moves a statement that does not end a block. That its real operands are available at `point`
  /// and its results where they are used is for the caller to ensure.
  Checked<> move(gimple *stmt, Point point);

  /// Edge edits. The branch statement and the PHIs of real values are the caller's to adjust. They
  /// free the dominators and mark the loops for repair; GCC's `split_edge` needs no help at all.
  /// A block that an edit cuts off is left for CFG cleanup and must not be connected again, so add
  /// a new way in before removing the last old one.
  Checked<edge> add_edge(basic_block from, basic_block to, int flags);
  Checked<> remove_edge(edge e);
  Checked<edge> redirect_edge(edge e, basic_block to);

  /// Gives `entry` its own copy of `blocks`: a single-entry region that starts with its target,
  /// has another way in, and defines no real value that is used beyond it except by a PHI on an
  /// exit. (Versioning merges such values.)
  Checked<Clone> clone(edge entry, const std::vector<basic_block> &blocks);

  /// For edges that you make yourself: call `open_join` on a block before adding edges into it,
  /// and `close_joins` once all are there.
  void open_join(basic_block block);
  void close_joins();

  /// The virtual PHIs that the last edit created and that still exist, each once.
  std::vector<gphi *> inserted_phis() const;

private:
  class Scan;
  void open(basic_block block);
  void unlink(gimple *stmt, bool for_good);
  void link(Point point, gimple *stmt);
  void name_staged();

  std::vector<gimple *> staged_;
  std::vector<tree> open_joins_;
  std::vector<tree> created_;
};

} // namespace ssaopt
