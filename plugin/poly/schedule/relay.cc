#include "poly/schedule/relay.h"

#include "poly/schedule/turning.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

class Relayer {
public:
  Relayer(const Nest &nest, const Band &band, Kernel &kernel, unsigned inner, unsigned lanes)
      : nodes_(nest.statements[kernel.statement].nodes), points_(band.points(kernel.statement)),
        region_(band.region(kernel.statement)), kernel_(kernel), inner_(inner), lanes_(lanes) {}

  /// Nothing unless one of the next lanes overwrites each cell, always as many steps later.
  std::optional<Distance> overwriting(size_t write) const {
    constexpr int most_lanes = 2;
    const std::optional<Distance> apart =
        constant_distance(in_time(meetings(write, write), where_less, false).lexmin());
    return apart && apart->lanes >= 1 && apart->lanes <= most_lanes && apart->steps >= 1 &&
                   apart->steps <= oldest_echo
               ? apart
               : std::nullopt;
  }

  /// False if another access to the array needs a store that would be left out.
  bool relay(size_t write, Distance overwritten) {
    if (nodes_[write].guard != Node::none)
      return false;
    pass_on(write, {write, overwritten.steps, 0});
    kernel_.treatments[write].stored_lanes = overwritten.lanes;
    for (size_t other = 0; other < nodes_.size(); ++other)
      if (other != write && nodes_[other].array == nodes_[write].array &&
          !kernel_.treatments[other].held && !serve(other, write))
        return false;
    return true;
  }

private:
  bool serve(size_t read, size_t write) {
    if (nodes_[read].kind != Kind::Read)
      return false;
    const isl::map sources = in_time(meetings(read, write), where_greater, write < read);
    if (sources.is_empty())
      return true;
    const std::optional<Distance> apart = constant_distance(sources.lexmax());
    if (!apart || nodes_[read].guard != Node::none ||
        !types_compatible_p(nodes_[read].type, nodes_[write].type) || apart->lanes < -1 ||
        apart->steps < -oldest_echo || apart->steps > (apart->lanes ? -1 : 0))
      return false;
    pass_on(read, {write, -apart->steps, apart->lanes});
    return true;
  }

  void pass_on(size_t access, const Echo &echo) {
    kernel_.treatments[access].echo = echo;
    kernel_.treatments[access].is_relayed = true;
    while (kernel_.shape.steps < std::max(echo.age, 2))
      kernel_.shape.steps *= 2;
  }

  /// The pairs of points in one plane of tiles at which two accesses touch one cell.
  isl::map meetings(size_t one, size_t other) const {
    isl::map pairs = nodes_[one].cells->apply_domain(points_).apply_range(
        nodes_[other].cells->apply_domain(points_).reverse());
    for (unsigned axis = 0; axis < region_.tuple_dim(); ++axis)
      if (axis != inner_ && axis != lanes_)
        pairs = where_equal(pairs, axis);
    return pairs;
  }

  /// Those that are in `order`. In a band the two axes never disagree on that.
  isl::map in_time(const isl::map &pairs, isl::map (*order)(const isl::map &, unsigned),
                   bool or_at_once) const {
    const isl::map ordered = order(pairs, lanes_).unite(order(where_equal(pairs, lanes_), inner_));
    return or_at_once ? ordered.unite(where_equal(where_equal(pairs, lanes_), inner_)) : ordered;
  }

  /// The distance, if `pairs` are just those points of the region that lie so far apart.
  std::optional<Distance> constant_distance(const isl::map &pairs) const {
    const isl::set gaps = pairs.deltas().project_out_all_params();
    if (gaps.is_empty() || !gaps.is_singleton())
      return std::nullopt;
    if (!gaps.translation().intersect_domain(region_).intersect_range(region_).is_subset(pairs))
      return std::nullopt;
    const auto along = [&](unsigned axis) {
      return static_cast<int>(
          std::clamp<std::int64_t>(integer_of(gaps.dim_max_val(static_cast<int>(axis))), -99, 99));
    };
    return Distance{along(inner_), along(lanes_)};
  }

  const std::vector<Node> &nodes_;
  const isl::map &points_;
  const isl::set &region_;
  Kernel &kernel_;
  unsigned inner_;
  unsigned lanes_;
};

} // namespace

std::optional<Kernel> relayed(const Nest &nest, const Band &band, Kernel kernel, unsigned inner,
                              unsigned lanes) {
  const std::vector<Node> &nodes = nest.statements[kernel.statement].nodes;
  Relayer relayer(nest, band, kernel, inner, lanes);
  bool stores_at_once = false;
  for (size_t write = 0; write < nodes.size(); ++write) {
    if (nodes[write].kind != Kind::Write || kernel.treatments[write].held)
      continue;
    const std::optional<Distance> overwritten = relayer.overwriting(write);
    if (overwritten && !relayer.relay(write, *overwritten))
      return std::nullopt;
    stores_at_once |= !overwritten;
  }
  // Lanes that only overwrite what others read are in order as long as all stores come late.
  if (kernel.shape.steps == 1 || (stores_at_once && band.orders(kernel.statement, lanes)))
    return std::nullopt;
  return kernel;
}

} // namespace ssaopt::poly
