// Appends GIMPLE at a moving point: operations, which it computes once, branches and loops.
#pragma once

#include "poly/schedule/plan.h"
#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"

namespace ssaopt::poly {

/// The type of counters and bounds.
inline tree index_type() {
  return long_long_integer_type_node;
}

/// `alias_type` is the pointer type that gives the reference its alias set.
tree memory_at(tree pointer, tree type, unsigned alignment, tree alias_type);

class Builder {
public:
  /// Loads and stores are staged in `memory`.
  Builder(Point point, MemorySsa &memory, location_t location)
      : point_(point), memory_(memory), location_(location) {}

  Point point() const { return point_; }
  void move_to(Point point) { point_ = point; }
  void set_location(location_t location) { location_ = location; }

  tree op(tree_code code, tree type, tree a, tree b = NULL_TREE, tree c = NULL_TREE);
  tree convert(tree type, tree value);
  tree vector_of(tree vector_type, const std::vector<tree> &lanes);
  tree broadcast(tree vector_type, tree value);
  tree lane(tree vector, int index);
  tree lanes(tree vector, int first, int count);

  /// Each lane gets the one that `source` names, counting through `a` and then `b`.
  tree shuffle(tree a, tree b, const std::function<int(int)> &source);

  /// A copy of `value` that no later pass can see through, in a register that the `asm` output
  /// constraint allows.
  tree opaque(tree value, const char *output);

  /// Keeps GCC's passes that rest on its dependence tests off the loops around this point.
  void stop_dependence_analysis();

  /// Leaves no value from before this point in a vector register.
  void vacate_vector_registers();

  tree load(tree reference);
  void store(tree reference, tree value);
  void prefetch(tree reference);

  /// Gives `stmt` a new result of `type`, unless that is void, and returns it.
  tree emit(gimple *stmt, tree type);

  tree read(Local &local) const { return local.read(point_); }
  void write(Local &local, tree value) const { local.write(point_, value).value(); }

  void when(tree condition, profile_probability likelihood, const std::function<void()> &then,
            const std::function<void()> &otherwise = {});

  /// Runs `body` for `first`, `first + step`, ... up to `last`, if that is not below `first`.
  void loop(tree first, tree last, std::int64_t step, LoopKind kind,
            const std::function<void(tree)> &body);

  /// Runs `body` again for as long as it returns true.
  void repeat(const std::function<tree()> &body);

  /// Goes on in a new block, and returns the edge to it.
  edge split();

  /// Runs `body`; nothing that it computes is reused after it.
  void apart(const std::function<void()> &body) { nested(point_, body); }

private:
  using Key = std::tuple<tree_code, tree, tree, tree, tree>;

  tree once(const Key &key, const std::function<tree()> &build);
  void nested(Point start, const std::function<void()> &body);

  Point point_;
  MemorySsa &memory_;
  location_t location_;
  std::map<Key, tree> known_; ///< The operations that dominate the point.
  std::vector<Key> history_;
};

} // namespace ssaopt::poly
