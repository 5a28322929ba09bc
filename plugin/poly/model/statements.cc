#include "poly/model/statements.h"

#include "poly/model/cases.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The most work, in simple operations, that is repeated rather than stored.
constexpr unsigned cheap = 2;

unsigned work_of(const Operation &operation) {
  if (operation.node.kind != Kind::Compute || !operation.domain)
    return 0;
  switch (operation.node.code) {
  case CALL_EXPR:
  case RDIV_EXPR:
  case TRUNC_DIV_EXPR:
  case TRUNC_MOD_EXPR:
    return cheap + 1;
  case SSA_NAME:
  CASE_CONVERT:
    return 0;
  default:
    return 1;
  }
}

isl::set lifted(const isl::set &set, const isl::set &domain) {
  return add_dimensions(set, domain.tuple_dim() - set.tuple_dim());
}

/// The value of a condition, if it has the same one in all `instances`.
std::optional<bool> truth_of(const Operation &condition, const isl::set &instances) {
  if (!condition.true_on)
    return std::nullopt;
  const isl::set holds = lifted(*condition.true_on, instances);
  if (instances.is_subset(holds))
    return true;
  return instances.is_disjoint(holds) ? std::optional(false) : std::nullopt;
}

/// `a < b ? a : b` on integers is their minimum.
void fold_to_extreme(Node &choice, const std::vector<Node> &nodes) {
  const std::optional<Pick> pick =
      as_pick(nodes, choice.operands[0], choice.operands[1], choice.operands[2]);
  if (!pick || TREE_CODE(choice.type) != INTEGER_TYPE)
    return;
  choice.code = pick->code;
  choice.operands.erase(choice.operands.begin());
}

class Cutter {
public:
  Cutter(Nest &nest, Graph &graph, Phis style) : nest_(nest), graph_(graph), style_(style) {
    for (const auto &[first, last] : nest.spans)
      borders_.insert(borders_.end(), {first, last + 1});
    std::ranges::sort(borders_);
  }

  void run() {
    // Each scalar that this adds is another effect to look at.
    for (size_t i = 0; i < graph_.effects.size(); ++i)
      for (int index : cone(graph_.effects[i], true))
        store_if_needed(index, graph_.effects[i]);

    std::vector<int> effects = graph_.effects;
    std::ranges::sort(effects, [&](int a, int b) { return runs_before(a, b); });
    std::vector<size_t> starts;
    for (size_t i = 0; i < effects.size(); ++i) {
      const size_t joins = earliest_partner(effects, i);
      while (!starts.empty() && starts.back() > joins)
        starts.pop_back();
      if (joins == i)
        starts.push_back(i);
    }
    starts.push_back(effects.size());
    for (size_t i = 0; i + 1 < starts.size(); ++i)
      add_statement({effects.begin() + static_cast<std::ptrdiff_t>(starts[i]),
                     effects.begin() + static_cast<std::ptrdiff_t>(starts[i + 1])},
                    style_ == Phis::Shared);
    for (int scan : graph_.scans) {
      add_statement({scan}, false);
      nest_.statements.back().is_scan = true;
    }
  }

private:
  const Operation &at(int index) const { return graph_.operations[index]; }

  bool runs_before(int a, int b) const {
    return std::pair(at(a).position, a) < std::pair(at(b).position, b);
  }

  /// Code between two neighbouring starts or ends of loops.
  std::ptrdiff_t stretch(int index) const {
    return std::ranges::upper_bound(borders_, at(index).position) - borders_.begin();
  }

  bool is_elsewhere(int index, int user) const {
    return at(index).domain && stretch(index) != stretch(user);
  }

  /// What stands for `index` in the statement of `user`.
  int resolved(int index, int user) const {
    const auto read = stored_.find(index);
    return read != stored_.end() && is_elsewhere(index, user) ? read->second : index;
  }

  /// `top` and what it needs, as `user` sees them; if `near`, not looking into other stretches.
  std::vector<int> cone(int top, bool near, std::optional<int> for_user = std::nullopt) const {
    const int user = for_user.value_or(top);
    std::vector<int> found{top};
    std::unordered_set<int> seen{top};
    for (size_t i = 0; i < found.size(); ++i) {
      if (near && is_elsewhere(found[i], user))
        continue;
      std::vector<int> inputs = at(found[i]).node.operands;
      inputs.push_back(at(found[i]).node.guard);
      for (int input : inputs)
        if (input != Node::none && seen.insert(resolved(input, user)).second)
          found.push_back(resolved(input, user));
    }
    return found;
  }

