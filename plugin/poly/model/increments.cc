#include "poly/model/increments.h"

namespace ssaopt::poly {
namespace {

/// By array: what the counters are multiplied by in its addresses, short of constant factors.
std::map<int, std::set<Monomial>> strides_by_array(const Nest &nest) {
  std::map<int, std::set<Monomial>> strides;
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      for (const auto &term : node.polynomial.terms())
        if (const Monomial fixed = nest.atoms.fixed_part(term.first);
            node.is_access() && fixed != term.first)
          strides[node.array].insert(fixed);
  return strides;
}

} // namespace

std::set<AtomId> find_increments(const Nest &nest) {
  std::set<AtomId> increments;
  std::set<AtomId> sizes;
  for (const auto &[array, strides] : strides_by_array(nest))
    for (const Monomial &stride : strides) {
      const bool is_only_one = strides.size() == 1 && stride.size() == 1 &&
                               nest.atoms[stride[0]].kind == Atom::Kind::Input;
      (is_only_one ? increments : sizes).insert_range(stride);
    }
  if (increments.empty())
    return {};
  sizes.merge(inputs_of_bounds(nest));
  std::erase_if(increments, [&](AtomId id) { return sizes.contains(id); });
  return increments;
}

} // namespace ssaopt::poly
