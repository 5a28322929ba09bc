// What can be said about two accesses whatever iterations they run in.
//
// GCC's alias oracle compares two accesses of one iteration: it takes equal SSA names for equal
// values, and trusts the `restrict` of an inlined function, which holds for one call only.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// The object that an access falls in, and the types it is made with.
struct Storage {
  tree decl = NULL_TREE;    ///< The variable, if the access names it.
  tree pointer = NULL_TREE; ///< Otherwise the pointer, or null if nothing is known of it.
  alias_set_type alias_set = 0;
  unsigned short restrict_base = 0; ///< Within the function's own `restrict` parameters...
  bool in_restrict_scope = false;   ///< ...if it is within their scope.

  static Storage of_reference(tree reference);
  static Storage of_pointer(tree pointer);

  /// What `stmt` writes; nothing for a call or `asm` that may write anywhere.
  static std::optional<Storage> written_by(gimple *stmt);

  /// Whether only its name gives access to it.
  bool is_private() const;
};

/// Whether the two may lie in the same object.
bool may_share_object(const Storage &a, const Storage &b);

/// Whether `load` may read what `store` wrote. Unlike the above this uses types, which order a
/// store before a load but not the reverse, as a store may change an object's type.
bool may_read_from(const Storage &load, const Storage &store);

} // namespace ssaopt
