// The polyhedral model of a loop nest: statements with iteration domains, what they read and
// write, and the conditions under which all of that is true.
#pragma once

#include "poly/isl.h"

#include "alias/address.h"
#include "alias/storage.h"
#include "poly/model/atoms.h"

namespace ssaopt::poly {

enum class Phis : std::uint8_t {
  Shared, ///< Those that hand a value on share a scalar, and a branch's is a selection.
  Apart,  ///< Each has a scalar, and so has each value that leaves a loop.
};

/// The instances of a read that see one write, and the cells of `array` that hold what it wrote.
struct Source {
  int array;
  isl::map cells;
};

/// One operation of a statement. Its operands are earlier nodes of the same statement.
struct Node {
  enum class Kind : std::uint8_t {
    Fixed,   ///< `value`, which is defined before the nest.
    Index,   ///< `polynomial`, converted to `type`.
    Compute, ///< `code` applied to the operands. For CALL_EXPR, as `source` calls.
    Read,    ///< From `array`; in memory, at the address `polynomial` and typed like `value`.
    Write,   ///< The same, of the one operand.
  };
  static constexpr int none = -1;

  Kind kind;
  tree type;
  std::vector<int> operands{};
  int guard = none; ///< A Boolean node. If it is false this one must not run, and gives zero.
  tree_code code = ERROR_MARK;
  tree value = NULL_TREE;
  Polynomial polynomial{};
  gimple *source = nullptr;
  int array = none;
  /// For a Read or Write of this many bytes, which a call to `memset` or `memcpy` performs.
  std::optional<Polynomial> length{};
  std::optional<isl::map> cells{}; ///< From instances to the cells that they may access.
  bool depends_on_data = false;    ///< Whether only some of those instances do.

  /// For a write to a header's PHI: the iteration of that loop which will read it.
  std::optional<Polynomial> reader{};

  /// For a read of an expanded array. `cells` is then what no write reaches.
  std::vector<Source> sources{};

  static Node fixed(tree value);
  static Node compute(tree_code code, tree type, std::vector<int> operands);
  static Node index(tree type, Polynomial value);
  static Node of_scalar(Kind kind, tree type, int array, std::vector<int> operands = {});

  /// Makes an access go where another does.
  void go_to(const Node &place);

  bool is_access() const { return kind == Kind::Read || kind == Kind::Write; }
  bool is_call() const { return kind == Kind::Compute && code == CALL_EXPR; }

  /// Whether it is an and, or or not of conditions.
  bool is_logic() const {
    return TREE_CODE(type) == BOOLEAN_TYPE && guard == none &&
           (code == BIT_AND_EXPR || code == BIT_IOR_EXPR || code == BIT_NOT_EXPR);
  }

  std::optional<bool> known_truth() const {
    return kind == Kind::Fixed && TREE_CODE(value) == INTEGER_CST
               ? std::optional(!integer_zerop(value))
               : std::nullopt;
  }

  /// A load from a table; see lookups.h. Its operands are a pointer, an offset in bytes, and then
  /// each subscript with its stride.
  bool is_lookup() const { return code == MEM_REF; }

  bool sets_errno() const {
    return is_call() && gimple_vdef(source) && !block_write_destination(source);
  }
  bool same_place(const Node &other) const {
    return array == other.array && polynomial == other.polynomial &&
           types_compatible_p(type, other.type);
  }

  /// Whether two accesses of one instance might share a byte.
  bool may_overlap(const Node &other) const;
};

/// GCC's name for the operation that a node calls, or IFN_LAST.
internal_fn function_of(const Node &node);

/// A choice between two values by a comparison of the same two.
struct Pick {
  tree_code code; ///< MAX_EXPR or MIN_EXPR.
  int on_tie;     ///< The node that it gives if they are equal...
  int on_nan;     ///< ...and if they are unordered.
};

/// For `test ? one : other`, if it is such a choice.
std::optional<Pick> as_pick(const std::vector<Node> &nodes, int test, int one, int other);

/// How much of a statement of the source a statement stands for; see cases.h. A case counts as
/// whole if GCC could turn the tests that it is rid of into selections.
enum class Share : std::uint8_t { Whole, Case, Border };

/// Straight-line code that is scheduled as a whole.
struct Statement {
  LoopId loop;
  int position; ///< Orders statements, and lies between the `span` of each enclosing loop.
  isl::set domain;
  std::vector<Node> nodes;
  Share share = Share::Whole;

  /// Belongs to the guard, and ends by writing 1 to a scalar where an assumption about data fails.
  bool is_scan = false;

  bool was_one_call = false; ///< Its loops stand for `memcpy` or `memset`; see flat-runs.h.

