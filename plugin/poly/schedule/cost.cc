#include "poly/schedule/cost.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

constexpr double operations_per_cycle = 4;
constexpr double load_cycles = 0.5;
constexpr double store_cycles = 1;
constexpr double lane_move_cycles = 0.5;
constexpr double forwarding_latency = 7;
constexpr double shuffle_latency = 5;
constexpr double reorder_window = 160;
constexpr double streamed_bytes_per_cycle = 24;
constexpr double cache_ways = 8;
constexpr double line_miss_cycles = 3;
constexpr double tile_setup_cycles = 30;

Motion either(Motion a, Motion b) {
  return moves(a) || moves(b) ? Motion::Far : Motion::None;
}

} // namespace

/// Cycles of each resource for one step of a tile, and the registers that it holds.
struct StatementCost::Usage {
  double arithmetic = 0;
  double loads = 0;
  double stores = 0;
  double operations = 2;
  double setup = 0;
  int registers = 1;

  double cycles() const {
    return std::max({arithmetic, loads, stores, operations / operations_per_cycle});
  }
};

struct StatementCost::Timing {
  double issue;
  double latency;
};

StatementCost::Timing StatementCost::timing_of(const Node &node, int lanes) const {
  const bool is_float = FLOAT_TYPE_P(node.type);
  const bool on_vectors = lanes > 1;
  if (is_square_root(node))
    return {on_vectors ? 12. : 8., 20};
  if (CONVERT_EXPR_CODE_P(node.code) &&
      tree_nop_conversion_p(node.type, statement_.nodes[node.operands[0]].type))
    return {0, 0};
  switch (node.code) {
  case CALL_EXPR:
    return has_instruction(node, statement_, lanes) ? Timing{0.5, 4}
           : on_vectors                             ? Timing{1.5, 6}
                                                    : Timing{20, 20};
  case MEM_REF:
    return {1, 6};
  case RDIV_EXPR:
    return {on_vectors ? 7. : 4.5, 14};
  case TRUNC_DIV_EXPR:
  case TRUNC_MOD_EXPR:
    return {3, 10};
  case MULT_EXPR:
    // Only the widest vectors multiply 64-bit integers in one instruction.
    if (on_vectors && !is_float && lanes < 8 &&
        (int_size_in_bytes(node.type) == 8 || machine_.is_basic))
      return {3, 8};
    return {TREE_CODE(node.type) == COMPLEX_TYPE ? 6 : is_float ? 0.5 : 1, 4};
  case PAREN_EXPR:
  case COMPOUND_EXPR:
  case REALPART_EXPR:
  case IMAGPART_EXPR:
  case COMPLEX_EXPR:
    return {0, 0};
  case MIN_EXPR:
  case MAX_EXPR:
  case COND_EXPR:
    if (on_vectors && machine_.is_basic && (!is_float || node.code == COND_EXPR))
      return {1.25, 6};
    [[fallthrough]];
  default:
    return {is_float || on_vectors ? 0.5 : 0.25, is_float ? 3. : on_vectors ? 1.5 : 1.};
  }
}

Motion StatementCost::motion(const Node &access, const Direction &direction) const {
  const std::optional<Polynomial> change = nest_.atoms.change(access.polynomial, direction);
  const std::int64_t bytes = change ? change->as_constant().value_or(INT64_MAX) : INT64_MAX;
  if (const auto window = windows_.find(access.array);
      window != windows_.end() && !window->second.empty()) {
    Motion motion = bytes ? Motion::Near : Motion::None;
    for (const WindowAxis &axis : window->second)
      if (const auto step = direction.find(axis.loop); step != direction.end())
        motion = !moves(motion) && &axis == &window->second.back() && step->second == 1
                     ? Motion::Adjacent
                     : Motion::Near;
    return motion;
  }
  if (bytes == 0)
    return Motion::None;
  if (bytes == int_size_in_bytes(access.type))
    return Motion::Adjacent;
  return std::abs(bytes) < machine_.line_bytes ? Motion::Near : Motion::Far;
}

int StatementCost::stride(const Node &access, const Direction &direction) const {
  constexpr std::int64_t longest = 4;
  if (!access.is_access() || nest_.arrays[access.array].is_scalar)
    return 0;
  const std::optional<Polynomial> change = nest_.atoms.change(access.polynomial, direction);
  const std::int64_t bytes = change ? change->as_constant().value_or(0) : 0;
  const std::int64_t size = int_size_in_bytes(access.type);
  return bytes % size == 0 && std::abs(bytes / size) <= longest ? static_cast<int>(bytes / size)
                                                                : 0;
}

