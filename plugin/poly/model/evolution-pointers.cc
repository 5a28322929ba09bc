// The part of Evolution that follows pointers that take turns, and the lengths of rows.
#include "poly/model/evolution.h"

namespace ssaopt::poly {

using AtomKind = Atom::Kind;

/// The first of `cycle` in an iteration of `loop`. Each member takes its next value from the one
/// after it.
Evolution::Result Evolution::of_rotation(LoopId loop, const std::vector<gimple *> &cycle,
                                         const std::function<Result(gimple *)> &start_of) {
  const auto period = static_cast<std::int64_t>(cycle.size());
  const auto place_of = [&](const Rotation &rotation) {
    return std::ranges::find(cycle, rotation.members[0]) - cycle.begin();
  };
  auto rotation = std::ranges::find_if(
      rotations_, [&](const Rotation &known) { return place_of(known) < period; });
  if (rotation == rotations_.end()) {
    std::vector<Polynomial> pointers;
    for (gimple *member : cycle) {
      const Result start = start_of(member);
      if (!start || atoms_.varies_in(start->value) || !atoms_.base_of(start->value))
        return std::nullopt;
      pointers.push_back(accept(*start));
    }
    tree table = create_tmp_var_raw(build_array_type_nelts(ptr_type_node, period));
    DECL_NAME(table) = get_identifier(atoms_.name(*atoms_.base_of(pointers[0])).c_str());
    DECL_ARTIFICIAL(table) = false;
    const AtomId address = *atoms_.base_of(opaque(build_fold_addr_expr(table)).value);
    rotation = rotations_.insert(rotations_.end(), {cycle, address, std::move(pointers)});
  }
  const Polynomial turn =
      Polynomial::of_atom(loop) - first_counter(loop) + (period - place_of(*rotation)) % period;
  const Polynomial entry =
      Polynomial::of_atom(rotation->table) +
      (turn - floor_of(turn, period) * period) * int_size_in_bytes(ptr_type_node);
  tree reference = build2(MEM_REF, ptr_type_node, atoms_[rotation->table].value,
                          build_zero_cst(build_pointer_type(ptr_type_node)));
  return Form{atoms_.add({AtomKind::Row, outside, reference, entry}), true};
}

Evolution::Result Evolution::of_swapped(gimple *load) {
  if (!std::exchange(has_sought_swaps_, true))
    swaps_.emplace(outline_, invariants_, [&](tree reference, basic_block block) {
      const std::optional<Polynomial> place = address(reference, block);
      return place && atoms_.base_of(*place) ? place : std::nullopt;
    });
  const std::vector<gimple *> cycle =
      swaps_ ? swaps_->cycle_seen_by(load) : std::vector<gimple *>();
  if (cycle.size() < 2)
    return std::nullopt;
  // Ahead of the nest, each of those loads gives what its place starts with.
  return of_rotation(0, cycle, [&](gimple *first) { return opaque(gimple_assign_lhs(first)); });
}

std::vector<gimple *> Evolution::swapping_stores() const {
  const auto is_in_memory = [](const Rotation &own) { return !is_a<gphi *>(own.members[0]); };
  return std::ranges::any_of(rotations_, is_in_memory) ? swaps_->stores() : std::vector<gimple *>();
}

/// `value`, with the distance between two pointers in one entry of a table taken to be fixed.
Polynomial Evolution::with_even_rows(const Polynomial &value, basic_block where) {
  std::vector<std::pair<AtomId, std::int64_t>> rows;
  for (const auto &[monomial, coefficient] : value.terms())
    if (monomial.size() == 1 && atoms_[monomial[0]].kind == AtomKind::Row)
      rows.emplace_back(monomial[0], coefficient);
  if (rows.size() != 2 || rows[0].second != -rows[1].second || !outline_.contains(where))
    return value;
  const std::optional<std::int64_t> gap =
      (atoms_[rows[0].first].left - atoms_[rows[1].first].left).as_constant();
  if (!gap)
    return value;
  const auto [end, factor] = rows[*gap > 0 ? 0 : 1];
  const AtomId start = rows[*gap > 0 ? 1 : 0].first;
  const Polynomial &entry = atoms_[end].left;
  const LoopId loop = exact_log2(atoms_.varies_in(entry));
  if (loop < 0 || !outline_.encloses(loop, outline_.loop_of(where)) ||
      atoms_.varies_in(entry.substituted(loop, 0)) || !atoms_.base_of(entry))
    return value;

  const Polynomial bytes = Polynomial::of_atom(end) - Polynomial::of_atom(start);
  const auto known =
      std::ranges::find_if(widths_, [&](const Width &width) { return width.bytes == bytes; });
  const Width width{known != widths_.end() ? known->atom : atoms_.add_stand_in("row_bytes"), bytes,
                    loop, where};
  if (std::ranges::none_of(widths_, [&](const Width &other) {
        return other.atom == width.atom && dominated_by_p(CDI_DOMINATORS, where, other.where);
      }))
    widths_.push_back(width);
  return value + (Polynomial::of_atom(width.atom) - bytes) * factor;
}

} // namespace ssaopt::poly
