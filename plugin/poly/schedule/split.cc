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

/// The instances that come before one of `pivot` in their run of the innermost loop.
isl::set before(const Statement &statement, const isl::set &pivot) {
  const unsigned innermost = statement.domain.tuple_dim() - 1;
  isl::map same_row =
      isl::manage(isl_map_from_domain_and_range(statement.domain.copy(), pivot.copy()));
  for (unsigned depth = 0; depth < innermost; ++depth)
    same_row = where_equal(same_row, depth);
  return where_less(same_row, innermost).domain().subtract(pivot);
}

/// Replaces each statement by one for each of its `parts`, if it has any.
bool split(Nest &nest, const std::function<std::vector<isl::set>(const Statement &)> &parts) {
  std::vector<Statement> pieces;
  for (const Statement &statement : nest.statements) {
    const size_t first = pieces.size();
    for (const isl::set &part : parts(statement))
      if (!part.is_empty())
        pieces.emplace_back(statement).domain = part.coalesce();
    if (pieces.size() == first)
      pieces.push_back(statement);
  }
  if (pieces.size() == nest.statements.size())
    return false;
  nest.statements = std::move(pieces);
  tidy(nest);
  return true;
}

/// The instances that overwrite what a statement just ahead of their loop has read into a scalar,
/// in a column that moves on with an outer loop.
std::optional<isl::set> find_saved_pivot(const Nest &nest, const Statement &statement) {
  const LoopId around = nest.outline.loops[statement.loop].parent;
  for (const Statement &saver : nest.statements)
    for (const Node &read : saver.nodes)
      for (const Node &write : statement.nodes) {
        if (saver.loop != around || saver.position > statement.position ||
            !nest.arrays[saver.nodes.back().array].is_scalar || read.kind != Kind::Read ||
            write.kind != Kind::Write || read.array != write.array || write.length ||
            nest.arrays[read.array].is_scalar ||
            read.polynomial == write.polynomial.substituted(statement.loop, 0))
          continue;
        isl::map hits = write.cells->apply_range(read.cells->reverse());
        for (unsigned depth = 0; depth < nest.outline.dimensions(around); ++depth)
          hits = where_equal(hits, depth);
        if (!hits.is_empty())
          return isl::set(hits.domain().affine_hull());
      }
  return std::nullopt;
}

/// Whether a loop that skips the iteration of its parent's number has a scalar. If so, the
/// iterations after that one get their own statements and scalars.
bool split_rows(Nest &nest, LoopId loop) {
  const unsigned depth = nest.outline.loops[loop].depth;
  const auto is_inside = [&](const Statement &own) {
    return nest.outline.encloses(loop, own.loop);
  };
  const auto side = [&](const Statement &own, bool is_after) {
    const isl::pw_aff row = dimension_on(own.domain, depth);
    const isl::pw_aff pivot = dimension_on(own.domain, depth - 1);
    return own.domain.intersect(is_after ? row.gt_set(pivot) : row.lt_set(pivot));
  };
  const auto skips_pivot = [&](const Statement &own) {
    return !is_inside(own) ||
           (!own.is_scan && own.domain.is_subset(side(own, false).unite(side(own, true))));
  };
  const auto has_both_sides = [&](const Statement &own) {
    return own.loop == loop && own.domain.n_basic_set() > 1 && !side(own, false).is_empty() &&
           !side(own, true).is_empty();
  };
  if (depth == 0 || nest.outline.is_innermost(loop) ||
      std::ranges::none_of(nest.statements, has_both_sides) ||
      !std::ranges::all_of(nest.statements, skips_pivot))
    return false;
  split(nest, [&](const Statement &own) {
    return is_inside(own) ? std::vector{side(own, false), side(own, true)}
                          : std::vector<isl::set>();
  });
  std::map<int, int> twins;
  for (Statement &statement : nest.statements)
    for (Node &node : statement.nodes)
      if (node.is_access() && nest.arrays[node.array].is_scalar &&
          nest.outline.encloses(loop, nest.arrays[node.array].home) &&
          side(statement, false).is_empty()) {
        const auto [twin, is_new] = twins.try_emplace(node.array, nest.arrays.size());
        if (is_new)
          nest.arrays.emplace_back(nest.arrays[node.array]);
        node.array = twin->second;
        node.cells = node.cells->set_range_tuple(array_id(nest, node.array));
      }
  return true;
}

} // namespace

bool split_at_pivots(Nest &nest) {
  return split(nest, [&](const Statement &statement) -> std::vector<isl::set> {
    const std::optional<isl::set> pivot =
        statement.loop == outside ? std::nullopt : find_pivot(nest, statement);
    if (!pivot)
      return {};
    const isl::set early = before(statement, *pivot);
    return {early, statement.domain.intersect(*pivot),
            statement.domain.subtract(early).subtract(*pivot)};
  });
}

std::vector<std::string> split_around_pivots(Nest &nest) {
  bool has_split = false;
  for (LoopId loop = 0; static_cast<size_t>(loop) < nest.outline.loops.size(); ++loop)
    has_split |= split_rows(nest, loop);
  has_split |= split(nest, [&](const Statement &statement) -> std::vector<isl::set> {
    const std::optional<isl::set> pivot = nest.outline.is_innermost(statement.loop)
                                              ? find_saved_pivot(nest, statement)
                                              : std::nullopt;
    if (!pivot)
      return {};
    const isl::set early = before(statement, *pivot);
    return {early, statement.domain.subtract(early)};
  });
  if (has_split)
    return {"split at the pivot"};
  return {};
}

} // namespace ssaopt::poly
