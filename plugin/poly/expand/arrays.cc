#include "poly/expand/arrays.h"

#include "poly/expand/scalars.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

struct Access {
  const Nest *nest;
  const Statement *statement;
  Node *node;
  int scalar = Node::none; ///< A store's new home.
};

bool is_exact(const Access &access) {
  const Node &node = *access.node;
  return !node.length && !(node.kind == Kind::Write && node.depends_on_data) &&
         node.cells->is_single_valued();
}

/// As isl asks: twice the number of shared loops, plus one if `a` comes first in their body.
int order_of(void *a, void *b) {
  const Access &one = *static_cast<const Access *>(a);
  const Access &other = *static_cast<const Access *>(b);
  const Outline &outline = one.nest->outline;
  const unsigned shared =
      outline.dimensions(outline.common_loop(one.statement->loop, other.statement->loop));
  return static_cast<int>(2 * shared) + (&one < &other ? 1 : 0);
}

/// Exact dataflow: for each store, from its instances to those of `sink` that find its value in
/// their cell. `accesses` are in the source's order.
std::map<const Access *, isl::map> flow_into(std::vector<Access> &accesses, Access &sink) {
  using Flow = std::map<const Access *, isl::map>;
  isl_access_info *question = isl_access_info_alloc(sink.node->cells->copy(), &sink, order_of,
                                                    static_cast<int>(accesses.size()));
  for (Access &access : accesses)
    if (access.node->kind == Kind::Write)
      question = isl_access_info_add_source(question, access.node->cells->copy(), true, &access);
  const std::unique_ptr<isl_flow, decltype(&isl_flow_free)> answer(
      isl_access_info_compute_flow(question), isl_flow_free);
  const auto collect = [](isl_map *pairs, int, void *store, void *flow) {
    static_cast<Flow *>(flow)->emplace(static_cast<const Access *>(store), isl::manage(pairs));
    return isl_stat_ok;
  };
  Flow flow;
  if (isl_flow_foreach(answer.get(), collect, &flow) != isl_stat_ok)
    isl::exception::throw_last_error(sink.node->cells->ctx());
  return flow;
}

void redirect_load(const Nest &nest, std::vector<Access> &accesses, Access &load) {
  Node &read = *load.node;
  for (const auto &[store, pairs] : flow_into(accesses, load)) {
    const isl::map cells =
        pairs.reverse().set_range_tuple(array_id(nest, store->scalar)).coalesce();
    read.sources.push_back({store->scalar, cells});
    read.cells = read.cells->intersect_domain(read.cells->domain().subtract(cells.domain()));
  }
}

/// The statement that copies out the instances `last` of `store`.
Statement copy_out(const Nest &nest, const Access &store, const isl::set &last) {
  Node read = Node::of_scalar(Kind::Read, store.node->type, store.scalar);
  read.cells = scalar_cells(nest, store.scalar, last);
  Node write = *store.node;
  write.operands = {0};
  write.guard = Node::none;
  write.cells = write.cells->set_domain_tuple(isl::manage(isl_set_get_tuple_id(last.get())))
                    .intersect_domain(last);
  return {store.statement->loop, store.statement->position, last, {read, write}};
}

void expand_array(Nest &nest, std::vector<Access> &accesses, std::vector<Statement> &copies) {
  std::map<const Access *, isl::set> last;
  for (Access &access : accesses)
    if (const Node &node = *access.node; node.kind == Kind::Write) {
      access.scalar = static_cast<int>(nest.arrays.size());
      nest.arrays.push_back(
          {nest.arrays[node.array].name, true, true, access.statement->loop, node.type});
      last.emplace(&access, node.cells->domain());
    }
  for (Access &access : accesses)
    if (access.node->kind == Kind::Read)
      redirect_load(nest, accesses, access);
    else
      for (const auto &[store, pairs] : flow_into(accesses, access))
        last.at(store) = last.at(store).subtract(pairs.domain()).coalesce();
  for (const auto &[store, instances] : last) {
    const isl::id id = statement_id(instances.ctx(), nest.statements.size() + copies.size());
    if (!instances.is_empty())
      copies.push_back(copy_out(nest, *store, named(instances, id)));
    store->node->array = store->scalar;
    store->node->cells = scalar_cells(nest, store->scalar, store->node->cells->domain());
  }
}

} // namespace

std::vector<Statement> expand_arrays(Nest &nest) {
  std::map<int, std::vector<Access>> accesses;
  for (Statement &statement : nest.statements)
    for (Node &node : statement.nodes)
      if (node.is_access() && !nest.arrays[node.array].is_scalar && nest.arrays[node.array].written)
        accesses[node.array].push_back({&nest, &statement, &node});
  std::vector<Statement> copies;
  for (auto &[array, own] : accesses)
    if (std::ranges::all_of(own, is_exact))
      expand_array(nest, own, copies);
  return copies;
}

} // namespace ssaopt::poly
