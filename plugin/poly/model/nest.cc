#include "poly/model/nest.h"

#include "support/remark.h"

namespace ssaopt::poly {

void drop_unused_nodes(Statement &statement) {
  std::vector<Node> &nodes = statement.nodes;
  std::vector<bool> needed(nodes.size());
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!needed[i] && nodes[i].kind != Node::Kind::Write && !nodes[i].sets_errno())
      continue;
    needed[i] = true;
    for (int operand : nodes[i].operands)
      needed[operand] = true;
    if (nodes[i].guard != Node::none)
      needed[nodes[i].guard] = true;
  }
  std::vector<int> moved_to(nodes.size());
  std::vector<Node> kept;
  for (size_t i = 0; i < nodes.size(); ++i)
    if (needed[i]) {
      moved_to[i] = static_cast<int>(kept.size());
      Node &node = kept.emplace_back(nodes[i]);
      for (int &operand : node.operands)
        operand = moved_to[operand];
      if (node.guard != Node::none)
        node.guard = moved_to[node.guard];
    }
  nodes = std::move(kept);
}

Node Node::fixed(tree value) {
  return {Kind::Fixed, TREE_TYPE(value), {}, none, ERROR_MARK, value};
}

Node Node::compute(tree_code code, tree type, std::vector<int> operands) {
  return {Kind::Compute, type, std::move(operands), none, code};
}

Node Node::index(tree type, Polynomial value) {
  Node node{Kind::Index, type};
  node.polynomial = std::move(value);
  return node;
}

Node Node::of_scalar(Kind kind, tree type, int array, std::vector<int> operands) {
  Node node{kind, type, std::move(operands)};
  node.array = array;
  return node;
}

bool Node::may_overlap(const Node &other) const {
  const auto size_of = [](const Node &access) {
    return access.length ? access.length->as_constant().value_or(INT64_MAX)
                         : int_size_in_bytes(access.type);
  };
  if (!is_access() || !other.is_access() || array != other.array)
    return false;
  const std::optional<std::int64_t> gap = (polynomial - other.polynomial).as_constant();
  return !gap || (*gap < size_of(other) && -*gap < size_of(*this));
}

void Node::go_to(const Node &place) {
  array = place.array;
  polynomial = place.polynomial;
  cells = place.cells;
  value = place.value;
  source = place.source;
}

internal_fn function_of(const Node &node) {
  if (!node.is_call())
    return IFN_LAST;
  if (gimple_call_internal_p(node.source))
    return gimple_call_internal_fn(node.source);
  return gimple_call_builtin_p(node.source, BUILT_IN_NORMAL)
             ? associated_internal_fn(gimple_call_fndecl(node.source))
             : IFN_LAST;
}

std::optional<Pick> as_pick(const std::vector<Node> &nodes, int test, int one, int other) {
  const Node &own = nodes[test];
  if (own.code == BIT_NOT_EXPR)
    return as_pick(nodes, own.operands[0], other, one);
  const bool is_less = own.code == LT_EXPR || own.code == LE_EXPR;
  if (!(is_less || own.code == GT_EXPR || own.code == GE_EXPR) || own.guard != Node::none ||
      !std::ranges::is_permutation(own.operands, std::array{one, other}))
    return std::nullopt;
  return Pick{is_less == (own.operands[0] == one) ? MIN_EXPR : MAX_EXPR,
              own.code == LT_EXPR || own.code == GT_EXPR ? other : one, other};
}

void Nest::narrow(const isl::set &holds) {
  constexpr unsigned most_pieces = 4;
  context = context.intersect(holds).coalesce();
  // Any part of the context will do, and the simplest is the commonest.
  if (context.n_basic_set() > most_pieces)
    context = pieces_of(context)[0];
}

isl::id statement_id(isl::ctx context, size_t index) {
  return isl::id(context, "S" + std::to_string(index));
}

size_t statement_index(const isl::id &id) {
  return std::stoul(id.name().substr(1));
}

isl::id array_id(const Nest &nest, int array) {
  const std::string name = nest.arrays[array].name + "_" + std::to_string(array);
  return isl::manage(isl_id_alloc(nest.context.ctx().get(), name.c_str(), nullptr));
}

