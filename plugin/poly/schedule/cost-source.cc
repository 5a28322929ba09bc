// The part of StatementCost that says what GCC makes of the source's innermost loop.
#include "poly/schedule/cost.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// Targets have instructions that sum the products of narrow integers in pairs, and the absolute
/// differences of bytes in eights.
double narrow_total_speed(const Statement &statement) {
  std::int64_t widest_read = 0;
  bool has_differences = false;
  bool has_products = false;
  for (const Node &node : statement.nodes) {
    if (node.kind == Kind::Read && !node.same_place(statement.nodes.back()))
      widest_read = std::max<std::int64_t>(widest_read, int_size_in_bytes(node.type));
    has_differences |= node.code == ABS_EXPR || node.code == ABSU_EXPR;
    has_products |= node.code == MULT_EXPR && INTEGRAL_TYPE_P(node.type);
  }
  const bool widens =
      widest_read < (has_products ? int_size_in_bytes(statement.nodes.back().type) : 4);
  return widest_read == 1 && has_differences ? 16 : widest_read && widens ? 2 : 1;
}

/// Branches may skip a load nearly every time, as in `found || a[i]`. Returns whether they do.
bool skip_guarded_loads(Statement &statement) {
  bool skips = false;
  for (Node &node : statement.nodes)
    if (node.kind == Kind::Read && node.guard != Node::none && node.depends_on_data) {
      node.polynomial = 0;
      skips = true;
    }
  return skips;
}

/// Whether GCC cannot tell how far one of the loop's stores is from another of its accesses.
bool needs_overlap_test(const Nest &nest, LoopId loop) {
  std::vector<const Node *> accesses;
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      if (statement.loop == loop && node.is_access() && !nest.arrays[node.array].is_scalar)
        accesses.push_back(&node);
  return std::ranges::any_of(std::views::cartesian_product(accesses, accesses), [&](auto pair) {
    const auto [store, other] = pair;
    return store->kind == Kind::Write &&
           (store->array == other->array ? !(store->polynomial - other->polynomial).as_constant()
                                         : may_read_from(nest.arrays[other->array].storage,
                                                         nest.arrays[store->array].storage));
  });
}

} // namespace

/// A test that the loop does not change stands outside it. One on data often skips the loop, so
/// this returns the share of the runs that are left.
double StatementCost::lift_invariant_tests(Statement &statement, const Direction &direction) const {
  const std::vector<Treatment> treatments = treat({direction});
  double share = 1;
  for (Node &node : statement.nodes)
    if (node.guard != Node::none && !moves(treatments[node.guard].inner)) {
      node.guard = Node::none;
      share = node.depends_on_data ? 0.5 : share;
    }
  return share;
}

/// A row that the next loop out comes back to stays cached, wherever it lies.
void StatementCost::pin_cached_rows(Statement &statement, const Direction &direction) const {
  const LoopId around =
      statement.loop == outside ? outside : nest_.outline.loops[statement.loop].parent;
  for (Node &node : statement.nodes)
    if (around != outside && stride(node, direction) == 1 && is_written(node) &&
        !(nest_.atoms.varies_in(node.polynomial) & only(around)))
      for (LoopId loop = around; loop != outside; loop = nest_.outline.loops[loop].parent)
        node.polynomial = node.polynomial.substituted(loop, 0);
}

/// In a loop with no branch and no small arrays, GCC works out such terms in vectors, and adds them
/// in order while it waits for the next.
bool StatementCost::sums_roots(const Direction &direction) const {
  constexpr unsigned most_straight_blocks = 3;
  const class loop *source =
      statement_.loop == outside ? nullptr : nest_.outline.loops[statement_.loop].source;
  return source && source->num_nodes <= most_straight_blocks &&
         std::ranges::none_of(nest_.arrays, &Array::is_temporary) &&
         std::ranges::any_of(statement_.nodes, is_square_root) && gathers_totals(direction);
}

bool StatementCost::is_vectorized_in_source(const InnerAxis &axis) const {
  // Even at -O2, GCC takes a loop that needs no test for overlaps, such as a total and its terms.
  const bool needs_no_test = is_reduction(axis.direction) || sums_roots(axis.direction) ||
                             (!axis.carries && !needs_overlap_test(nest_, statement_.loop));
  const bool is_tried =
      needs_no_test ? flag_tree_loop_vectorize : machine_.gcc_vectorizes && !axis.carries;
  return is_tried && statement_.share == Share::Whole && !statement_.puzzles_gcc &&
         !nest_.outline.has_check_in(statement_.loop) &&
         (statement_.loop == outside || !(nest_.reloading & only(statement_.loop))) &&
         suits_vectorizer(axis.direction, Trust::Likely);
}

Cycles StatementCost::original(const InnerAxis &axis, Locality locality) const {
  constexpr double copied_bytes_per_cycle = 32;
  constexpr std::int64_t most_unrolled = 4;
  constexpr double paired_share = 0.65;
  // The library has vectors of its own, whatever the user's options.
  if (statement_.was_one_call) {
    const auto bytes = static_cast<double>(int_size_in_bytes(statement_.nodes.back().type));
    return Cycles{1, 1} * (bytes / copied_bytes_per_cycle +
                           traffic({axis.direction}, treat({axis.direction}), locality));
  }
  Statement compiled = statement_;
  double share = lift_invariant_tests(compiled, axis.direction);
  pin_cached_rows(compiled, axis.direction);
  if (flag_tree_loop_vectorize && is_reduction(axis.direction))
    share /= narrow_total_speed(statement_);

  const StatementCost loop(nest_, compiled, machine_, windows_);
  const bool vectorized = loop.is_vectorized_in_source(axis);
  InnerAxis run = axis;
  // The shortest loops cost little to start, and their chains overlap. Branches end chains too.
  if (statement_.loop != outside && nest_.trips[statement_.loop].value_or(INT_MAX) <= most_unrolled)
    run = {axis.direction, false, axis.trips * most_unrolled};
  if (!vectorized && skip_guarded_loads(compiled))
    run.carries = false;
  Cycles cycles = loop.loop_cost(run, {}, locality);
  if (const Cycles in_vectors = loop.loop_cost(run, lanes_along(run.direction), locality);
      vectorized && in_vectors.all < cycles.all)
    cycles = in_vectors;
  // Even in a loop that stays scalar, GCC works on both parts of a complex number at once.
  const auto is_part = [&](const Node &node) { return is_paired(node, axis.direction); };
  if (!vectorized && flag_tree_slp_vectorize && cycles.all == cycles.busy &&
      std::ranges::count(statement_.nodes, Kind::Write, &Node::kind) % 2 == 0 &&
      std::ranges::any_of(statement_.nodes, is_part))
    share *= paired_share;
  return cycles * share;
}

} // namespace ssaopt::poly
