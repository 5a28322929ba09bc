#include "poly/expand/subtotals.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "poly/model/totals.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// How a statement takes a total from its old value to its new one.
struct Chain {
  std::vector<bool> links; ///< By node: whether it is on the way.
  tree_code code = ERROR_MARK;
  bool converts = false;
  std::optional<Node> call{}; ///< Of `fmax`, if that is how it keeps the greatest value.
};

/// One statement's part in a total. There are several where a border runs apart.
using Contribution = std::pair<Event, Chain>;

/// Whether `node`, which uses the total, keeps it one.
bool extend(Chain &chain, const Node &node, tree type) {
  const auto is_link = [&](size_t operand) -> bool { return chain.links[node.operands[operand]]; };
  if (node.code == COND_EXPR)
    return !is_link(0) && is_link(1) && is_link(2);
  if (CONVERT_EXPR_CODE_P(node.code))
    return chain.converts =
               INTEGRAL_TYPE_P(node.type) && TYPE_PRECISION(node.type) >= TYPE_PRECISION(type);
  const tree_code code = node.code == MINUS_EXPR && is_link(0) ? PLUS_EXPR : node.code;
  if (!is_total_code(code) || is_link(0) == is_link(1))
    return false;
  const tree_code earlier = std::exchange(chain.code, code);
  return earlier == ERROR_MARK || earlier == code;
}

/// `fmax` would take a start of minus infinity for a value, so its terms must never be that.
std::optional<Chain> find_search(const Event &write) {
  const std::vector<Node> &nodes = write.statement->nodes;
  const std::optional<Extreme> extreme = extreme_kept(nodes, write.node());
  if (!extreme)
    return std::nullopt;
  Chain chain{fed_by_cell(nodes, write.node()), extreme == Extreme::Greatest ? MAX_EXPR : MIN_EXPR};
  if (const Node &result = nodes[write.node().operands[0]]; result.is_call()) {
    const auto is_size = [&](int operand) { return nodes[operand].code == ABS_EXPR; };
    if (extreme != Extreme::Greatest || std::ranges::none_of(result.operands, is_size))
      return std::nullopt;
    chain.call = result;
  }
  return chain;
}

std::optional<Chain> find_chain(const Event &write) {
  if (std::optional<Chain> search = find_search(write))
    return search;
  const Node &total = write.node();
  Chain chain;
  for (const Node &node : write.statement->nodes) {
    const auto is_link = [&](int input) { return input != Node::none && chain.links[input]; };
    const bool uses = std::ranges::any_of(node.operands, is_link);
    const bool reads = node.array == total.array && &node != &total;
    if (is_link(node.guard) ||
        (&node == &total ? !uses : uses && !extend(chain, node, total.type)) ||
        (reads && (node.kind == Kind::Write || &node > &total)))
      return std::nullopt;
    chain.links.push_back(uses || reads);
  }
  const bool may_reorder =
      TREE_CODE(total.type) == INTEGER_TYPE
          ? chain.code != ERROR_MARK && !(chain.converts && is_extreme(chain.code))
          : SCALAR_FLOAT_TYPE_P(total.type) && flag_associative_math &&
                (chain.code == PLUS_EXPR || (is_extreme(chain.code) && !chain.converts));
  return may_reorder ? std::optional(chain) : std::nullopt;
}

isl::set instances_of(const std::vector<Contribution> &steps) {
  const unsigned depth = steps[0].first.statement->domain.tuple_dim();
  isl::set all = first_dimensions(steps[0].first.statement->domain, depth);
  for (const auto &[write, chain] : steps)
    all = all.unite(first_dimensions(write.statement->domain, depth));
  return all.coalesce();
}

class Subtotal {
public:
  Subtotal(Nest &nest, std::vector<Contribution> steps)
      : nest_(nest), steps_(std::move(steps)), chain_(steps_[0].second),
        loop_(steps_[0].first.statement->loop), total_(steps_[0].first.node().array),
        part_(static_cast<int>(nest.arrays.size())) {
    Array part = nest.arrays[total_];
    part.home = nest.outline.loops[loop_].parent;
    if (INTEGRAL_TYPE_P(part.type) && !is_extreme(chain_.code))
      part.type = unsigned_type_for(part.type);
    type_ = part.type;
    nest.arrays.push_back(part);
  }

  void add() {
    for (const auto &[write, chain] : steps_)
      move_chain(*write.statement, chain);
    const isl::set runs =
        first_dimensions(instances_of(steps_), nest_.outline.loops[loop_].depth).coalesce();
    Statement start{nest_.arrays[part_].home, nest_.spans[loop_].first - 1, runs, {}};
    Statement end{start.loop, nest_.spans[loop_].second, runs, {}};
    access(start, Kind::Write, part_, {identity(start)});
    const int before = converted(end.nodes, access(end, Kind::Read, total_), type_);
    const int after = combined(end, before, access(end, Kind::Read, part_));
    access(end, Kind::Write, total_, {converted(end.nodes, after, nest_.arrays[total_].type)});
    insert_in_order(nest_, std::move(start));
    insert_in_order(nest_, std::move(end));
    tidy(nest_);
  }

private:
  int identity(Statement &statement) const {
    return append(statement.nodes, Node::fixed(identity_of(chain_.code, type_)));
  }

