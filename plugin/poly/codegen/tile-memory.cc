#include "poly/codegen/tile-memory.h"

#include "poly/schedule/machine.h"

namespace ssaopt::poly {

std::array<TileMemory::Move, 3> TileMemory::moves_to(Copy copy, int lane) const {
  const auto within = [](int steps, const Expr &most) {
    return steps == 0 ? 0 : min_of(steps, most);
  };
  return {{{shape_.across_rows, within(copy.row, tile_.last_row)},
           {shape_.across_lanes, within(copy.vector * shape_.lanes + lane, tile_.last_lane)},
           {shape_.inner, copy.step}}};
}

Counters TileMemory::moved(Counters counters, const Move &move) const {
  for (const auto &[loop, step] : move.direction) {
    Expr &counter = counters[values_.nest().outline.loops[loop].depth];
    counter = counter + move.steps * step;
  }
  return counters;
}

Counters TileMemory::counters(Copy copy, int lane) const {
  Counters counters = origin_;
  for (const Move &move : moves_to(copy, lane))
    counters = moved(counters, move);
  return counters;
}

/// Where it can, it hops there from the origin's address, as copies then share most of the work.
tree TileMemory::reference(size_t node, Copy copy, int lane, tree type, int beyond) {
  const Node &access = nodes_[node];
  const Nest &nest = values_.nest();
  const bool may_hop = access.guard == Node::none && !nest.arrays[access.array].is_scalar;
  Counters start = origin_;
  std::vector<Expr> hops;
  for (const Move &move : moves_to(copy, lane))
    if (const std::optional<Polynomial> step = nest.atoms.change(access.polynomial, move.direction);
        step && may_hop)
      hops.push_back(to_expr(*step, nest.atoms) * move.steps);
    else
      start = moved(start, move);
  hops.emplace_back(beyond * int_size_in_bytes(access.type));
  return values_.reference(access, start, type, hops);
}

bool TileMemory::is_scattered(size_t node) const {
  const Treatment &own = treatment(node);
  return shape_.lanes > 1 && own.lanes >= Motion::Near && !own.stride;
}

/// Has the origin take `count` hops of `size` along `direction`, but never more than `most` in all.
void TileMemory::loop_along(const Direction &direction, int count, int size, const Expr &most,
                            const Body &body) {
  if (count == 1)
    return body(0);
  builder_.loop(
      values_.number(0), values_.number(count - 1), 1, LoopKind::Outer, [&](tree counter) {
        const Expr index = values_.name(counter);
        const Expr steps = most.is(count * size - 1) ? index * size : min_of(index * size, most);
        const Counters outer = std::exchange(origin_, moved(origin_, {direction, steps}));
        body(index);
        origin_ = outer;
      });
}

void TileMemory::loop_over_copies(int rows, const Body &body) {
  loop_along(shape_.across_rows, rows, 1, tile_.last_row, [&](const Expr &row) {
    loop_along(shape_.across_lanes, shape_.vectors, shape_.lanes, tile_.last_lane,
               [&](const Expr &vector) { body(row * shape_.vectors + vector); });
  });
}

std::vector<tree> TileMemory::load_lanes(size_t node, int step, int shift) {
  tree type = nodes_[node].type;
  const int width = shape_.width();
  const auto staged = [&](const Expr &lane) {
    return values_.staging_reference(lane, width, type);
  };
  builder_.store(staged(width - 1), build_zero_cst(type));
  loop_along(shape_.across_lanes, width + shift, 1, width + shift - 1, [&](const Expr &lane) {
    tree value = builder_.load(lane_reference(node, {0, 0, step}, -shift));
    builder_.store(staged(lane), value);
  });
  std::vector<tree> vectors;
  vectors.reserve(shape_.vectors);
  for (int vector = 0; vector < shape_.vectors; ++vector)
    vectors.push_back(
        builder_.load(values_.staging_reference(vector, shape_.vectors, lanes_.type_for(type))));
  return vectors;
}

void TileMemory::store_lanes(size_t node, int step, const std::vector<tree> &vectors) {
  tree type = nodes_[node].type;
  const int width = shape_.width();
  for (int vector = 0; vector < shape_.vectors; ++vector)
    builder_.store(values_.staging_reference(vector, shape_.vectors, lanes_.type_for(type)),
                   vectors[vector]);
  loop_along(shape_.across_lanes, width, 1, width - 1, [&](const Expr &lane) {
    store_lane(node, {0, 0, step}, 0, builder_.load(values_.staging_reference(lane, width, type)));
  });
}

void TileMemory::store_lane(size_t node, Copy copy, int lane, tree value) {
  builder_.store(lane_reference(node, copy, lane), value);
}

void TileMemory::storing(const std::function<void()> &code) {
  has_stored_vector_ = false;
  code();
  if (has_stored_vector_)
    builder_.stop_dependence_analysis();
}

/// Whether one vector access covers the lanes, with a mask if it is guarded or clipped.
bool TileMemory::is_whole(size_t node, const std::optional<Lanes> &guard) const {
  return treatment(node).lanes == Motion::Adjacent &&
         (!(guard || is_clipped()) || can_mask_accesses(lanes_.type_for(nodes_[node].type)));
}

Lanes TileMemory::real_lanes(size_t node) {
  tree type = build_nonstandard_integer_type(TYPE_PRECISION(nodes_[node].type), false);
  const Lanes numbers = lanes_.gather(type, [&](int lane) { return build_int_cst(type, lane); });
  return lanes_.compare(LE_EXPR, type, numbers,
                        {builder_.convert(type, values_.number(tile_.last_lane))});
}

tree TileMemory::whole_reference(size_t node, Copy copy, int lane) {
  return reference(node, copy, lane, lanes_.type_for(nodes_[node].type));
}

tree TileMemory::lane_reference(size_t node, Copy copy, int lane) {
  return reference(node, copy, lane, nodes_[node].type);
}

/// The cells that one lane of a turned access touches in all the tile's steps.
tree TileMemory::piece_reference(size_t node, Copy copy, int lane) {
  copy.step = treatment(node).turned < 0 ? shape_.steps - 1 : 0;
  return reference(node, copy, lane, build_vector_type(nodes_[node].type, shape_.steps));
}

/// A real branch: given a choice between two addresses, GCC may load from both.
void TileMemory::in_lane(const std::optional<Lanes> &guard, int lane,
                         const std::function<void()> &access) {
  builder_.when(guard ? lanes_.lane(*guard, boolean_type_node, lane) : boolean_true_node,
                profile_probability::even(), access);
}

/// A mask counts as true if any of its lanes is.
tree TileMemory::load_if(tree condition, size_t node, Copy copy, int lane) {
  Local loaded(nodes_[node].type, "guarded");
  builder_.write(loaded, build_zero_cst(nodes_[node].type));
  builder_.when(condition, profile_probability::even(),
                [&] { builder_.write(loaded, builder_.load(lane_reference(node, copy, lane))); });
  return builder_.read(loaded);
}

tree TileMemory::load_lane(size_t node, Copy copy, int lane, const std::optional<Lanes> &guard) {
  return guard ? load_if(lanes_.lane(*guard, boolean_type_node, lane), node, copy, lane)
               : builder_.load(lane_reference(node, copy, lane));
}

/// The arguments that masked loads and stores share.
std::array<tree, 3> TileMemory::masked_place(size_t node, Copy copy,
                                             const std::optional<Lanes> &guard) {
  tree reference = whole_reference(node, copy);
  tree address = TREE_OPERAND(reference, 0);
  tree type = nodes_[node].type;
  tree mask = lanes_.mask(guard ? *guard : real_lanes(node), type);
  if (guard && is_clipped())
    mask = builder_.op(BIT_AND_EXPR, TREE_TYPE(mask), mask, lanes_.mask(real_lanes(node), type));
  return {address,
          build_int_cst(TREE_TYPE(TREE_OPERAND(reference, 1)), TYPE_ALIGN(TREE_TYPE(reference))),
          mask};
}

/// Loads all from the lowest lane's cell to the highest's, and no more.
tree TileMemory::load_strided(size_t node, Copy copy) {
  const int lanes = shape_.lanes;
  const int stride = treatment(node).stride;
  const int lowest = stride < 0 ? lanes - 1 : 0;
  const auto cell_of = [&](int lane) { return (lane - lowest) * stride; };
  const auto load_from = [&](int first) {
    return builder_.load(reference(node, copy, lowest, lanes_.type_for(nodes_[node].type), first));
  };
  tree picked = load_from(0);
  if (stride == -1)
    return builder_.shuffle(picked, picked, cell_of);
  for (int part = 1; part < std::abs(stride); ++part) {
    const int first = std::min(part * lanes, (std::abs(stride) - 1) * (lanes - 1));
    picked = builder_.shuffle(picked, load_from(first), [&](int lane) {
      const int cell = cell_of(lane);
      if (cell >= first && cell < first + lanes)
        return lanes + cell - first;
      return part == 1 && cell < lanes ? cell : lane;
    });
  }
  return picked;
}

Lanes TileMemory::load(size_t node, Copy copy, const std::optional<Lanes> &guard) {
  tree type = nodes_[node].type;
  const auto one = [&](int lane) { return load_lane(node, copy, lane, guard); };
  if (Local *local = values_.register_of(nodes_[node]))
    return {builder_.read(*local)};
  if (treatment(node).lanes == Motion::None)
    return {one(0)};
  if (treatment(node).is_one_cell && guard && !guard->is_uniform() &&
      can_mask_accesses(lanes_.type_for(guard->mask_of)))
    return lanes_.select(type, *guard, {load_if(guard->value, node, copy, 0)},
                         {build_zero_cst(type)});
  if (treatment(node).stride && !guard && !is_clipped())
    return {load_strided(node, copy)};
  if (!is_whole(node, guard))
    return lanes_.gather(type, one);
  if (!guard && !is_clipped())
    return {builder_.load(whole_reference(node, copy))};
  const auto [address, alignment, mask] = masked_place(node, copy, guard);
  tree vector = lanes_.type_for(type);
  tree in_other_lanes = build_zero_cst(vector); // As x86's masked loads leave them.
  const Lanes loaded{builder_.emit(
      gimple_build_call_internal(IFN_MASK_LOAD, 4, address, alignment, mask, in_other_lanes),
      vector)};
  return is_clipped() ? lanes_.select(type, real_lanes(node), loaded, {one(shape_.lanes - 1)})
                      : loaded;
}

void TileMemory::store(size_t node, Copy copy, const Lanes &value,
                       const std::optional<Lanes> &guard) {
  tree type = nodes_[node].type;
  if (Local *local = values_.register_of(nodes_[node]))
    return builder_.write(*local, value.value);
  if (tile_.extremes.contains(node) || tile_.totals.contains(node))
    return store_lane(node, copy, 0, value.value);
  const bool is_plain = !guard && !is_clipped();
  const bool is_reversed = is_plain && treatment(node).stride == -1;
  if (!is_whole(node, guard) && !is_reversed) {
    for (int lane = 0; lane < shape_.lanes; ++lane) {
      tree element = lanes_.lane(value, type, lane);
      in_lane(guard, lane, [&] { store_lane(node, copy, lane, element); });
    }
    return;
  }
  has_stored_vector_ = true;
  tree vector = lanes_.spread(value, type);
  if (const int last = shape_.lanes - 1; is_reversed)
    return builder_.store(whole_reference(node, copy, last),
                          builder_.shuffle(vector, vector, [&](int lane) { return last - lane; }));
  if (is_plain)
    return builder_.store(whole_reference(node, copy), vector);
  const auto [address, alignment, mask] = masked_place(node, copy, guard);
  builder_.emit(gimple_build_call_internal(IFN_MASK_STORE, 4, address, alignment, mask, vector),
                void_type_node);
}

std::vector<tree> TileMemory::load_turned(size_t node, Copy copy, int shift) {
  const int first = copy.vector * shape_.lanes;
  std::vector<tree> steps;
  for (int step = 0; step < shape_.steps; ++step) {
    std::vector<tree> pieces;
    for (int lane = step; lane < shape_.lanes; lane += shape_.steps)
      pieces.push_back(builder_.load(piece_reference(
          node, copy, std::clamp(first + lane - shift, 0, shape_.width() - 1) - first)));
    steps.push_back(lanes_.join(pieces));
  }
  lanes_.transpose(steps);
  if (treatment(node).turned < 0)
    std::ranges::reverse(steps);
  return steps;
}

void TileMemory::prefetch(size_t node, Copy copy) {
  constexpr int bytes_ahead = 512;
  tree type = nodes_[node].type;
  const auto ahead =
      static_cast<int>(treatment(node).turned * bytes_ahead / int_size_in_bytes(type));
  for (int lane = 0; lane < shape_.lanes; ++lane)
    builder_.prefetch(reference(node, copy, lane, type, ahead));
}

void TileMemory::store_turned(size_t node, Copy copy, std::vector<tree> steps) {
  has_stored_vector_ = true;
  if (treatment(node).turned < 0)
    std::ranges::reverse(steps);
  lanes_.transpose(steps);
  for (int lane = 0; lane < shape_.lanes; ++lane)
    builder_.store(
        piece_reference(node, copy, lane),
        builder_.lanes(steps[lane % shape_.steps], lane - lane % shape_.steps, shape_.steps));
}

} // namespace ssaopt::poly
