#include "poly/schedule/turning.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The address of the row pointer, if there is one, and the offset from the pointer.
std::array<Polynomial, 2> parts_of(const Atoms &atoms, const Node &access) {
  const AtomId base = *atoms.base_of(access.polynomial);
  return {atoms[base].left, access.polynomial - Polynomial::of_atom(base)};
}

std::optional<Distance> distance(const Atoms &atoms, const TileShape &shape, const Node &from,
                                 const Node &to) {
  constexpr int most_lanes = 2;
  if (from.array != to.array || !types_compatible_p(from.type, to.type))
    return std::nullopt;
  std::vector<Distance> found;
  for (int steps = -2 * oldest_echo; steps <= 2 * oldest_echo; ++steps)
    for (int lanes = -most_lanes; lanes <= most_lanes; ++lanes)
      found.push_back({steps, lanes});
  for (size_t part = 0; part < 2; ++part) {
    const Polynomial target = parts_of(atoms, to)[part];
    const Polynomial gap = parts_of(atoms, from)[part] - target;
    const std::optional<Polynomial> step = atoms.change(target, shape.inner);
    const std::optional<Polynomial> lane = atoms.change(target, shape.across_lanes);
    if (!step || !lane || atoms.varies_in(gap))
      return std::nullopt;
    for (const Polynomial *known : {&gap, &*step, &*lane})
      for (const auto &term : known->terms()) {
        const auto misses = [&](Distance d) {
          return widest_int(step->coefficient(term.first)) * d.steps +
                     widest_int(lane->coefficient(term.first)) * d.lanes !=
                 gap.coefficient(term.first);
        };
        std::erase_if(found, misses);
      }
  }
  return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
}

/// Chooses the treatments of one array's accesses.
class ArrayTurner {
public:
  ArrayTurner(const Nest &nest, Kernel &kernel, int array)
      : atoms_(nest.atoms), nodes_(nest.statements[kernel.statement].nodes), kernel_(kernel) {
    for (size_t i = 0; i < nodes_.size(); ++i)
      if (nodes_[i].is_access() && nodes_[i].array == array && !kernel.treatments[i].held)
        (nodes_[i].kind == Kind::Write ? writes_ : reads_).push_back(i);
  }

  /// False if a read needs a late store and cannot echo it.
  bool add_echoes() {
    if (writes_.size() > 1)
      return false;
    return std::ranges::all_of(reads_, [&](size_t read) {
      Treatment &own = kernel_.treatments[read];
      own.echo = own.turned ? nearest_echo(read) : std::nullopt;
      return own.echo || !follows_write(read);
    });
  }

private:
  std::optional<Distance> between(size_t from, size_t to) const {
    return distance(atoms_, kernel_.shape, nodes_[from], nodes_[to]);
  }

  static bool comes_first(size_t other, size_t access, Distance apart) {
    return apart.steps < 0 || (apart.steps == 0 && other < access);
  }

  /// Whether the access is the write, or sees what that wrote.
  bool follows_write(size_t access) const {
    const std::optional<Distance> apart =
        writes_.empty() ? std::nullopt : between(access, writes_[0]);
    return apart && (access == writes_[0] || comes_first(writes_[0], access, *apart));
  }

  std::optional<Echo> nearest_echo(size_t read) const {
    const bool is_fresh = follows_write(read);
    std::optional<Echo> best;
    for (const std::vector<size_t> *accesses : {&writes_, &reads_})
      for (size_t other : *accesses) {
        const std::optional<Distance> apart =
            kernel_.treatments[other].turned ? between(read, other) : std::nullopt;
        if (!apart || !comes_first(other, read, *apart) ||
            -apart->steps > std::min(oldest_echo, kernel_.shape.steps) ||
            std::abs(apart->lanes) > 1 || follows_write(other) != is_fresh)
          continue;
        // The lane that a shift leaves empty is loaded, so the tile must not owe that cell a store.
        if (is_fresh && apart->lanes && apart->lanes * between(read, writes_[0])->lanes <= 0)
          continue;
        const Echo echo{other, -apart->steps, apart->lanes};
        if (!best || echo.age + std::abs(echo.shift) < best->age + std::abs(best->shift))
          best = echo;
      }
    return best;
  }

