#include "poly/schedule/in-order.h"

#include "poly/schedule/guard.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// What `calloc` guarantees on every target; no scalar needs more.
constexpr std::int64_t alignment = 16;

/// Lays the expanded scalars out one after another, each as the box around its cells.
class HeapLayout {
public:
  HeapLayout(Plan &plan, const Nest &nest) : plan_(plan), nest_(nest), from_(nest) {}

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

  void place(const Node &node) {
    const std::vector<Source> sources = on_heap(node);
    if (sources.empty())
      return;
    isl::set undecided = node.cells->domain();
    for (const Source &source : sources)
      undecided = undecided.unite(source.cells.domain());
    for (const auto &[scalar, cells] : sources) {
      const isl::set cell = at_instance(cells);
      const Box &box = boxes_.at(scalar);
      Expr offset = box.start;
      for (unsigned i = 0; i < box.axes.size(); ++i)
        offset = offset + (from_.coordinate(cell, i) - box.axes[i].first) * box.axes[i].stride;
      const isl::set known = at_instance(tuple_of(undecided, {})).params();
      plan_.placements[&node].push_back({from_.condition(cell.params(), known), offset});
      undecided = undecided.subtract(cells.domain()).coalesce();
    }
    if (undecided.is_empty())
      plan_.placements[&node].back().condition = 1;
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

  std::vector<Source> on_heap(const Node &node) const {
    if (node.is_access() && nest_.arrays[node.array].home != outside && !node.cells->is_empty())
      return {{node.array, *node.cells}};
    return node.sources;
  }

  /// What `map` gives for the running instance, whose counters become parameters.
  isl::set at_instance(const isl::map &map) {
    isl::id_list ids(map.ctx(), 0);
    for (unsigned i = 0; i < map.domain_tuple_dim(); ++i) {
      if (i == plan_.instance.size())
        plan_.instance.push_back(plan_.variables.add("counter"));
      ids = ids.add(parameter_of(map.ctx(), plan_.instance[i]));
    }
    return map.bind_domain(isl::multi_id(map.space().domain(), ids));
  }

  Expr named(const std::string &name, const Expr &value) {
    const Variable variable = plan_.variables.add(name);
    plan_.guard.emplace_back(Assign{variable, checked(value)});
    return variable;
  }

  Expr add_box(int scalar, const isl::set &cells, const Expr &start) {
    const Array &array = nest_.arrays[scalar];
    Box &box = boxes_[scalar] = {start, std::vector<Axis>(cells.tuple_dim())};
    Expr bytes = int_size_in_bytes(array.type);
    for (unsigned i = cells.tuple_dim(); i-- > 0;) {
      const Interval range = from_.bounds(cells.apply(tuple_of(cells, {dimension_on(cells, i)})));
      box.axes[i] = {range.first, bytes};
      bytes = named(array.name + "_bytes", bytes * max_of(range.length(), 0));
    }
    return named("end", start + floor_divide(bytes + (alignment - 1), alignment) * alignment);
  }

  Plan &plan_;
  const Nest &nest_;
  FromIsl from_;
  std::map<int, Box> boxes_;
};

Code loops_for(const Nest &nest, Variables &variables, const isl::union_map &schedule) {
  return FromIsl(nest).loops(schedule, variables, 0, [](size_t) { return false; });
}

} // namespace

Plan plan_in_order(Nest &nest, const std::vector<Statement> &copies, std::int64_t most_bytes) {
  Plan plan;
  unsigned deepest = 0;
  for (const Statement &statement : nest.statements)
    deepest = std::max(deepest, statement.domain.tuple_dim());
  isl::union_map schedule = isl::union_map::empty(nest.context.ctx());
  for (size_t index = 0; index < nest.statements.size(); ++index)
    schedule = schedule.unite(original_time(nest, index, deepest));
  plan.body = loops_for(nest, plan.variables, schedule);
  for (const Statement &copy : copies) {
    nest.statements.push_back(copy);
    append(plan.body, loops_for(nest, plan.variables, copy.domain.identity()));
  }

  write_guard(plan, nest, 1);
  HeapLayout heap(plan, nest);
  const Expr bytes = heap.lay_out();
  if (bytes.is(0))
    refuse(Reason::Unprofitable, "it has no scalar or array that could be expanded");
  most_bytes = std::min<std::int64_t>(most_bytes, tree_to_shwi(TYPE_MAX_VALUE(ptrdiff_type_node)));
  append(plan.guard, {Require{bytes <= most_bytes}, Allocate{bytes}});
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      heap.place(node);
  for (int array = 0; static_cast<size_t>(array) < nest.arrays.size(); ++array)
    if (nest.arrays[array].is_scalar && nest.arrays[array].home == outside)
      plan.windows[array] = {};
  plan.notes = {"expanded " + join(heap.names(), ", ")};
  return plan;
}

} // namespace ssaopt::poly
