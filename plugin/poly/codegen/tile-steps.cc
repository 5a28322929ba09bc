#include "poly/codegen/tile-steps.h"

namespace ssaopt::poly {

void TileSteps::start() {
  for (size_t node = 0; node < nodes_.size(); ++node)
    if (treatment(node).echo && treatment(node).echo->age > 0)
      start_echo(node);
}

/// A read starts with what memory holds for its first steps.
void TileSteps::start_echo(size_t node) {
  const Echo &echo = *treatment(node).echo;
  const auto enqueue = [&](int vector, tree value) {
    builder_.write(waiting_[{node, vector}].emplace_back(TREE_TYPE(value), "echo"), value);
  };
  for (int vector = 0; treatment(node).turned && vector < shape_.vectors; ++vector) {
    const std::vector<tree> steps = memory_.load_turned(node, {0, vector}, echo.shift);
    for (int step = 0; step < echo.age; ++step)
      enqueue(vector, steps[step]);
  }
  for (int step = 0; treatment(node).is_relayed && step < echo.age; ++step) {
    const std::vector<tree> vectors =
        nodes_[node].kind == Node::Kind::Read
            ? memory_.load_lanes(node, step, echo.shift)
            : std::vector(shape_.vectors, build_zero_cst(lanes_.type_for(nodes_[node].type)));
    for (int vector = 0; vector < shape_.vectors; ++vector)
      enqueue(vector, vectors[vector]);
  }
}

/// What the source of a node's echo had in hand, the echo's age before `copy.step`.
tree TileSteps::unshifted_echo(size_t node, Copy copy) {
  const Echo &echo = *treatment(node).echo;
  return copy.step < echo.age ? builder_.read(waiting_.at({node, copy.vector})[copy.step])
                              : in_hand_.at({echo.source, copy.vector})[copy.step - echo.age];
}

tree TileSteps::echo(size_t node, Copy copy) {
  const int shift = treatment(node).echo->shift;
  tree own = unshifted_echo(node, copy);
  if (shift == 0)
    return own;
  const Copy next{copy.row, copy.vector + shift, copy.step};
  tree beside =
      next.vector >= 0 && next.vector < shape_.vectors
          ? unshifted_echo(node, next)
          : lanes_.spread({memory_.load_lane(node, copy, shift < 0 ? 0 : shape_.lanes - 1)},
                          nodes_[node].type);
  return shift < 0 ? builder_.shuffle(
                         beside, own, [&](int lane) { return shape_.lanes + lane - 1; })
                   : builder_.shuffle(own, beside, [](int lane) { return lane + 1; });
}

Lanes TileSteps::read(size_t node, Copy copy) {
  std::vector<tree> &steps = in_hand_[{node, copy.vector}];
  if (treatment(node).echo)
    steps.push_back(echo(node, copy));
  else if (copy.step == 0)
    steps = memory_.load_turned(node, copy);
  return {steps[copy.step]};
}

void TileSteps::write(size_t node, Copy copy, const Lanes &value) {
  in_hand_[{node, copy.vector}].push_back(lanes_.spread(value, nodes_[node].type));
}

void TileSteps::store_last_lanes(size_t node, int step) {
  const Copy last{0, shape_.vectors - 1, step};
  const Lanes value{in_hand_.at({node, last.vector})[step]};
  for (int lane = shape_.lanes - treatment(node).stored_lanes; lane < shape_.lanes; ++lane)
    memory_.store_lane(node, last, lane, lanes_.lane(value, nodes_[node].type, lane));
}

void TileSteps::end_turn() {
  for (size_t node = 0; node < nodes_.size(); ++node) {
    const Treatment &own = treatment(node);
    for (int step = 0; own.stored_lanes && step < shape_.steps; ++step)
      store_last_lanes(node, step);
    for (int vector = 0; vector < shape_.vectors; ++vector) {
      if (own.prefetched)
        memory_.prefetch(node, {0, vector});
      if (own.turned && nodes_[node].kind == Node::Kind::Write)
        memory_.store_turned(node, {0, vector}, in_hand_.at({node, vector}));
      for (int step = 0; own.echo && step < own.echo->age; ++step)
        builder_.write(waiting_.at({node, vector})[step],
                       unshifted_echo(node, {0, vector, shape_.steps + step}));
    }
  }
}

void TileSteps::finish() {
  for (size_t node = 0; node < nodes_.size(); ++node) {
    if (!treatment(node).stored_lanes)
      continue;
    const int age = treatment(node).echo->age;
    values_.assign(tile_.counter, values_.number(tile_.range.last + (1 - age)));
    for (int step = 0; step < age; ++step) {
      std::vector<tree> vectors;
      vectors.reserve(shape_.vectors);
      for (int vector = 0; vector < shape_.vectors; ++vector)
        vectors.push_back(unshifted_echo(node, {0, vector, step}));
      memory_.store_lanes(node, step, vectors);
    }
  }
}

} // namespace ssaopt::poly
