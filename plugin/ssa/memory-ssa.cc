// Why an edit ends. It creates PHIs only through ValueSearch, which gives a block at most one, with
// all its arguments, and never looks at that block again. It then only removes PHIs. Both steps
// are bounded by the number of join blocks. `created_` holds names rather than PHIs, so a PHI that
// was removed drops out, and one that existed before and took its place is never listed.
#include "ssaopt/memory-ssa.h"

#include "ssa/clone.h"
#include "ssa/rewire.h"
#include "ssa/trivial-phis.h"
#include "ssa/value-search.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

bool is_named(tree operand) {
  return operand && TREE_CODE(operand) == SSA_NAME;
}

/// The state after `last`, if it or something above it in `block` tells.
tree state_after(gimple *last, basic_block block) {
  if (last)
    for (gimple_stmt_iterator at = gsi_for_stmt(last); !gsi_end_p(at); gsi_prev(&at)) {
      if (tree defined = gimple_vdef(gsi_stmt(at)); is_named(defined))
        return defined;
      if (tree used = gimple_vuse(gsi_stmt(at)); is_named(used))
        return used;
    }
  gphi *phi = get_virtual_phi(block);
  return phi ? gimple_phi_result(phi) : NULL_TREE;
}

/// The state on `e`, if the start of its target tells. This ends a search at a branch around loads.
tree state_on(edge e) {
  if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
    return NULL_TREE;
  if (gphi *phi = get_virtual_phi(e->dest))
    return PHI_ARG_DEF_FROM_EDGE(phi, e);
  for (gimple *stmt : statements(e->dest))
    if (is_named(gimple_vuse(stmt)))
      return gimple_vuse(stmt);
  return NULL_TREE;
}

Checked<> check_stays_in_block(gimple *stmt) {
  if (is_a<gphi *>(stmt) || is_a<glabel *>(stmt) || stmt_ends_bb_p(stmt) ||
      (is_gimple_call(stmt) && (gimple_call_flags(stmt) & ECF_RETURNS_TWICE)))
    return Refusal{Reason::InvalidStatement,
                   "the statement on " + line_of(stmt) + " must start or end its block"};
  return {};
}

tree find_bare_register(tree *operand, int *descend, void *) {
  if (TYPE_P(*operand) || TREE_CODE(*operand) == ADDR_EXPR)
    *descend = false;
  return DECL_P(*operand) && is_gimple_reg(*operand) ? *operand : NULL_TREE;
}

Checked<> check_insertable(gimple *stmt) {
  // A copy of a statement still names the original's block.
  if (gimple_bb(stmt) && (stmt->prev != stmt || bb_seq(gimple_bb(stmt)) == stmt))
    return Refusal{Reason::InvalidStatement, "the statement is already in a block"};
  walk_stmt_info info{};
  if (tree bare = walk_gimple_op(stmt, find_bare_register, &info))
    return Refusal{Reason::InvalidStatement,
                   quoted(dump_text(bare)) + " needs an SSA name; read and write it as a Local"};
  if (gimple_assign_single_p(stmt) &&
      !useless_type_conversion_p(TREE_TYPE(gimple_assign_lhs(stmt)),
                                 TREE_TYPE(gimple_assign_rhs1(stmt))))
    return Refusal{Reason::TypeMismatch, "the two sides of the assignment differ in type"};
  return check_stays_in_block(stmt);
}

Checked<> check_normal(int edge_flags) {
  if (edge_flags & EDGE_COMPLEX)
    return Refusal{Reason::AbnormalEdge, "abnormal and exception edges cannot be edited"};
  return {};
}

Checked<> check_new_edge(basic_block from, basic_block to) {
  if (find_edge(from, to))
    return Refusal{Reason::InvalidEdge, "the two blocks are already connected"};
  if (to->index < NUM_FIXED_BLOCKS || bb_has_eh_pred(to))
    return Refusal{Reason::InvalidEdge, "the target cannot be reached by a normal edge"};
  return {};
}

Checked<> check_self_contained(edge entry, const std::vector<basic_block> &blocks) {
  const std::unordered_set<basic_block> members(blocks.begin(), blocks.end());
  size_t entries = 0;
  for (basic_block block : blocks) {
    for (edge e : block->preds)
      if (!members.contains(e->src)) {
        if (block != entry->dest)
          return Refusal{Reason::SeveralEntries, "control enters at several of the blocks"};
        ++entries;
      }
    for (tree name : names_defined_in(block))
      for (use_operand_p use : real_uses(name))
        if (!members.contains(reading_block(use)))
          return Refusal{Reason::InvalidStatement,
                         quoted(dump_text(name)) + " is used beyond the blocks"};
  }
  if (entry->dest != blocks[0] || members.contains(entry->src) || entries < 2)
    return Refusal{Reason::InvalidEdge, "the edge is not one of several into the first block"};
  return {};
}

