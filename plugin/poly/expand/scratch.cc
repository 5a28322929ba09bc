#include "poly/expand/scratch.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "poly/model/dependences.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The most operations that are repeated in place of a read.
constexpr std::ptrdiff_t most_repeated = 2;

bool is_exact(const Event &event) {
  return !event.node().length && event.cells().is_single_valued();
}

bool is_certain(const Event &event) {
  return event.node().guard == Node::none && is_exact(event);
}

/// Whether each parameter that can be large in `all` can be so in `some` of them.
bool allows_long_loops(const isl::set &some, const isl::set &all) {
  constexpr std::int64_t large = 100;
  const std::vector<isl::id> parameters = parameters_of(all);
  return !some.is_empty() && std::ranges::all_of(parameters, [&](const isl::id &id) {
    const isl::set is_large = parameter_on(all, id).ge_set(constant_on(all, large));
    return all.is_disjoint(is_large) || !some.is_disjoint(is_large);
  });
}

/// The instance of another statement that each instance of one has to do with.
struct Link {
  isl::map partners;
  std::vector<Polynomial> counters; ///< The partner's.
};

class Scratch {
public:
  Scratch(Nest &nest, int array) : nest_(nest), array_(array) {}

  /// The array that its values now live in.
  std::optional<int> move_onto_elements() {
    for (const Event &read : events_on(nest_, array_))
      for (const Event &write : events_in(*read.statement))
        if (!read.writes() && write.writes() && read.index < write.index &&
            try_destination(read, write)) {
          finish();
          return destination_;
        }
    return std::nullopt;
  }

  bool recompute_reads() {
    bool has_changed = false;
    while (recompute_one_read())
      has_changed = true;
    if (has_changed)
      finish();
    return has_changed;
  }

  /// Looks for the deepest loop whose iterations each read, or may write, only what they are sure
  /// to have written. That may take a vector that is cleared whole to be as long as what is read.
  bool find_home() {
    const std::vector<Event> events = events_on(nest_, array_);
    if (events.empty() || !events[0].writes() || !is_simple(events))
      return false;
    LoopSet moving = 0;
    home_ = events[0].statement->loop;
    for (const Event &event : events) {
      moving |= nest_.atoms.varies_in(event.node().polynomial);
      home_ = nest_.outline.common_loop(home_, event.statement->loop);
    }
    for (; home_ != outside; home_ = nest_.outline.loops[home_].parent) {
      if (moving & nest_.outline.loops_around(home_))
        continue;
      served_ = nest_.context;
      for (const Event &event : events)
        if (!(event.writes() && is_certain(event)) && !served_.is_empty())
          served_ = served_.subtract(unserved(event, events).params());
      if (allows_long_loops(served_, nest_.context))
        return true;
    }
    return false;
  }

  /// Whether the home loop would still have to run in order, as time steps do: it comes back to
  /// cells of an array that is none of the `freed`, and that is more than a total.
  bool is_tied(const std::set<int> &freed) const {
    for (int array = 0; static_cast<size_t>(array) < nest_.arrays.size(); ++array) {
      const std::vector<Event> events = nest_.arrays[array].is_scalar || freed.contains(array)
                                            ? std::vector<Event>()
                                            : events_at_home(array);
      for (const Event &write : events)
        for (const Event &read : events)
          if (write.writes() && !read.writes() && read.statement != write.statement &&
              !(nest_.atoms.varies_in(write.node().polynomial) & only(home_)))
            return true;
    }
    return false;
  }

