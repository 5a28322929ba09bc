#include "poly/model/packed-rows.h"

namespace ssaopt::poly {
namespace {

class Unpacker {
public:
  Unpacker(Atoms &atoms, const isl::set &context, RowEnds ends, std::int64_t unit)
      : atoms_(atoms), context_(context), gap_(ends == RowEnds::Apart ? 1 : 0), unit_(unit),
        cells_(isl::set::empty(universe(context.ctx(), 2).space())) {}

  /// Finds the row and column of an access that fit those of the accesses before. The first one
  /// settles where the rows start.
  std::optional<isl::map> add(const Offset &access) {
    const Polynomial bytes = atoms_.expanded(access.bytes);
    const std::optional<AtomId> triangle = triangle_in(bytes - offset_);
    const Polynomial number = triangle ? atoms_[*triangle].left : 0;
    const bool is_first = bend_ == 0;
    if (is_first && (!triangle || !atoms_.varies_in(number)))
      return std::nullopt;
    for (int shift : {0, -1, 1, -2, 2})
      for (int sign : {1, -1}) {
        const Polynomial row = number * sign + shift;
        if (is_first)
          start_rows(bytes, *triangle, sign);
        if (std::optional<isl::map> cells = place(access, row, bytes))
          return cells;
      }
    return std::nullopt;
  }

  /// Nothing if a row between the first and the last is left out, as its length is then unknown.
  std::optional<Layout> layout() const {
    const isl::set rows = values_of(cells_, 0);
    const isl::set next = tuple_of(rows, {dimension_on(rows, 0).add_constant(1)})
                              .intersect_domain(rows.subtract(rows.lexmax()))
                              .range();
    if (!next.is_subset(rows))
      return std::nullopt;
    return Layout{offset_,
                  {{unit_, values_of(cells_, 1)}},
                  Packing{bend_, stride_, cells_.lexmin(), cells_.lexmax()}};
  }

private:
  /// One that varies, if there is such a one.
  std::optional<AtomId> triangle_in(const Polynomial &bytes) const {
    std::optional<AtomId> found;
    for (const auto &[monomial, coefficient] : bytes.terms())
      if (monomial.size() == 1 && atoms_[monomial[0]].kind == Atom::Kind::Triangle &&
          (!found || atoms_[monomial[0]].varies_in))
        found = monomial[0];
    return found;
  }

  void start_rows(const Polynomial &bytes, AtomId triangle, int sign) {
    const Polynomial number = atoms_[triangle].left;
    bend_ = bytes.coefficient({triangle});
    const Polynomial rest = bytes - atoms_.triangle(number * sign) * bend_;
    stride_ = rest.factor_of(number.terms().begin()->first[0]) * sign;
    offset_ = 0;
    for (const auto &[monomial, coefficient] : rest.terms())
      if (const Polynomial term = Polynomial::of_term(monomial, coefficient);
          !atoms_.varies_in(term))
        offset_ = offset_ + term;
  }

  std::optional<Polynomial> in_units(const Polynomial &bytes) {
    return bytes.content() % unit_ == 0 ? atoms_.as_affine(bytes / unit_) : std::nullopt;
  }

  std::optional<isl::map> place(const Offset &access, const Polynomial &row,
                                const Polynomial &bytes) {
    const std::optional<Polynomial> column =
        in_units(atoms_.expanded(bytes - offset_ - atoms_.triangle(row) * bend_ - stride_ * row));
    const std::optional<Polynomial> bend = in_units(bend_);
    const std::optional<Polynomial> stride = in_units(stride_);
    if (!column || !bend || !stride || atoms_.varies_in(*stride) || !atoms_.as_affine(row))
      return std::nullopt;
    isl::map cells = tuple_of(
        access.domain, {atoms_.to_isl(row, access.domain), atoms_.to_isl(*column, access.domain)});
    const isl::set all = cells_.unite(cells.range().intersect_params(context_)).coalesce();
    if (!ascends(all, *bend, *stride))
      return std::nullopt;
    cells_ = all;
    return cells;
  }

  /// Whether the cells of each row lie before those of the next.
  bool ascends(const isl::set &cells, const Polynomial &bend, const Polynomial &stride) const {
    const isl::set pairs = cells.product(cells).flatten();
    const isl::pw_aff next_row = dimension_on(pairs, 2);
    const isl::pw_aff distance =
        next_row.mul(atoms_.to_isl(bend, pairs)).add(atoms_.to_isl(stride, pairs));
    return pairs.intersect(next_row.eq_set(dimension_on(pairs, 0).add_constant(1)))
        .is_subset(
            dimension_on(pairs, 1).add_constant(gap_).le_set(dimension_on(pairs, 3).add(distance)));
  }

  Atoms &atoms_;
  const isl::set &context_;
  long gap_;
  std::int64_t unit_;
  isl::set cells_;
  Polynomial offset_;
  std::int64_t bend_ = 0;
  Polynomial stride_;
};

} // namespace

std::optional<Layout> find_packed_layout(Atoms &atoms, const std::vector<Offset> &offsets,
                                         const isl::set &context, RowEnds ends,
                                         std::vector<isl::map> &subscripts) {
  const std::optional<std::int64_t> unit = offsets[0].width.as_constant();
  if (!unit || std::ranges::any_of(offsets, [&](const Offset &own) { return own.width != *unit; }))
    return std::nullopt;
  // An access that covers whole rows leaves the least doubt about where they end.
  auto order = std::views::iota(size_t{0}, offsets.size()) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(order, std::greater(), [&](size_t index) {
    return popcount_hwi(atoms.varies_in(offsets[index].bytes));
  });
  Unpacker unpacker(atoms, context, ends, *unit);
  subscripts.resize(offsets.size());
  for (size_t index : order)
    if (const std::optional<isl::map> cells = unpacker.add(offsets[index]))
      subscripts[index] = *cells;
    else
      return std::nullopt;
  return unpacker.layout();
}

} // namespace ssaopt::poly
