#include "ssaopt/local.h"

#include "ssa/rewire.h"
#include "ssa/trivial-phis.h"
#include "ssa/value-search.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {

/// The SSA names of one local, by block.
class Local::Versions final : public Sources {
public:
  explicit Versions(tree decl) : decl_(decl), search_(decl, *this) {}
  Versions(const Versions &) = delete;
  Versions &operator=(const Versions &) = delete;
  ~Versions() override { remove_dead_phis(); }

  tree decl() const { return decl_; }

  tree reaching(Point point) {
    was_read_ = true;
    tree version = defined_in_block(point);
    return version ? version : search_.entering(point.block());
  }

  void define(Point point, tree value) {
    tree previous = defined_in_block(point);
    if (!previous && was_read_)
      previous = search_.existing_entering(point.block());
    tree version = make_ssa_name(decl_);
    point.insert(gimple_build_assign(version, value));
    record(version);
    search_.forget();
    if (previous && !has_zero_uses(previous))
      for (tree phi_result : rewire(decl_, {{version, previous}}))
        record(phi_result);
  }

  void move_to_memory();

  tree leaving(basic_block block) override {
    const InBlock *known = by_block_.find(block->index);
    return !known ? NULL_TREE : known->last ? known->last : known->phi;
  }
  const vec<basic_block> *defining_blocks() override { return &blocks_; }
  void created(gphi *phi) override { record(gimple_phi_result(phi)); }

private:
  struct InBlock {
    tree phi;
    tree last;
  };

  /// Splitting or merging blocks moves statements between them, and changes one of these numbers.
  static std::pair<int, int> cfg_shape() {
    return {last_basic_block_for_fn(cfun), n_basic_blocks_for_fn(cfun)};
  }

  void record(tree version) {
    all_.safe_push(version);
    index(version);
  }

  void index(tree version) {
    gimple *definition = SSA_NAME_DEF_STMT(version);
    const auto [entry, is_new] = by_block_.insert(gimple_bb(definition)->index);
    if (is_new)
      blocks_.safe_push(gimple_bb(definition));
    if (is_a<gphi *>(definition))
      entry.phi = version;
    else if (!entry.last || !is_overwritten(definition))
      entry.last = version;
  }

  bool is_overwritten(gimple *definition) const {
    for (gimple *stmt : Sequence<gimple>(definition->next))
      if (version_defined_by(stmt, decl_))
        return true;
    return false;
  }

  void follow_cfg_changes() {
    if (shape_ == cfg_shape())
      return;
    shape_ = cfg_shape();
    search_.forget();
    by_block_.clear();
    blocks_.truncate(0);
    for (tree version : all_)
      if (!SSA_NAME_IN_FREE_LIST(version))
        index(version);
  }

  /// The last definition or PHI above `point` in its own block, or null.
  tree defined_in_block(Point point) {
    follow_cfg_changes();
    const InBlock *known = by_block_.find(point.block()->index);
    if (!known)
      return NULL_TREE;
    if (!known->last || !point.next())
      return leaving(point.block());
    gimple_stmt_iterator iterator = gsi_for_stmt(point.next());
    for (gsi_prev(&iterator); !gsi_end_p(iterator); gsi_prev(&iterator))
      if (tree version = version_defined_by(gsi_stmt(iterator), decl_))
        return version;
    return known->phi;
  }

  bool is_own_phi(gimple *stmt) const {
    return is_a<gphi *>(stmt) && SSA_NAME_VAR(gimple_phi_result(stmt)) == decl_;
  }

  void remove_dead_phis();

  tree decl_;
  auto_vec<tree, 8> all_;
  NumberMap<InBlock> by_block_;
  auto_vec<basic_block, 8> blocks_;
  std::pair<int, int> shape_ = cfg_shape();
  ValueSearch search_;
  bool was_read_ = false;
};

