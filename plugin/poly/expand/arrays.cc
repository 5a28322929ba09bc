#include "poly/expand/arrays.h"

#include "poly/expand/scalars.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

struct Access {
  size_t statement;
  Node *node;
};

bool is_exact(const Access &access) {
  const Node &node = *access.node;
  return !node.length && !(node.kind == Kind::Write && node.depends_on_data) &&
         node.cells->is_single_valued();
}

/// Exact dataflow among the accesses to one array. Each is an isl statement of its own, as two in
/// one of the nest's statements have an order too.
class Expander {
public:
  Expander(Nest &nest, std::vector<Access> accesses, std::vector<Statement> &copies)
      : nest_(nest), accesses_(std::move(accesses)), copies_(copies),
        stores_(isl::union_map::empty(nest.context.ctx())), schedule_(stores_) {
    for (const Access &access : accesses_)
      deepest_ = std::max(deepest_, nest.statements[access.statement].domain.tuple_dim());
    for (size_t index = 0; index < accesses_.size(); ++index) {
      schedule_ = schedule_.unite(tagged(time_of(index), index));
      if (node(index).kind == Kind::Write)
        stores_ = stores_.unite(tagged(*node(index).cells, index));
    }
  }

  void run() {
    for (size_t index = 0; index < accesses_.size(); ++index)
      if (node(index).kind == Kind::Write)
        add_scalar(index);
    for (size_t index = 0; index < accesses_.size(); ++index)
      if (node(index).kind == Kind::Read)
        redirect_load(index);
    const isl::union_set overwritten = flow_into(stores_).domain();
    for (const auto &[index, scalar] : scalars_)
      redirect_store(index, overwritten);
  }

private:
  Node &node(size_t index) const { return *accesses_[index].node; }
  const Statement &statement(size_t index) const {
    return nest_.statements[accesses_[index].statement];
  }

  isl::map tagged(const isl::map &map, size_t index) const {
    return map.set_domain_tuple("A" + std::to_string(index));
  }
  isl::map untagged(const isl::map &map, size_t index) const {
    return map.set_domain_tuple(statement_id(map.ctx(), accesses_[index].statement));
  }

  isl::map time_of(size_t index) const {
    const isl::set &domain = statement(index).domain;
    return concatenated(original_time(nest_, accesses_[index].statement, deepest_),
                        tuple_of(domain, {constant_on(domain, static_cast<std::int64_t>(index))}));
  }

  /// From each store to the `sinks` whose cell it was the last to write.
  isl::union_map flow_into(const isl::union_map &sinks) const {
    return isl::union_access_info(sinks)
        .set_must_source(stores_)
        .set_schedule_map(schedule_)
        .compute_flow()
        .must_dependence();
  }

  void add_scalar(size_t store) {
    const Node &write = node(store);
    scalars_[store] = static_cast<int>(nest_.arrays.size());
    nest_.arrays.push_back(
        {nest_.arrays[write.array].name, true, true, statement(store).loop, write.type});
  }

  void redirect_load(size_t load) {
    Node &read = node(load);
    const isl::map own = tagged(*read.cells, load);
    const isl::union_map seen = flow_into(own).reverse();
    for (const auto &[store, scalar] : scalars_) {
      const isl::map instances = tagged(*node(store).cells, store).reverse();
      const isl::map cells = untagged(seen.extract_map(own.apply_range(instances).space()), load)
                                 .set_range_tuple(array_id(nest_, scalar))
                                 .coalesce();
      if (cells.is_empty())
        continue;
      read.sources.push_back({scalar, cells});
      read.cells = read.cells->intersect_domain(read.cells->domain().subtract(cells.domain()));
    }
  }

  void redirect_store(size_t store, const isl::union_set &overwritten) {
    Node &write = node(store);
    const int scalar = scalars_.at(store);
    const isl::set all = tagged(*write.cells, store).domain();
    const isl::id id = statement_id(all.ctx(), nest_.statements.size() + copies_.size());
    const isl::set last = named(all.subtract(overwritten.extract_set(all.space())).coalesce(), id);
    if (!last.is_empty()) {
      Node read = Node::of_scalar(Kind::Read, write.type, scalar);
      read.cells = scalar_cells(nest_, scalar, last);
      Node copy = write;
      copy.operands = {0};
      copy.guard = Node::none;
      copy.cells = write.cells->set_domain_tuple(id).intersect_domain(last);
      copies_.push_back({statement(store).loop, statement(store).position, last, {read, copy}});
    }
    write.array = scalar;
    write.cells = scalar_cells(nest_, scalar, write.cells->domain());
  }

  Nest &nest_;
  std::vector<Access> accesses_;
  std::vector<Statement> &copies_;
  isl::union_map stores_;
  isl::union_map schedule_;
  unsigned deepest_ = 0;
  std::map<size_t, int> scalars_; ///< By store.
};

} // namespace

std::vector<Statement> expand_arrays(Nest &nest) {
  std::map<int, std::vector<Access>> accesses;
  for (size_t statement = 0; statement < nest.statements.size(); ++statement)
    for (Node &node : nest.statements[statement].nodes)
      if (node.is_access() && !nest.arrays[node.array].is_scalar && nest.arrays[node.array].written)
        accesses[node.array].push_back({statement, &node});
  std::vector<Statement> copies;
  for (auto &[array, own] : accesses)
    if (std::all_of(own.begin(), own.end(), is_exact))
      Expander(nest, std::move(own), copies).run();
  return copies;
}

} // namespace ssaopt::poly
