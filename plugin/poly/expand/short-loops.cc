#include "poly/expand/short-loops.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "poly/expand/value-numbering.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

constexpr std::int64_t most_unrolled_steps = 9;

class Unroller {
public:
  Unroller(Nest &nest, LoopId loop, LanesFor lanes_for)
      : nest_(nest), lanes_for_(lanes_for), all_(nest.statements), loop_(loop),
        around_(nest.outline.loops[loop].parent) {}

  bool run() {
    const auto is_inside = [&](const Statement &own) { return own.loop == loop_; };
    first_ = std::ranges::find_if(all_, is_inside) - all_.begin();
    end_ = first_ + std::ranges::count_if(all_, is_inside);
    if (first_ == end_ ||
        !std::all_of(&all_[first_], all_.data() + end_, [&](const Statement &own) {
          return is_inside(own) && can_join(own) && !fills_vectors(own);
        }))
      return false;
    const std::vector<Statement> steps = written_out();
    const auto runs_with_first = [&](const Statement &own) {
      return own.domain.is_equal(steps[0].domain);
    };
    if (steps.empty() || !std::ranges::all_of(steps, runs_with_first))
      return false;
    replace_with(steps);
    return true;
  }

private:
  static bool can_join(const Statement &statement) {
    return !statement.is_scan && std::ranges::none_of(statement.nodes, [](const Node &node) {
      return node.length.has_value();
    });
  }

  /// Whether the loop itself would fill vectors with what it stores, and no small array is to be
  /// had in registers instead.
  bool fills_vectors(const Statement &statement) const {
    const auto is_temporary = [&](const Node &node) {
      return node.is_access() && nest_.arrays[node.array].is_temporary;
    };
    const auto stores_vectors = [&](const Node &node) {
      return node.kind == Node::Kind::Write && *nest_.trips[loop_] >= lanes_for_(node.type) &&
             nest_.atoms.change(node.polynomial, {{loop_, 1}}) ==
                 Polynomial(int_size_in_bytes(node.type));
    };
    return std::ranges::any_of(statement.nodes, stores_vectors) &&
           std::ranges::none_of(statement.nodes, is_temporary);
  }

  /// The statement as one of the loop around, without a name. If it lies in the short loop, then in
  /// the iteration `step`.
  Statement lifted_out(Statement statement, std::int64_t step = 0) const {
    const unsigned depth = nest_.outline.dimensions(around_);
    const isl::set points = universe(nest_.context.ctx(), depth);
    std::vector<Polynomial> counters = counters_of(nest_, statement);
    if (statement.loop == loop_)
      counters.back() = step;
    std::vector<isl::pw_aff> values;
    values.reserve(counters.size());
    for (const Polynomial &counter : counters)
      values.push_back(nest_.atoms.to_isl(counter, points));
    const isl::map instances =
        tuple_of(points, values)
            .set_range_tuple(isl::manage(isl_set_get_tuple_id(statement.domain.get())));
    statement.loop = around_;
    statement.domain = instances.intersect_range(statement.domain).domain().coalesce();
    for (Node &node : statement.nodes) {
      node.polynomial = nest_.atoms.substituted(node.polynomial, counters);
      if (node.cells)
        node.cells = instances.apply_range(*node.cells);
    }
    return statement;
  }

  /// Empty if there would be too much.
  std::vector<Statement> written_out() const {
    constexpr size_t most_nodes = 200;
    isl::set counts = isl::set::empty(universe(nest_.context.ctx(), 1).space());
    size_t nodes = 0;
    for (size_t index = first_; index < end_; ++index) {
      counts = counts.unite(values_of(all_[index].domain, nest_.outline.loops[loop_].depth));
      nodes += all_[index].nodes.size();
    }
    const isl::val span = counts.dim_max_val(0).sub(counts.dim_min_val(0));
    if (!span.lt(most_unrolled_steps) || nodes * (integer_of(span) + 1) > most_nodes)
      return {};
    std::vector<Statement> steps;
    const std::int64_t start = integer_of(counts.dim_min_val(0));
    for (std::int64_t step = start; step <= start + integer_of(span); ++step)
      for (size_t index = first_; index < end_; ++index)
        if (Statement own = lifted_out(all_[index], step); !own.domain.is_empty())
          steps.push_back(std::move(own));
    return steps;
  }

