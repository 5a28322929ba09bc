#include "poly/expand/windows.h"

namespace ssaopt::poly {
namespace {

bool stores_along(const Nest &nest, const Statement &statement, LoopId loop) {
  return std::ranges::any_of(statement.nodes, [&](const Node &node) {
    return node.kind == Node::Kind::Write && nest.atoms.varies_in(node.polynomial) & only(loop);
  });
}

/// Bounds that slide backwards are where the edges of an image clip a filter's taps.
std::optional<Drift> window_in(const isl::set &domain, unsigned depth) {
  const std::optional<Drift> drift = drift_of(domain, depth);
  return drift && drift->factor > 0 ? drift : std::nullopt;
}

void anchor(Nest &nest, LoopId loop) {
  const unsigned depth = nest.outline.loops[loop].depth;
  std::vector<Statement *> inside;
  for (Statement &statement : nest.statements)
    if (nest.outline.encloses(loop, statement.loop)) {
      if (stores_along(nest, statement, loop))
        return;
      inside.push_back(&statement);
    }
  std::optional<Drift> drift;
  for (const Statement *statement : inside)
    if (!drift && statement->share != Share::Border)
      drift = window_in(statement->domain, depth);
  if (!drift)
    return;
  for (Statement *statement : inside) {
    std::vector<Polynomial> old = counters_of(nest, *statement);
    old[depth] = old[depth] + old[drift->leader] * drift->factor;
    change_counters(nest, *statement, old);
  }
}

} // namespace

void anchor_windows(Nest &nest) {
  for (LoopId loop = 1; static_cast<size_t>(loop) < nest.outline.loops.size(); ++loop)
    if (nest.sliding & only(loop))
      anchor(nest, loop);
}

} // namespace ssaopt::poly
