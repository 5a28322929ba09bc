#include "poly/schedule/split.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The instances that write what `read`, which the innermost loop does not move, reads.
std::optional<isl::set> find_pivot(const Nest &nest, const Statement &statement) {
  const auto moves = [&](const Node &node) {
    return (nest.atoms.varies_in(node.polynomial) & only(statement.loop)) != 0;
  };
  for (const Node &read : statement.nodes)
    for (const Node &write : statement.nodes)
      if (read.kind == Kind::Read && write.kind == Kind::Write && read.array == write.array &&
          !write.length && !moves(read) && moves(write))
        if (const isl::set hits = read.cells->intersect(*write.cells).domain(); !hits.is_empty())
          return isl::set(hits.affine_hull());
  return std::nullopt;
}

} // namespace

bool split_at_pivots(Nest &nest) {
  std::vector<Statement> pieces;
  for (const Statement &statement : nest.statements) {
    const std::optional<isl::set> pivot =
        statement.loop == outside ? std::nullopt : find_pivot(nest, statement);
    if (!pivot) {
      pieces.push_back(statement);
      continue;
    }
    const unsigned innermost = statement.domain.tuple_dim() - 1;
    isl::map same_row =
        isl::manage(isl_map_from_domain_and_range(statement.domain.copy(), pivot->copy()));
    for (unsigned depth = 0; depth < innermost; ++depth)
      same_row = where_equal(same_row, depth);
    const isl::set before = where_less(same_row, innermost).domain().subtract(*pivot);
    for (const isl::set &part : {before, statement.domain.intersect(*pivot),
                                 statement.domain.subtract(before).subtract(*pivot)}) {
      pieces.push_back(statement);
      pieces.back().domain = part.coalesce();
    }
  }
  if (pieces.size() == nest.statements.size())
    return false;
  nest.statements = std::move(pieces);
  tidy(nest);
  return true;
}

} // namespace ssaopt::poly
