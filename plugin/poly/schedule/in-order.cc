#include "poly/schedule/in-order.h"

#include "poly/schedule/guard.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// What `calloc` guarantees on every target; no scalar needs more.
constexpr std::int64_t alignment = 16;

/// The counter of the loops at each depth.
using Instance = std::vector<Variable>;

/// What `map` gives for the running instance, whose counters become parameters.
isl::set at_instance(const Instance &instance, const isl::map &map) {
  isl::id_list ids(map.ctx(), 0);
  for (unsigned i = 0; i < map.domain_tuple_dim(); ++i)
    ids = ids.add(parameter_of(map.ctx(), instance[i]));
  return map.bind_domain(isl::multi_id(map.space().domain(), ids));
}

/// Lays the expanded scalars out one after another, each as the box around its cells.
class HeapLayout {
public:
  HeapLayout(Plan &plan, const Nest &nest, const Instance &instance)
      : plan_(plan), nest_(nest), instance_(instance), from_(nest) {}

  /// Returns the bytes in all, once the guard has worked them out.
  Expr lay_out() {
    std::map<int, isl::set> used;
    for (const Statement &statement : nest_.statements)
      for (const Node &node : statement.nodes)
        for (const auto &[scalar, cells] : on_heap(node))
          if (const auto [entry, is_new] = used.emplace(scalar, cells.range()); !is_new)
            entry->second = entry->second.unite(cells.range()).coalesce();
    Expr end = 0;
    for (const auto &[scalar, cells] : used)
      end = add_box(scalar, cells, end);
    return end;
  }

  void place(const Statement &statement, const Node &node) {
    const std::vector<Source> sources = on_heap(node);
    // An access that can never run still has code, under a guard that is false.
    if (sources.empty() && is_expanded(node))
      plan_.placements[&node] = {{1, 0}};
    if (sources.empty())
      return;
    std::vector<Placement> &placements = plan_.placements[&node];
    const isl::set runs = at_instance(instance_, tuple_of(statement.domain, {})).params();
    std::vector<isl::set> conditions;
    for (const Source &source : sources)
      at_instance(instance_, source.cells)
          .as_pw_multi_aff()
          .foreach_piece([&](const isl::set &where, const isl::multi_aff &cell) {
            conditions.push_back(where);
            placements.push_back({1, offset_of(source.array, cell)});
          });
    const bool may_stay = !is_expanded(node) && !node.cells->is_empty();
    for (size_t i = 0; i + (may_stay ? 0 : 1) < placements.size(); ++i)
      placements[i].condition = from_.condition(conditions[i], runs);
  }

  /// The scalars and arrays that were given room, with the loops that index each.
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const auto &entry : boxes_) {
      std::string subscripts;
      const Array &scalar = nest_.arrays[entry.first];
      for (LoopId loop = scalar.home; loop != outside; loop = nest_.outline.loops[loop].parent)
        subscripts.insert(0, "[" + nest_.outline.loops[loop].name + "]");
      all.push_back(quoted(scalar.name + subscripts));
    }
    return all;
  }

