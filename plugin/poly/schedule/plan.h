// The code that replaces a nest, complete but not yet GIMPLE. Making a plan may be refused;
// carrying one out cannot.
#pragma once

#include "poly/model/dependences.h"
#include "poly/model/totals.h"
#include "poly/schedule/expr.h"

namespace ssaopt::poly {

struct Step;
using Code = std::vector<Step>;

struct Assign {
  Variable variable;
  Expr value;
};

enum class LoopKind : std::uint8_t {
  Outer,     ///< Holds loops or edge cases; not worth GCC's unrolling or vectorising.
  Hot,       ///< A register tile's.
  Vector,    ///< Iterations that can run in vector lanes, on contiguous data.
  Reduction, ///< The same but for a total, which GCC may gather in any order.
};

struct Loop {
  Variable counter;
  Interval range;
  std::int64_t step;
  Code body;
  LoopKind kind = LoopKind::Outer;
};

struct If {
  Expr condition;
  Code then;
  Code otherwise;
  bool is_rare = false;
};

/// In a pipeline each task runs its body once for each stage, from 0 to `count` - 1, and starts a
/// stage only when the task before it has finished that one.
struct Stages {
  static constexpr std::int64_t most_tasks = 128;

  Variable stage;
  Expr count;
};

/// Tasks, from 0 to `count` - 1, that may run at the same time.
struct Parallel {
  Variable task;
  Expr count;
  Code body;
  std::optional<Stages> stages{};
};

/// One instance of a statement.
struct Run {
  size_t statement;
  Counters counters;
};

/// How far each counter moves for one step along some axis of a tile.
using Direction = std::map<LoopId, std::int64_t>;

inline Direction opposite(Direction direction) {
  for (auto &step : direction)
    step.second = -step.second;
  return direction;
}

/// A register tile runs `rows` x (`vectors` x `lanes`) instances of a statement side by side, and
/// steps them all along an inner axis.
struct TileShape {
  Direction inner;
  Direction across_rows{};
  Direction across_lanes{};
  int rows = 1;
  int vectors = 1;
  int lanes = 1;
  int steps = 1; ///< That it takes at once along the inner axis; see turning.h.

  int width() const { return vectors * lanes; }
};

/// What an integer Index node grows by from lane to lane, if that is a constant.
std::optional<std::int64_t> lane_step(const Nest &nest, const Node &index,
                                      const Direction &across_lanes);

/// How a node's value, or an access's address, changes along an axis.
enum class Motion : std::uint8_t {
  None,
  Adjacent, ///< To the next element.
  Near,     ///< By less than a cache line.
  Far,
};

inline bool moves(Motion motion) {
  return motion != Motion::None;
}

inline bool is_close(Motion motion) {
  return moves(motion) && motion != Motion::Far;
}

using Extremes = std::map<size_t, Extreme>; ///< By the node that writes one.

/// By the node that writes an integer total, the node that adds to it.
using Totals = std::map<size_t, int>;

/// A read finds its value where `source` had it `age` steps earlier, and `shift` lanes further on.
struct Echo {
  size_t source;
  int age;
  int shift;
};

/// What a tile does with one node.
struct Treatment {
  Motion inner = Motion::None;
  Motion rows = Motion::None;
  Motion lanes = Motion::None;
  bool held = false;        ///< An access whose cells stay in registers for the whole tile.
  bool packed = false;      ///< A read through the panel, a contiguous copy that tiles share.
  bool prefetched = false;  ///< Rows are too many for the processor to follow by itself.
  bool is_one_cell = false; ///< A read whose lanes differ only in their guards.
  int stride = 0; ///< Elements from lane to lane, if that is not 1 but shuffles can bridge it.
  int turned = 0; ///< For a turned access, elements from step to step: 1 or -1.
  std::optional<Echo> echo{};

  // See relay.h. A relayed write echoes itself, for as long as its cells keep their values.
  bool is_relayed = false;
  int stored_lanes = 0; ///< For such a write: the last lanes, which no other overwrites.