  /// Gives each iteration of the home loop a copy. What a cell ends with goes to the array too.
  void expand() {
    const std::vector<Event> events = events_on(nest_, array_);
    nest_.context = nest_.context.intersect(served_).coalesce();
    const int copy = static_cast<int>(nest_.arrays.size());
    nest_.arrays.push_back(
        {nest_.arrays[array_].name, true, true, home_, events[0].node().type, array_});
    const auto in_copy = [&](const Node &access) {
      Node node = Node::of_scalar(Kind::Read, access.type, copy);
      node.polynomial = access.polynomial - Polynomial::of_atom(nest_.arrays[array_].base);
      node.source = access.source;
      node.cells = concatenated(scalar_cells(nest_, copy, access.cells->domain()), *access.cells)
                       .set_range_tuple(array_id(nest_, copy));
      return node;
    };
    std::vector<Statement> last_words;
    for (const Event &write : events)
      if (write.writes()) {
        last_words.push_back(
            {write.statement->loop,
             write.statement->position + 1,
             write.cells().domain().subtract(overwritten(write, events)).coalesce(),
             {in_copy(write.node()), write.node()},
             Share::Border});
        last_words.back().nodes[1].operands = {0};
        last_words.back().nodes[1].guard = Node::none;
      }
    for (const Event &event : events)
      event.node().go_to(in_copy(event.node()));
    for (Statement &statement : last_words)
      insert_in_order(nest_, std::move(statement));
    tidy(nest_);
  }

private:
  /// Whether the array is read, and has elements of one type in rows of fixed length.
  bool is_simple(const std::vector<Event> &events) const {
    const Array &array = nest_.arrays[array_];
    tree type = events[0].node().type;
    const auto has_fixed_stride = [](const Level &level) {
      return level.stride.as_constant().has_value();
    };
    return !array.table && !array.layout.packing &&
           array.layout.levels[0].stride == int_size_in_bytes(type) &&
           std::ranges::all_of(array.layout.levels, has_fixed_stride) &&
           !std::ranges::all_of(events, &Event::writes) &&
           std::ranges::all_of(events, [&](const Event &event) {
             return is_exact(event) && !event.statement->is_scan &&
                    types_compatible_p(event.node().type, type);
           });
  }

  /// The instances of `write` whose cells one of the `events` writes again.
  isl::set overwritten(const Event &write, const std::vector<Event> &events) const {
    isl::set instances = isl::set::empty(write.statement->domain.space());
    for (const Event &other : events)
      if (other.writes())
        instances = instances.unite(
            in_order(write, other, write.cells().apply_range(other.cells().reverse())).domain());
    return instances.coalesce();
  }

  /// The deepest loop around an event that comes back to the same cells.
  LoopId reusing_loop(const Event &event) const {
    LoopId loop = event.statement->loop;
    while (loop != outside && (nest_.atoms.varies_in(event.node().polynomial) & only(loop)))
      loop = nest_.outline.loops[loop].parent;
    return loop;
  }

  std::vector<Event> events_at_home(int array) const {
    std::vector<Event> events;
    for (const Event &event : events_on(nest_, array))
      if (!event.statement->is_scan && nest_.outline.encloses(home_, event.statement->loop))
        events.push_back(event);
    return events;
  }

  /// The pairs of instances that meet in a cell, in one iteration of the home loop.
  isl::map meetings(const isl::map &cells, const isl::map &others) const {
    isl::map pairs = cells.apply_range(others.reverse());
    for (unsigned depth = 0; depth < nest_.outline.dimensions(home_); ++depth)
      pairs = where_equal(pairs, depth);
    return pairs;
  }

  isl::map in_order(const Event &first, const Event &second, const isl::map &pairs) const {
    const isl::map ordered = in_original_order(nest_, *first.statement, *second.statement, pairs);
    return first.statement == second.statement && first.index < second.index
               ? ordered.unite(pairs.intersect(first.statement->domain.identity()))
               : ordered;
  }

  /// The meetings in which `first` goes first.
  isl::map followers(const Event &first, const Event &second) const {
    return in_order(first, second, meetings(first.cells(), second.cells()));
  }

  /// Links each instance of `event` to the one of `other` that has its cell.
  std::optional<Link> link(const Event &event, const Event &other) const {
    const isl::map partners = meetings(event.cells(), other.cells());
    if (!is_exact(event) || !types_compatible_p(event.node().type, other.node().type) ||
        !event.cells().domain().is_subset(partners.domain()))
      return std::nullopt;
    std::optional<std::vector<Polynomial>> counters =
        as_polynomials(nest_, *event.statement, partners);
    if (!counters)
      return std::nullopt;
    for (unsigned depth = 0; depth < nest_.outline.dimensions(home_); ++depth)
      (*counters)[depth] = Polynomial::of_atom(nest_.outline.at_dimension(home_, depth));
    return Link{partners, *counters};
  }

