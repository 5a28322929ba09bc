#include "poly/expand/onto-elements.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

class Mapper {
public:
  Mapper(Nest &nest, int scalar) : nest_(nest), scalar_(scalar), home_(nest.arrays[scalar].home) {
    for (const Event &event : events_on(nest, scalar))
      (event.writes() ? writes_ : reads_).push_back(event);
  }

  /// The array that it now lives in.
  std::optional<int> run() {
    if (home_ == outside || writes_.empty() || reads_.empty())
      return std::nullopt;
    for (Statement &statement : nest_.statements)
      for (const Event &element : events_in(statement))
        if (is_candidate(element) &&
            (element.writes() ? try_destination(with_siblings(element)) : try_origin(element)))
          return array_;
    return std::nullopt;
  }

private:
  /// The first and last moments at which an event happens; they differ inside an inner loop.
  std::pair<Moment, Moment> extent(const Event &event) const {
    if (event.statement->loop == home_)
      return {event.moment(), event.moment()};
    const auto [first, last] = nest_.spans[nest_.outline.at_dimension(
        event.statement->loop, nest_.outline.dimensions(home_))];
    return {{first, -1}, {last, INT_MAX}};
  }

  Moment first_write() const { return extent(writes_.front()).first; }
  Moment last_write() const { return extent(writes_.back()).second; }

  /// In the iterations in which `element` runs.
  Moment last_read(const Event &element) const {
    const auto read = std::find_if(reads_.rbegin(), reads_.rend(), [&](const Event &event) {
      return !element_for(event, {element}).is_empty();
    });
    return read == reads_.rend() ? first_write() : extent(*read).second;
  }

  /// From an iteration's scalar to the cell that one of `elements` names in that iteration.
  isl::map cells_named(const std::vector<Event> &elements) const {
    std::optional<isl::map> all;
    for (const Event &element : elements) {
      const isl::map own =
          element.cells().apply_domain(scalar_cells(nest_, scalar_, element.statement->domain));
      all = all ? all->unite(own).coalesce() : own;
    }
    return *all;
  }

  /// The same, from the instances of an event.
  isl::map element_for(const Event &event, const std::vector<Event> &elements) const {
    return scalar_cells(nest_, scalar_, event.cells().domain()).apply_range(cells_named(elements));
  }

  bool is_candidate(const Event &element) const {
    const Node &node = element.node();
    return element.statement->loop == home_ && !nest_.arrays[node.array].is_scalar &&
           node.guard == Node::none && !node.length &&
           types_compatible_p(node.type, nest_.arrays[scalar_].type);
  }

  /// Whether the scalar has an element wherever it is used.
  bool cover(const std::vector<Event> &elements) const {
    const auto is_covered = [&](const Event &event) {
      return event.cells().domain().is_subset(element_for(event, elements).domain());
    };
    return std::ranges::all_of(writes_, is_covered) && std::ranges::all_of(reads_, is_covered);
  }

  /// `store`, and the stores to the same place that other iterations run instead.
  std::vector<Event> with_siblings(const Event &store) const {
    std::vector<Event> stores{store};
    for (const Event &other : events_on(nest_, store.node().array))
      if (other.statement != store.statement && other.writes() && is_candidate(other) &&
          other.node().same_place(store.node()) && !cover(stores) &&
          element_for(other, stores).is_empty())
        stores.push_back(other);
    return stores;
  }

  /// Whether another access, or another write, may hit the element strictly between two moments.
  bool is_disturbed(const Event &element, Moment from, Moment to, bool by_reads) const {
    for (const Event &event : events_on(nest_, element.node().array)) {
      if (!nest_.outline.encloses(home_, event.statement->loop) ||
          event.moment() == element.moment() || (!by_reads && !event.writes()))
        continue;
      const auto [first, last] = extent(event);
      if (last > from && first < to && !event.cells().is_disjoint(element_for(event, {element})))
        return true;
    }
    return false;
  }

  bool depends_on_scalar(const Event &event) const {
    std::vector<bool> depends;
    depends.reserve(event.statement->nodes.size());
    for (const Node &node : event.statement->nodes)
      depends.push_back(
          (node.kind == Kind::Read && node.array == scalar_) ||
          std::ranges::any_of(node.operands, [&](int operand) { return depends[operand]; }));
    return depends[event.index];
  }

  /// Whether `store` stores the scalar's last value as it is.
  bool stores_scalar(const Event &store) const {
    const Event value{store.statement, store.node().operands[0]};
    return value.node().kind == Kind::Read && value.node().array == scalar_ &&
           last_write() < value.moment();
  }

  /// Whether `store` stores the value that its own statement gives the scalar last.
  bool is_twin(const Event &store) const {
    const Event &last = writes_.back();
    return last.statement == store.statement && last.node().guard == Node::none &&
           last.node().operands[0] == store.node().operands[0];
  }

  bool may_end_in(const Event &store) const {
    const Moment stored = store.moment();
    return (is_twin(store) ? writes_.size() == 1
                           : depends_on_scalar(store) && last_write() <= stored &&
                                 (stores_scalar(store) || last_read(store) <= stored)) &&
           !is_disturbed(store, first_write(), stored, true) &&
           !is_disturbed(store, stored, last_read(store), false);
  }

  bool try_destination(const std::vector<Event> &stores) {
    // One element for several iterations would tie them together again.
    if (!cover(stores) || !cells_named(stores).is_injective() ||
        !std::ranges::all_of(stores, [&](const Event &store) { return may_end_in(store); }))
      return false;
    std::vector<Event> needless;
    for (const Event &store : stores)
      if (is_twin(store) || stores_scalar(store))
        needless.push_back(is_twin(store) ? writes_.back() : store);
    move_onto(stores);
    std::ranges::for_each(needless, erase);
    if (const Event &first = writes_.front(); first.writes() && copies_itself(first))
      erase(first);
    return true;
  }

  bool try_origin(const Event &element) {
    const Event &write = writes_[0];
    if (writes_.size() > 1 || write.statement != element.statement ||
        write.node().operands[0] != element.index || write.node().guard != Node::none ||
        !cover({element}) || is_disturbed(element, element.moment(), last_read(element), false))
      return false;
    move_onto({element});
    erase(write);
    return true;
  }

  void move_onto(const std::vector<Event> &elements) {
    Node place = elements[0].node();
    array_ = place.array;
    for (const std::vector<Event> *events : {&writes_, &reads_})
      for (const Event &event : *events) {
        place.cells = element_for(event, elements);
        event.node().go_to(place);
      }
  }

  Nest &nest_;
  int scalar_;
  LoopId home_;
  std::vector<Event> writes_;
  std::vector<Event> reads_;
  int array_ = Node::none;
};

} // namespace

std::vector<std::string> map_scalars_onto_elements(Nest &nest) {
  std::vector<std::string> done;
  for (int scalar = 0; static_cast<size_t>(scalar) < nest.arrays.size(); ++scalar) {
    if (!nest.arrays[scalar].is_scalar)
      continue;
    if (const std::optional<int> array = Mapper(nest, scalar).run()) {
      done.push_back("expanded " + quoted(nest.arrays[scalar].name) + " into " +
                     quoted(nest.arrays[*array].name));
      tidy(nest);
    }
  }
  return done;
}

} // namespace ssaopt::poly