  /// Whether the tile has the access's value for each of its steps in registers.
  bool keeps_steps() const { return turned || is_relayed; }
};

/// A node in one row of a tile.
using RowNode = std::pair<size_t, int>;

/// In a tile whose lanes lie along its inner axis: a read of the cells that lie this many `behind`
/// those of `leader`, and so in the vectors that the leader loaded in this step and the last.
struct Slide {
  RowNode leader;
  int behind;
};
using Slides = std::map<RowNode, Slide>;

struct Tile {
  size_t statement;
  TileShape shape;
  std::vector<Treatment> treatments;
  Variable counter; ///< Along the inner axis.
  Interval range;
  Counters origin; ///< Of the first row and lane, in terms of `counter`.

  /// Rows and lanes past these repeat the last one. Rows do so only if every write is held.
  Expr last_row;
  Expr last_lane;

  std::int64_t step = 1; ///< The shape's steps, or its lanes if they lie along the inner axis.
  Expr panel_origin{};   ///< The value of `counter` that the panel starts at.
  Expr pack_from{};      ///< The first value in `range` that the panel lacks.
  Slides slides{};
  Extremes extremes{}; ///< Each lane keeps its own, and the best is stored at the end.
  Totals totals{};     ///< Each lane gathers a part, and they join the total at the end.

  /// A node that stays the same throughout, and without which nothing is written.
  int precondition = Node::none;
};

/// In a guard: the original loops run unless `condition` holds.
struct Require {
  Expr condition;
  std::string failure; ///< What is the matter if it does not.
  bool is_size_test = false;
};

/// In a guard: runs a statement of the nest whose value is fixed.
struct Hoist {
  gimple *source;
};

/// In a guard: gives an Input that the source has no name for its value.
struct Define {
  AtomId input;
  Expr value;
};

/// In a guard: fills the table of pointers that take turns.
struct Tabulate {
  const Rotation *rotation;
};

/// Last in a guard: the original loops run unless this many bytes of heap can be had.
struct Allocate {
  Expr bytes;
};

struct Step {
  template <class Action>
  Step(Action what) : action(std::move(what)) {}

  bool is_size_test() const {
    const auto *require = std::get_if<Require>(&action);
    return require && require->is_size_test;
  }

  std::variant<Assign, Loop, If, Parallel, Run, Tile, Require, Hoist, Define, Tabulate, Allocate>
      action;
};

inline void append(Code &code, const Code &more) {
  code.insert(code.end(), more.begin(), more.end());
}

/// `body` inside `loops`, of which the first is the outermost.
Code inside_loops(std::vector<Loop> loops, Code body);

/// Calls `visit` on each step, outer ones first.
void for_each_step(const Code &code, const std::function<void(const Step &)> &visit);

/// How many terms the bounds, conditions and assigned values in `code` have.
size_t terms_in(const Code &code);

/// The cells of an expanded scalar that are live at once: one axis for each loop that runs in
/// strips around its uses. With no axis it is a register.
struct WindowAxis {
  LoopId loop;
  Variable origin;
  std::int64_t size;
};
using Window = std::vector<WindowAxis>;

std::int64_t cells_in(const Window &window);

/// The part of a scratch array that has copies. Each element has a window of them side by side.
struct ScratchRoom {
  std::int64_t bytes;
  bool is_ample; ///< Whether the nest is sure to use no more.
  Expr first{};  ///< The offset in the array at which they start.
};

class Variables {
public:
  Variable add(std::string name) {
    names_.push_back(std::move(name));
    return static_cast<Variable>(names_.size() - 1);
  }
  const std::string &name(Variable variable) const { return names_[static_cast<size_t>(variable)]; }

private:
  std::vector<std::string> names_;
};

/// Where on the heap an access goes if `condition` holds. Both use the counters of its loops.
struct Placement {
  Expr condition;
  Expr offset;
};

struct Plan {
  /// Has the guard compute `value`, once, and fail if that overflows.
  Expr checked_in_guard(const std::string &name, const Expr &value);

  Variables variables;
  Code guard;
  Code body;
  std::map<int, Window> windows; ///< By scalar.
  std::map<int, ScratchRoom> scratch;
  std::int64_t panel_bytes = 0;

  /// The first that holds counts. If none does, the access goes where the source's does.
  std::map<const Node *, std::vector<Placement>> placements;

  std::vector<std::string> notes; ///< What was done, for the remark.
};

} // namespace ssaopt::poly