  unsigned work_in(const std::vector<int> &operations) const {
    unsigned work = 0;
    for (int index : operations)
      work += work_of(at(index));
    return work;
  }

  /// A scalar ties the loops around it down, which costs the deepest statements more than a few
  /// operations cost one that is less deep.
  unsigned most_repeated(const std::vector<int> &needed, int user) const {
    const std::vector<Outline::Loop> &loops = nest_.outline.loops;
    const auto is_deeper = [&](const Outline::Loop &loop) {
      return loop.depth >= nest_.outline.dimensions(at(user).loop);
    };
    const auto is_call = [&](int index) { return at(index).node.is_call(); };
    return std::ranges::any_of(loops, is_deeper) && std::ranges::none_of(needed, is_call)
               ? 4 * cheap
               : cheap;
  }

  void store_if_needed(int index, int user) {
    if (!is_elsewhere(index, user) || stored_.contains(index))
      return;
    const std::vector<int> needed = cone(index, false, user);
    const auto is_stale = [&](int input) {
      return at(input).node.kind == Kind::Read && !stable_.contains(input) &&
             graph_.first_overwrite(input, user);
    };
    if (work_in(needed) <= most_repeated(needed, user) && std::ranges::none_of(needed, is_stale))
      return;
    const Operation value = at(index);
    const int first_new = static_cast<int>(graph_.operations.size());
    const int read = graph_.through_scalar(index, value.loop, value.position + 1, *value.domain);
    for (int added = first_new; added <= read; ++added)
      stable_.insert(added);
    stored_[index] = read;
  }

  LoopSet written_along(int effect) const {
    const Node &node = at(effect).node;
    if (node.kind != Kind::Write)
      return 0;
    const Array &array = nest_.arrays[node.array];
    return array.is_scalar ? nest_.outline.loops_around(array.home)
                           : nest_.atoms.varies_in(node.polynomial);
  }

  bool reads_what_is_carried(int reader, int writer) const {
    const Node &write = at(writer).node;
    const std::vector<int> needed = cone(reader, true);
    return write.kind == Kind::Write && nest_.arrays[write.array].is_scalar &&
           style_ == Phis::Shared && std::ranges::any_of(needed, [&](int index) {
             return at(index).node.kind == Kind::Read && at(index).node.array == write.array;
           });
  }

  /// Effects in an innermost loop that write along the same loops, or that a scalar ties into a
  /// cycle, want the same schedule and are faster together.
  bool are_alike(int a, int b) const {
    return nest_.outline.is_innermost(at(a).loop) && !at(a).node.length && !at(b).node.length &&
           (written_along(a) == written_along(b) || reads_what_is_carried(a, b)) &&
           at(a).needed_on->is_equal(*at(b).needed_on);
  }

  /// The first of the effects up to `last` that must, or should, share its statement.
  size_t earliest_partner(const std::vector<int> &effects, size_t last) const {
    const int user = effects[last];
    const std::vector<int> needed = cone(user, true);
    std::unordered_set<int> binding;
    for (int index : needed) {
      if (is_elsewhere(index, user))
        continue;
      if (at(index).node.kind == Kind::Read)
        binding.insert(graph_.first_overwrite(index, user).value_or(Node::none));
      else if (work_of(at(index)) && work_in(cone(index, true, user)) > cheap)
        binding.insert(index);
    }
    size_t first = last;
    for (size_t i = last; i-- > 0;) {
      if (stretch(effects[i]) != stretch(user))
        break;
      const std::vector<int> other = cone(effects[i], true);
      if ((i + 1 == last && are_alike(effects[i], user)) ||
          std::ranges::any_of(other, [&](int index) { return binding.contains(index); }))
        first = i;
    }
    return first;
  }

  void add_statement(const std::vector<int> &effects, bool may_split) {
    const int user = effects.back();
    isl::set domain = *at(user).needed_on;
    std::set<int> needed;
    for (int effect : effects) {
      domain = domain.unite(*at(effect).needed_on).coalesce();
      for (int index : cone(effect, false))
        needed.insert(index);
    }
    std::vector<int> order(needed.begin(), needed.end());
    std::ranges::sort(order, [&](int a, int b) { return runs_before(a, b); });

    const isl::set instances = domain.intersect_params(nest_.context).coalesce();
    const int position = next_position(at(effects[0]).position);
    std::vector<Case> cases{{instances, Share::Whole}};
    if (may_split && nest_.outline.is_innermost(at(user).loop))
      cases = cases_of(order, user, instances);
    for (const Case &part : cases) {
      Statement statement{at(user).loop, position, part.instances, {}, part.share};
      std::unordered_map<int, int> placed;
      const std::function<int(int)> node_of = [&](int input) {
        const int index = resolved(input, user);
        if (!placed.contains(index))
          placed.emplace(index, place(statement, part, at(index), node_of));
        return placed.at(index);
      };
      for (int index : order)
        node_of(index);
      nest_.statements.push_back(statement);
    }
  }