  /// GCC does not vectorise the source's loop: that tests a `bool` which it loads, or searches for
  /// an extreme under a condition.
  bool puzzles_gcc = false;
};

/// Offsets are the sum of each level's stride times a subscript in that level's range.
struct Level {
  Polynomial stride;
  isl::set range;
};

/// Rows of changing length, which follow each other; see packed-rows.h.
struct Packing {
  std::int64_t bend;
  Polynomial stride;
  isl::set first; ///< The row and column at the lowest offset...
  isl::set last;  ///< ...and at the highest.
};

struct Layout {
  Polynomial offset;
  std::vector<Level> levels; ///< The first has a constant stride, and counts an access's width.
  std::optional<Packing> packing{}; ///< With that, the one level is of the columns.
};

/// The entries of a table of row pointers: `stride` bytes apart, from `offset`.
struct RowTable {
  AtomId example; ///< One Row atom, which tells how to load an entry.
  Polynomial offset;
  std::int64_t stride;
  isl::set rows;
  bool is_rotation; ///< The guard fills such a table, so each entry is safe to load.
};

struct Array {
  std::string name;
  bool written = false;

  /// Once a scalar is expanded, each iteration of `home` and the loops around it has its own cell.
  bool is_scalar = false;
  LoopId home = outside;
  tree type = NULL_TREE;

  /// For a scalar whose cell is a whole copy of that scratch array. Its accesses have their offsets
  /// in the array.
  int stands_for = Node::none;
  bool is_scratch() const { return stands_for != Node::none; }

  bool is_temporary = false; ///< Only the nest's reads of this array see what is written to it.

  AtomId base = 0; ///< The pointer that addresses, or the row table, are relative to.
  Storage storage{};
  tree alias_type = NULL_TREE; ///< The pointer type that gives all its accesses their alias set.
  Layout layout{};
  std::optional<RowTable> table{};
};

/// The guard takes a width from the first of `rows`, or else tests that they all have it.
struct RowWidths {
  Width width;
  isl::set rows;
  bool is_test;
};

/// The guard works out the Input `atom`, and tests that the division leaves nothing.
struct Quotient {
  AtomId atom;
  Polynomial dividend;
  Polynomial divisor;
};

/// A non-affine sum that must stay within bounds.
struct RangeCheck {
  Layout sum;
  std::optional<std::int64_t> least;
  std::optional<std::int64_t> most;
  bool is_in_source; ///< The source tests it, rather than wrapping around.
};

/// The parameter values for which an affine check in the source may fail.
struct Failures {
  isl::set parameters;
};

/// What the guard does ahead of the nest, once `safe` has been checked. A statement runs early.
struct Hoisted {
  std::variant<gimple *, RowWidths, Quotient, RangeCheck, Failures> work;
  std::optional<isl::set> safe;
};

struct Nest {
  Nest(Outline &shape, isl::ctx isl_context)
      : outline(shape), atoms(shape, isl_context), context(universe(isl_context, 0).params()) {}

  /// Leaves the context some of the parameter values for which this `holds`.
  void narrow(const isl::set &holds);

  Outline &outline;
  Atoms atoms;
  std::vector<Array> arrays;
  std::vector<Statement> statements;              ///< In their original order, then the scans.
  std::vector<std::pair<int, int>> spans;         ///< The positions that each loop covers.
  std::vector<std::optional<std::int64_t>> trips; ///< Each loop's, if it is constant.
  LoopSet sliding = 0;                       ///< The loops whose start moves with an outer one.
  std::vector<std::pair<tree, int>> results; ///< Each escaping name, and the scalar it ends in.
  LoopSet reloading =
      0; ///< The loops that load a size or pointer which, for all GCC knows, they overwrite.
  isl::set context; ///< The parameter values that the model holds for.
  std::vector<Hoisted> hoisted;
  std::vector<Rotation> rotations;
};

/// The alias type of an access that may be to an object of any type.
inline tree any_type_pointer() {
  return build_pointer_type_for_mode(char_type_node, ptr_mode, true);
}

/// The tuple names of statements and arrays in isl objects.
isl::id statement_id(isl::ctx context, size_t index);
size_t statement_index(const isl::id &id);
isl::id array_id(const Nest &nest, int array);

/// Has the guard check that the nest writes to none of the `bytes` from `address`, which
/// `reference` reads.
void watch_bytes(Nest &nest, std::string name, tree reference, const Polynomial &address,
                 std::int64_t bytes);

void drop_unused_nodes(Statement &statement);

/// Does so in all statements, removes those that have no effect left, and gives
/// the rest the tuple names of their places.
void tidy(Nest &nest);

/// The run-time values that say how far the statements' loops run.
std::set<AtomId> inputs_of_bounds(const Nest &nest);

/// The counters of a statement's loops, outermost first.
std::vector<Polynomial> counters_of(const Nest &nest, const Statement &statement);

/// From a statement's instances to new counters, in terms of which `old` gives those that it has.
isl::map renaming(const Nest &nest, const Statement &statement, const std::vector<Polynomial> &old);

/// Gives the statement those counters.
void change_counters(Nest &nest, Statement &statement, const std::vector<Polynomial> &old);

/// From a statement's instances to times that order the statements of at most `deepest` loops as
/// the source does.
isl::map original_time(const Nest &nest, size_t statement, unsigned deepest);

/// Writes the statements and their access maps to the dump.
void dump_model(const Nest &nest);

} // namespace ssaopt::poly