bool StatementCost::walks_backwards(const Direction &direction) const {
  const auto adjacent = [&](const Direction &way) {
    return std::ranges::count_if(statement_.nodes, [&](const Node &node) {
      return node.value && node.is_access() && motion(node, way) == Motion::Adjacent;
    });
  };
  return adjacent(opposite(direction)) > adjacent(direction);
}

bool StatementCost::crosses_rows(const Direction &direction) const {
  return std::ranges::any_of(statement_.nodes, [&](const Node &node) {
    return node.is_access() && motion(node, direction) == Motion::Far;
  });
}

/// Whether it moves unevenly, but within a row, as `a[i][j / 8]` does along `j`.
bool StatementCost::creeps(const Node &access, const Direction &direction) const {
  const Atoms &atoms = nest_.atoms;
  return std::ranges::all_of(access.polynomial.terms(),
                             [&](const auto &term) {
                               const auto &[monomial, coefficient] = term;
                               return atoms.change(Polynomial::of_term(monomial, 1), direction) ==
                                          Polynomial() ||
                                      (monomial.size() == 1 && !atoms[monomial[0]].is_address() &&
                                       std::abs(coefficient) < machine_.line_bytes);
                             }) &&
         !atoms.change(access.polynomial, direction);
}

/// Whether two loops move it by an element, so that its vectors cannot stay within cache lines.
bool StatementCost::drifts(const Node &access) const {
  int movers = 0;
  for (LoopId loop = statement_.loop; loop != outside; loop = nest_.outline.loops[loop].parent)
    movers += std::abs(stride(access, {{loop, 1}})) == 1;
  return movers > 1;
}

/// Whether it takes every second element and another access takes the rest, as with the parts of
/// complex numbers. GCC then moves whole vectors.
bool StatementCost::is_paired(const Node &access, const Direction &direction) const {
  const auto is_partner = [&](const Node &other) {
    const std::optional<std::int64_t> gap = (other.polynomial - access.polynomial).as_constant();
    return other.kind == access.kind && other.array == access.array && other.guard == Node::none &&
           gap && std::abs(*gap) == int_size_in_bytes(access.type);
  };
  return std::abs(stride(access, direction)) == 2 &&
         std::ranges::any_of(statement_.nodes, is_partner);
}

bool StatementCost::is_written(const Node &access) const {
  return std::ranges::any_of(statement_.nodes, [&](const Node &other) {
    return other.kind == Kind::Write && other.same_place(access);
  });
}

std::vector<Treatment> StatementCost::treat(const TileShape &shape) const {
  const std::vector<Node> &nodes = statement_.nodes;
  std::vector<Treatment> treatments(nodes.size());
  std::vector<bool> changes(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node &node = nodes[i];
    Treatment &own = treatments[i];
    if (node.is_access() || node.kind == Kind::Index)
      own = {motion(node, shape.inner), motion(node, shape.across_rows),
             motion(node, shape.across_lanes)};
    if (const int gap = own.lanes == Motion::Near ? stride(node, shape.across_lanes) : 0;
        gap && node.guard == Node::none && (gap == -1 || !is_written(node)) && lanes() > 1 &&
        can_shuffle(node.type, lanes()))
      own.stride = gap;
    if (node.is_access()) {
      // Holding a cell loads it, which is safe only if the source always touches it.
      own.held = !moves(own.inner) && std::ranges::any_of(nodes, [&](const Node &other) {
        return other.is_access() && other.same_place(node) &&
               (other.guard == Node::none ||
                (nest_.arrays[node.array].is_scalar && !nest_.arrays[node.array].is_scratch()));
      });
      changes[i] = !own.held || is_written(node);
      if (own.held || node.guard == Node::none)
        continue;
      own.is_one_cell = node.kind == Kind::Read && !moves(own.lanes) && machine_.masks_accesses;
    }
    std::vector<int> inputs = node.is_access() ? std::vector<int>() : node.operands;
    if (node.guard != Node::none)
      inputs.push_back(node.guard);
    for (int input : inputs) {
      const Treatment &from = treatments[input];
      own.inner = moves(own.inner) ? own.inner
                  : changes[input] ? Motion::Far
                                   : either(from.inner, {});
      own.rows = moves(own.rows) ? own.rows : either(from.rows, {});
      own.lanes = moves(own.lanes) ? own.lanes : either(from.lanes, {});
    }
  }
  return treatments;
}

