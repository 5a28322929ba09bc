#include "poly/model/statements.h"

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

class Cutter {
public:
  Cutter(Nest &nest, Graph &graph) : nest_(nest), graph_(graph) {
    for (const auto &[first, last] : nest.spans)
      borders_.insert(borders_.end(), {first, last + 1});
    std::sort(borders_.begin(), borders_.end());
  }

  void run() {
    // Each scalar that this adds is another effect to look at.
    for (size_t i = 0; i < graph_.effects.size(); ++i)
      for (int index : cone(graph_.effects[i], true))
        store_if_needed(index, graph_.effects[i]);

    std::vector<int> effects = graph_.effects;
    std::sort(effects.begin(), effects.end(), [&](int a, int b) { return runs_before(a, b); });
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
                     effects.begin() + static_cast<std::ptrdiff_t>(starts[i + 1])});
    for (int scan : graph_.scans) {
      add_statement({scan});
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
    return std::upper_bound(borders_.begin(), borders_.end(), at(index).position) -
           borders_.begin();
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
    return std::any_of(loops.begin(), loops.end(), is_deeper) &&
                   std::none_of(needed.begin(), needed.end(), is_call)
               ? 4 * cheap
               : cheap;
  }

  void store_if_needed(int index, int user) {
    if (!is_elsewhere(index, user) || stored_.count(index))
      return;
    const std::vector<int> needed = cone(index, false, user);
    const auto is_stale = [&](int input) {
      return at(input).node.kind == Kind::Read && !stable_.count(input) &&
             graph_.first_overwrite(input, user);
    };
    if (work_in(needed) <= most_repeated(needed, user) &&
        std::none_of(needed.begin(), needed.end(), is_stale))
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

  /// Effects in an innermost loop that write along the same loops want the same schedule, and are
  /// faster together.
  bool are_alike(int a, int b) const {
    const LoopId loop = at(a).loop;
    return loop != outside && !nest_.outline.loops[loop].source->inner &&
           written_along(a) == written_along(b) && at(a).domain->is_equal(*at(b).domain);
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
    for (size_t i = last; i-- > 0 && stretch(effects[i]) == stretch(user);) {
      const std::vector<int> other = cone(effects[i], true);
      if ((i + 1 == last && are_alike(effects[i], user)) ||
          std::any_of(other.begin(), other.end(), [&](int index) { return binding.count(index); }))
        first = i;
    }
    return first;
  }

  void add_statement(const std::vector<int> &effects) {
    const int user = effects.back();
    isl::set domain = *at(user).domain;
    std::set<int> needed;
    for (int effect : effects) {
      domain = domain.unite(*at(effect).domain).coalesce();
      for (int index : cone(effect, false))
        needed.insert(index);
    }
    std::vector<int> order(needed.begin(), needed.end());
    std::sort(order.begin(), order.end(), [&](int a, int b) { return runs_before(a, b); });

    const isl::set instances = domain.intersect_params(nest_.context).coalesce();
    Statement statement{at(user).loop, next_position(at(effects[0]).position), instances, {}};
    std::unordered_map<int, int> placed;
    const std::function<int(int)> node_of = [&](int input) {
      const int index = resolved(input, user);
      if (!placed.count(index))
        placed.emplace(index, place(statement, instances, at(index), node_of));
      return placed.at(index);
    };
    for (int index : order)
      node_of(index);
    nest_.statements.push_back(statement);
  }

  /// Statements that start at one position still need an order.
  int next_position(int wanted) const {
    return nest_.statements.empty() ? wanted
                                    : std::max(wanted, nest_.statements.back().position + 1);
  }

  /// Appends the operation, less the conditions that always hold in the statement.
  static int place(Statement &statement, const isl::set &instances, const Operation &operation,
                   const std::function<int(int)> &node_of) {
    const auto is_true = [&](int node) { return statement.nodes[node].value == boolean_true_node; };
    Node node = operation.node;
    for (int &operand : node.operands)
      operand = node_of(operand);
    if (node.guard != Node::none) {
      node.guard = node_of(node.guard);
      node.guard = is_true(node.guard) ? Node::none : node.guard;
    }

    if (operation.true_on && instances.is_subset(lifted(*operation.true_on, instances))) {
      node = {Kind::Fixed, boolean_type_node};
      node.value = boolean_true_node;
    } else if (node.code == BIT_AND_EXPR && !operation.domain) {
      for (int side : {0, 1})
        if (is_true(node.operands[side]))
          return node.operands[1 - side];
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
  std::vector<int> borders_;
  std::unordered_map<int, int> stored_; ///< From a value to the read of its scalar.
  std::unordered_set<int> stable_;      ///< Reads of such scalars, which are written once.
};

} // namespace

void form_statements(Nest &nest, Graph &graph) {
  Cutter(nest, graph).run();
}

} // namespace ssaopt::poly
