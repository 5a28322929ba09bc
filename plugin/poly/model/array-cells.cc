#include "poly/model/array-cells.h"

#include "poly/model/packed-rows.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// Whether each instance loads the access's row pointer, if need be in the other arm of a branch.
bool is_row_certain(const Nest &nest, const Node &access) {
  if (access.guard == Node::none || !access.depends_on_data)
    return true;
  const auto holds = [&](const Statement &own) {
    return std::ranges::any_of(own.nodes, [&](const Node &node) { return &node == &access; });
  };
  const Statement &statement = *std::ranges::find_if(nest.statements, holds);
  const Node &guard = statement.nodes[access.guard];
  return guard.code == BIT_NOT_EXPR && std::ranges::any_of(statement.nodes, [&](const Node &other) {
           return other.array == access.array && other.guard == guard.operands[0] &&
                  nest.atoms.base_of(other.polynomial) == nest.atoms.base_of(access.polynomial);
         });
}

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
  stride = stride ? stride : width;

  const bool is_rotation = std::ranges::any_of(
      nest.rotations, [&](const Rotation &own) { return own.table == nest.arrays[index].base; });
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
    if (is_rotation || is_row_certain(nest, *accesses[i]))
      certain = certain.unite(rows.back().range());
  }
  // The guard loads every entry from the first that is used to the last.
  const isl::map up = isl::manage(isl_map_lex_le(used.space().release()));
  const isl::set unsafe = used.apply(up).intersect(used.apply(up.reverse())).subtract(certain);
  nest.context = nest.context.subtract(unsafe.params()).coalesce();
  nest.arrays[index].table = RowTable{example, first, stride, used, is_rotation};

  for (Offset &entry : entries)
    entry = {entry.bytes + base, entry.domain, entry.width, atoms[example].value};
  watch_table(nest, entries);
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
  const bool has_table =
      nest.atoms[*nest.atoms.base_of(accesses[0]->polynomial)].kind == Atom::Kind::Row;
  std::optional<Layout> layout = find_layout(nest.atoms, offsets, cells);
  if (!layout && !has_table)
    layout = find_packed_layout(nest.atoms, offsets, nest.context, RowEnds::Apart, cells);
  if (!layout)
    refuse(Reason::NotAffine, "a subscript of " + quoted(nest.arrays[index].name) + " near " +
                                  line_of(accesses[0]->source) +
                                  " is not linear in the loop counters");
  nest.arrays[index].layout = *layout;
  if (has_table) {
    const std::vector<isl::map> rows = lay_out_rows(nest, index, accesses);
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = concatenated(rows[i], cells[i]);
  }
  for (size_t i = 0; i < cells.size(); ++i)
    accesses[i]->cells = cells[i].set_range_tuple(array_id(nest, index));
}

/// The run-time values in the nest's bounds and strides.
std::set<AtomId> sizes_of(const Nest &nest) {
  std::set<AtomId> sizes = inputs_of_bounds(nest);
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      for (const auto &term : node.polynomial.terms())
        if (term.first.size() > 1)
          sizes.insert(term.first.begin(), term.first.end());
  return sizes;
}

/// The terms of an address that are one run-time value each, and none of the `sizes`. A single loop
/// has its row as a fixed product, and with a value that it subtracts it looks back along that row.
Polynomial own_offset(const Nest &nest, const Node &access, const std::set<AtomId> &sizes) {
  const bool is_one_loop = nest.outline.is_one_loop();
  Polynomial offset;
  for (const auto &[monomial, coefficient] : access.polynomial.terms()) {
    const bool is_value = monomial.size() == 1 &&
                          nest.atoms[monomial[0]].kind == Atom::Kind::Input &&
                          !sizes.contains(monomial[0]);
    const bool is_product = monomial.size() > 1 && nest.atoms.fixed_part(monomial) == monomial;
    if (is_one_loop ? is_product || (is_value && coefficient > 0) : is_value)
      offset = offset + Polynomial::of_term(monomial, coefficient);
  }
  return offset;
}

/// `w[c + i * n + j] += w[a + i * n + k] * w[b + k * n + j]` has three arrays, which the guard
/// tests for overlap like any others. A write to one column, `w[i * n + k]`, has no such offset.
void divide_workspaces(Nest &nest, std::map<int, std::vector<Node *>> &accesses) {
  const std::set<AtomId> sizes = sizes_of(nest);
  const auto walks_row = [&](const Node &write) {
    const auto &terms = write.polynomial.terms();
    return std::ranges::any_of(terms, [&](const auto &term) {
      return term.first.size() == 1 && nest.atoms[term.first[0]].varies_in &&
             std::abs(term.second) == int_size_in_bytes(write.type);
    });
  };
  for (const auto &[array, nodes] : std::map(accesses)) {
    std::map<Polynomial, std::vector<Node *>> parts;
    const bool divides =
        nest.arrays[array].written && std::ranges::all_of(nodes, [&](Node *node) {
          const Polynomial offset = own_offset(nest, *node, sizes);
          parts[offset].push_back(node);
          if (nest.atoms[*nest.atoms.base_of(node->polynomial)].kind != Atom::Kind::Pointer)
            return false;
          return nest.outline.is_one_loop()
                     ? walks_row(*node)
                     : node->kind == Node::Kind::Read || (!offset.is_zero() && walks_row(*node));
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

void lay_out_arrays(Nest &nest, Phis style) {
  std::map<int, std::vector<Node *>> accesses;
  for (Statement &statement : nest.statements)
    for (Node &node : statement.nodes)
      if (node.is_access() && nest.arrays[node.array].is_scalar)
        node.cells = node.cells->set_range_tuple(array_id(nest, node.array));
      else if (node.is_access())
        accesses[node.array].push_back(&node);
  if (style == Phis::Shared || !nest.outline.is_one_loop())
    divide_workspaces(nest, accesses);
  for (const auto &[array, nodes] : accesses)
    lay_out(nest, array, nodes);
}

} // namespace ssaopt::poly
