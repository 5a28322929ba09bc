#include "poly/expand/plain-totals.h"

#include "poly/expand/events.h"
#include "poly/model/totals.h"
#include "poly/model/truth-table.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

bool is_condition(const Node &node) {
  return TREE_CODE(node.type) == BOOLEAN_TYPE;
}

/// Bounds on all the values that the nest writes to an integer scalar.
class ValueBounds {
public:
  ValueBounds(Nest &nest, int scalar) : scalar_(scalar) {
    for (const Event &event : events_on(nest, scalar))
      if (event.writes())
        add(event.statement->nodes, event.node().operands[0]);
  }

  bool are_truths() const { return is_known_ && most_ <= 1; }

  /// The operation by which any of the values and `constant` give `constant`, or ERROR_MARK.
  tree_code giving(tree constant) const {
    if (is_known_ && compare_tree_int(constant, most_) == 0)
      return are_truths() ? BIT_IOR_EXPR : MAX_EXPR;
    if (is_known_ && compare_tree_int(constant, least_) == 0)
      return are_truths() ? BIT_AND_EXPR : MIN_EXPR;
    return ERROR_MARK;
  }

private:
  void add(const std::vector<Node> &nodes, int index, unsigned depth = 0) {
    constexpr unsigned deepest = 8;
    const Node &node = nodes[index];
    int_range_max range;
    if (node.kind == Kind::Fixed && INTEGRAL_TYPE_P(node.type) &&
        get_global_range_query()->range_of_expr(range, node.value) && !range.undefined_p() &&
        range.nonnegative_p() && wi::min_precision(range.upper_bound(), UNSIGNED) < 62) {
      include(range.lower_bound().to_uhwi(), range.upper_bound().to_uhwi());
    } else if (CONVERT_EXPR_CODE_P(node.code) && is_condition(nodes[node.operands[0]]) &&
               TYPE_UNSIGNED(nodes[node.operands[0]].type)) {
      include(0, 1);
    } else if (node.code == COND_EXPR && depth < deepest) {
      add(nodes, node.operands[1], depth + 1);
      add(nodes, node.operands[2], depth + 1);
    } else {
      is_known_ &= node.kind == Kind::Read && node.array == scalar_;
    }
  }

  void include(std::uint64_t least, std::uint64_t most) {
    least_ = std::min(least_, least);
    most_ = std::max(most_, most);
  }

  int scalar_;
  bool is_known_ = true;
  std::uint64_t least_ = UINT64_MAX;
  std::uint64_t most_ = 0;
};

/// Works out the term that takes one write's cell from its old value to its new one.
class TermFinder {
public:
  TermFinder(const std::vector<Node> &nodes, int write, const ValueBounds &bounds)
      : nodes_(nodes.begin(), nodes.begin() + write), write_(nodes[write]),
        is_link_(fed_by_cell(nodes, write_)), bounds_(bounds) {}

  /// The nodes before the write, and new ones that end in what it is to store.
  std::optional<std::vector<Node>> rewrite() {
    if (!follow(write_.operands[0]) || code_ == ERROR_MARK || (is_extreme(code_) && converts_))
      return std::nullopt;
    type_ = is_extreme(code_) ? write_.type : unsigned_type_for(write_.type);
    const int term = *term_of(write_.operands[0]);
    if (SCALAR_FLOAT_TYPE_P(type_)) {
      const int wins = add(
          Node::compute(code_ == MAX_EXPR ? GT_EXPR : LT_EXPR, boolean_type_node, {term, old_}));
      add(Node::compute(COND_EXPR, type_, {wins, term, old_}));
    } else {
      converted(add(Node::compute(code_, type_, {converted(old_, type_), term})), write_.type);
    }
    return nodes_;
  }

  /// Whether a condition decides if the total changes...
  bool is_conditional() const { return is_conditional_; }

  /// ...and it is the greatest or least of some values.
  bool is_conditional_search() const { return is_conditional_ && is_extreme(code_); }

private:
  /// A choice between the old value and a rival, which is taken only if `comparison` is `wins_if`.
  struct Contest {
    int comparison;
    bool wins_if;
  };