  const Atoms &atoms_;
  const std::vector<Node> &nodes_;
  Kernel &kernel_;
  std::vector<size_t> reads_;
  std::vector<size_t> writes_;
};

/// A tile never runs where an access that it holds meets another.
bool may_swap(const Treatment &a, const Treatment &b) {
  return (a.turned || b.turned) && !a.held && !b.held;
}

/// The pairs of a statement's instances that lie `apart` in a tile.
isl::map pairs_at(const Nest &nest, const Kernel &kernel, Distance apart) {
  const isl::set &domain = nest.statements[kernel.statement].domain;
  std::vector<isl::pw_aff> counters;
  counters.reserve(domain.tuple_dim());
  for (unsigned depth = 0; depth < domain.tuple_dim(); ++depth)
    counters.push_back(dimension_on(domain, depth));
  const auto move = [&](const Direction &direction, int steps) {
    for (const auto &[loop, step] : direction) {
      isl::pw_aff &counter = counters[nest.outline.loops[loop].depth];
      counter = counter.add(constant_on(domain, step * steps));
    }
  };
  move(kernel.shape.inner, apart.steps);
  move(kernel.shape.across_lanes, apart.lanes);
  return tuple_of(isl::set::universe(domain.space()), counters)
      .set_range_tuple(statement_id(domain.ctx(), kernel.statement));
}

} // namespace

std::optional<Kernel> turned(const Planning &planning, const Band &band, Kernel kernel) {
  const Nest &nest = planning.nest;
  const std::vector<Node> &nodes = nest.statements[kernel.statement].nodes;
  const StatementCost cost = planning.cost_of(kernel.statement, band.group());
  if (kernel.shape.steps > kernel.shape.lanes)
    return std::nullopt;
  kernel.shape.steps = std::min(kernel.shape.lanes, most_steps);
  std::set<int> relayed;
  for (size_t i = 0; i < nodes.size(); ++i)
    if (kernel.treatments[i].is_relayed)
      relayed.insert(nodes[i].array);
  std::set<int> arrays;
  for (size_t i = 0; i < nodes.size(); ++i) {
    Treatment &own = kernel.treatments[i];
    const int stride = cost.stride(nodes[i], kernel.shape.inner);
    if (std::abs(stride) == 1 && nodes[i].guard == Node::none && own.lanes > Motion::Adjacent &&
        !own.stride && !relayed.contains(nodes[i].array) &&
        can_shuffle(nodes[i].type, kernel.shape.steps)) {
      own.turned = stride;
      arrays.insert(nodes[i].array);
    }
  }
  if (arrays.empty() || !std::ranges::all_of(arrays, [&](int array) {
        return ArrayTurner(nest, kernel, array).add_echoes();
      }))
    return std::nullopt;
  for (size_t i = 0; i < nodes.size(); ++i) {
    Treatment &own = kernel.treatments[i];
    kernel.is_repeatable &= !own.echo || own.echo->shift == 0;
    own.prefetched = !cost.crosses_rows(kernel.shape.inner) && own.turned && !own.echo &&
                     arrays.erase(nodes[i].array);
  }
  return kernel;
}

bool is_turning_right(const Nest &nest, const Band &band, const Kernel &kernel,
                      const std::vector<unsigned> &tile_axes) {
  const std::vector<Node> &nodes = nest.statements[kernel.statement].nodes;
  const isl::map &points = band.points(kernel.statement);
  for (size_t write = 0; write < nodes.size(); ++write)
    for (size_t other = 0; other < nodes.size(); ++other) {
      if (nodes[write].kind != Kind::Write || nodes[other].array != nodes[write].array ||
          !may_swap(kernel.treatments[write], kernel.treatments[other]))
        continue;
      isl::map meetings = nodes[other].cells->apply_range(nodes[write].cells->reverse());
      if (const std::optional<Distance> expected =
              distance(nest.atoms, kernel.shape, nodes[other], nodes[write]))
        meetings = meetings.subtract(pairs_at(nest, kernel, *expected));
      meetings = meetings.apply_domain(points).apply_range(points);
      for (unsigned axis = 0; axis < band.axes(); ++axis)
        if (!std::ranges::contains(tile_axes, axis))
          meetings = where_equal(meetings, axis);
      if (!meetings.is_empty())
        return false;
    }
  return true;
}

} // namespace ssaopt::poly