  /// A node of the partner, as the linked statement would have it.
  Node translated(Node node, const Link &link) const {
    node.polynomial = nest_.atoms.substituted(node.polynomial, link.counters);
    if (node.cells)
      node.cells = link.partners.apply_range(*node.cells).coalesce();
    return node;
  }

  /// The instances of `read` whose cells their iteration of the home loop may not have written.
  isl::set unserved(const Event &read, const std::vector<Event> &events) const {
    isl::set unwritten = read.cells().domain();
    for (const Event &write : events)
      if (write.writes() && is_certain(write))
        unwritten = unwritten.subtract(followers(write, read).range());
    return unwritten;
  }

  /// Whether another access finds an element of `store` after `write`, moved there, has spoilt it.
  bool is_disturbed(const Event &write, const Link &link, const Event &store) const {
    const std::vector<Event> others = events_at_home(store.node().array);
    return std::ranges::any_of(others, [&](const Event &other) {
      const isl::set spoilt =
          in_order(write, other, meetings(link.partners.apply_range(store.cells()), other.cells()))
              .range();
      return &other.node() != &store.node() && !spoilt.is_subset(followers(store, other).range());
    });
  }

  /// `store` follows `read` in one statement, and so offers an element for each cell.
  bool try_destination(const Event &read, const Event &store) {
    home_ = reusing_loop(read);
    destination_ = store.node().array;
    if (home_ == outside || destination_ == array_ || nest_.arrays[destination_].is_scalar ||
        !types_compatible_p(read.node().type, store.node().type) || !is_certain(read) ||
        !is_certain(store) || !store.cells().is_injective())
      return false;
    const std::vector<Event> events = events_at_home(array_);
    std::vector<Link> links;
    for (const Event &event : events) {
      const std::optional<Link> own = link(event, read);
      if (!own ||
          !in_order(event.writes() ? read : store, event, own->partners.reverse()).is_empty() ||
          (event.writes() ? is_disturbed(event, *own, store) : !unserved(event, events).is_empty()))
        return false;
      links.push_back(*own);
    }
    Node kept = read.node();
    kept.kind = Kind::Write;
    kept.operands = {read.index};
    for (size_t i = 0; i < events.size(); ++i)
      events[i].node().go_to(translated(store.node(), links[i]));
    read.statement->nodes.push_back(kept);
    for (const Event &event : events_at_home(destination_))
      if (event.writes() && is_certain(event) && copies_itself(event))
        erase(event);
    return true;
  }

  /// Whether `source`'s cell may be written again before the linked instance of `read`.
  bool is_overwritten(const Event &source, const Event &read, const Link &link) const {
    const std::vector<Event> events = events_at_home(source.node().array);
    return std::ranges::any_of(events, [&](const Event &write) {
      return write.writes() &&
             !in_order(write, read, link.partners.apply_range(followers(source, write)).reverse())
                  .is_empty();
    });
  }

  /// The nodes that give the value of `write`, in order, if they can run again at `read`.
  std::optional<std::set<int>> recipe(const Event &write, const Event &read,
                                      const Link &link) const {
    std::set<int> needed{write.node().operands[0]};
    std::ptrdiff_t operations = 0;
    for (int index = write.index; index-- > 0;) {
      if (!needed.contains(index))
        continue;
      const Event step{write.statement, index};
      const Node &node = step.node();
      if (node.guard != Node::none || node.is_call() || node.array == array_ ||
          (operations += node.kind == Kind::Compute) > most_repeated ||
          (node.is_access() && (!nest_.outline.encloses(nest_.arrays[node.array].home, home_) ||
                                is_overwritten(step, read, link))))
        return std::nullopt;
      needed.insert(node.operands.begin(), node.operands.end());
    }
    return needed;
  }

