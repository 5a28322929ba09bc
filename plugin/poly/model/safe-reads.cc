#include "poly/model/safe-reads.h"

namespace ssaopt::poly {
namespace {

using KnownCells = std::map<int, isl::set>; ///< By array.

bool is_element(const Nest &nest, const Node &node) {
  return node.is_access() && !node.length && !nest.arrays[node.array].is_scalar;
}

KnownCells certain_cells(const Nest &nest) {
  KnownCells certain;
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      if (is_element(nest, node) && node.guard == Node::none)
        if (const auto [cells, is_new] = certain.emplace(node.array, node.cells->range()); !is_new)
          cells->second = cells->second.unite(node.cells->range());
  return certain;
}

/// Whether the set is at most a few iterations thick along one loop.
bool is_slab(const isl::set &set, unsigned dimension) {
  constexpr int thickest = 3;
  const isl::set all = isl::set::universe(set.space());
  std::vector<isl::pw_aff> moved;
  moved.reserve(set.tuple_dim());
  for (unsigned each = 0; each < set.tuple_dim(); ++each)
    moved.push_back(dimension_on(all, each).add_constant(each == dimension ? thickest : 0));
  return set.apply(tuple_of(all, moved)).is_disjoint(first_dimensions(set, set.tuple_dim()));
}

/// Whether each piece of `part` is such a slab where `whole` is not.
bool is_thin(const isl::set &part, const isl::set &whole) {
  return std::ranges::all_of(pieces_of(part), [&](const isl::basic_set &piece) {
    return std::ranges::any_of(std::views::iota(0U, whole.tuple_dim()), [&](unsigned dimension) {
      return is_slab(without_divisions(piece), dimension) &&
             !is_slab(without_divisions(whole), dimension);
    });
  });
}

/// Returns the instances that still need one of the guards.
isl::set unguard(const Nest &nest, const KnownCells &certain, Statement &statement) {
  isl::set border = isl::set::empty(statement.domain.space());
  for (Node &read : statement.nodes) {
    if (read.kind != Node::Kind::Read || read.guard == Node::none || !is_element(nest, read) ||
        !certain.contains(read.array) || !statement.domain.is_subset(read.cells->domain()))
      continue;
    const isl::set doubtful = read.cells->range().subtract(certain.at(read.array));
    const isl::set unsafe = read.cells->intersect_range(doubtful).domain().coalesce();
    if (unsafe.is_empty() ||
        (statement.share != Share::Border && is_thin(unsafe, statement.domain))) {
      read.guard = Node::none;
      border = border.unite(unsafe).coalesce();
    }
  }
  return border;
}

} // namespace

void unguard_safe_reads(Nest &nest) {
  const KnownCells certain = certain_cells(nest);
  std::vector<Statement> statements;
  for (Statement statement : nest.statements) {
    Statement inside = statement;
    const isl::set border = statement.is_scan ? statement.domain : unguard(nest, certain, inside);
    inside.domain = inside.domain.subtract(border).coalesce();
    statement.domain = border;
    statement.share = statement.is_scan ? statement.share : Share::Border;
    statements.insert(statements.end(), {std::move(inside), std::move(statement)});
  }
  nest.statements = std::move(statements);
  tidy(nest);
}

} // namespace ssaopt::poly