void Local::Versions::remove_dead_phis() {
  const auto is_read = [&](tree version) {
    imm_use_iterator iterator;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, iterator, version)
      if (!is_own_phi(USE_STMT(use)) && !is_gimple_debug(USE_STMT(use)))
        return true;
    return false;
  };
  auto_vec<gphi *, 8> live;
  for (tree version : all_)
    if (gphi *phi = live_phi(version)) {
      gimple_set_visited(phi, is_read(version));
      if (gimple_visited_p(phi))
        live.safe_push(phi);
    }
  while (!live.is_empty()) {
    gphi *phi = live.pop();
    for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i) {
      gphi *feeding = live_phi(gimple_phi_arg_def(phi, i));
      if (feeding && !gimple_visited_p(feeding)) {
        gimple_set_visited(feeding, true);
        live.safe_push(feeding);
      }
    }
  }
  for (tree version : all_)
    if (gphi *phi = live_phi(version); phi && !gimple_visited_p(phi)) {
      gimple_stmt_iterator iterator = gsi_for_stmt(phi);
      remove_phi_node(&iterator, true);
    }
}

void Local::Versions::move_to_memory() {
  TREE_ADDRESSABLE(decl_) = true;
  tree undefined = ssa_default_def(cfun, decl_);
  if (undefined)
    all_.safe_push(undefined);

  MemorySsa memory;
  for (tree version : all_)
    for (use_operand_p use : real_uses(version)) {
      gimple *user = USE_STMT(use);
      if (is_own_phi(user))
        continue;
      tree loaded = make_ssa_name(TREE_TYPE(decl_));
      const Point point =
          is_a<gphi *>(user) ? Point::end_of(reading_block(use)) : Point::before(user);
      memory.stage(point, gimple_build_assign(loaded, decl_)).value();
      SET_USE(use, loaded);
    }
  remove_dead_phis();
  for (tree version : all_) {
    if (SSA_NAME_IN_FREE_LIST(version) || version == undefined)
      continue;
    gimple *write = SSA_NAME_DEF_STMT(version);
    memory.stage(Point::before(write), gimple_build_assign(decl_, gimple_assign_rhs1(write)))
        .value();
    gimple_stmt_iterator iterator = gsi_for_stmt(write);
    gsi_remove(&iterator, true);
    release_ssa_name(version);
  }
  if (undefined) {
    set_ssa_default_def(cfun, decl_, NULL_TREE);
    release_ssa_name(undefined);
  }
  all_.truncate(0);
  memory.commit();
}

Local::Local(tree type, const char *name) {
  tree decl = create_tmp_var_raw(type);
  DECL_NAME(decl) = get_identifier(name);
  DECL_CONTEXT(decl) = current_function_decl;
  DECL_SEEN_IN_BIND_EXPR_P(decl) = true;
  suppress_warning(decl);
  add_local_decl(cfun, decl);
  versions_ = std::make_unique<Versions>(decl);
}

Local::Local(Local &&other) noexcept = default;
Local &Local::operator=(Local &&other) noexcept = default;
Local::~Local() = default;

tree Local::decl() const {
  return versions_->decl();
}

Checked<> Local::write(Point point, tree value) {
  tree type = TREE_TYPE(decl());
  if (!useless_type_conversion_p(type, TREE_TYPE(value)))
    return Refusal{Reason::TypeMismatch, quoted(dump_text(decl())) + " has type " +
                                             quoted(dump_text(type)) + ", not " +
                                             quoted(dump_text(TREE_TYPE(value)))};
  if (is_gimple_reg_type(type) && TREE_CODE(value) != SSA_NAME && !is_gimple_min_invariant(value))
    return Refusal{Reason::InvalidStatement,
                   quoted(dump_text(value)) + " is neither an SSA name nor a constant"};
  if (!is_gimple_reg(decl()))
    return MemorySsa().insert(point, gimple_build_assign(decl(), value));
  versions_->define(point, value);
  return {};
}

tree Local::read(Point point) {
  tree type = TREE_TYPE(decl());
  if (!is_gimple_reg_type(type))
    fail_on({Reason::TypeMismatch, "an SSA name cannot hold the aggregate " +
                                       quoted(dump_text(decl())) + "; load from its decl()"});
  tree copy = make_ssa_name(TYPE_MAIN_VARIANT(type));
  if (is_gimple_reg(decl()))
    point.insert(gimple_build_assign(copy, versions_->reaching(point)));
  else
    MemorySsa().insert(point, gimple_build_assign(copy, decl())).value();
  return copy;
}

tree Local::value_at(Point point) {
  return is_gimple_reg(decl()) ? versions_->reaching(point) : read(point);
}

tree Local::address() {
  if (is_gimple_reg(decl()))
    versions_->move_to_memory();
  TREE_ADDRESSABLE(decl()) = true;
  return build_fold_addr_expr(decl());
}

} // namespace ssaopt