  std::vector<Case> cases_of(const std::vector<int> &operations, int effect,
                             const isl::set &instances) const {
    std::vector<Test> tests;
    std::vector<Polynomial> addresses;
    for (int index : operations)
      if (const Operation &operation = at(index); operation.node.is_access())
        addresses.push_back(operation.node.polynomial);
      else if (operation.test && nest_.atoms.varies_in(operation.test->value) &&
               (operation.test->relation == Test::Relation::Unequal ||
                !truth_of(operation, instances)))
        tests.push_back(*operation.test);
    std::vector<unsigned> long_loops;
    for (unsigned depth = 0; depth < instances.tuple_dim(); ++depth)
      if (written_along(effect) & only(nest_.outline.at_dimension(at(effect).loop, depth)))
        long_loops.push_back(depth);
    std::vector<Case> cases = find_cases(nest_, instances, long_loops, tests, addresses);
    const auto needs_branch = [&](int index) {
      const Node &node = at(index).node;
      return node.guard != Node::none && (node.is_access() || FLOAT_TYPE_P(node.type)) &&
             !instances.is_subset(lifted(*at(index).domain, instances));
    };
    for (Case &part : cases)
      if (part.share == Share::Case && part.settled.empty() &&
          std::ranges::none_of(operations, needs_branch))
        part.share = Share::Whole;
    return cases;
  }

  /// Statements that start at one position still need an order.
  int next_position(int wanted) const {
    return nest_.statements.empty() ? wanted
                                    : std::max(wanted, nest_.statements.back().position + 1);
  }

  /// Appends the operation, less the conditions that go one way in the case.
  static int place(Statement &statement, const Case &part, const Operation &operation,
                   const std::function<int(int)> &node_of) {
    const auto is = [&](int node, bool truth) {
      return statement.nodes[node].value == constant_boolean_node(truth, boolean_type_node);
    };
    const isl::set &instances = part.instances;
    Node node = operation.node;
    node.polynomial = part.simplified(node.polynomial);
    for (int &operand : node.operands)
      operand = node_of(operand);
    if (node.guard != Node::none) {
      node.guard = node_of(node.guard);
      node.guard = is(node.guard, true) ? Node::none : node.guard;
    }

    const bool is_and = node.code == BIT_AND_EXPR;
    if (node.guard != Node::none && is(node.guard, false)) {
      node = Node::fixed(build_zero_cst(node.type));
    } else if (const std::optional<bool> truth = truth_of(operation, instances)) {
      node = Node::fixed(constant_boolean_node(*truth, boolean_type_node));
    } else if ((is_and || node.code == BIT_IOR_EXPR) && !operation.domain) {
      for (int side : {0, 1})
        if (is(node.operands[side], true) || is(node.operands[side], false))
          return node.operands[is(node.operands[side], is_and) ? 1 - side : side];
    } else if (node.code == COND_EXPR &&
               (is(node.operands[0], true) || is(node.operands[0], false))) {
      return node.operands[is(node.operands[0], true) ? 1 : 2];
    } else if (node.code == COND_EXPR) {
      fold_to_extreme(node, statement.nodes);
    } else if (node.code == SSA_NAME) {
      return node.operands[0];
    } else if (node.is_access()) {
      node.cells =
          tuple_of(node.guard == Node::none
                       ? instances
                       : instances.intersect(lifted(*operation.domain, instances)).coalesce(),
                   {});
    }
    statement.nodes.push_back(std::move(node));
    return static_cast<int>(statement.nodes.size()) - 1;
  }

  Nest &nest_;
  Graph &graph_;
  Phis style_;
  std::vector<int> borders_;
  std::unordered_map<int, int> stored_; ///< From a value to the read of its scalar.
  std::unordered_set<int> stable_;      ///< Reads of such scalars, which are written once.
};

} // namespace

void form_statements(Nest &nest, Graph &graph, Phis style) {
  Cutter(nest, graph, style).run();
}

} // namespace ssaopt::poly