void invalidate_cfg_analyses() {
  free_dominance_info(CDI_DOMINATORS);
  free_dominance_info(CDI_POST_DOMINATORS);
  if (current_loops)
    loops_state_set(LOOPS_NEED_FIXUP);
}

void simplify_phi_of(basic_block block) {
  if (gphi *phi = get_virtual_phi(block))
    remove_trivial_phis({gimple_phi_result(phi)});
}

} // namespace

/// Reads the state off the statements themselves; any load tells as much as a store.
class MemorySsa::Scan final : public Sources {
public:
  explicit Scan(std::vector<tree> &created) : created_(created), search_(gimple_vop(cfun), *this) {}

  tree after(gimple *last, basic_block block) {
    tree state = state_after(last, block);
    return state ? state : search_.entering(block);
  }

  tree leaving(basic_block block) override {
    if (block == ENTRY_BLOCK_PTR_FOR_FN(cfun))
      return NULL_TREE;
    tree state = state_after(gsi_stmt(gsi_last_bb(block)), block);
    for (edge e : block->succs)
      state = state ? state : state_on(e);
    return state;
  }
  tree at_end(basic_block block) { return search_.leaving(block); }
  void created(gphi *phi) override { created_.push_back(gimple_phi_result(phi)); }

private:
  std::vector<tree> &created_;
  ValueSearch search_;
};

tree MemorySsa::state_at(Point point) {
  created_.clear();
  return Scan(created_).after(point.previous(), point.block());
}

Checked<> MemorySsa::insert(Point point, gimple *stmt) {
  Checked<> staged = stage(point, stmt);
  if (staged)
    commit();
  return staged;
}

Checked<> MemorySsa::stage(Point point, gimple *stmt) {
  Checked<> insertable = check_insertable(stmt);
  if (insertable)
    link(point, stmt);
  return insertable;
}

/// GCC's operand scanner tells whether the statement reads or writes memory, by giving it the
/// bare virtual operand. It also asks for the renaming that `name_staged` makes unnecessary.
void MemorySsa::link(Point point, gimple *stmt) {
  gimple_df &dataflow = *cfun->gimple_df;
  const bool renaming_needed = dataflow.ssa_renaming_needed;
  const bool rename_vops = dataflow.rename_vops;
  if (gimple_has_mem_ops(stmt)) {
    gimple_set_vuse(stmt, NULL_TREE);
    gimple_set_vdef(stmt, NULL_TREE);
    gimple_set_modified(stmt, true);
  }
  point.insert(stmt);
  dataflow.ssa_renaming_needed = renaming_needed;
  dataflow.rename_vops = rename_vops;
  if (gimple_vuse(stmt))
    staged_.push_back(stmt);
}

void MemorySsa::commit() {
  created_.clear();
  name_staged();
}

/// Names every staged statement's VUSE as though it were a load, then adds the VDEFs.
void MemorySsa::name_staged() {
  Scan scan(created_);
  for (gimple *stmt : staged_)
    SET_USE(gimple_vuse_op(stmt), scan.after(stmt, gimple_bb(stmt)));
  std::vector<NewDefinition> stores;
  for (gimple *stmt : staged_)
    if (gimple_vdef(stmt)) {
      gimple_set_vdef(stmt, make_ssa_name(gimple_vop(cfun), stmt));
      stores.push_back({gimple_vdef(stmt), gimple_vuse(stmt)});
    }
  staged_.clear();
  const std::vector<tree> joins = rewire(gimple_vop(cfun), std::move(stores));
  created_.insert(created_.end(), joins.begin(), joins.end());
}

void MemorySsa::unlink(gimple *stmt, bool for_good) {
  created_.clear();
  std::vector<tree> changed;
  if (tree defined = gimple_vdef(stmt)) {
    changed = replace_name(defined, gimple_vuse(stmt));
    gimple_set_vdef(stmt, NULL_TREE);
    release_ssa_name(defined);
  }
  gimple_stmt_iterator at = gsi_for_stmt(stmt);
  gsi_remove(&at, for_good);
  remove_trivial_phis(std::move(changed));
}

Checked<> MemorySsa::remove(gimple *stmt) {
  if (Checked<> removable = check_stays_in_block(stmt); !removable)
    return removable;
  ssa_op_iter iterator;
  tree result;
  FOR_EACH_SSA_TREE_OPERAND (result, stmt, iterator, SSA_OP_DEF)
    if (!has_zero_uses(result))
      return Refusal{Reason::InvalidStatement, quoted(dump_text(result)) + " is still used"};
  unlink(stmt, true);
  release_defs(stmt);
  return {};
}