  /// Whether the way from the old value to `index` is that of a total.
  bool follow(int index) {
    constexpr unsigned most_steps = 64;
    const Node &node = nodes_[index];
    const auto is_link = [&](size_t operand) -> bool { return is_link_[node.operands[operand]]; };
    if (!is_link_[index] || ++steps_ > most_steps)
      return false;
    if (node.kind == Kind::Read) {
      old_ = index;
      return node.same_place(write_);
    }
    if (node.code == COND_EXPR)
      return is_link(0) ? follow_contest(index) : follow_choice(node);
    if (!INTEGRAL_TYPE_P(node.type) || !INTEGRAL_TYPE_P(write_.type))
      return false;
    if (CONVERT_EXPR_CODE_P(node.code) ||
        (node.code == NE_EXPR && is_constant(node.operands[1], 0))) {
      converts_ = true;
      const bool keeps_bits =
          node.code != NE_EXPR && TYPE_PRECISION(node.type) >= TYPE_PRECISION(write_.type);
      // A truth stays one, if all that joins it is a truth too.
      return (keeps_bits || (bounds_.are_truths() && is_truth(node.operands[0]))) &&
             follow(node.operands[0]);
    }
    const tree_code code = node.code == MINUS_EXPR && is_link(0) ? PLUS_EXPR : node.code;
    return is_total_code(code) && is_link(0) != is_link(1) && agrees_on(code) &&
           follow(node.operands[is_link(0) ? 0 : 1]);
  }

  bool is_truth(int index) const {
    return is_condition(nodes_[index]) || nodes_[index].kind == Kind::Read;
  }

  bool is_constant(int index, unsigned value) const {
    const Node &node = nodes_[index];
    return node.kind == Kind::Fixed && TREE_CODE(node.value) == INTEGER_CST &&
           compare_tree_int(node.value, value) == 0;
  }

  bool follow_choice(const Node &choice) {
    is_conditional_ = true;
    return std::all_of(choice.operands.begin() + 1, choice.operands.end(), [&](int arm) {
      const Node &node = nodes_[arm];
      return is_link_[arm] ? follow(arm)
                           : node.kind == Kind::Fixed && TREE_CODE(node.value) == INTEGER_CST &&
                                 agrees_on(bounds_.giving(node.value));
    });
  }

  bool follow_contest(int index) {
    const Node &choice = nodes_[index];
    const bool is_rival_first = !is_link_[choice.operands[1]];
    const int rival = choice.operands[is_rival_first ? 1 : 2];
    const int holder = choice.operands[is_rival_first ? 2 : 1];
    TruthTable table([&](int node) -> const Node & { return nodes_[node]; });
    const TruthTable::Ways first = table.where(choice.operands[0]);
    const TruthTable::Ways wins = is_rival_first ? first : ~first;
    const std::vector<int> &leaves = table.leaves();
    const auto is_fed = [&](int leaf) -> bool { return is_link_[leaf]; };
    if (is_link_[rival] || nodes_[holder].kind != Kind::Read || !table.is_complete() ||
        std::ranges::count_if(leaves, is_fed) != 1)
      return false;
    const int comparison = *std::ranges::find_if(leaves, is_fed);
    const bool wins_if = (wins & table.where(comparison)).any();
    contests_[index] = {comparison, wins_if};
    is_conditional_ |= leaves.size() > 1;
    return !(wins_if && (wins & ~table.where(comparison)).any()) &&
           agrees_on(extreme_of(comparison, wins_if, rival, holder)) && follow(holder);
  }

  /// MAX_EXPR or MIN_EXPR if the comparison picks that of the two; else ERROR_MARK.
  tree_code extreme_of(int comparison, bool wins_if, int rival, int holder) const {
    std::vector<Node> nodes = nodes_;
    if (const int guard = std::exchange(nodes[comparison].guard, Node::none);
        guard != Node::none && is_link_[guard])
      return ERROR_MARK;
    const auto pick_of = [&](int value) {
      return wins_if ? as_pick(nodes, comparison, value, holder)
                     : as_pick(nodes, comparison, holder, value);
    };
    if (const std::optional<Pick> pick = pick_of(rival))
      return INTEGRAL_TYPE_P(write_.type) || (pick->on_tie == holder && pick->on_nan == holder)
                 ? pick->code
                 : ERROR_MARK;
    // GCC writes `x + 1 > best` as `x >= best`.
    const Node &sum = nodes[rival];
    const std::optional<Pick> pick = sum.code == PLUS_EXPR && INTEGRAL_TYPE_P(sum.type) &&
                                             TYPE_OVERFLOW_UNDEFINED(sum.type) &&
                                             is_constant(sum.operands[1], 1)
                                         ? pick_of(sum.operands[0])
                                         : std::nullopt;
    return pick && pick->code == MAX_EXPR && pick->on_tie != holder ? MAX_EXPR : ERROR_MARK;
  }

  bool agrees_on(tree_code code) {
    const tree_code earlier = std::exchange(code_, code);
    return code != ERROR_MARK && (earlier == ERROR_MARK || earlier == code);
  }

