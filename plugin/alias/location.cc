#include "alias/location.h"

namespace ssaopt {
namespace {

using Kind = Definition::Kind;

tree collect_defined_name(tree *operand, int *descend, void *names) {
  *descend = !TYPE_P(*operand) && !DECL_P(*operand);
  if (TREE_CODE(*operand) == SSA_NAME && !SSA_NAME_IS_DEFAULT_DEF(*operand))
    static_cast<vec<tree> *>(names)->safe_push(*operand);
  return NULL_TREE;
}

/// Whether `read`, moved on by some number of steps, overlaps `written`.
bool ever_overlaps(const Footprint &read, std::int64_t step, const Footprint &written) {
  // The read overlaps when it has moved by more than `least` and less than `most`.
  std::int64_t least = written.first_bit - (read.first_bit + read.bits);
  std::int64_t most = written.first_bit + written.bits - read.first_bit;
  if (step == 0)
    return least < 0 && most > 0;
  if (step < 0) {
    least = -std::exchange(most, -least);
    step = -step;
  }
  const std::int64_t first_move = least < 0 ? 0 : (least / step + 1) * step;
  return first_move < most;
}

Definition classify(const Footprint &read, const Footprint &written, gimple *stmt) {
  const std::int64_t offset = read.first_bit - written.first_bit;
  if (offset < 0 || offset + read.bits > written.bits)
    return {Kind::Partial, stmt, 0};
  return {read.bits == written.bits ? Kind::Exact : Kind::Covering, stmt, offset};
}

bool may_write(gimple *stmt, const Storage &storage) {
  if (const std::optional<Storage> written = Storage::written_by(stmt))
    return may_read_from(storage, *written);
  if (!is_gimple_call(stmt) || !storage.is_private())
    return true;
  return gimple_store_p(stmt) && get_base_address(gimple_call_lhs(stmt)) == storage.decl;
}

} // namespace

LoadedReference::LoadedReference(tree loaded) : reference(loaded), for_oracle() {
  ao_ref_init(&for_oracle, loaded);
}

bool LoadedReference::holds_for_one_iteration() const {
  tree base = reference;
  while (handled_component_p(base))
    base = TREE_OPERAND(base, 0);
  return (TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF) &&
         MR_DEPENDENCE_CLIQUE(base) > 1;
}

bool LoadedReference::survives(edge e) {
  if (!std::exchange(has_names_, true))
    walk_tree(&reference, collect_defined_name, static_cast<vec<tree> *>(&names_), nullptr);
  return !((e->flags & EDGE_DFS_BACK) && holds_for_one_iteration()) &&
         std::ranges::none_of(names_, [&](tree name) { return meets_earlier_value(name, e); });
}

const Storage &LoadedReference::storage() {
  if (!storage_)
    storage_ = Storage::of_reference(reference);
  return *storage_;
}

void Location::follow_address(edge e) {
  if (footprint && !footprint->address.is_kept_across(e))
    footprint = footprint->across(e);
  if (!footprint)
    step = 0;
}

Location Location::across(edge e, LoadedReference &load) const {
  Location moved = *this;
  moved.follow_address(e);
  moved.oracle_applies = oracle_applies && load.survives(e);
  return moved;
}

bool Location::operator==(const Location &other) const {
  if (step != other.step || oracle_applies != other.oracle_applies ||
      footprint.has_value() != other.footprint.has_value())
    return false;
  return !footprint || (footprint->first_bit == other.footprint->first_bit &&
                        footprint->address.same_terms(other.footprint->address));
}

bool Location::includes(const Location &other) const {
  if (*this == other)
    return true;
  if (step == 0 || oracle_applies || !other.footprint || other.step != step ||
      !footprint->address.same_terms(other.footprint->address))
    return false;
  const std::int64_t distance = other.footprint->first_bit - footprint->first_bit;
  return distance % step == 0 && distance / step >= 0;
}

std::optional<Definition> Location::defined_by(gimple *stmt, LoadedReference &load) const {
  if (oracle_applies ? !stmt_may_clobber_ref_p_1(stmt, &load.for_oracle)
                     : !may_write(stmt, load.storage()))
    return std::nullopt;
  return overlap_with(stmt);
}

std::optional<Definition> Location::overlap_with(gimple *stmt) const {
  const Definition possible{Kind::Possible, stmt, 0};
  const std::optional<Footprint> written = footprint ? Footprint::written_by(stmt) : std::nullopt;
  if (!written || !written->address.same_terms(footprint->address))
    return possible;
  if (!ever_overlaps(*footprint, step, *written))
    return std::nullopt;
  // A statement that ends its block may leave it by an exception, before it has written.
  return step != 0 || stmt_ends_bb_p(stmt) ? possible : classify(*footprint, *written, stmt);
}

} // namespace ssaopt
