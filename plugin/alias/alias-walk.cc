// Why a walk ends. It enters a virtual PHI once for each location that it brings there. An address
// that moves each time round a loop would bring new ones forever, so after a few the location is
// widened: first to all its later positions, then to the whole object. That bounds the visits to
// each PHI, and between PHIs the walk only climbs the dominator tree.
#include "ssaopt/alias-walk.h"

#include "alias/location.h"
#include "alias/store-index.h"
#include "ssaopt/ranges.h"
#include "support/number-map.h"

namespace ssaopt {
namespace {

edge edge_towards_entry(basic_block block) {
  for (edge e : block->preds)
    if (!dominated_by_p(CDI_DOMINATORS, e->src, block))
      return e;
  return nullptr;
}

/// The memory state in which a pointer was loaded or returned. No earlier store can go through it.
tree state_at_definition(tree root) {
  if (!root || TREE_CODE(root) != SSA_NAME)
    return NULL_TREE;
  gimple *definition = SSA_NAME_DEF_STMT(root);
  return gimple_vdef(definition) ? gimple_vdef(definition) : gimple_vuse(definition);
}

/// Whether one short path back from `load` already ends in a call, at the entry or where its
/// pointer came from, with no exact or covering store on the way. For most loads one does. A single
/// path needs no record of where it has been, and only the stores with the load's own root need a
/// closer look.
bool is_plainly_unknown(gimple *load) {
  constexpr unsigned farthest = 128;
  tree state = gimple_vuse(load);
  if (SSA_NAME_IS_DEFAULT_DEF(state))
    return true;
  tree reference = gimple_assign_rhs1(load);
  tree root = root_of(reference);
  std::optional<Location> location;
  auto_vec<edge, farthest> crossed;
  tree origin = state_at_definition(root);
  const auto is_at_end = [&] { return state == origin || SSA_NAME_IS_DEFAULT_DEF(state); };
  for (unsigned step = 0; step < farthest && !is_at_end(); ++step) {
    gimple *stmt = SSA_NAME_DEF_STMT(state);
    if (is_a<gphi *>(stmt)) {
      edge onward = edge_towards_entry(gimple_bb(stmt));
      if (!onward)
        return false;
      crossed.quick_push(onward);
      if (root && TREE_CODE(root) == SSA_NAME && is_a<gphi *>(SSA_NAME_DEF_STMT(root)) &&
          defining_block(root) == onward->dest) {
        root = root_of(PHI_ARG_DEF_FROM_EDGE(SSA_NAME_DEF_STMT(root), onward));
        origin = state_at_definition(root);
      }
      state = PHI_ARG_DEF_FROM_EDGE(stmt, onward);
      continue;
    }
    state = gimple_vuse(stmt);
    if (is_gimple_assign(stmt)) {
      if (tree other = root ? root_of(gimple_assign_lhs(stmt)) : NULL_TREE; other && other != root)
        continue;
    } else if (!block_write_destination(stmt)) {
      if (is_at_end() || stmt_may_clobber_ref_p(stmt, reference))
        return true;
      continue;
    }
    if (!location)
      location = {Footprint::of_reference(reference)};
    for (edge e : crossed)
      location->follow_address(e);
    crossed.truncate(0);
    if (const std::optional<Definition> definition = location->overlap_with(stmt);
        definition && definition->kind <= Definition::Kind::Covering)
      return false;
  }
  return is_at_end();
}

} // namespace

const char *name_of(Definition::Kind kind) {
  constexpr std::array<const char *, 5> names{"exact", "covering", "partial", "possible",
                                              "live on entry"};
  return names.at(static_cast<size_t>(kind));
}

/// Keeps a StoreIndex whenever the steps taken without one have paid for building it.
class AliasWalker::Classes {
public:
  /// Drops the index if a store has been inserted since it was built.
  void follow_edits() {
    if (!index_)
      return;
    bool stale = false;
    const auto note = [&](unsigned version) {
      stale |= ssa_name(version) && virtual_operand_p(ssa_name(version));
    };
    for (; names_ < num_ssa_names; ++names_)
      note(names_);
    for (; spare_versions_.size() > vec_safe_length(spare_names()); spare_versions_.pop_back())
      note(spare_versions_.back());
    if (stale) {
      index_.reset();
      steps_ = 0;
    }
  }

