#include "poly/model/pending.h"

namespace ssaopt::poly {

std::unordered_set<gimple *> Pending::statements_behind(const std::set<AtomId> &atoms) const {
  std::unordered_set<gimple *> found;
  for (AtomId id : atoms)
    if (const Atom &atom = atoms_[id];
        atom.kind == Atom::Kind::Input || atom.kind == Atom::Kind::Pointer)
      invariants_.collect(atom.value, found);
  return found;
}

bool Pending::affects(const Polynomial &value) const {
  std::set<AtomId> atoms;
  atoms_.collect(value, atoms);
  return std::ranges::any_of(statements_behind(atoms),
                             [&](gimple *stmt) { return statements.contains(stmt); }) ||
         std::ranges::any_of(atoms, [&](AtomId id) { return unmeasured.contains(id); });
}

bool Pending::affects(const Check &check) const {
  std::set<AtomId> atoms;
  check.passes.collect(atoms_, atoms);
  // A loop's header may hold a check that comes before the load of its bound.
  const auto waits = [&](AtomId id) {
    return affects(Polynomial::of_atom(id)) || std::ranges::contains(widths, id, &Width::atom) ||
           (atoms_[id].varies_in && affects(check.where));
  };
  return std::ranges::any_of(atoms, waits);
}

bool Pending::affects(const isl::id &parameter) const {
  return affects(Polynomial::of_atom(*Atoms::atom_of(parameter)));
}

bool Pending::affects(basic_block block) const {
  return std::ranges::any_of(parameters_of(control_.domain(block)),
                             [&](const isl::id &parameter) { return affects(parameter); });
}

isl::set Pending::without(isl::set set) const {
  for (const isl::id &parameter : parameters_of(set))
    if (affects(parameter))
      set = set.project_out_param(parameter);
  return set;
}

} // namespace ssaopt::poly
