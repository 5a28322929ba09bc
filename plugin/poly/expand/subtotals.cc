#include "poly/expand/subtotals.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// How a statement takes a total from its old value to its new one.
struct Chain {
  std::vector<bool> links; ///< By node: whether it is on the way.
  tree_code code = ERROR_MARK;
  bool converts = false;
};

bool is_extreme(tree_code code) {
  return code == MIN_EXPR || code == MAX_EXPR;
}

/// Whether `node`, which uses the total, keeps it one.
bool extend(Chain &chain, const Node &node, tree type) {
  const auto is_link = [&](size_t operand) -> bool { return chain.links[node.operands[operand]]; };
  if (node.code == COND_EXPR)
    return !is_link(0) && is_link(1) && is_link(2);
  if (CONVERT_EXPR_CODE_P(node.code))
    return chain.converts =
               INTEGRAL_TYPE_P(node.type) && TYPE_PRECISION(node.type) >= TYPE_PRECISION(type);
  const tree_code code = node.code == MINUS_EXPR && is_link(0) ? PLUS_EXPR : node.code;
  if (!associative_tree_code(code) || code == MULT_EXPR || is_link(0) == is_link(1))
    return false;
  const tree_code earlier = std::exchange(chain.code, code);
  return earlier == ERROR_MARK || earlier == code;
}

std::optional<Chain> find_chain(const Event &write) {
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
          : SCALAR_FLOAT_TYPE_P(total.type) && flag_associative_math && chain.code == PLUS_EXPR;
  return may_reorder ? std::optional(chain) : std::nullopt;
}

tree identity_of(tree_code code, tree type) {
  if (is_extreme(code))
    return code == MIN_EXPR ? TYPE_MAX_VALUE(type) : TYPE_MIN_VALUE(type);
  return code == BIT_AND_EXPR ? build_all_ones_cst(type) : build_zero_cst(type);
}

int append(Statement &statement, Node node) {
  statement.nodes.push_back(std::move(node));
  return static_cast<int>(statement.nodes.size()) - 1;
}

int converted(Statement &statement, int value, tree type) {
  return types_compatible_p(statement.nodes[value].type, type)
             ? value
             : append(statement, Node::compute(NOP_EXPR, type, {value}));
}

class Subtotal {
public:
  Subtotal(Nest &nest, const Event &write, Chain chain)
      : nest_(nest), statement_(*write.statement), chain_(std::move(chain)),
        total_(write.node().array), part_(static_cast<int>(nest.arrays.size())) {
    Array part = nest.arrays[total_];
    part.home = nest.outline.loops[statement_.loop].parent;
    if (INTEGRAL_TYPE_P(part.type) && !is_extreme(chain_.code))
      part.type = unsigned_type_for(part.type);
    type_ = part.type;
    nest.arrays.push_back(part);
  }

  void add() {
    move_chain();
    const LoopId loop = statement_.loop;
    const isl::set runs =
        first_dimensions(statement_.domain, statement_.domain.tuple_dim() - 1).coalesce();
    Statement start{nest_.arrays[part_].home, nest_.spans[loop].first - 1, runs, {}};
    Statement end{start.loop, nest_.spans[loop].second, runs, {}};
    access(start, Kind::Write, part_,
           {append(start, Node::fixed(identity_of(chain_.code, type_)))});
    const int before = converted(end, access(end, Kind::Read, total_), type_);
    const int after =
        append(end, Node::compute(chain_.code, type_, {before, access(end, Kind::Read, part_)}));
    access(end, Kind::Write, total_, {converted(end, after, nest_.arrays[total_].type)});
    insert_in_order(nest_, std::move(start));
    insert_in_order(nest_, std::move(end));
    tidy(nest_);
  }

private:
  int access(Statement &statement, Kind kind, int scalar, std::vector<int> operands = {}) const {
    Node node = Node::of_scalar(kind, nest_.arrays[scalar].type, scalar, std::move(operands));
    node.cells = scalar_cells(nest_, scalar, statement.domain);
    return append(statement, std::move(node));
  }

  /// Has the chain work on the subtotal, in that one's type.
  void move_chain() {
    std::vector<int> moved_to;
    for (Node node : std::exchange(statement_.nodes, {})) {
      const bool is_link = chain_.links[moved_to.size()];
      for (int &operand : node.operands) {
        const bool is_term = is_link && !chain_.links[operand] && node.code != COND_EXPR;
        operand = is_term ? converted(statement_, moved_to[operand], type_) : moved_to[operand];
      }
      if (node.guard != Node::none)
        node.guard = is_link && !node.is_access() && INTEGRAL_TYPE_P(type_) ? Node::none
                                                                            : moved_to[node.guard];
      node.type = is_link ? type_ : node.type;
      if (node.array == total_) {
        node.array = part_;
        node.cells = scalar_cells(nest_, part_, node.cells->domain());
      }
      moved_to.push_back(is_link && CONVERT_EXPR_CODE_P(node.code) ? node.operands[0]
                                                                   : append(statement_, node));
    }
  }

  Nest &nest_;
  Statement &statement_;
  Chain chain_;
  int total_;
  int part_;
  tree type_;
};

/// Whether its loop is an innermost one with the same bounds in each run, that crosses rows or also
/// works in a row that each run comes back to. GCC does as well with other totals.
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
  const unsigned depth = statement.domain.tuple_dim();
  return depth > 1 && nest.outline.is_innermost(statement.loop) &&
         (std::ranges::any_of(statement.nodes, crosses_rows) ||
          std::ranges::any_of(statement.nodes, reuses_row)) &&
         is_unlinked(statement.domain, depth - 1);
}

/// The write to `scalar` in an inner loop that has no other statement on it, and its chain.
std::optional<std::pair<Event, Chain>> find_total(Nest &nest, int scalar) {
  const std::vector<Event> events = events_on(nest, scalar);
  for (const Event &write : events) {
    const auto interferes = [&](const Event &other) {
      return other.statement != write.statement &&
             nest.outline.encloses(write.statement->loop, other.statement->loop);
    };
    if (write.writes() && is_held_back(nest, *write.statement) &&
        std::ranges::none_of(events, interferes))
      if (std::optional<Chain> chain = find_chain(write))
        return std::pair(write, *std::move(chain));
  }
  return std::nullopt;
}

} // namespace

std::vector<std::string> add_subtotals(Nest &nest) {
  std::vector<std::string> done;
  for (int scalar = 0; static_cast<size_t>(scalar) < nest.arrays.size(); ++scalar)
    while (nest.arrays[scalar].is_scalar && nest.arrays[scalar].home == outside) {
      const auto found = find_total(nest, scalar);
      if (!found)
        break;
      Subtotal(nest, found->first, found->second).add();
      done.push_back("subtotals of " + quoted(nest.arrays[scalar].name));
    }
  return done;
}

} // namespace ssaopt::poly
