#include "poly/schedule/arrangement.h"

#include "poly/schedule/relay.h"
#include "poly/schedule/stack.h"
#include "poly/schedule/turning.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// A more elaborate arrangement must beat a simpler one by this factor.
constexpr double margin = 1.015;
constexpr double kernel_margin = 1.2;

/// A tile that stores only at its end is also spared the stalls that unlucky addresses cause.
constexpr double storeless_margin = 1.05;

/// Rows that a tile streams from at once, when nothing is reused: few enough to prefetch.
constexpr std::int64_t streamed_rows = 16;

/// Iterations of a vector loop whose data stay in L1.
constexpr std::int64_t cached_strip = 512;

/// Of a tile. With no more than that in all, nothing would share a panel.
constexpr int most_rows = 8;

bool write_one_array(const Statement &a, const Statement &b) {
  return std::ranges::find_first_of(a.nodes, b.nodes, [](const Node &x, const Node &y) {
           return x.kind == Kind::Write && y.kind == Kind::Write && x.array == y.array &&
                  !x.same_place(y);
         }) != a.nodes.end();
}

class Chooser {
public:
  Chooser(const Planning &planning, const Band &band)
      : planning_(planning), nest_(planning.nest), band_(band), main_(band.heaviest()) {}

  Arrangement choose() {
    for (unsigned axis = 0; axis < band_.axes(); ++axis) {
      axes_.push_back(inner_axis(main_, axis));
      ordered_.push_back(band_.orders(main_, axis));
    }
    Arrangement plain = best_plain();
    const std::vector<size_t> heavy = tile_statements();
    // A deep skewed band has a time loop, and gets its tiles inside that.
    if (heavy.empty() || !planning_.may_tile || (band_.is_skewed() && band_.axes() > 2))
      return plain;

    std::optional<Arrangement> best;
    std::vector<std::optional<unsigned>> choices{std::nullopt};
    for (unsigned axis = band_.axes(); axis-- > 0;)
      choices.emplace_back(axis);
    for (unsigned inner = band_.axes(); inner-- > 0;)
      for (std::optional<unsigned> lanes : choices)
        for (std::optional<unsigned> rows : choices)
          if (lanes != inner && rows != inner && lanes != rows)
            try_kernels({plain.order, {}, inner, rows, lanes}, best);
    if (!best)
      return plain;
    // Each pass of a plain loop would load the gaps between its elements too.
    const double needed = !best->kernels[0].is_repeatable ? kernel_margin
                          : passes_again(plain.order) && has_gaps(plain.order.back())
                              ? 1 / kernel_margin
                              : storeless_margin;
    if (best->cycles * (planning_.force ? 0.5 : needed) > plain.cycles)
      return plain;
    for (size_t statement : heavy)
      if (statement != main_)
        add_twin(*best, statement);
    return *best;
  }

  StatementCost cost_of(size_t statement) const {
    return planning_.cost_of(statement, band_.group());
  }

private:
  InnerAxis inner_axis(size_t statement, unsigned axis) const {
    const Direction direction = band_.direction(statement, axis);
    double trips = planning_.trips(statement, direction);
    for (const auto &step : direction)
      if (band_.group().strips.contains(step.first))
        trips = std::min(trips, static_cast<double>(longest_strip(nest_, step.first)));
    return {direction, band_.carries(statement, axis), trips};
  }

  double total_weight() const {
    double weight = 0;
    for (const auto &entry : band_.group().domains)
      weight += planning_.weights[entry.first];
    return weight;
  }

  double plain_cycles(unsigned axis, Locality locality) const {
    const std::vector<Dependence> &dependences = band_.along(axis);
    const std::vector<std::vector<size_t>> parts = band_.group().components(dependences);
    double cycles = 0;
    for (const auto &entry : band_.group().domains) {
      const size_t statement = entry.first;
      InnerAxis inner{{}, false, 1};
      if (band_.is_solid(statement))
        inner = inner_axis(statement, axis);
      inner.carries |= std::ranges::any_of(dependences, [&](const Dependence &d) {
        return d.from == statement && d.to != statement && band_.is_solid(d.to) &&
               std::ranges::any_of(dependences, [&](const Dependence &back) {
                 return back.from == d.to && back.to == statement;
               });
      });
      inner.reloads = std::ranges::any_of(parts, [&](const std::vector<size_t> &part) {
        return std::ranges::contains(part, statement) &&
               std::ranges::any_of(part, [&](size_t other) {
                 return other != statement && band_.is_solid(other) &&
                        write_one_array(nest_.statements[statement], nest_.statements[other]);
               });
      });
      inner.branches = cost_of(statement).has_conditions();
      cycles += planning_.weights[statement] * cost_of(statement).plain(inner, locality);
    }
    return cycles;
  }

