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

/// Whether each piece of `part` lies in a plane that `whole` does not.
bool is_thin(const isl::set &part, const isl::set &whole) {
  const std::vector<isl::basic_set> pieces = pieces_of(part);
  return std::ranges::none_of(pieces, [&](const isl::basic_set &piece) {
    return whole.is_subset(without_divisions(piece).affine_hull());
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
