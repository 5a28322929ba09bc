#include "poly/model/layout.h"

namespace ssaopt::poly {
namespace {

/// A constant stride starts a new level if it is this many times the largest before it.
constexpr std::int64_t level_ratio = 8;

constexpr std::int64_t widest_element = 16;

struct Stride {
  Monomial monomial;
  std::int64_t coefficient;
};

std::int64_t rounded_quotient(std::int64_t value, std::int64_t divisor) {
  return (value + (value < 0 ? -divisor : divisor) / 2) / divisor;
}

class Delineariser {
public:
  Delineariser(Atoms &atoms, std::vector<Offset> offsets)
      : atoms_(atoms), offsets_(std::move(offsets)) {}

  std::optional<Layout> run(std::vector<isl::map> &maps) {
    for (Offset &offset : offsets_)
      close_remainders(offset.bytes);
    open_diagonal_strides();
    find_strides();
    Layout layout{common_offset(), {}};
    std::vector<std::vector<Polynomial>> all;
    all.reserve(offsets_.size());
    for (const Offset &offset : offsets_)
      all.push_back(split(offset.bytes - layout.offset));
    std::int64_t unit = 0;
    for (size_t i = 0; i < all.size(); ++i)
      unit = std::gcd(std::gcd(unit, offsets_[i].width.content()), all[i][0].content());
    strides_[0].coefficient = unit;

    for (size_t i = 0; i < all.size(); ++i) {
      all[i][0] = all[i][0] / unit;
      const std::optional<Polynomial> width = atoms_.as_affine(offsets_[i].width / unit);
      if (!width || !normalise(all[i], offsets_[i].domain))
        return std::nullopt;
      maps.push_back(cells(all[i], offsets_[i].domain, *width));
    }
    for (size_t level = 0; level < strides_.size(); ++level)
      layout.levels.push_back(
          {Polynomial::of_term(strides_[level].monomial, strides_[level].coefficient),
           range_of(maps, strides_.size() - 1 - level)});
    return layout;
  }

private:
  /// Makes `x - 9 * floor(x / 9)` one atom, or its two terms would seem to have a level each.
  void close_remainders(Polynomial &bytes) {
    std::set<AtomId> used;
    atoms_.collect(bytes, used);
    for (AtomId id : used) {
      const Atom &floor = atoms_[id];
      const Polynomial factor = bytes.factor_of(id);
      if (floor.kind != Atom::Kind::Floor || !floor.varies_in || factor.is_zero() ||
          factor.content() % *floor.right.as_constant() != 0)
        continue;
      const Polynomial stride = factor / -*floor.right.as_constant();
      const Polynomial remainder = floor.left - Polynomial::of_atom(id) * floor.right;
      if (const Polynomial rest = bytes - remainder * stride;
          !(atoms_.varies_in(rest) & floor.varies_in))
        bytes = rest + atoms_.add({Atom::Kind::Whole, outside, NULL_TREE, remainder}) * stride;
    }
  }

  /// `stride` in terms of `row`, if it is a multiple of that and a constant more.
  std::optional<Polynomial> in_rows(AtomId stride, AtomId row) const {
    const auto opened = [&](AtomId id) {
      return atoms_[id].kind == Atom::Kind::Whole ? atoms_[id].left : Polynomial::of_atom(id);
    };
    const Polynomial whole = opened(stride);
    const Polynomial part = opened(row);
    const auto &[monomial, coefficient] = *part.terms().rbegin();
    const std::int64_t multiple = whole.coefficient(monomial) / coefficient;
    const std::optional<std::int64_t> rest = (whole - part * multiple).as_constant();
    return rest ? std::optional(Polynomial::of_atom(row) * multiple + *rest) : std::nullopt;
  }

  /// `a[i * n + i]` may arrive as `a[i * (n + 1)]`, beside accesses whose rows are `n` long.
  void open_diagonal_strides() {
    std::map<AtomId, std::set<const Offset *>> users;
    std::map<AtomId, int> row_uses;
    for (const Offset &offset : offsets_)
      for (const auto &term : offset.bytes.terms())
        if (const Monomial fixed = atoms_.fixed_part(term.first);
            fixed.size() == 1 && fixed != term.first) {
          users[fixed[0]].insert(&offset);
          row_uses[fixed[0]] += popcount_hwi(atoms_.varies_in(offset.bytes)) > 1;
        }
    for (const auto &[stride, own] : users)
      for (const auto &[row, others] : users) {
        const bool are_apart = std::ranges::find_first_of(own, others) == own.end();
        if (are_apart && std::pair(row_uses[row], -row) > std::pair(row_uses[stride], -stride))
          if (const std::optional<Polynomial> opened = in_rows(stride, row))
            for (Offset &offset : offsets_)
              offset.bytes = offset.bytes.substituted(stride, *opened);
      }
  }