  /// The share of the main statement's loads that a vector loop along `axis` can do without.
  double loads_spared(unsigned axis) const {
    if (ordered_[axis])
      return 0;
    const unsigned across = band_.axes() - (axis + 1 == band_.axes() ? 2 : 1);
    // Time steps are no rows.
    const int rows =
        band_.axes() > (band_.is_skewed() ? 2 : 1) && !ordered_[across] ? jammed_rows : 1;
    const Slides slides = cost_of(main_).slides(
        axes_[axis].direction, rows > 1 ? axes_[across].direction : Direction(), rows);
    const std::vector<Node> &nodes = nest_.statements[main_].nodes;
    const auto spared = std::ranges::count_if(
        slides, [](const auto &entry) { return entry.first != entry.second.leader; });
    const auto accesses = std::ranges::count_if(nodes, &Node::is_access);
    return spared ? static_cast<double>(spared) / static_cast<double>(accesses * rows) : 0;
  }

  /// Whether the outermost loop writes the same cells again, as time steps do.
  bool revisits_memory() const {
    const unsigned outermost =
        nest_.outline.loops[free_loops(nest_, band_.group(), main_)[0]].depth;
    const std::vector<Node> &nodes = nest_.statements[main_].nodes;
    return std::ranges::any_of(nodes, [&](const Node &node) {
      return node.kind == Kind::Write &&
             !where_less(node.cells->apply_range(node.cells->reverse()), outermost).is_empty();
    });
  }

  /// Long rows for the vectors, and so many of them that two arrays' blocks fill half of L2.
  std::vector<std::int64_t> time_blocks() const {
    constexpr std::int64_t steps = 16;
    constexpr std::int64_t row = 1024;
    const std::int64_t cells = planning_.machine.l2_bytes / 32;
    std::vector<std::int64_t> blocks(band_.axes(), band_.axes() == 3 ? cells / row : steps);
    blocks.back() = band_.axes() == 2 ? planning_.machine.l1_bytes / 32 : row;
    blocks.front() = band_.axes() == 2 ? 8 * steps : band_.axes() == 3 ? 2 * steps : steps / 2;
    return blocks;
  }

  /// Whether `order` has the loop that was innermost pass over the same data again and again.
  bool passes_again(const std::vector<unsigned> &order) const {
    const LoopId innermost = nest_.statements[main_].loop;
    return order.size() > 1 && band_.group().strips.empty() &&
           band_.loop_along(order.end()[-2]) == innermost &&
           !cost_of(main_).crosses_rows({{innermost, 1}});
  }

  bool has_gaps(unsigned axis) const {
    const std::vector<Node> &nodes = nest_.statements[main_].nodes;
    return std::ranges::any_of(nodes, [&](const Node &node) {
      return std::abs(cost_of(main_).stride(node, axes_[axis].direction)) > 1;
    });
  }

  Arrangement best_plain() const {
    Arrangement best;
    if (band_.axes() == 0)
      for (const auto &entry : band_.group().domains)
        best.cycles += planning_.weights[entry.first] *
                       cost_of(entry.first).plain({{}, false, 1}, Locality::Cached);
    const bool has_time = band_.is_skewed() && revisits_memory();
    for (unsigned axis = band_.axes(); axis-- > 0;) {
      const bool steps_in_time = has_time && axis > 0;
      const double spared = loads_spared(axis);
      const double cycles =
          plain_cycles(axis, steps_in_time ? Locality::Reused : Locality::Streaming) *
          (1 - spared / 2);
      if (!best.order.empty() && cycles * margin > best.cycles)
        continue;
      best = {{}, steps_in_time ? time_blocks() : std::vector<std::int64_t>()};
      // A wavefront that crosses rows takes a few at a time.
      if (band_.is_skewed() && axis == 0 && band_.axes() == 2 &&
          cost_of(main_).crosses_rows(axes_[0].direction))
        best.blocks = {0, streamed_rows};
      for (unsigned other = 0; other < band_.axes(); ++other)
        if (other != axis)
          best.order.push_back(other);
      best.order.push_back(axis);
      if (best.blocks.empty() && passes_again(best.order) &&
          nest_.trips[band_.loop_along(axis)].value_or(INT_MAX) > cached_strip) {
        best.blocks.resize(band_.axes());
        best.blocks.back() = cached_strip;
      }
      best.slides = spared > 0;
      best.cycles = cycles;
    }
    return best;
  }

