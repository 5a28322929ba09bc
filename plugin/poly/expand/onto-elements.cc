#include "poly/expand/onto-elements.h"

#include "poly/expand/scalars.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// A statement's position and a node's index: the order of events in one iteration of a loop.
using Moment = std::pair<int, int>;

struct Event {
  Statement *statement;
  int index;

  Node &node() const { return statement->nodes[index]; }
  Moment moment() const { return {statement->position, index}; }
};

class Mapper {
public:
  Mapper(Nest &nest, int scalar) : nest_(nest), scalar_(scalar), home_(nest.arrays[scalar].home) {
    for (const Event &event : events_on(scalar))
      (event.node().kind == Kind::Write ? writes_ : reads_).push_back(event);
  }

  /// The array that it now lives in.
  std::optional<int> run() {
    if (home_ == outside || writes_.empty() || reads_.empty())
      return std::nullopt;
    for (Statement &statement : nest_.statements)
      for (int index = 0; statement.loop == home_ && index < node_count(statement); ++index) {
        const Event element{&statement, index};
        if (is_candidate(element) &&
            (element.node().kind == Kind::Write ? try_destination(element) : try_origin(element)))
          return array_;
      }
    return std::nullopt;
  }

private:
  static int node_count(const Statement &statement) {
    return static_cast<int>(statement.nodes.size());
  }

  std::vector<Event> events_on(int array) const {
    std::vector<Event> events;
    for (Statement &statement : nest_.statements)
      for (int index = 0; index < node_count(statement); ++index)
        if (statement.nodes[index].is_access() && statement.nodes[index].array == array)
          events.push_back({&statement, index});
    return events;
  }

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
  Moment last_read() const { return extent(reads_.back()).second; }

  /// From the instances of an event to the cell that `element` names in the same iteration.
  isl::map element_for(const Event &event, const Event &element) const {
    const isl::map own = scalar_cells(nest_, scalar_, event.node().cells->domain());
    const isl::map named = scalar_cells(nest_, scalar_, element.statement->domain);
    return own.apply_range(named.reverse()).apply_range(*element.node().cells);
  }

  bool is_candidate(const Event &element) const {
    const Node &node = element.node();
    if (!node.is_access() || nest_.arrays[node.array].is_scalar || node.guard != Node::none ||
        node.length || !types_compatible_p(node.type, nest_.arrays[scalar_].type))
      return false;
    const auto is_covered = [&](const Event &event) {
      return event.node().cells->domain().is_subset(element_for(event, element).domain());
    };
    return std::all_of(writes_.begin(), writes_.end(), is_covered) &&
           std::all_of(reads_.begin(), reads_.end(), is_covered);
  }

  /// Whether another access, or another write, may hit the element strictly between two moments.
  bool is_disturbed(const Event &element, Moment from, Moment to, bool by_reads) const {
    for (const Event &event : events_on(element.node().array)) {
      if (!nest_.outline.encloses(home_, event.statement->loop) ||
          event.moment() == element.moment() || (!by_reads && event.node().kind == Kind::Read))
        continue;
      const auto [first, last] = extent(event);
      if (last > from && first < to &&
          !event.node().cells->is_disjoint(element_for(event, element)))
        return true;
    }
    return false;
  }

  bool depends_on_scalar(const Event &event) const {
    std::vector<bool> depends;
    for (const Node &node : event.statement->nodes)
      depends.push_back((node.kind == Kind::Read && node.array == scalar_) ||
                        std::any_of(node.operands.begin(), node.operands.end(),
                                    [&](int operand) { return depends[operand]; }));
    return depends[event.index];
  }

  bool try_destination(const Event &element) {
    const Event value{element.statement, element.node().operands[0]};
    const Event &last = writes_.back();
    const bool stores_scalar = value.node().kind == Kind::Read && value.node().array == scalar_ &&
                               last_write() < value.moment();
    const bool is_twin = last.statement == element.statement && last.node().guard == Node::none &&
                         last.node().operands[0] == value.index;
    const Moment stored = element.moment();
    if (is_twin ? writes_.size() > 1
                : !depends_on_scalar(element) || last_write() > stored ||
                      (!stores_scalar && last_read() > stored))
      return false;
    // One element for several iterations would tie them together again.
    if (!element.node().cells->is_injective() ||
        is_disturbed(element, first_write(), stored, true) ||
        is_disturbed(element, stored, last_read(), false))
      return false;
    move_onto(element);
    if (is_twin || stores_scalar)
      erase(is_twin ? last : element);
    if (const Event &first = writes_.front(); !is_twin && copies_itself(first))
      erase(first);
    return true;
  }

  bool try_origin(const Event &element) {
    const Event &write = writes_[0];
    if (writes_.size() > 1 || write.statement != element.statement ||
        write.node().operands[0] != element.index || write.node().guard != Node::none ||
        is_disturbed(element, element.moment(), last_read(), false))
      return false;
    move_onto(element);
    erase(write);
    return true;
  }

  void move_onto(const Event &element) {
    const Node place = element.node();
    array_ = place.array;
    for (const std::vector<Event> *events : {&writes_, &reads_})
      for (const Event &event : *events) {
        Node &node = event.node();
        node.cells = element_for(event, element);
        node.array = place.array;
        node.polynomial = place.polynomial;
        node.value = place.value;
        node.source = place.source;
      }
  }

  /// `s = c[i][j]`, now that `s` is `c[i][j]`. Nothing before it in its statement may write there.
  static bool copies_itself(const Event &write) {
    const std::vector<Node> &nodes = write.statement->nodes;
    const int value = write.node().operands[0];
    return nodes[value].kind == Kind::Read && nodes[value].same_place(write.node()) &&
           std::none_of(&nodes[value], &nodes[write.index],
                        [](const Node &node) { return node.kind == Kind::Write; });
  }

  static void erase(const Event &write) { write.node() = {Kind::Fixed, void_type_node}; }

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
