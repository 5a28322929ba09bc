// Statements that are planned together, inside the loops that have been chosen around them.
#pragma once

#include "poly/schedule/cost.h"
#include "poly/schedule/from-isl.h"

namespace ssaopt::poly {

struct Group;

/// What a plan must gain over the source, or over a simpler plan.
constexpr double least_gain = 1.25;

/// What stays the same while one nest is planned.
struct Planning {
  const Nest &nest;
  Variables &variables;
  bool force;
  bool threads;
  bool may_tile = true;
  Machine machine{};
  std::vector<double> weights{}; ///< By statement: how many instances it is guessed to have.
  std::vector<LoopSet> pinned{}; ///< By statement: the loops of which it takes one iteration.

  /// Loops that only say which block the others are in, as in code that is tiled by hand. A band
  /// needs no axis for them.
  LoopSet implied = 0;

  /// Loops over a filter of two or more dimensions, which are likely to be short.
  LoopSet taps = 0;

  /// Cycles that the source takes for each instance of its heaviest statement, with all data
  /// cached.
  double source_cycles = 1;

  /// Sets `weights`, `pinned`, `implied` and `taps`.
  void weigh_statements();

  /// Whether the statement is among those that the nest's time goes to.
  bool is_heavy(size_t statement) const;

  size_t heaviest_in(const Group &group) const;

  StatementCost cost_of(size_t statement, const Group &group) const;

  double trips(LoopId loop) const;
  double trips(size_t statement, const Direction &direction) const;
};

struct Group {
  /// By statement: the instances that are left. Enclosing loops appear as parameters.
  std::map<size_t, isl::set> domains;

  /// Among those instances, or a few more: strips are not taken into account.
  std::vector<Dependence> dependences;

  isl::set known; ///< A convex set that holds the parameters, and those of the enclosing loops.

  std::map<LoopId, Variable> fixed{};  ///< Loops that run one iteration at a time, around it.
  std::map<LoopId, Variable> strips{}; ///< Loops that run in strips around it, and their origins.
  std::map<int, Window> windows{};     ///< The scalars whose storage is settled; sizes come later.
  bool in_threads = false;

  Group only(const std::vector<size_t> &statements) const;

  /// The strongly connected components of its statements under `orders`, and the `ties` that go
  /// both ways, in an order that respects them and is otherwise the original one.
  std::vector<std::vector<size_t>>
  components(const std::vector<Dependence> &orders,
             const std::vector<std::pair<size_t, size_t>> &ties = {}) const;
};

/// The loops of `statement` that do not run around the group, outermost first.
std::vector<LoopId> free_loops(const Nest &nest, const Group &group, size_t statement);

/// Those that enclose all of the group.
std::vector<LoopId> common_loops(const Nest &nest, const Group &group);

/// Whether `test` holds for a write of one of the group's statements.
bool any_write(const Nest &nest, const Group &group,
               const std::function<bool(size_t statement, const Node &write)> &test);

// For a common loop: whether a dependence leads to an earlier iteration, and whether none leaves
// one.
bool runs_backwards(const Nest &nest, const Group &group, LoopId loop);
bool is_parallel(const Nest &nest, const Group &group, LoopId loop);

/// For the statements of a group that lie outside a loop: the iteration that each instance joins.
using Places = std::map<size_t, isl::pw_aff>;

/// Leaves the group the iterations from `first` to `last`, and returns the range of all.
Interval confine(const Nest &nest, Group &group, LoopId loop, Variable first, Variable last,
                 const Places &places = {});

/// The strip size that code would like for a loop, if that loop is cut into strips around it.
struct Wish {
  std::int64_t multiple = 1;
  std::int64_t size = 1;
};

/// The sizes at which a statement's new code gains.
struct BreakEven {
  std::map<LoopId, std::int64_t> least_lengths;

  std::int64_t least_band = 0; ///< For instances that lie in a diagonal band, its width.

  bool has_slanted_edges = false;

  LoopId inner = outside;       ///< A tile's inner loop...
  std::int64_t least_steps = 0; ///< ...and how long that must be, whatever the others are.

  /// For a tile that gains even when it is part empty: its size along the other loops.
  std::map<LoopId, std::int64_t> tile{};
};

/// A way to run a group.
struct Outcome {
  Code code;
  double cycles = 0;
  std::map<LoopId, Wish> wishes{};
  std::map<int, Window> windows{};
  std::int64_t panel_bytes = 0;
  std::vector<std::string> notes{};

  std::map<size_t, BreakEven> break_even{}; ///< For each statement that gains.

  void note(const std::string &text);

  /// Appends what runs next.
  void then(const Outcome &next);
};

} // namespace ssaopt::poly