  const StoreIndex *count_step() {
    constexpr size_t least_steps = 2000;
    constexpr size_t names_per_step = 8;
    if (!index_ && ++steps_ > least_steps + num_ssa_names / names_per_step) {
      index_.emplace(reachable_blocks());
      names_ = num_ssa_names;
      spare_versions_.clear();
      for (tree name : spare_names())
        spare_versions_.push_back(SSA_NAME_VERSION(name));
    }
    return index_ ? &*index_ : nullptr;
  }

  void mark_back_edges() {
    if (!std::exchange(edges_marked_, true))
      blocks_in_flow_order();
  }

private:
  /// Released names that `make_ssa_name` hands out again, last first.
  static vec<tree, va_gc> *&spare_names() { return cfun->gimple_df->free_ssanames; }

  std::vector<basic_block> reachable_blocks() {
    edges_marked_ = true;
    return blocks_in_flow_order();
  }

  std::optional<StoreIndex> index_;
  size_t steps_ = 0;
  unsigned names_ = 0;
  std::vector<unsigned> spare_versions_;
  bool edges_marked_ = false;
};

class AliasWalker::Walk {
public:
  Walk(tree reference, Classes &classes, bool stops_at_unknown)
      : load_(reference), classes_(classes), stops_at_unknown_(stops_at_unknown) {}

  std::optional<Reaching> from(tree state) && {
    result_.root = follow(state, {Footprint::of_reference(load_.reference)});
    if (!pending_.is_empty() && load_.holds_for_one_iteration())
      classes_.mark_back_edges();
    for (size_t merge = 0; merge < pending_.length() && !stopped_; ++merge) {
      const Pending next = pending_[merge];
      for (edge e : gimple_bb(next.phi)->preds)
        if (!stopped_)
          incoming_.safe_push(
              follow(PHI_ARG_DEF_FROM_EDGE(next.phi, e), next.location.across(e, load_)));
    }
    if (stopped_)
      return std::nullopt;
    const Origin *incoming = incoming_.begin();
    result_.merges.reserve(pending_.length());
    for (const Pending &merge : pending_) {
      const Origin *first = std::exchange(incoming, incoming + gimple_phi_num_args(merge.phi));
      result_.merges.push_back({gimple_bb(merge.phi), {first, incoming}});
    }
    return std::move(result_);
  }

private:
  using Origin = Reaching::Origin;

  struct Pending {
    gphi *phi;
    Location location;
  };

  struct Visit {
    Location location;
    Origin origin;
    int earlier; ///< The previous visit to the same state, or -1.
  };

  /// Climbs from `state` to the first definition or PHI.
  Origin follow(tree state, const Location &location) {
    std::optional<StoreIndex::Suspects> suspects;
    auto_vec<tree, 8> forks;
    const Origin origin = [&] {
      basic_block block = nullptr;
      for (;;) {
        state = skip(state, location, suspects);
        if (SSA_NAME_IS_DEFAULT_DEF(state))
          return add({Definition::Kind::LiveOnEntry, nullptr, 0});
        gimple *stmt = SSA_NAME_DEF_STMT(state);
        if (auto *phi = dyn_cast<gphi *>(stmt))
          return merge_at(phi, location);
        if (const std::optional<Definition> definition = location.defined_by(stmt, load_))
          return add(*definition);
        // Paths fork only where blocks end, so only there can another have come before.
        if (std::exchange(block, gimple_bb(stmt)) != block && !pending_.is_empty()) {
          if (const Visit *visit = find_visit(state, location))
            return visit->origin;
          forks.safe_push(state);
        }
        state = gimple_vuse(stmt);
      }
    }();
    for (tree fork : forks)
      remember(fork, location, origin);
    return origin;
  }

  /// Among stores that mostly do concern the load, the index gains nothing, so each try that fails
  /// puts the next one off.
  tree skip(tree state, const Location &location, std::optional<StoreIndex::Suspects> &suspects) {
    constexpr unsigned most_patience = 64;
    const StoreIndex *index = classes_.count_step();
    if (!index || waited_++ < patience_)
      return state;
    if (!suspects)
      index->find_suspects(load_.storage(), location.footprint ? &*location.footprint : nullptr,
                           location.step != 0, suspects.emplace());
    tree earlier = index->skip(state, *suspects);
    patience_ = earlier != state ? patience_ / 2 : std::min(2 * patience_ + 1, most_patience);
    waited_ = 0;
    return earlier;
  }