  /// Loops along diagonals may have no stride that is exactly a row.
  std::int64_t declared_row_near(std::int64_t stride) const {
    for (const Offset &offset : offsets_)
      for (tree part = offset.reference; part && TREE_CODE(part) == ARRAY_REF;
           part = TREE_OPERAND(part, 0))
        if (const std::int64_t row = int_size_in_bytes(TREE_TYPE(TREE_OPERAND(part, 0)));
            std::abs(row - stride) <= std::min(2 * widest_element, stride / level_ratio))
          return row;
    return stride;
  }

  /// A loop that takes every second row has its stride doubled, but `a[(i + 1) * ld]` beside
  /// `a[i * ld]` shows the real one. A value that bounds a loop may as well be part of a row.
  std::int64_t rows_between(const Monomial &stride) const {
    std::int64_t apart = 0;
    for (const Offset &offset : offsets_) {
      for (const isl::id &parameter : parameters_of(offset.domain))
        if (stride == Monomial{*Atoms::atom_of(parameter)})
          return 0;
      apart = std::gcd(apart, (offset.bytes - offsets_[0].bytes).coefficient(stride));
    }
    return apart;
  }

  void find_strides() {
    std::map<Monomial, std::int64_t> symbolic;
    std::map<std::int64_t, unsigned> constant;
    std::int64_t largest = 1;
    for (const Offset &offset : offsets_) {
      largest = std::max(largest, std::min(offset.width.content(), widest_element));
      for (const auto &[monomial, coefficient] : offset.bytes.terms())
        if (const Monomial fixed = atoms_.fixed_part(monomial); fixed == monomial)
          continue;
        else if (fixed.empty())
          ++constant[std::abs(coefficient)];
        else
          symbolic[fixed] = std::gcd(symbolic[fixed], coefficient);
    }
    strides_.push_back({{}, 1});
    for (auto stride = constant.begin(); stride != constant.end(); ++stride) {
      if (stride->first / level_ratio >= largest) {
        // Of near neighbours, as from a[i][j] and a[i][i], the commonest is the row length.
        const auto commonest =
            std::max_element(stride, constant.upper_bound(stride->first + stride->first / 2),
                             [](const auto &a, const auto &b) { return a.second < b.second; });
        strides_.push_back({{}, declared_row_near(commonest->first)});
      }
      largest = std::max(largest, stride->first);
    }
    for (const auto &[monomial, coefficient] : symbolic)
      strides_.push_back({monomial, std::gcd(coefficient, rows_between(monomial))});
    std::ranges::stable_sort(strides_, [](const Stride &a, const Stride &b) {
      return a.monomial.size() < b.monomial.size();
    });
  }

  /// The symbolic level that a term belongs to, if any.
  std::optional<size_t> level_of(const Monomial &monomial, std::int64_t coefficient) const {
    const Monomial fixed = atoms_.fixed_part(monomial);
    for (size_t level = strides_.size(); !strides_[--level].monomial.empty();) {
      const std::optional<Monomial> rest = quotient(fixed, strides_[level].monomial);
      if (rest && coefficient % strides_[level].coefficient == 0 &&
          (fixed == monomial || rest->empty()))
        return level;
    }
    return std::nullopt;
  }

  /// Run-time terms that every offset has, and that fit no level.
  Polynomial common_offset() const {
    Polynomial common;
    for (const auto &term : offsets_[0].bytes.terms()) {
      const auto has_term = [&](const Offset &offset) {
        return offset.bytes.coefficient(term.first) == term.second;
      };
      if (!term.first.empty() && atoms_.fixed_part(term.first) == term.first &&
          !level_of(term.first, term.second) && std::ranges::all_of(offsets_, has_term))
        common = common + Polynomial::of_term(term.first, term.second);
    }
    return common;
  }

