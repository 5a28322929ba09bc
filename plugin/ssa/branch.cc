#include "ssa/branch.h"

namespace ssaopt {

Point rest_of(Point point, edge split) {
  return point.next() ? point : Point::start_of(split->dest);
}

edge split_at(Point point) {
  gimple *last_kept = point.previous();
  return last_kept ? split_block(point.block(), last_kept)
                   : split_block_after_labels(point.block());
}

basic_block new_block(basic_block after, class loop *loop, profile_count count) {
  basic_block block = create_empty_bb(after);
  block->count = count;
  if (loop)
    add_bb_to_loop(block, loop);
  return block;
}

edge add_false_arm(edge e, tree condition, basic_block otherwise, profile_probability likelihood) {
  Point::end_of(e->src).insert(gimple_build_cond(
      NE_EXPR, condition, build_zero_cst(TREE_TYPE(condition)), NULL_TREE, NULL_TREE));
  e->flags = (e->flags & ~EDGE_FALLTHRU) | EDGE_TRUE_VALUE;
  e->probability = likelihood;
  edge other = make_edge(e->src, otherwise, EDGE_FALSE_VALUE);
  other->probability = likelihood.invert();
  return other;
}

Branch add_branch(Point point, tree condition, profile_probability likelihood) {
  edge onward = split_at(point);
  const Point after = rest_of(point, onward);
  basic_block test = onward->src;
  basic_block join = onward->dest;
  basic_block then = split_edge(onward);
  basic_block otherwise = new_block(then, test->loop_father, test->count);
  otherwise->count =
      add_false_arm(single_pred_edge(then), condition, otherwise, likelihood)->count();
  then->count = single_pred_edge(then)->count();
  make_single_succ_edge(otherwise, join, EDGE_FALLTHRU);
  if (dom_info_available_p(CDI_DOMINATORS)) {
    set_immediate_dominator(CDI_DOMINATORS, otherwise, test);
    set_immediate_dominator(CDI_DOMINATORS, join, test);
  }
  return {Point::end_of(then), Point::end_of(otherwise), after};
}

DoLoop add_loop_at(Point point, unsigned expected_iterations) {
  edge onward = split_at(point);
  const Point after = rest_of(point, onward);
  basic_block preheader = onward->src;
  basic_block header = split_edge(onward);
  const profile_probability stop =
      profile_probability::guessed_always().apply_scale(1, expected_iterations);
  header->count = preheader->count.apply_scale(expected_iterations, 1);

  class loop *loop = alloc_loop();
  place_new_loop(cfun, loop);
  flow_loop_tree_node_add(preheader->loop_father, loop);
  remove_bb_from_loops(header);
  add_bb_to_loop(header, loop);
  loop->header = header;
  loop->latch = new_block(header, loop, header->count.apply_probability(stop.invert()));
  loop->finite_p = true;

  edge exit = single_succ_edge(header);
  edge repeat = add_false_arm(exit, boolean_true_node, loop->latch, stop);
  exit->flags ^= EDGE_TRUE_VALUE | EDGE_FALSE_VALUE;
  repeat->flags ^= EDGE_TRUE_VALUE | EDGE_FALSE_VALUE;
  make_single_succ_edge(loop->latch, header, EDGE_FALLTHRU);
  if (dom_info_available_p(CDI_DOMINATORS))
    set_immediate_dominator(CDI_DOMINATORS, loop->latch, header);
  auto *test = as_a<gcond *>(gsi_stmt(gsi_last_bb(header)));
  return {loop, Point::end_of(preheader), Point::before(test), test, after};
}

} // namespace ssaopt
