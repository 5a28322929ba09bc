// Translates a parent's names, variables, types and scopes into a new function's, which must be
// the current one. It copies only what it is asked for.
#pragma once

#include "region/child-function.h"

namespace ssaopt {

class Remapper : copy_body_data {
public:
  Remapper(tree parent, tree child, const Scopes &scopes);

  /// Makes the child's `parameter` the parent's `original`.
  void stand_for(tree parameter, tree original);

  void equate(tree original, tree name) { copies_.put(original, name); }

  /// Makes `local` what `address` points to.
  void share(tree local, tree address);

  tree address_of(tree shared) const { return addresses_.at(shared); }

  tree decl(tree original) { return remap_decl(original, this); }
  tree name(tree original);
  location_t location(location_t original);

  /// These rewrite in place.
  void operand(tree &node);
  void operands(gimple *stmt);

  /// What must run first in the child, for the addresses that were constants in the parent.
  gimple_seq prologue() const { return prologue_; }

  /// False if the child has no place for the bound variable.
  bool debug_bind(gimple *bind);

private:
  static tree copy_declaration(tree original, copy_body_data *data);
  static tree rewrite(tree *node, int *descend, void *data);
  static tree find_unknown(tree *node, int *descend, void *data);
  tree scope(tree original);
  void declare_in_scope(tree copy, tree original);

  const Scopes &scopes_;
  hash_map<tree, tree> copies_;
  std::unordered_map<tree, tree> addresses_;
  gimple_seq prologue_ = nullptr;
  bool for_debug_ = false;
};

} // namespace ssaopt