  /// Whether it writes what one of the joining statements accesses, or the other way round.
  bool is_tied(const Statement &statement) const {
    for (size_t index = first_; index < end_; ++index)
      for (const Node &one : all_[index].nodes)
        for (const Node &other : statement.nodes)
          if (one.is_access() && other.is_access() && one.array == other.array &&
              (one.kind == Node::Kind::Write || other.kind == Node::Kind::Write))
            return true;
    return false;
  }

  /// Extends the joining statements to the furthest neighbours that are tied to them.
  void take_in_neighbours(const isl::set &domain) {
    const auto is_neighbour = [&](size_t index) {
      return index < all_.size() && all_[index].loop == around_ && can_join(all_[index]) &&
             domain.is_subset(first_dimensions(all_[index].domain, domain.tuple_dim()));
    };
    for (size_t index = end_; is_neighbour(index); ++index)
      end_ = is_tied(all_[index]) ? index + 1 : end_;
    for (size_t index = first_ - 1; is_neighbour(index); --index)
      first_ = is_tied(all_[index]) ? index : first_;
  }

  void replace_with(const std::vector<Statement> &steps) {
    const size_t loop_start = first_;
    const isl::set &domain = steps[0].domain;
    take_in_neighbours(domain);
    Statement whole{around_, all_[first_].position, domain, {}, steps[0].share};
    for (size_t index = first_; index < end_; ++index) {
      Statement &own = all_[index];
      if (index == loop_start)
        for (const Statement &step : steps)
          append_statement(whole, step);
      if (own.loop == around_) {
        append_statement(whole, lifted_out(own));
        // A neighbour keeps its instances in which the loop does not run.
        own.domain = first_dimensions(own.domain, domain.tuple_dim()).subtract(domain).coalesce();
      } else {
        own.nodes.clear();
      }
      whole.puzzles_gcc |= own.puzzles_gcc;
    }
    all_.insert(all_.begin() + static_cast<std::ptrdiff_t>(first_), std::move(whole));
    for (Array &array : nest_.arrays)
      array.home = array.home == loop_ ? around_ : array.home;
    nest_.outline.loops[loop_].is_unrolled = true;
    tidy(nest_);
    expand_scalars(nest_);
  }

  Nest &nest_;
  LanesFor lanes_for_;
  std::vector<Statement> &all_;
  LoopId loop_;
  LoopId around_;
  size_t first_ = 0; ///< The statements that join...
  size_t end_ = 0;   ///< ...and the one after them.
};

/// Whether nothing but the nest's reads of it needs what it holds.
bool is_private(const Nest &nest, int index) {
  const Array &array = nest.arrays[index];
  if (array.is_scalar)
    return !std::ranges::contains(nest.results, index, &std::pair<tree, int>::second);
  return array.is_temporary && std::ranges::none_of(nest.arrays, [&](const Array &other) {
           return &other != &array && !other.is_scalar && other.base == array.base;
         });
}

/// Drops the writes whose every reader has been given the value directly. What a scan writes is for
/// the guard to read.
void drop_unread_writes(Nest &nest) {
  for (int array = 0; static_cast<size_t>(array) < nest.arrays.size(); ++array) {
    if (!is_private(nest, array))
      continue;
    const std::vector<Event> events = events_on(nest, array);
    for (const Event &write : events)
      if (write.writes() && !write.node().length && !write.statement->is_scan &&
          std::ranges::none_of(events, [&](const Event &read) {
            return read.node().kind == Node::Kind::Read &&
                   !read.cells().range().is_disjoint(write.cells().range());
          }))
        erase(write);
  }
  tidy(nest);
}

} // namespace

std::vector<std::string> unroll_short_loops(Nest &nest, LanesFor lanes_for) {
  std::vector<std::string> done;
  for (auto loop = static_cast<LoopId>(nest.outline.loops.size()); --loop > 0;)
    if (nest.trips[loop].value_or(INT_MAX) <= most_unrolled_steps &&
        nest.outline.is_innermost(loop) && Unroller(nest, loop, lanes_for).run()) {
      drop_unread_writes(nest);
      done.push_back("unrolled " + quoted(nest.outline.loops[loop].name));
    }
  return done;
}

} // namespace ssaopt::poly