  std::vector<Polynomial> split(const Polynomial &bytes) const {
    std::vector<Polynomial> subscripts(strides_.size());
    for (auto [monomial, coefficient] : bytes.terms()) {
      if (const std::optional<size_t> level = level_of(monomial, coefficient)) {
        const Stride &stride = strides_[*level];
        subscripts[*level] =
            subscripts[*level] + Polynomial::of_term(*quotient(monomial, stride.monomial),
                                                     coefficient / stride.coefficient);
        continue;
      }
      for (size_t level = strides_.size(); level-- > 0;)
        if (const Stride &stride = strides_[level];
            !monomial.empty() && stride.monomial == monomial) {
          subscripts[level] = subscripts[level] + coefficient / stride.coefficient;
          coefficient %= stride.coefficient;
        } else if (stride.monomial.empty()) {
          const std::int64_t steps = rounded_quotient(coefficient, strides_[level].coefficient);
          subscripts[level] = subscripts[level] + Polynomial::of_term(monomial, steps);
          coefficient -= steps * strides_[level].coefficient;
        }
    }
    return subscripts;
  }

  /// Makes the subscripts affine. `a[i][n - 1]` arrives as `a[i + 1][-1]`, so one that is always
  /// negative borrows from the level above.
  bool normalise(std::vector<Polynomial> &subscripts, const isl::set &domain) {
    for (size_t level = 0; level < subscripts.size(); ++level) {
      std::optional<Polynomial> affine = atoms_.as_affine(subscripts[level]);
      if (!affine)
        return false;
      subscripts[level] = *affine;
      if (level + 1 == subscripts.size() || affine->coefficient({}) >= 0)
        continue;
      const Stride &low = strides_[level];
      const Stride &high = strides_[level + 1];
      const std::optional<Monomial> ratio = quotient(high.monomial, low.monomial);
      if (!ratio || high.coefficient % low.coefficient != 0 ||
          !atoms_.to_isl(*affine, domain).ge_set(constant_on(domain, 0)).is_disjoint(domain))
        continue;
      affine = atoms_.as_affine(*affine +
                                Polynomial::of_term(*ratio, high.coefficient / low.coefficient));
      if (affine) {
        subscripts[level] = *affine;
        subscripts[level + 1] = subscripts[level + 1] - 1;
      }
    }
    return true;
  }

  /// Outermost subscript first. An access wider than the unit covers several cells.
  isl::map cells(const std::vector<Polynomial> &subscripts, const isl::set &domain,
                 const Polynomial &width) const {
    std::vector<isl::pw_aff> values;
    for (size_t level = subscripts.size(); level-- > 0;)
      values.push_back(atoms_.to_isl(subscripts[level], domain));
    if (width == 1)
      return tuple_of(domain, values);
    const isl::pw_aff first = values.back();
    values.pop_back();
    const isl::map onward =
        isl::manage(isl_map_lex_le(universe(domain.ctx(), 1).space().release()));
    const isl::pw_aff last = first.add(atoms_.to_isl(width - 1, domain));
    const isl::map covered = tuple_of(domain, {first})
                                 .apply_range(onward)
                                 .intersect(tuple_of(domain, {last}).apply_range(onward.reverse()));
    return concatenated(tuple_of(domain, values), covered);
  }

  static isl::set range_of(const std::vector<isl::map> &maps, size_t dimension) {
    isl::set range = isl::set::empty(universe(maps[0].ctx(), 1).space());
    for (const isl::map &map : maps)
      range = range.unite(values_of(map.range(), dimension)).coalesce();
    return range;
  }

  Atoms &atoms_;
  std::vector<Offset> offsets_;
  std::vector<Stride> strides_; ///< Constant ones first, rising.
};

} // namespace

std::optional<Layout> find_layout(Atoms &atoms, const std::vector<Offset> &offsets,
                                  std::vector<isl::map> &subscripts) {
  return Delineariser(atoms, offsets).run(subscripts);
}

void watch_table(Nest &nest, std::vector<Offset> entries) {
  const AtomId base = *nest.atoms.base_of(entries[0].bytes);
  Array table{nest.atoms.name(base) + "'s rows"};
  table.base = base;
  table.storage = Storage::of_reference(entries[0].reference);
  for (Offset &entry : entries)
    entry = {entry.bytes - Polynomial::of_atom(base), entry.domain, entry.width};
  std::vector<isl::map> ignored;
  const std::optional<Layout> layout = find_layout(nest.atoms, entries, ignored);
  if (!layout)
    refuse(Reason::NotAffine, table.name + " are not chosen by the loop counters alone");
  table.layout = *layout;
  nest.arrays.push_back(table);
}

} // namespace ssaopt::poly
