#include "poly/model/layout.h"

#include "support/source-text.h"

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
  Delineariser(Atoms &atoms, const std::vector<Offset> &offsets)
      : atoms_(atoms), offsets_(offsets) {}

  std::optional<Layout> run(std::vector<isl::map> &maps) {
    find_strides();
    Layout layout{common_offset(), {}};
    std::vector<std::vector<Polynomial>> all;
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
  Monomial fixed_part(const Monomial &monomial) const {
    Monomial fixed;
    std::copy_if(monomial.begin(), monomial.end(), std::back_inserter(fixed),
                 [&](AtomId id) { return !atoms_[id].varies_in; });
    return fixed;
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

  void find_strides() {
    std::map<Monomial, std::int64_t> symbolic;
    std::map<std::int64_t, unsigned> constant;
    std::int64_t largest = 1;
    for (const Offset &offset : offsets_) {
      largest = std::max(largest, std::min(offset.width.content(), widest_element));
      for (const auto &[monomial, coefficient] : offset.bytes.terms())
        if (const Monomial fixed = fixed_part(monomial); fixed == monomial)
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
      strides_.push_back({monomial, coefficient});
    std::stable_sort(strides_.begin(), strides_.end(), [](const Stride &a, const Stride &b) {
      return a.monomial.size() < b.monomial.size();
    });
  }

  /// The symbolic level that a term belongs to, if any.
  std::optional<size_t> level_of(const Monomial &monomial, std::int64_t coefficient) const {
    const Monomial fixed = fixed_part(monomial);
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
      if (!term.first.empty() && fixed_part(term.first) == term.first &&
          !level_of(term.first, term.second) &&
          std::all_of(offsets_.begin(), offsets_.end(), has_term))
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
        if (strides_[level].monomial.empty()) {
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
  const std::vector<Offset> &offsets_;
  std::vector<Stride> strides_; ///< Constant ones first, rising.
};

/// Describes the table that `accesses` find their rows in, and returns each one's row.
std::vector<isl::map> lay_out_rows(Nest &nest, int index, const std::vector<Node *> &accesses) {
  Atoms &atoms = nest.atoms;
  const AtomId example = *atoms.base_of(accesses[0]->polynomial);
  const Polynomial base = Polynomial::of_atom(nest.arrays[index].base);
  const std::int64_t width = int_size_in_bytes(TREE_TYPE(atoms[example].value));
  std::vector<Offset> entries;
  std::int64_t stride = 0;
  const std::int64_t first = (atoms[example].left - base).coefficient({});
  for (const Node *access : accesses) {
    entries.push_back(
        {atoms[*atoms.base_of(access->polynomial)].left - base, access->cells->domain(), width});
    stride = std::gcd(stride, (entries.back().bytes - first).content());
  }

  std::vector<isl::map> rows;
  isl::set used = isl::set::empty(universe(nest.context.ctx(), 1).space());
  isl::set certain = used;
  for (size_t i = 0; i < entries.size(); ++i) {
    const std::optional<Polynomial> row = atoms.as_affine((entries[i].bytes - first) / stride);
    if (!row)
      refuse(Reason::NotAffine, "the rows of " + quoted(nest.arrays[index].name) +
                                    " are not chosen by the loop counters alone");
    rows.push_back(tuple_of(entries[i].domain, {atoms.to_isl(*row, entries[i].domain)}));
    used = used.unite(rows.back().range()).coalesce();
    if (accesses[i]->guard == Node::none)
      certain = certain.unite(rows.back().range());
  }
  // The guard loads every entry from the first that is used to the last.
  const isl::map up = isl::manage(isl_map_lex_le(used.space().release()));
  const isl::set unsafe = used.apply(up).intersect(used.apply(up.reverse())).subtract(certain);
  nest.context = nest.context.subtract(unsafe.params()).coalesce();
  nest.arrays[index].table = RowTable{example, first, stride, used};

  Array table{nest.arrays[index].name + "'s rows"};
  table.base = nest.arrays[index].base;
  table.storage = Storage::of_reference(atoms[example].value);
  std::vector<isl::map> ignored;
  table.layout = *find_layout(atoms, entries, ignored);
  nest.arrays.push_back(table);
  return rows;
}

void lay_out(Nest &nest, int index, const std::vector<Node *> &accesses) {
  std::vector<Offset> offsets;
  offsets.reserve(accesses.size());
  for (const Node *access : accesses)
    offsets.push_back(
        {access->polynomial - Polynomial::of_atom(*nest.atoms.base_of(access->polynomial)),
         access->cells->domain(), access->length.value_or(int_size_in_bytes(access->type)),
         access->value});
  std::vector<isl::map> cells;
  const std::optional<Layout> layout = find_layout(nest.atoms, offsets, cells);
  if (!layout)
    refuse(Reason::NotAffine, "a subscript of " + quoted(nest.arrays[index].name) + " near " +
                                  line_of(accesses[0]->source) +
                                  " is not linear in the loop counters");
  nest.arrays[index].layout = *layout;
  if (nest.atoms[*nest.atoms.base_of(accesses[0]->polynomial)].kind == Atom::Kind::Row) {
    const std::vector<isl::map> rows = lay_out_rows(nest, index, accesses);
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = concatenated(rows[i], cells[i]);
  }
  for (size_t i = 0; i < cells.size(); ++i)
    accesses[i]->cells = cells[i].set_range_tuple(array_id(nest, index));
}

/// The run-time values in the nest's bounds and strides.
std::set<AtomId> sizes_of(const Nest &nest) {
  std::set<AtomId> sizes;
  for (const Statement &statement : nest.statements) {
    for (const isl::id &parameter :
         parameters_of(statement.domain.gist_params(statement.domain.params())))
      sizes.insert(*Atoms::atom_of(parameter));
    for (const Node &node : statement.nodes)
      for (const auto &term : node.polynomial.terms())
        if (term.first.size() > 1)
          sizes.insert(term.first.begin(), term.first.end());
  }
  return sizes;
}

/// The terms of an address that are one run-time value each, and none of the `sizes`.
Polynomial own_offset(const Nest &nest, const Node &access, const std::set<AtomId> &sizes) {
  Polynomial offset;
  for (const auto &[monomial, coefficient] : access.polynomial.terms())
    if (monomial.size() == 1 && nest.atoms[monomial[0]].kind == Atom::Kind::Input &&
        !sizes.count(monomial[0]))
      offset = offset + Polynomial::of_term(monomial, coefficient);
  return offset;
}

/// `w[c + i * n + j] += w[a + i * n + k] * w[b + k * n + j]` has three arrays, which the guard
/// tests for overlap like any others. A write to one column, `w[i * n + k]`, has no such offset.
void divide_workspaces(Nest &nest, std::map<int, std::vector<Node *>> &accesses) {
  const std::set<AtomId> sizes = sizes_of(nest);
  const auto walks_row = [&](const Node &write) {
    const auto &terms = write.polynomial.terms();
    return std::any_of(terms.begin(), terms.end(), [&](const auto &term) {
      return term.first.size() == 1 && nest.atoms[term.first[0]].varies_in &&
             std::abs(term.second) == int_size_in_bytes(write.type);
    });
  };
  for (const auto &[array, nodes] : std::map(accesses)) {
    std::map<Polynomial, std::vector<Node *>> parts;
    const bool divides =
        nest.arrays[array].written && std::all_of(nodes.begin(), nodes.end(), [&](Node *node) {
          const Polynomial offset = own_offset(nest, *node, sizes);
          parts[offset].push_back(node);
          return nest.atoms[*nest.atoms.base_of(node->polynomial)].kind == Atom::Kind::Pointer &&
                 (node->kind == Node::Kind::Read || (!offset.is_zero() && walks_row(*node)));
        });
    if (!divides || parts.size() < 2)
      continue;
    accesses.erase(array);
    for (const auto &part : parts) {
      Array own = nest.arrays[array];
      own.written = false;
      for (Node *node : accesses[static_cast<int>(nest.arrays.size())] = part.second) {
        own.written |= node->kind == Node::Kind::Write;
        node->array = static_cast<int>(nest.arrays.size());
      }
      nest.arrays.push_back(own);
    }
  }
}

} // namespace

std::optional<Layout> find_layout(Atoms &atoms, const std::vector<Offset> &offsets,
                                  std::vector<isl::map> &subscripts) {
  return Delineariser(atoms, offsets).run(subscripts);
}

void lay_out_arrays(Nest &nest) {
  std::map<int, std::vector<Node *>> accesses;
  for (Statement &statement : nest.statements)
    for (Node &node : statement.nodes)
      if (node.is_access() && nest.arrays[node.array].is_scalar)
        node.cells = node.cells->set_range_tuple(array_id(nest, node.array));
      else if (node.is_access())
        accesses[node.array].push_back(&node);
  divide_workspaces(nest, accesses);
  for (const auto &[array, nodes] : accesses)
    lay_out(nest, array, nodes);
}

} // namespace ssaopt::poly