void watch_bytes(Nest &nest, std::string name, tree reference, const Polynomial &address,
                 std::int64_t bytes) {
  Array watched{std::move(name)};
  watched.base = *nest.atoms.base_of(address);
  watched.storage = Storage::of_reference(reference);
  const isl::set line = universe(nest.context.ctx(), 1);
  watched.layout = {address - Polynomial::of_atom(watched.base),
                    {{bytes, dimension_on(line, 0).eq_set(constant_on(line, 0))}}};
  nest.arrays.push_back(watched);
}

void tidy(Nest &nest) {
  std::vector<Statement> kept;
  for (Statement &statement : nest.statements) {
    drop_unused_nodes(statement);
    if (statement.nodes.empty() || statement.domain.is_empty())
      continue;
    const isl::id id = statement_id(nest.context.ctx(), kept.size());
    statement.domain = named(statement.domain, id);
    for (Node &node : statement.nodes)
      if (node.cells)
        node.cells = node.cells->set_domain_tuple(id).intersect_domain(statement.domain);
    kept.push_back(statement);
  }
  nest.statements = std::move(kept);
}

std::set<AtomId> inputs_of_bounds(const Nest &nest) {
  std::set<AtomId> inputs;
  for (const Statement &statement : nest.statements)
    for (const isl::id &parameter :
         parameters_of(statement.domain.gist_params(statement.domain.params())))
      inputs.insert(*Atoms::atom_of(parameter));
  return inputs;
}

std::vector<Polynomial> counters_of(const Nest &nest, const Statement &statement) {
  std::vector<Polynomial> counters;
  counters.reserve(statement.domain.tuple_dim());
  for (unsigned depth = 0; depth < statement.domain.tuple_dim(); ++depth)
    counters.push_back(Polynomial::of_atom(nest.outline.at_dimension(statement.loop, depth)));
  return counters;
}

isl::map renaming(const Nest &nest, const Statement &statement,
                  const std::vector<Polynomial> &old) {
  const isl::set all = isl::set::universe(statement.domain.space());
  std::vector<isl::pw_aff> values;
  values.reserve(old.size());
  for (const Polynomial &value : old)
    values.push_back(nest.atoms.to_isl(value, all));
  return tuple_of(all, values)
      .set_range_tuple(isl::manage(isl_set_get_tuple_id(all.get())))
      .reverse();
}

void change_counters(Nest &nest, Statement &statement, const std::vector<Polynomial> &old) {
  const isl::map names = renaming(nest, statement, old);
  statement.domain = statement.domain.apply(names);
  for (Node &node : statement.nodes) {
    node.polynomial = nest.atoms.substituted(node.polynomial, old);
    if (node.length)
      node.length = nest.atoms.substituted(*node.length, old);
    if (node.cells)
      node.cells = node.cells->apply_domain(names);
  }
}

isl::map original_time(const Nest &nest, size_t index, unsigned deepest) {
  const Statement &statement = nest.statements[index];
  const isl::set &domain = statement.domain;
  std::vector<isl::pw_aff> time;
  for (unsigned depth = 0; depth <= deepest; ++depth) {
    const bool is_loop = depth < domain.tuple_dim();
    size_t first = index;
    while (is_loop && first > 0 &&
           nest.outline.encloses(nest.outline.at_dimension(statement.loop, depth),
                                 nest.statements[first - 1].loop))
      --first;
    time.push_back(constant_on(domain, static_cast<std::int64_t>(first)));
    time.push_back(is_loop ? dimension_on(domain, depth) : constant_on(domain, 0));
  }
  return tuple_of(domain, time);
}

void dump_model(const Nest &nest) {
  for (const Statement &statement : nest.statements) {
    dump_line("statement " + text_of(statement.domain.gist_params(nest.context)));
    for (const Node &node : statement.nodes) {
      const auto dump_access = [&](const isl::map &cells) {
        if (!cells.is_empty())
          dump_line(std::string(node.guard == Node::none ? "  " : "  may ") +
                    (node.kind == Node::Kind::Read ? "read " : "write ") +
                    text_of(cells.gist_domain(statement.domain)));
      };
      if (node.is_access())
        dump_access(*node.cells);
      for (const Source &source : node.sources)
        dump_access(source.cells);
    }
  }
}

} // namespace ssaopt::poly