  int combined(Statement &statement, int total, int part) const {
    if (!is_extreme(chain_.code) || INTEGRAL_TYPE_P(type_))
      return append(statement.nodes, Node::compute(chain_.code, type_, {total, part}));
    int rival = total;
    int taken = part;
    if (std::optional<Node> call = chain_.call) {
      call->operands = {total, part};
      taken = append(statement.nodes, *std::move(call));
      rival = identity(statement);
    }
    const int wins =
        append(statement.nodes, Node::compute(chain_.code == MAX_EXPR ? GT_EXPR : LT_EXPR,
                                              boolean_type_node, {part, rival}));
    return append(statement.nodes, Node::compute(COND_EXPR, type_, {wins, taken, total}));
  }

  int access(Statement &statement, Kind kind, int scalar, std::vector<int> operands = {}) const {
    Node node = Node::of_scalar(kind, nest_.arrays[scalar].type, scalar, std::move(operands));
    node.cells = scalar_cells(nest_, scalar, statement.domain);
    return append(statement.nodes, std::move(node));
  }

  /// Has the chain work on the subtotal, in that one's type.
  void move_chain(Statement &statement, const Chain &chain) {
    std::vector<int> moved_to;
    for (Node node : std::exchange(statement.nodes, {})) {
      const bool is_link = chain.links[moved_to.size()];
      for (int &operand : node.operands) {
        const bool is_term = is_link && !chain.links[operand] && node.code != COND_EXPR;
        operand =
            is_term ? converted(statement.nodes, moved_to[operand], type_) : moved_to[operand];
      }
      if (node.guard != Node::none)
        node.guard = is_link && !node.is_access() && INTEGRAL_TYPE_P(type_) ? Node::none
                                                                            : moved_to[node.guard];
      node.type = is_link && INTEGRAL_TYPE_P(type_) ? type_ : node.type;
      if (node.array == total_) {
        node.array = part_;
        node.cells = scalar_cells(nest_, part_, node.cells->domain());
      }
      moved_to.push_back(is_link && CONVERT_EXPR_CODE_P(node.code) ? node.operands[0]
                                                                   : append(statement.nodes, node));
    }
  }

  Nest &nest_;
  std::vector<Contribution> steps_;
  const Chain &chain_; ///< The first, which the others are like.
  LoopId loop_;
  int total_;
  int part_;
  tree type_;
};

/// Whether its loop crosses rows, works in a row that each run comes back to, or fills a table from
/// its own cells. GCC does as well with other totals.
bool is_held_back(const Nest &nest, const Statement &statement) {
  constexpr std::int64_t line_bytes = 64;
  const auto crosses_rows = [&](const Node &node) {
    const std::optional<Polynomial> step =
        nest.atoms.change(node.polynomial, {{statement.loop, 1}});
    return node.is_access() &&
           (!step || std::abs(step->as_constant().value_or(line_bytes)) >= line_bytes);
  };
  const auto reuses_row = [&](const Node &node) {
    const LoopId around = nest.outline.loops[statement.loop].parent;
    return node.kind == Kind::Write && node.polynomial.factor_of(around).is_zero() &&
           !node.polynomial.factor_of(statement.loop).is_zero();
  };
  const auto recurs = [&](const Node &write) {
    return write.kind == Kind::Write && std::ranges::any_of(statement.nodes, [&](const Node &read) {
             return read.array == write.array && !read.same_place(write);
           });
  };
  return std::ranges::any_of(statement.nodes, [&](const Node &node) {
    return crosses_rows(node) || reuses_row(node) || recurs(node);
  });
}

/// Empty unless all statements on `scalar` in the loop are alike in how they add to it.
std::vector<Contribution> steps_in(const std::vector<Event> &events, LoopId loop) {
  std::vector<Contribution> steps;
  for (const Event &event : events) {
    if (event.statement->loop != loop ||
        (!steps.empty() && steps.back().first.statement == event.statement))
      continue;
    const auto write = std::ranges::find_if(events, [&](const Event &other) {
      return other.statement == event.statement && other.writes();
    });
    std::optional<Chain> chain = write == events.end() ? std::nullopt : find_chain(*write);
    if (!chain || (!steps.empty() && (chain->code != steps[0].second.code ||
                                      chain->call.has_value() != steps[0].second.call.has_value())))
      return {};
    steps.emplace_back(*write, *std::move(chain));
  }
  return steps;
}

/// The steps of `scalar` in an innermost loop that has the same bounds in each run.
std::vector<Contribution> find_total(Nest &nest, int scalar) {
  const std::vector<Event> events = events_on(nest, scalar);
  for (const Event &write : events) {
    const Statement &statement = *write.statement;
    const unsigned depth = statement.domain.tuple_dim();
    if (write.writes() && depth > 1 && nest.outline.is_innermost(statement.loop) &&
        is_held_back(nest, statement))
      if (std::vector<Contribution> steps = steps_in(events, statement.loop);
          !steps.empty() && is_unlinked(instances_of(steps), depth - 1))
        return steps;
  }
  return {};
}

} // namespace

std::vector<std::string> add_subtotals(Nest &nest) {
  std::vector<std::string> done;
  for (int scalar = 0; static_cast<size_t>(scalar) < nest.arrays.size(); ++scalar)
    while (nest.arrays[scalar].is_scalar && nest.arrays[scalar].home == outside) {
      std::vector<Contribution> steps = find_total(nest, scalar);
      if (steps.empty())
        break;
      Subtotal(nest, std::move(steps)).add();
      done.push_back("subtotals of " + quoted(nest.arrays[scalar].name));
    }
  return done;
}

} // namespace ssaopt::poly
