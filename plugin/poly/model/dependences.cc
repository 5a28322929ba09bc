#include "poly/model/dependences.h"

#include "poly/model/totals.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;
using Cells = std::map<int, isl::map>; ///< By array.

/// `cell = cell OP value` on integers, where the order of such updates does not matter.
struct Update {
  const Node *read;
  const Node *write;
  tree_code code;
};

std::ptrdiff_t uses_of(const std::vector<Node> &nodes, int used) {
  std::ptrdiff_t count = 0;
  for (const Node &node : nodes)
    count += std::ranges::count(node.operands, used) + (node.guard == used);
  return count;
}

/// The operation by which `write` combines what `read` gives with another value, or ERROR_MARK.
/// `if (value > cell) cell = value` is a maximum.
tree_code combination(const std::vector<Node> &nodes, const Node &write, int read) {
  if (write.guard != Node::none) {
    const std::optional<Pick> pick = as_pick(nodes, write.guard, write.operands[0], read);
    return pick ? pick->code : ERROR_MARK;
  }
  const Node &result = nodes[write.operands[0]];
  return result.guard == Node::none && std::ranges::contains(result.operands, read) ? result.code
                                                                                    : ERROR_MARK;
}

std::optional<Update> as_update(const Statement &statement) {
  const std::vector<Node> &nodes = statement.nodes;
  const Node &write = nodes.back();
  const auto is_effect = [](const Node &node) {
    return node.kind == Kind::Write || node.sets_errno();
  };
  if (write.kind != Kind::Write || !INTEGRAL_TYPE_P(write.type) || write.length ||
      std::ranges::count_if(nodes, is_effect) > 1)
    return std::nullopt;
  for (int index = 0; static_cast<size_t>(index) < nodes.size(); ++index) {
    const Node &read = nodes[index];
    if (read.kind != Kind::Read || read.guard != Node::none || !read.same_place(write) ||
        uses_of(nodes, index) != 1)
      continue;
    const tree_code code = combination(nodes, write, index);
    if (associative_tree_code(code) &&
        (!arith_code_with_undefined_signed_overflow(code) || TYPE_OVERFLOW_WRAPS(write.type)) &&
        write.cells->is_single_valued())
      return Update{&read, &write, code};
  }
  return std::nullopt;
}

/// What one statement reads or writes, short of the access `except`.
Cells accessed(const Statement &statement, Kind kind, const Node *except = nullptr) {
  Cells all;
  const auto add = [&](int array, const isl::map &cells) {
    if (const auto [entry, is_new] = all.emplace(array, cells); !is_new)
      entry->second = entry->second.unite(cells);
  };
  for (const Node &node : statement.nodes)
    if (node.kind == kind && node.cells && &node != except) {
      add(node.array, *node.cells);
      for (const Source &source : node.sources)
        add(source.array, source.cells);
    }
  return all;
}

struct Accesses {
  explicit Accesses(const Statement &statement)
      : reads(accessed(statement, Kind::Read)), writes(accessed(statement, Kind::Write)),
        update(as_update(statement)),
        inputs(update ? accessed(statement, Kind::Read, update->read) : Cells()) {}

  bool commutes_with(const Accesses &other) const {
    return update && other.update && update->code == other.update->code &&
           update->write->array == other.update->write->array &&
           types_compatible_p(update->write->type, other.update->write->type);
  }

  Cells reads;
  Cells writes;
  std::optional<Update> update;
  Cells inputs; ///< An update's other reads.
};

/// Whether it reads other elements of an array that it writes, and all before it writes any.
bool reads_ahead_of_writes(const Statement &statement) {
  bool reads_others = false;
  for (const Node &write : statement.nodes)
    for (const Node &read : statement.nodes)
      if (write.kind == Kind::Write && read.kind == Kind::Read && read.array == write.array) {
        if (&read > &write)
          return false;
        reads_others |= !read.same_place(write);
      }
  return reads_others;
}

/// Moves the scalar totals out of what a statement accesses, if it also stores to memory.
Cells take_totals(const Nest &nest, const Statement &statement, Accesses &accesses) {
  const auto is_scalar = [&](int array) {
    return nest.arrays[array].is_scalar && !nest.arrays[array].is_scratch();
  };
  Cells totals;
  if (!std::ranges::all_of(accesses.writes | std::views::keys, is_scalar))
    for (const Node &node : statement.nodes)
      if (node.kind == Kind::Write && is_scalar(node.array) && total_kept(statement.nodes, node)) {
        totals.insert(accesses.writes.extract(node.array));
        accesses.reads.erase(node.array);
      }
  return totals;
}

/// The pairs of instances that meet in a cell, in any of the `ways`.
std::optional<isl::map>
conflicts(std::initializer_list<std::pair<const Cells &, const Cells &>> ways) {
  std::optional<isl::map> all;
  for (const auto &[first, second] : ways)
    for (const auto &[array, cells] : first)
      if (const auto other = second.find(array); other != second.end()) {
        const isl::map same_cell = cells.apply_range(other->second.reverse());
        all = all ? all->unite(same_cell) : same_cell;
      }
  return all;
}

} // namespace

isl::map in_original_order(const Nest &nest, const Statement &from, const Statement &to,
                           isl::map pairs) {
  isl::map ordered = isl::map::empty(pairs.space());
  const unsigned shared = nest.outline.dimensions(nest.outline.common_loop(from.loop, to.loop));
  for (unsigned dimension = 0; dimension < shared && !pairs.is_empty(); ++dimension) {
    ordered = ordered.unite(where_less(pairs, dimension));
    pairs = where_equal(pairs, dimension);
  }
  return from.position < to.position ? ordered.unite(pairs) : ordered;
}

std::vector<Dependence> find_dependences(const Nest &nest) {
  const std::vector<Accesses> accesses(nest.statements.begin(), nest.statements.end());
  const Cells no_cells;
  std::vector<Dependence> dependences;
  for (size_t from = 0; from < accesses.size(); ++from)
    for (size_t to = 0; to < accesses.size(); ++to) {
      const auto add = [&](const std::optional<isl::map> &unordered, bool commutes,
                           bool spares_lanes = false) {
        if (!unordered)
          return;
        const isl::map pairs = in_original_order(nest, nest.statements[from], nest.statements[to],
                                                 unordered->coalesce());
        if (!pairs.is_empty())
          dependences.push_back({from, to, pairs.coalesce(), commutes, spares_lanes});
      };
      Accesses a = accesses[from];
      const Cells totals = from == to ? take_totals(nest, nest.statements[from], a) : no_cells;
      add(conflicts({{totals, totals}}), false, true);
      const Accesses &b = from == to ? a : accesses[to];
      const bool commutes = a.commutes_with(b);
      const Cells &read_first = commutes ? a.inputs : a.reads;
      const Cells &read_later = commutes ? b.inputs : b.reads;
      const Cells &written_later = commutes ? no_cells : b.writes;
      if (from == to && reads_ahead_of_writes(nest.statements[from])) {
        add(conflicts({{a.writes, read_later}, {a.writes, written_later}}), false);
        add(conflicts({{read_first, b.writes}}), false, true);
      } else {
        add(conflicts({{a.writes, read_later}, {a.writes, written_later}, {read_first, b.writes}}),
            false);
      }
      if (commutes)
        add(conflicts({{a.writes, b.writes}}), true);
    }
  return dependences;
}

} // namespace ssaopt::poly