  /// The statements that fill a region of the band, if each has its region to itself.
  std::vector<size_t> tile_statements() const {
    constexpr size_t most = 3;
    std::vector<size_t> heavy;
    for (const auto &entry : band_.group().domains) {
      const size_t statement = entry.first;
      if (!band_.is_solid(statement) || planning_.weights[statement] * 4 < planning_.weights[main_])
        continue;
      const isl::set &region = band_.region(statement);
      const auto is_apart = [&](size_t other) { return region.is_disjoint(band_.region(other)); };
      if (!is_convex(region) || region.intersect_params(nest_.context).is_empty() ||
          !cost_of(statement).fits_in_tile() || !std::ranges::all_of(heavy, is_apart))
        return {};
      heavy.push_back(statement);
    }
    return band_.axes() < 2 || heavy.size() > most ? std::vector<size_t>() : heavy;
  }

  /// Whether no cell is written between two times that `read` reads it, so that a copy stays true.
  bool is_steady(size_t statement, const Node &read) {
    const auto [known, is_new] = steady_.try_emplace(&read, true);
    const Statement &reader = nest_.statements[statement];
    for (const auto &[other, domain] : band_.group().domains)
      for (const Node &write : nest_.statements[other].nodes)
        if (is_new && known->second && write.kind == Kind::Write && write.array == read.array) {
          const isl::map same_cell =
              read.cells->intersect_domain(band_.group().domains.at(statement))
                  .apply_range(write.cells->intersect_domain(domain).reverse());
          const Statement &writer = nest_.statements[other];
          const isl::set follow = in_original_order(nest_, reader, writer, same_cell).range();
          known->second =
              follow.is_empty() ||
              follow.is_disjoint(
                  in_original_order(nest_, writer, reader, same_cell.reverse()).domain());
        }
    return known->second;
  }

  /// Whether each row and lane of a tile has a cell of `access` to itself.
  bool is_private(size_t statement, const Node &access, const Arrangement &arrangement) {
    const auto [known, is_new] =
        private_.try_emplace(std::tuple(&access, arrangement.rows, arrangement.lanes));
    if (!is_new)
      return known->second;
    const isl::map cells = access.cells->apply_domain(band_.points(statement));
    isl::map shared = cells.apply_range(cells.reverse());
    for (unsigned axis = 0; axis < band_.axes(); ++axis)
      if (axis != arrangement.rows && axis != arrangement.lanes)
        shared = where_equal(shared, axis);
    known->second = true;
    for (std::optional<unsigned> axis : {arrangement.rows, arrangement.lanes})
      known->second &= !axis || where_less(shared, *axis).is_empty();
    return known->second;
  }

