#include "poly/expand/scalars.h"

namespace ssaopt::poly {
namespace {

isl::map cells_of(const Nest &nest, int scalar, const isl::set &domain,
                  const std::optional<Polynomial> &reader) {
  const unsigned dimensions = nest.outline.dimensions(nest.arrays[scalar].home);
  std::vector<isl::pw_aff> subscripts;
  subscripts.reserve(dimensions);
  for (unsigned i = 0; i < dimensions; ++i)
    subscripts.push_back(reader && i + 1 == dimensions ? nest.atoms.to_isl(*reader, domain)
                                                       : dimension_on(domain, i));
  return tuple_of(domain, subscripts).set_range_tuple(array_id(nest, scalar));
}

} // namespace

isl::map scalar_cells(const Nest &nest, int scalar, const isl::set &domain) {
  return cells_of(nest, scalar, domain, std::nullopt);
}

void expand_scalars(Nest &nest) {
  for (Statement &statement : nest.statements)
    for (Node &node : statement.nodes)
      if (node.is_access() && nest.arrays[node.array].is_scalar)
        node.cells = cells_of(nest, node.array, node.cells->domain(), node.reader);
}

} // namespace ssaopt::poly