private:
  struct Axis {
    Expr first;
    Expr stride;
  };
  struct Box {
    Expr start;
    std::vector<Axis> axes;
  };

  bool is_expanded(const Node &node) const {
    return node.is_access() && nest_.arrays[node.array].home != outside;
  }

  std::vector<Source> on_heap(const Node &node) const {
    if (is_expanded(node) && !node.cells->is_empty())
      return {{node.array, *node.cells}};
    return node.sources;
  }

  Expr offset_of(int scalar, const isl::multi_aff &cell) const {
    const Box &box = boxes_.at(scalar);
    Expr offset = box.start;
    for (unsigned i = 0; i < box.axes.size(); ++i)
      offset = offset + (from_.value(cell.at(static_cast<int>(i)), {}) - box.axes[i].first) *
                            box.axes[i].stride;
    return offset;
  }

  Expr add_box(int scalar, const isl::set &cells, const Expr &start) {
    const Array &array = nest_.arrays[scalar];
    Box &box = boxes_[scalar] = {start, std::vector<Axis>(cells.tuple_dim())};
    Expr bytes = int_size_in_bytes(array.type);
    for (unsigned i = cells.tuple_dim(); i-- > 0;) {
      const Interval range = from_.bounds(values_of(cells, i));
      box.axes[i] = {range.first, bytes};
      bytes = plan_.checked_in_guard(array.name + "_bytes", bytes * max_of(range.length(), 0));
    }
    return plan_.checked_in_guard("end", start + floor_divide(bytes + (alignment - 1), alignment) *
                                                     alignment);
  }

  Plan &plan_;
  const Nest &nest_;
  const Instance &instance_;
  FromIsl from_;
  std::map<int, Box> boxes_;
};

/// The source's loops around the statements from `first` to before `end`, below `depth`. Each loop
/// covers all that they need, and each statement tests whether the instance is its own.
Code in_source_order(const Nest &nest, const Instance &instance, size_t first, size_t end,
                     unsigned depth) {
  const FromIsl from(nest);
  Code code;
  for (size_t next = first; next < end; first = next) {
    const Statement &statement = nest.statements[first];
    if (statement.domain.tuple_dim() == depth) {
      const isl::set runs = at_instance(instance, tuple_of(statement.domain, {})).params();
      const Run run{next++, Counters(instance.begin(), instance.begin() + depth)};
      code.emplace_back(If{from.condition(runs, nest.context), {run}, {}});
      continue;
    }
    const LoopId loop = nest.outline.at_dimension(statement.loop, depth);
    isl::set values = isl::set::empty(universe(nest.context.ctx(), 1).space());
    for (; next < end && nest.outline.encloses(loop, nest.statements[next].loop); ++next) {
      const isl::set counters = first_dimensions(nest.statements[next].domain, depth + 1);
      const isl::map own = isl::manage(isl_map_move_dims(isl_map_from_domain(counters.copy()),
                                                         isl_dim_out, 0, isl_dim_in, depth, 1));
      values = values.unite(at_instance(instance, own));
    }
    code.emplace_back(Loop{instance[depth], from.loop_bounds(values), 1,
                           in_source_order(nest, instance, first, next, depth + 1)});
  }
  return code;
}

} // namespace

Plan plan_in_order(Nest &nest, const std::vector<Statement> &copies, std::int64_t most_bytes) {
  Plan plan;
  Instance instance;

  for (const Outline::Loop &loop : nest.outline.loops)
    if (loop.depth == instance.size())
      instance.push_back(plan.variables.add(loop.name));
  plan.body = in_source_order(nest, instance, 0, nest.statements.size(), 0);
  for (const Statement &copy : copies) {
    nest.statements.push_back(copy);
    append(plan.body,
           in_source_order(nest, instance, nest.statements.size() - 1, nest.statements.size(), 0));
  }

  write_guard(plan, nest, 1);
  HeapLayout heap(plan, nest, instance);
  const Expr bytes = heap.lay_out();
  if (bytes.is(0))
    refuse(Reason::Unprofitable, "it has no scalar or array that could be expanded");
  most_bytes = std::min<std::int64_t>(most_bytes, tree_to_shwi(TYPE_MAX_VALUE(ptrdiff_type_node)));
  append(plan.guard,
         {Require{bytes <= most_bytes, "it needs more heap than the limit"}, Allocate{bytes}});
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      heap.place(statement, node);
  for (int array = 0; static_cast<size_t>(array) < nest.arrays.size(); ++array)
    if (nest.arrays[array].is_scalar && nest.arrays[array].home == outside)
      plan.windows[array] = {};
  plan.notes = {"expanded " + join(heap.names(), ", ")};
  return plan;
}

} // namespace ssaopt::poly
