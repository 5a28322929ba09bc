#include "poly/model/swaps.h"

#include "poly/model/atoms.h"
#include "ssaopt/ranges.h"

namespace ssaopt::poly {
namespace {

/// The pointer in memory that `stmt` loads or stores, if its address is fixed.
tree fixed_place(gimple *stmt, Invariants &invariants) {
  if (!gimple_assign_single_p(stmt) || !gimple_vuse(stmt) || gimple_clobber_p(stmt) ||
      !POINTER_TYPE_P(TREE_TYPE(gimple_assign_lhs(stmt))))
    return NULL_TREE;
  tree reference = gimple_vdef(stmt) ? gimple_assign_lhs(stmt) : gimple_assign_rhs1(stmt);
  const auto find_moving = [](tree *part, int *, void *known) {
    return TREE_CODE(*part) == SSA_NAME && static_cast<Invariants *>(known)->of(*part) == Fixed::No
               ? *part
               : NULL_TREE;
  };
  return walk_tree(&reference, find_moving, &invariants, nullptr) ? NULL_TREE : reference;
}

} // namespace

Swaps::Swaps(const Outline &outline, Invariants &invariants, const Locate &locate) {
  for (basic_block block : outline.blocks) {
    const bool runs_once = outline.loop_of(block) == 0 &&
                           dominated_by_p(CDI_DOMINATORS, outline.loops[0].back->src, block);
    for (gimple *stmt : statements(block)) {
      tree reference = fixed_place(stmt, invariants);
      const std::optional<Polynomial> address = reference ? locate(reference, block) : std::nullopt;
      if (!address)
        continue;
      Place &place = places_.try_emplace(*address, Place{nullptr, address}).first->second;
      if (!gimple_vdef(stmt)) {
        seen_[stmt] = place.holds;
        if (runs_once && !place.first_load)
          place.first_load = stmt;
        continue;
      }
      tree value = gimple_assign_rhs1(stmt);
      const auto source =
          TREE_CODE(value) == SSA_NAME ? seen_.find(SSA_NAME_DEF_STMT(value)) : seen_.end();
      place.is_followed &= runs_once;
      place.holds = source != seen_.end() && runs_once ? source->second : std::nullopt;
      stores_.push_back(stmt);
    }
  }
}

std::vector<gimple *> Swaps::cycle_seen_by(gimple *load) const {
  const auto start = seen_.find(load);
  const bool are_all_followed =
      std::ranges::all_of(places_, [](const auto &entry) { return entry.second.is_followed; });
  std::vector<gimple *> cycle;
  for (std::optional<Polynomial> at = start == seen_.end() ? std::nullopt : start->second;
       at && are_all_followed && cycle.size() < longest_rotation;) {
    const Place &place = places_.at(*at);
    if (!place.first_load)
      break;
    cycle.push_back(place.first_load);
    if ((at = place.holds) == start->second)
      return cycle;
  }
  return {};
}

} // namespace ssaopt::poly