/// Whether the node is a product that only a sum uses.
bool StatementCost::is_fused(size_t index) const {
  const std::vector<Node> &nodes = statement_.nodes;
  return machine_.fuses && nodes[index].code == MULT_EXPR &&
         SCALAR_FLOAT_TYPE_P(nodes[index].type) &&
         std::ranges::all_of(nodes, [&](const Node &user) {
           return user.code == PLUS_EXPR || user.code == MINUS_EXPR ||
                  !std::ranges::contains(user.operands, static_cast<int>(index));
         });
}

/// For one copy of an access.
StatementCost::Usage StatementCost::access_usage(size_t index, const TileShape &shape,
                                                 const Treatment &own) const {
  const Node &node = statement_.nodes[index];
  double pieces = 1;
  double shuffles = 0;
  int registers = 0;
  if (own.stored_lanes) {
    shuffles = pieces = static_cast<double>(own.stored_lanes) / shape.vectors;
  } else if (own.echo) {
    shuffles = std::abs(own.echo->shift);
    pieces = shuffles / shape.vectors;
    registers = own.echo->age;
  } else if (own.turned) {
    pieces = static_cast<double>(shape.lanes) / shape.steps;
    shuffles = (pieces - 1) / 2 + std::log2(shape.steps);
    registers = (shape.steps + 2) / 3;
  } else if (shape.inner == shape.across_lanes && is_paired(node, shape.inner)) {
    shuffles = 1;
  } else if (own.stride && !own.packed && shape.lanes > 1) {
    pieces = std::abs(own.stride);
    shuffles = std::max(pieces - 1, 1.);
  } else if (moves(own.lanes) && shape.lanes > 1 && !own.packed && !own.is_one_cell &&
             (own.lanes != Motion::Adjacent || (node.guard != Node::none && !own.held &&
                                                !can_mask_accesses(node.type, shape.lanes)))) {
    pieces = shape.lanes;
    shuffles = pieces * (node.guard == Node::none ? 1 : 8);
  } else if (node.kind == Kind::Write && shape.lanes > 1 && own.inner == Motion::Adjacent &&
             drifts(node)) {
    pieces = 2;
  }
  const bool reads = node.kind == Kind::Read;
  shuffles *= machine_.is_basic && (own.turned || own.stride) && shape.lanes > 2 ? 1.5 : 1;
  return {shuffles * lane_move_cycles,
          reads ? pieces * load_cycles : 0,
          reads ? 0 : pieces * store_cycles,
          pieces + shuffles,
          0,
          registers};
}

StatementCost::Usage StatementCost::usage(const TileShape &shape,
                                          const std::vector<Treatment> &treatments) const {
  const std::vector<Node> &nodes = statement_.nodes;
  Usage usage;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node &node = nodes[i];
    const Treatment &own = treatments[i];
    const bool is_vector = moves(own.lanes) && shape.lanes > 1;
    const bool is_rewritten = node.is_access() && !own.held && is_written(node);
    const int copies =
        (moves(own.rows) || is_rewritten ? shape.rows : 1) * (moves(own.lanes) ? shape.vectors : 1);
    if (node.is_access()) {
      const Usage each = access_usage(i, shape, own);
      const bool is_first = std::none_of(&nodes[0], &node, [&](const Node &other) {
        return other.is_access() && other.same_place(node);
      });
      if (own.held) {
        usage.setup += copies * (each.loads + each.stores + each.arithmetic);
        usage.registers += is_first ? copies : 0;
        continue;
      }
      usage.loads += copies * each.loads;
      usage.stores += copies * each.stores;
      usage.arithmetic += copies * each.arithmetic;
      usage.operations += copies * each.operations;
      // What all rows share stays in registers from the first row to the last.
      usage.registers +=
          copies * (each.registers + (!moves(own.rows) && !is_rewritten && shape.rows > 1));
    } else if (node.kind == Kind::Compute && moves(own.inner) && !is_fused(i)) {
      const bool by_lane = is_vector && !has_vector_form(node, statement_, shape.lanes);
      const double issue = timing_of(node, is_vector && !by_lane ? shape.lanes : 1).issue;
      const bool is_masked =
          node.guard != Node::none &&
          !(is_vector && (has_masked_form(node, shape.lanes) || may_wrap_instead(node)));
      const double masking = !is_masked ? 0 : is_vector && machine_.is_basic ? 2.5 : 1;
      usage.arithmetic += copies * ((by_lane ? shape.lanes * (issue + 1) : issue) + masking);
      usage.operations += copies * ((by_lane ? shape.lanes * 3 : 1) + 2 * masking);
    }
  }
  const auto computes = [](const Node &node) { return node.kind == Kind::Compute; };
  const auto operations = std::ranges::count_if(nodes, computes);
  usage.registers += operations <= 2 && machine_.fuses ? 0 : operations <= 4 ? 1 : 4;
  return usage;
}