  /// For a shape of one row and one vector; larger ones treat the nodes alike.
  std::optional<Kernel> make_kernel(size_t statement, const Arrangement &arrangement,
                                    bool may_mirror = true) {
    const auto direction = [&](std::optional<unsigned> axis) {
      return axis ? band_.direction(statement, *axis) : Direction();
    };
    const StatementCost cost = cost_of(statement);
    TileShape shape{direction(arrangement.inner), direction(arrangement.rows),
                    direction(arrangement.lanes)};
    shape.lanes = arrangement.lanes ? cost.lanes() : 1;
    if (arrangement.lanes && shape.lanes == 1)
      return std::nullopt;

    const std::vector<Node> &nodes = nest_.statements[statement].nodes;
    const bool is_mirrored = may_mirror && cost.walks_backwards(shape.across_lanes);
    if (is_mirrored)
      shape.across_lanes = opposite(shape.across_lanes);

    Kernel kernel{statement, shape, cost.treat(shape), true, is_mirrored, 0};
    std::set<int> written_in_memory;
    for (size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i].kind != Kind::Write)
        continue;
      const Treatment &own = kernel.treatments[i];
      if (arrangement.lanes && own.lanes == Motion::None)
        return std::nullopt;
      if (!own.held)
        written_in_memory.insert(nodes[i].array);
      else if ((arrangement.rows && own.rows == Motion::None) ||
               !is_private(statement, nodes[i], arrangement))
        return std::nullopt;
    }
    kernel.is_repeatable = written_in_memory.empty();
    for (size_t i = 0; i < nodes.size(); ++i) {
      Treatment &own = kernel.treatments[i];
      // Without a mask, a guarded access costs more than the branch that it replaces.
      if (nodes[i].is_access() && nodes[i].guard != Node::none && !own.held && !planning_.force &&
          !(own.lanes == Motion::Adjacent && planning_.machine.masks_accesses))
        return std::nullopt;
      own.packed = nodes[i].kind == Kind::Read && nodes[i].guard == Node::none &&
                   arrangement.rows && own.rows == Motion::None && own.lanes != Motion::None &&
                   own.inner != Motion::None &&
                   ((own.inner == Motion::Far && axes_[*arrangement.rows].trips > most_rows) ||
                    own.lanes != Motion::Adjacent) &&
                   !written_in_memory.contains(nodes[i].array) && is_steady(statement, nodes[i]);
      if (own.packed)
        kernel.panel_row_bytes += shape.lanes * int_size_in_bytes(nodes[i].type);
    }
    return kernel;
  }

  static Kernel resized(Kernel kernel, int rows, int vectors) {
    kernel.shape.rows = rows;
    kernel.shape.vectors = vectors;
    kernel.panel_row_bytes *= vectors;
    return kernel;
  }

  static Kernel with_lanes(Kernel kernel, int lanes) {
    kernel.panel_row_bytes = kernel.panel_row_bytes / kernel.shape.lanes * lanes;
    kernel.shape.lanes = lanes;
    return kernel;
  }

  /// Whether arithmetic bounds a kernel: its steps only read, what they read is shared or near, and
  /// no slanted edge leaves scalar code a share that grows with the vectors.
  bool is_dense(const Arrangement &arrangement, const Kernel &kernel) const {
    return arrangement.lanes && kernel.is_repeatable &&
           (arrangement.rows || !cost_of(main_).crosses_rows(kernel.shape.inner)) &&
           is_unlinked(band_.region(main_), *arrangement.lanes);
  }

  std::int64_t depth_for(const Kernel &kernel) const {
    constexpr std::int64_t deepest = 256;
    // A shallower tile would spend more on its sums' loads and stores than L1 saves it.
    constexpr std::int64_t shallowest = 112;
    if (const std::int64_t row = kernel.panel_row_bytes)
      return std::min(panel_budget / row,
                      std::clamp(planning_.machine.l1_bytes * 2 / 3 / row, shallowest, deepest));
    const auto strides = [](const Treatment &own) {
      return own.inner == Motion::Far && (is_close(own.lanes) || is_close(own.rows));
    };
    if (std::ranges::none_of(kernel.treatments, strides))
      return 0;
    // Turned accesses stream along the inner axis, and want long runs of it.
    return streamed_rows * kernel.shape.steps;
  }

  void try_kernels(const Arrangement &arrangement, std::optional<Arrangement> &best) {
    const std::optional<unsigned> lanes = arrangement.lanes;
    if (const std::optional<Kernel> smallest =
            lanes && ordered_[*lanes] ? std::nullopt : make_kernel(main_, arrangement))
      try_kernel(arrangement, *smallest, best);
    // On a wavefront, each lane lags behind the one before.
    if (!lanes || arrangement.rows || axes_[*lanes].direction.size() == 1 || axes_[*lanes].carries)
      return;
    if (std::optional<Kernel> kernel = make_kernel(main_, arrangement, false);
        kernel && (kernel = relayed(nest_, band_, *kernel, arrangement.inner, *lanes)))
      try_kernel(arrangement, *kernel, best);
  }

  /// Tries it in all sizes, straight and turned.
  void try_kernel(const Arrangement &arrangement, Kernel straight,
                  std::optional<Arrangement> &best) const {
    try_shapes(arrangement, straight, best);
    if (const int dense = cost_of(main_).dense_lanes();
        dense > straight.shape.lanes && is_dense(arrangement, straight))
      try_shapes(arrangement, with_lanes(straight, dense), best);
    if (!arrangement.lanes || arrangement.rows)
      return;
    // Shorter vectors cross fewer rows.
    for (int lanes : std::set{std::min(straight.shape.lanes, most_steps), straight.shape.lanes}) {
      straight.shape.lanes = lanes;
      const std::optional<Kernel> kernel = turned(planning_, band_, straight);
      std::optional<Arrangement> better = best;
      if (kernel && try_shapes(arrangement, *kernel, better) &&
          is_turning_right(nest_, band_, *kernel, {arrangement.inner, *arrangement.lanes}))
        best = better;
    }
  }

  /// Returns whether some size of `smallest` is the best so far.
  bool try_shapes(Arrangement arrangement, const Kernel &smallest,
                  std::optional<Arrangement> &best) const {
    bool has_won = false;
    // A panel that is filled a cell at a time pays only if many rows share it.
    const auto gathered =
        static_cast<double>(std::ranges::count_if(smallest.treatments, [](const Treatment &own) {
          return own.packed && own.lanes != Motion::Adjacent;
        }));
    // A wavefront's edges grow with its width.
    const int most_vectors = std::ranges::any_of(smallest.treatments, &Treatment::is_relayed) ? 2
                             : arrangement.lanes                                              ? 8
                                                                                              : 1;
    const auto length = [&](std::optional<unsigned> axis) { return axis ? axes_[*axis].trips : 1; };
    // The share of a length that whole tiles cover; the rest is taken to run at a third the speed.
    const auto waste = [](double length, int size) {
      return 1 + 2 * (length > 100 ? (size - 1) / 4. : static_cast<int>(length) % size) / length;
    };
    for (int rows : {most_rows, 6, 5, 4, 3, 2, 1})
      for (int vectors : {1, 2, 3, 4, 6, 8}) {
        const Kernel kernel = resized(smallest, rows, vectors);
        if ((rows > 1) != arrangement.rows.has_value() || vectors > most_vectors ||
            rows > length(arrangement.rows) || kernel.shape.width() > length(arrangement.lanes) ||
            kernel.shape.steps > length(arrangement.inner) ||
            (rows == 5 && !band_.group().strips.empty()))
          continue;
        InnerAxis inner = axes_[arrangement.inner];
        arrangement.depth = depth_for(kernel);
        if (arrangement.depth)
          inner.trips = std::min(inner.trips, static_cast<double>(arrangement.depth));
        const std::optional<double> each =
            cost_of(main_).tiled(kernel.shape, kernel.treatments, inner);
        if (!each || (kernel.panel_row_bytes && arrangement.depth == 0))
          continue;
        arrangement.cycles = (*each + gathered / length(arrangement.rows)) * total_weight() *
                             waste(length(arrangement.rows), rows) *
                             waste(length(arrangement.lanes), kernel.shape.width());
        arrangement.kernels = {kernel};
        if (!best || arrangement.cycles * margin < best->cycles) {
          best = arrangement;
          has_won = true;
        }
      }
    return has_won;
  }

  /// Gives another statement the same tile, if it suits.
  void add_twin(Arrangement &arrangement, size_t statement) {
    const Kernel model = arrangement.kernels[0];
    if (arrangement.lanes && band_.orders(statement, *arrangement.lanes))
      return;
    const std::optional<Kernel> smallest = make_kernel(statement, arrangement);
    if (!smallest || (smallest->shape.lanes != model.shape.lanes &&
                      cost_of(statement).dense_lanes() != model.shape.lanes))
      return;
    const Kernel kernel =
        resized(with_lanes(*smallest, model.shape.lanes), model.shape.rows, model.shape.vectors);
    if (kernel.panel_row_bytes <= model.panel_row_bytes)
      arrangement.kernels.push_back(kernel);
  }

  const Planning &planning_;
  const Nest &nest_;
  const Band &band_;
  size_t main_;
  std::vector<InnerAxis> axes_;
  std::vector<bool> ordered_; ///< By axis.
  std::map<const Node *, bool> steady_;
  std::map<std::tuple<const Node *, std::optional<unsigned>, std::optional<unsigned>>, bool>
      private_;
};

} // namespace

Arrangement choose_arrangement(const Planning &planning, const Band &band) {
  return Chooser(planning, band).choose();
}

std::int64_t block_rows(const Machine &machine, const Arrangement &arrangement) {
  const Kernel &kernel = arrangement.kernels[0];
  const std::int64_t row_bytes = arrangement.depth * kernel.panel_row_bytes / kernel.shape.width();
  const std::int64_t rows = machine.l2_bytes / 2 / std::max<std::int64_t>(row_bytes, 1024);
  return std::max<std::int64_t>(rows / kernel.shape.rows, 1) * kernel.shape.rows;
}

Kernel narrowed(const Kernel &kernel) {
  Kernel narrow = kernel;
  narrow.shape.vectors = 1;
  narrow.panel_row_bytes = 0;
  for (Treatment &treatment : narrow.treatments)
    treatment.packed = false;
  return narrow;
}

} // namespace ssaopt::poly