  Origin add(const Definition &definition) {
    if (stops_at_unknown_ && definition.kind > Definition::Kind::Covering) {
      stopped_ = true;
      return {};
    }
    std::vector<Definition> &all = result_.definitions;
    const auto [first, is_new] = first_definition_.insert(
        definition.stmt ? static_cast<int>(SSA_NAME_VERSION(gimple_vdef(definition.stmt))) : 0);
    if (is_new)
      first = all.size();
    for (unsigned index = first; index < all.size(); ++index)
      if (all[index].stmt == definition.stmt && all[index].kind == definition.kind &&
          all[index].bit_offset == definition.bit_offset)
        return {false, index};
    all.push_back(definition);
    return {false, static_cast<unsigned>(all.size()) - 1};
  }

  int last_visit(tree state) {
    const int *index = last_visit_.find(static_cast<int>(SSA_NAME_VERSION(state)));
    return index ? *index : -1;
  }

  const Visit *find_visit(tree state, const Location &location) {
    for (int i = last_visit(state); i >= 0; i = visits_[i].earlier)
      if (visits_[i].location.includes(location))
        return &visits_[i];
    return nullptr;
  }

  void remember(tree state, const Location &location, Origin origin) {
    visits_.safe_push({location, origin, last_visit(state)});
    last_visit_.insert(static_cast<int>(SSA_NAME_VERSION(state))).first =
        static_cast<int>(visits_.length()) - 1;
  }

  Location widened(tree state, Location location) {
    constexpr int exact_visits = 4;
    constexpr int stepped_visits = 8;
    int count = 0;
    std::int64_t step = location.step;
    for (int i = last_visit(state); i >= 0; i = visits_[i].earlier, ++count) {
      const std::optional<Footprint> &before = visits_[i].location.footprint;
      if (step == 0 && before && location.footprint &&
          before->address.same_terms(location.footprint->address))
        step = location.footprint->first_bit - before->first_bit;
    }
    if (count >= stepped_visits)
      return {std::nullopt, 0, false};
    if (count >= exact_visits && step != 0)
      return {location.footprint, step, false};
    return location;
  }

  Origin merge_at(gphi *phi, const Location &arriving) {
    tree state = gimple_phi_result(phi);
    if (const Visit *visit = find_visit(state, arriving))
      return visit->origin;
    const Location location = widened(state, arriving);
    if (const Visit *visit = find_visit(state, location))
      return visit->origin;
    const Origin origin{true, pending_.length()};
    pending_.safe_push({phi, location});
    remember(state, location, origin);
    return origin;
  }

  LoadedReference load_;
  Classes &classes_;
  Reaching result_;
  bool stops_at_unknown_;
  bool stopped_ = false;
  unsigned patience_ = 0;         ///< Steps between two tries of the index...
  unsigned waited_ = 0;           ///< ...and since the last.
  auto_vec<Pending, 8> pending_;  ///< The merges.
  auto_vec<Origin, 16> incoming_; ///< Theirs, one after another.

  auto_vec<Visit, 8> visits_;
  NumberMap<int> last_visit_;            ///< By SSA version.
  NumberMap<unsigned> first_definition_; ///< By the version of its VDEF.
};

AliasWalker::AliasWalker() : classes_(std::make_unique<Classes>()) {
  calculate_dominance_info(CDI_DOMINATORS);
}

AliasWalker::~AliasWalker() = default;

Reaching AliasWalker::definitions_of(gimple *load) {
  return definitions_of(gimple_assign_rhs1(load), gimple_vuse(load));
}

Reaching AliasWalker::definitions_of(tree reference, tree vuse) {
  classes_->follow_edits();
  return *Walk(reference, *classes_, false).from(vuse);
}

std::optional<Reaching> AliasWalker::known_definitions_of(gimple *load) {
  if (is_plainly_unknown(load))
    return std::nullopt;
  classes_->follow_edits();
  return Walk(gimple_assign_rhs1(load), *classes_, true).from(gimple_vuse(load));
}

} // namespace ssaopt
