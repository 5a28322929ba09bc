#include "ssaopt/point.h"

#include "ssa/merge-edges.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

/// Whether abnormal edges resume at `stmt`, which must then stay first in its block.
bool is_resumed(gimple *stmt) {
  return is_gimple_call(stmt) && (gimple_call_flags(stmt) & ECF_RETURNS_TWICE) &&
         bb_has_abnormal_pred(gimple_bb(stmt));
}

std::vector<edge> normal_edges(vec<edge, va_gc> *edges) {
  std::vector<edge> normal;
  for (edge e : edges)
    if (!(e->flags & (EDGE_COMPLEX | EDGE_FAKE)))
      normal.push_back(e);
  return normal;
}

} // namespace

Point Point::before(gimple *stmt) {
  basic_block block = gimple_bb(stmt);
  if (is_a<gphi *>(stmt) || is_a<glabel *>(stmt))
    return start_of(block);
  if (!is_resumed(stmt))
    return {block, stmt};
  const std::vector<edge> entries = normal_edges(block->preds);
  if (entries.empty())
    return {block, stmt};
  return *on(entries.size() == 1 ? entries[0] : merge_edges(entries));
}

Checked<Point> Point::after(gimple *stmt) {
  basic_block block = gimple_bb(stmt);
  if (is_a<gphi *>(stmt) || is_a<glabel *>(stmt))
    return start_of(block);
  if (!stmt_ends_bb_p(stmt))
    return Point(block, stmt->next);
  const std::vector<edge> onward = normal_edges(block->succs);
  if (onward.size() != 1 || is_a<greturn *>(stmt))
    return Refusal{Reason::NoContinuation,
                   "no single place follows the statement on " + line_of(stmt)};
  return on(onward[0]);
}

Point Point::start_of(basic_block block) {
  if (block == ENTRY_BLOCK_PTR_FOR_FN(cfun))
    return *on(single_succ_edge(block));
  gimple *first = gsi_stmt(gsi_start_nondebug_after_labels_bb(block));
  if (first && is_resumed(first))
    return before(first);
  return {block, gsi_stmt(gsi_after_labels(block))};
}

Point Point::end_of(basic_block block) {
  if (block == ENTRY_BLOCK_PTR_FOR_FN(cfun))
    return start_of(block);
  gimple *last = final_statement(block);
  return last && stmt_ends_bb_p(last) ? before(last) : Point(block, nullptr);
}

Checked<Point> Point::on(edge e) {
  if (e->flags & EDGE_ABNORMAL)
    return Refusal{Reason::AbnormalEdge, "no code can be placed on an abnormal edge"};
  if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
    return end_of(e->src);
  if (e->src != ENTRY_BLOCK_PTR_FOR_FN(cfun) && single_succ_p(e->src)) {
    gimple *last = final_statement(e->src);
    if (!last || !stmt_ends_bb_p(last))
      return Point(e->src, nullptr);
  }
  if (single_pred_p(e->dest) && !phi_nodes(e->dest))
    return start_of(e->dest);
  return Point(split_edge(e), nullptr);
}

gimple *Point::previous() const {
  if (!next_)
    return gsi_stmt(gsi_last_bb(block_));
  gimple_stmt_iterator iterator = gsi_for_stmt(next_);
  gsi_prev(&iterator);
  return gsi_stmt(iterator);
}

void Point::insert(gimple *stmt) const {
  gimple_seq sequence = nullptr;
  gimple_seq_add_stmt_without_update(&sequence, stmt);
  insert_all(sequence);
}

void Point::insert_all(gimple_seq sequence) const {
  if (next_) {
    gimple_stmt_iterator iterator = gsi_for_stmt(next_);
    gsi_insert_seq_before(&iterator, sequence, GSI_SAME_STMT);
  } else {
    gimple_stmt_iterator iterator = gsi_last_bb(block_);
    gsi_insert_seq_after(&iterator, sequence, GSI_NEW_STMT);
  }
}

} // namespace ssaopt