Checked<> MemorySsa::replace(gimple *stmt, gimple *replacement) {
  for (const Checked<> &check : {check_stays_in_block(stmt), check_insertable(replacement)})
    if (!check)
      return check;
  if (!gimple_has_location(replacement))
    gimple_set_location(replacement, gimple_location(stmt));
  link(Point::before(stmt), replacement);
  unlink(stmt, true);
  name_staged();
  return {};
}

Checked<> MemorySsa::move(gimple *stmt, Point point) {
  Checked<> movable = check_stays_in_block(stmt);
  if (movable && point.next() != stmt) {
    unlink(stmt, false);
    link(point, stmt);
    name_staged();
  }
  return movable;
}

/// Gives `block` a PHI, trivial for now, so that the uses below no longer depend on its edges.
void MemorySsa::open(basic_block block) {
  gphi *phi = get_virtual_phi(block);
  tree previous = phi ? NULL_TREE : Scan(created_).after(nullptr, block);
  phi = get_virtual_phi(block);
  if (!phi) {
    phi = create_phi_node(gimple_vop(cfun), block);
    for (edge e : block->preds)
      add_phi_arg(phi, previous, e, UNKNOWN_LOCATION);
    created_.push_back(gimple_phi_result(phi));
    const std::vector<tree> joins = rewire(gimple_vop(cfun), {{gimple_phi_result(phi), previous}});
    created_.insert(created_.end(), joins.begin(), joins.end());
  }
  open_joins_.push_back(gimple_phi_result(phi));
}

void MemorySsa::open_join(basic_block block) {
  if (open_joins_.empty())
    created_.clear();
  open(block);
}

void MemorySsa::close_joins() {
  Scan scan(created_);
  for (tree result : open_joins_) {
    gphi *phi = live_phi(result);
    for (edge e : gimple_bb(phi)->preds)
      if (!PHI_ARG_DEF_FROM_EDGE(phi, e))
        add_phi_arg(phi, scan.at_end(e->src), e, UNKNOWN_LOCATION);
  }
  remove_trivial_phis(std::exchange(open_joins_, {}));
}

Checked<edge> MemorySsa::add_edge(basic_block from, basic_block to, int flags) {
  for (const Checked<> &check : {check_normal(flags), check_new_edge(from, to)})
    if (!check)
      return check.refusal();
  open_join(to);
  edge added = make_edge(from, to, flags);
  invalidate_cfg_analyses();
  close_joins();
  return added;
}

Checked<> MemorySsa::remove_edge(edge e) {
  Checked<> normal = check_normal(e->flags);
  if (normal) {
    created_.clear();
    basic_block target = e->dest;
    ::remove_edge(e);
    invalidate_cfg_analyses();
    simplify_phi_of(target);
  }
  return normal;
}

Checked<edge> MemorySsa::redirect_edge(edge e, basic_block to) {
  for (const Checked<> &check : {check_normal(e->flags), check_new_edge(e->src, to)})
    if (!check)
      return check.refusal();
  if (e->dest == EXIT_BLOCK_PTR_FOR_FN(cfun))
    return Refusal{Reason::InvalidEdge, "a return cannot be redirected"};
  basic_block old_target = e->dest;
  open_join(to);
  redirect_edge_and_branch(e, to);
  redirect_edge_var_map_clear(e);
  invalidate_cfg_analyses();
  close_joins();
  simplify_phi_of(old_target);
  return e;
}

Checked<Clone> MemorySsa::clone(edge entry, const std::vector<basic_block> &blocks) {
  for (const Checked<> &check :
       {check_normal(entry->flags), check_clonable(blocks), check_self_contained(entry, blocks)})
    if (!check)
      return check.refusal();
  const std::unordered_set<basic_block> members(blocks.begin(), blocks.end());
  created_.clear();
  open(blocks[0]);
  for (basic_block block : blocks)
    for (edge e : block->succs)
      if (!members.contains(e->dest) && e->dest->index != EXIT_BLOCK)
        open(e->dest);
  free_dominance_info(CDI_DOMINATORS);
  Clone copy = clone_blocks(blocks, entry, entry);
  invalidate_cfg_analyses();
  for (basic_block block : copy.blocks)
    if (gphi *phi = get_virtual_phi(block)) {
      created_.push_back(gimple_phi_result(phi));
      open_joins_.push_back(gimple_phi_result(phi));
    }
  close_joins();
  return copy;
}

std::vector<gphi *> MemorySsa::inserted_phis() const {
  std::vector<gphi *> alive;
  for (tree result : created_)
    if (gphi *phi = live_phi(result))
      alive.push_back(phi);
  return alive;
}

} // namespace ssaopt