  /// Puts the nodes `needed` of the partner in the place of `read`.
  void splice(const Event &read, const Statement &partner, const std::set<int> &needed,
              const Link &link) const {
    std::vector<Node> &nodes = read.statement->nodes;
    const int added = static_cast<int>(needed.size()) - 1;
    const auto shift = [&](int &input) { input += input >= read.index ? added : 0; };
    for (Node &node : nodes) {
      std::ranges::for_each(node.operands, shift);
      shift(node.guard);
    }
    auto place = nodes.erase(nodes.begin() + read.index);
    for (int index : needed) {
      Node node = translated(partner.nodes[index], link);
      for (int &operand : node.operands)
        operand =
            read.index + static_cast<int>(std::distance(needed.begin(), needed.find(operand)));
      place = nodes.insert(place, std::move(node)) + 1;
    }
  }

  /// The write runs on, so the read must be in a deeper loop for this to cost next to nothing.
  bool recompute_one_read() {
    for (const Event &write : events_on(nest_, array_)) {
      home_ = reusing_loop(write);
      if (!write.writes() || home_ == outside || !is_certain(write))
        continue;
      for (const Event &read : events_at_home(array_)) {
        if (read.writes() || read.node().guard != Node::none ||
            read.statement->domain.tuple_dim() <= write.statement->domain.tuple_dim() ||
            !unserved(read, {write}).is_empty())
          continue;
        const std::optional<Link> own = link(read, write);
        if (!own || is_overwritten(write, read, *own))
          continue;
        if (const std::optional<std::set<int>> needed = recipe(write, read, *own)) {
          splice(read, *write.statement, *needed, *own);
          return true;
        }
      }
    }
    return false;
  }

  /// Once nothing reads the array, each store to it runs only where it has the last word.
  void finish() {
    const std::vector<Event> events = events_on(nest_, array_);
    if (events.size() == 1 && is_certain(events[0])) {
      const Event &write = events[0];
      Statement early = *write.statement;
      early.domain = overwritten(write, events);
      erase({&early, write.index});
      write.statement->domain = write.statement->domain.subtract(early.domain).coalesce();
      nest_.statements.insert(
          nest_.statements.begin() + (write.statement - nest_.statements.data()), early);
    }
    tidy(nest_);
  }

  Nest &nest_;
  int array_;
  LoopId home_ = outside;           ///< The loop whose iterations each fill the array.
  isl::set served_ = nest_.context; ///< The parameters for which they do.
  int destination_ = Node::none;
};

} // namespace

std::vector<std::string> bypass_scratch_arrays(Nest &nest) {
  std::vector<std::string> done;
  for (int array = 0; static_cast<size_t>(array) < nest.arrays.size(); ++array) {
    if (nest.arrays[array].is_scalar || !nest.arrays[array].written)
      continue;
    const std::string name = quoted(nest.arrays[array].name);
    Scratch scratch(nest, array);
    if (const std::optional<int> destination = scratch.move_onto_elements())
      done.push_back("expanded " + name + " into " + quoted(nest.arrays[*destination].name));
    else if (scratch.recompute_reads())
      done.push_back("bypassed " + name);
  }
  return done;
}

std::vector<std::string> expand_scratch_arrays(Nest &nest) {
  std::map<int, Scratch> found;
  std::set<int> freed;
  for (int array = 0; static_cast<size_t>(array) < nest.arrays.size(); ++array)
    if (Scratch scratch(nest, array);
        !nest.arrays[array].is_scalar && nest.arrays[array].written && scratch.find_home()) {
      found.emplace(array, scratch);
      freed.insert(array);
    }
  std::vector<std::string> names;
  for (auto &[array, scratch] : found)
    if (!scratch.is_tied(freed)) {
      names.push_back(quoted(nest.arrays[array].name));
      scratch.expand();
    }
  return names.empty() ? names : std::vector{"copies of " + join(names, " and ")};
}

} // namespace ssaopt::poly
