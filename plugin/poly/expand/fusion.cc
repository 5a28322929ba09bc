#include "poly/expand/fusion.h"

#include "poly/expand/events.h"
#include "poly/model/dependences.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// Whether `copy` only hands what the recurrence in `filler` writes back to it.
bool copies_back(const Nest &nest, const Statement &filler, const Statement &copy) {
  const std::vector<Node> &nodes = copy.nodes;
  if (nodes.size() != 2 || !nodes[0].is_access() || nodes[0].length ||
      nest.arrays[nodes[0].array].is_scalar || nest.arrays[nodes[1].array].is_scalar)
    return false;
  const auto has = [&](Kind kind, int array) {
    return std::ranges::any_of(
        filler.nodes, [&](const Node &node) { return node.kind == kind && node.array == array; });
  };
  return has(Kind::Write, nodes[0].array) && has(Kind::Read, nodes[0].array) &&
         has(Kind::Read, nodes[1].array);
}

/// Whether the statement has an innermost loop to itself.
bool is_alone(const Nest &nest, const Statement &statement) {
  return nest.outline.is_innermost(statement.loop) &&
         std::ranges::count_if(nest.statements, [&](const Statement &other) {
           return other.loop == statement.loop;
         }) == 1;
}

/// The statement `index` in the loop of `host`, just after that and as few iterations late as keeps
/// all dependences in order.
std::optional<Statement> moved_behind(Nest &nest, size_t index, const Statement &host) {
  constexpr int latest = 2;
  const std::vector<Dependence> dependences = find_dependences(nest);
  for (int delay = 0; delay <= latest; ++delay) {
    std::vector<Polynomial> old = counters_of(nest, host);
    old.back() = old.back() - delay;
    Statement moved = nest.statements[index];
    const isl::map names = renaming(nest, moved, old);
    change_counters(nest, moved, old);
    moved.loop = host.loop;
    moved.position = host.position + 1;
    const auto keeps_order = [&](const Dependence &dependence) {
      const bool is_from = dependence.from == index;
      const bool is_to = dependence.to == index;
      isl::map pairs = is_from ? dependence.pairs.apply_domain(names) : dependence.pairs;
      pairs = is_to ? pairs.apply_range(names) : pairs;
      return (!is_from && !is_to) || pairs.is_subset(in_original_order(
                                         nest, is_from ? moved : nest.statements[dependence.from],
                                         is_to ? moved : nest.statements[dependence.to], pairs));
    };
    if (std::ranges::all_of(dependences, keeps_order))
      return moved;
  }
  return std::nullopt;
}

/// Leaves `first` and `second` the instances that they do not share, and returns those as one.
Statement take_shared(Statement &first, Statement &second) {
  const auto points_of = [](const Statement &own) {
    return first_dimensions(own.domain, own.domain.tuple_dim());
  };
  Statement both = first;
  both.domain = points_of(first).intersect(points_of(second)).coalesce();
  for (Node node : second.nodes) {
    for (int &operand : node.operands)
      operand += static_cast<int>(first.nodes.size());
    both.nodes.push_back(std::move(node));
  }
  for (Statement *own : {&first, &second}) {
    own->domain = points_of(*own).subtract(both.domain).coalesce();
    own->share = Share::Border;
  }
  return both;
}

} // namespace

std::vector<std::string> fuse_copies(Nest &nest) {
  std::vector<std::string> done;
  for (size_t index = 1; index < nest.statements.size(); ++index) {
    Statement &filler = nest.statements[index - 1];
    Statement &copy = nest.statements[index];
    if (!copies_back(nest, filler, copy) || !is_alone(nest, filler) || !is_alone(nest, copy) ||
        nest.outline.loops[filler.loop].parent != nest.outline.loops[copy.loop].parent)
      continue;
    if (const std::optional<Statement> moved = moved_behind(nest, index, filler)) {
      done.push_back("fused the copy to " + quoted(nest.arrays[copy.nodes[1].array].name));
      copy = *moved;
      insert_in_order(nest, take_shared(filler, copy));
      tidy(nest);
    }
  }
  return done;
}

} // namespace ssaopt::poly