  /// Nothing for the old value itself.
  std::optional<int> term_of(int index) {
    const Node node = nodes_[index];
    if (!is_link_[index])
      return converted(index, type_);
    if (node.kind == Kind::Read)
      return std::nullopt;
    if (node.code == COND_EXPR) {
      const auto contest = contests_.find(index);
      std::vector<int> operands{contest == contests_.end()
                                    ? node.operands[0]
                                    : given_a_win(node.operands[0], contest->second)};
      for (int arm : {node.operands[1], node.operands[2]}) {
        const std::optional<int> term = term_of(arm);
        operands.push_back(term ? *term : add(Node::fixed(identity_of(code_, type_))));
      }
      const std::optional<bool> truth = nodes_[operands[0]].known_truth();
      return truth ? operands[*truth ? 1 : 2] : add(Node::compute(COND_EXPR, type_, operands));
    }
    if (!is_total_code(node.code) && node.code != MINUS_EXPR)
      return term_of(node.operands[0]);
    const size_t link = is_link_[node.operands[0]] ? 0 : 1;
    const std::optional<int> earlier = term_of(node.operands[link]);
    int own = converted(node.operands[1 - link], type_);
    if (node.code == MINUS_EXPR)
      own = add(Node::compute(NEGATE_EXPR, type_, {own}));
    return earlier ? add(Node::compute(code_, type_, {*earlier, own})) : own;
  }

  /// `test`, if the comparison in it goes the rival's way.
  int given_a_win(int test, const Contest &contest) {
    const auto constant = [&](bool truth) {
      return add(Node::fixed(constant_boolean_node(truth, boolean_type_node)));
    };
    if (test == contest.comparison)
      return constant(contest.wins_if);
    if (!is_link_[test])
      return test;
    Node node = nodes_[test];
    for (int &operand : node.operands)
      operand = given_a_win(operand, contest);
    for (size_t side = 0; side < node.operands.size(); ++side)
      if (const std::optional<bool> truth = nodes_[node.operands[side]].known_truth())
        return node.code == BIT_NOT_EXPR
                   ? constant(!*truth)
                   : node.operands[*truth == (node.code == BIT_AND_EXPR) ? 1 - side : side];
    return add(node);
  }

  int add(Node node) { return append(nodes_, std::move(node)); }
  int converted(int value, tree type) { return poly::converted(nodes_, value, type); }

  std::vector<Node> nodes_;
  const Node &write_;
  std::vector<bool> is_link_;
  const ValueBounds &bounds_;
  std::map<int, Contest> contests_;
  tree_code code_ = ERROR_MARK;
  tree type_ = NULL_TREE; ///< Of the term.
  int old_ = Node::none;
  unsigned steps_ = 0;
  bool converts_ = false;
  bool is_conditional_ = false;
};

void make_plain(const Nest &nest, Statement &statement, int scalar, const ValueBounds &bounds) {
  const std::vector<Node> &nodes = statement.nodes;
  const auto is_own = [&](const Node &node) { return node.array == scalar; };
  const auto write = std::ranges::find_last_if(nodes, is_own).begin();
  if (std::ranges::count_if(nodes, is_own) != 2 || write->kind != Kind::Write ||
      write->guard != Node::none ||
      !(TREE_CODE(write->type) == INTEGER_TYPE || SCALAR_FLOAT_TYPE_P(write->type)))
    return;
  const auto place = static_cast<int>(write - nodes.begin());
  TermFinder finder(nodes, place, bounds);
  std::optional<std::vector<Node>> rewritten = finder.rewrite();
  // GCC does well with a loop that only gathers plain totals, and knows more of their idioms.
  const auto stores = [&](const Node &node) {
    return node.kind == Kind::Write && !nest.arrays[node.array].is_scalar;
  };
  const bool is_mixed =
      std::ranges::any_of(nodes, is_condition) || std::ranges::any_of(nodes, stores);
  if (!rewritten || !(finder.is_conditional() || (is_mixed && INTEGRAL_TYPE_P(write->type))))
    return;

  Statement plain = statement;
  plain.nodes = *std::move(rewritten);
  const int added = static_cast<int>(plain.nodes.size()) - place;
  for (Node node : std::ranges::subrange(write, nodes.end())) {
    for (int &operand : node.operands)
      operand += operand >= place ? added : 0;
    node.guard += node.guard >= place ? added : 0;
    plain.nodes.push_back(std::move(node));
  }
  plain.nodes[place + added].operands = {place + added - 1};
  drop_unused_nodes(plain);
  const Node &result = *std::find_if(plain.nodes.rbegin(), plain.nodes.rend(), is_own);
  if (!total_kept(plain.nodes, result) && !extreme_kept(plain.nodes, result))
    return;
  plain.puzzles_gcc |= finder.is_conditional_search();
  statement = std::move(plain);
}

} // namespace

void make_totals_plain(Nest &nest) {
  for (int scalar = 0; static_cast<size_t>(scalar) < nest.arrays.size(); ++scalar) {
    if (!nest.arrays[scalar].is_scalar)
      continue;
    const ValueBounds bounds(nest, scalar);
    for (Statement &statement : nest.statements)
      if (!statement.is_scan && nest.arrays[scalar].home != statement.loop)
        make_plain(nest, statement, scalar, bounds);
  }
}

} // namespace ssaopt::poly