/// The longest way from a value that an earlier step wrote to a write.
double StatementCost::chain_latency(const std::vector<Treatment> &treatments, double reload) const {
  const std::vector<Node> &nodes = statement_.nodes;
  std::vector<double> ready(nodes.size(), -1);
  double longest = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node &node = nodes[i];
    // A held cell keeps what was written there; any other gets it from a write that has moved on.
    const auto feeds = [&](const Node &other) {
      return other.kind == Kind::Write && other.array == node.array &&
             treatments[&other - nodes.data()].held == treatments[i].held &&
             other.same_place(node) == treatments[i].held;
    };
    if (node.kind == Kind::Read && std::ranges::any_of(nodes, feeds))
      ready[i] = treatments[i].held ? 0 : reload;
    if (const std::optional<Echo> &echo = treatments[i].echo;
        node.kind == Kind::Read && treatments[i].keeps_steps())
      ready[i] = echo && nodes[echo->source].kind == Kind::Write
                     ? std::abs(echo->shift) * shuffle_latency
                     : -1;
    for (int operand : node.operands)
      if (ready[operand] >= 0)
        ready[i] = std::max(
            ready[i], ready[operand] +
                          (node.kind != Kind::Compute || is_fused(i)
                               ? 0
                               : timing_of(node, moves(treatments[i].lanes) &&
                                                         has_vector_form(node, statement_, lanes())
                                                     ? lanes()
                                                     : 1)
                                     .latency));
    if (node.kind == Kind::Write)
      longest = std::max(longest, ready[i]);
  }
  return longest;
}

/// Whether the innermost loop alone moves through memory, and writes there.
bool StatementCost::is_sweep() const {
  LoopSet read = 0;
  LoopSet written = 0;
  for (const Node &node : statement_.nodes)
    if (node.is_access())
      (node.kind == Kind::Read ? read : written) |= nest_.atoms.varies_in(node.polynomial);
  return written && (read | written) == only(statement_.loop);
}

/// Whether each instance writes a cell of its own, and several read each of the access's cells.
bool StatementCost::is_dwarfed(const Node &access) const {
  const LoopSet all = nest_.outline.loops_around(statement_.loop);
  return access.kind == Kind::Read && nest_.atoms.varies_in(access.polynomial) != all &&
         popcount_hwi(all) > 2 && std::ranges::any_of(statement_.nodes, [&](const Node &node) {
           return node.kind == Kind::Write && nest_.atoms.varies_in(node.polynomial) == all &&
                  !drifts(node);
         });
}

/// Cycles an instance waits for the outer caches. Except in a sweep, an array that one loop alone
/// moves through, or that two slide along, is taken to be cached, and so is one that the output
/// dwarfs.
double StatementCost::traffic(const TileShape &shape, const std::vector<Treatment> &treatments,
                              Locality locality) const {
  const int fewest_loops = is_sweep() ? 1 : 2;
  std::set<std::pair<int, LoopSet>> streams;
  double rows_at_once = 0;
  double cycles = 0;
  for (size_t i = 0; i < treatments.size(); ++i) {
    const Node &node = statement_.nodes[i];
    const Treatment &own = treatments[i];
    const LoopSet loops = nest_.atoms.varies_in(node.polynomial);
    if (!node.is_access() || own.held || own.packed || own.is_relayed ||
        popcount_hwi(loops) - drifts(node) < fewest_loops || is_dwarfed(node) ||
        (own.is_one_cell && !moves(motion(node, shape.inner))) ||
        !streams.emplace(node.array, own.inner == Motion::Far ? loops : ~loops).second)
      continue;
    const double streaming =
        static_cast<double>(int_size_in_bytes(node.type)) / streamed_bytes_per_cycle;
    double each = line_miss_cycles;
    if (is_close(own.inner) || creeps(node, shape.inner)) {
      each = streaming;
      rows_at_once += (own.rows == Motion::Far ? shape.rows : 1) *
                      (own.lanes == Motion::Far ? shape.width() : 1);
    } else if (is_close(own.lanes) || is_close(own.rows))
      // Stores that step down rows a power of two apart hold up the loads behind them.
      each = std::max(streaming * (is_written(node) && shape.rows == 1 && shape.steps == 1 ? 2 : 1),
                      each / (is_close(own.lanes) ? shape.width() : shape.rows));
    // Each row and step is a stream of its own, and the processor follows only a few.
    if (own.inner == Motion::Far && own.rows == Motion::Far && is_close(own.lanes) &&
        nest_.atoms.change(node.polynomial, shape.inner) !=
            nest_.atoms.change(node.polynomial, shape.across_rows))
      each *= std::sqrt(shape.rows);
    cycles += each / (moves(own.rows) ? 1 : shape.rows) / (moves(own.lanes) ? 1 : shape.width());
  }
  // Rows a power of two apart compete for the ways of one cache set.
  // Turned accesses take most of a line at once, and suffer less.
  const double crowding = std::max(1., rows_at_once / cache_ways);
  cycles =
      shape.steps > 1 ? cycles + std::pow(crowding - 1, 2) / 6 : cycles * std::pow(crowding, 3);
  return locality == Locality::Cached ? 0 : locality == Locality::Reused ? cycles / 4 : cycles;
}

/// `across_lanes` is empty for a scalar loop.
Cycles StatementCost::loop_cost(const InnerAxis &axis, const Direction &across_lanes,
                                Locality locality) const {
  TileShape shape{axis.direction, {}, across_lanes};
  if (!across_lanes.empty())
    shape.lanes = static_cast<int>(std::min<double>(lanes(), axis.trips));
  const std::vector<Treatment> treatments = treat(shape);
  const Usage used = usage(shape, treatments);
  // The core overlaps the chains of short loops by itself.
  const double overlap = std::max(1., reorder_window / (used.operations * axis.trips));
  // GCC keeps what the last iteration stored in a register, unless a branch may skip the load.
  const double waiting = axis.carries
                             ? (chain_latency(treatments, axis.branches ? forwarding_latency : 0) +
                                (axis.reloads ? forwarding_latency : 0)) /
                                   overlap
                             : 0;
  const double besides = (used.setup + 3) / axis.trips + traffic(shape, treatments, locality);
  return {std::max(used.cycles(), waiting) / shape.lanes + besides,
          used.cycles() / shape.lanes + besides};
}

double StatementCost::plain(const InnerAxis &axis, Locality locality) const {
  // A loop of a few steps spends most of them on what its one vector leaves.
  const bool is_ragged =
      axis.trips < std::min(2 * lanes(), 8) && !pow2p_hwi(std::lround(axis.trips));
  const bool is_vector =
      !is_ragged && kind_of_loop(axis.direction, axis.carries) >= LoopKind::Vector;
  return loop_cost(axis, is_vector ? lanes_along(axis.direction) : Direction(), locality).all;
}

std::optional<double> StatementCost::tiled(const TileShape &shape,
                                           const std::vector<Treatment> &treatments,
                                           const InnerAxis &axis) const {
  constexpr double most_operations = 700;
  const Usage used = usage(shape, treatments);
  // Scalar integers share the general registers with the rows' addresses.
  constexpr int most_integer_rows = 4;
  if (shape.lanes == 1 && shape.rows > most_integer_rows &&
      INTEGRAL_TYPE_P(statement_.nodes.back().type))
    return std::nullopt;
  if (used.registers > machine_.registers || used.operations * shape.steps > most_operations)
    return std::nullopt;
  // Chains never overlap perfectly, and a load is never quite free.
  const double waiting = axis.carries ? 1.5 * chain_latency(treatments, forwarding_latency) : 0;
  const double step = std::max(used.cycles(), waiting) + 0.2 * used.loads;
  return (step + (used.setup + tile_setup_cycles) / axis.trips) / (shape.rows * shape.width()) +
         traffic(shape, treatments, Locality::Streaming);
}

} // namespace ssaopt::poly
