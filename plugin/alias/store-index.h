// Alias classes: lets a walk jump over stores that cannot touch its location without seeing them.
//
// Memory states are numbered in reverse postorder and form a tree, in which a state's parent is
// the nearest state that dominates it. Each store's number is filed in sorted lists: by object,
// by type, and by the exact words it writes. A location picks the lists that may concern it. The
// nearest numbers in them on either side of a state bound how far up the tree it is safe to jump.
#pragma once

#include "alias/address.h"
#include "alias/storage.h"
#include "alias/store-table.h"

namespace ssaopt {

class StoreIndex {
public:
  /// The stores that may touch one location.
  struct Suspects {
    auto_vec<StoreTable::List, 16> lists;
    auto_vec<unsigned, 4> barriers; ///< Where the names in its address are defined.
  };

  /// Indexes the current function, given its blocks in reverse postorder and its dominators.
  explicit StoreIndex(const std::vector<basic_block> &order);

  /// `footprint` is null for an unknown part of the storage. If it `moves`, its offset is unknown.
  void find_suspects(const Storage &storage, const Footprint *footprint, bool moves,
                     Suspects &found) const;

  /// The earliest state that differs from `state` by no suspect, on any path.
  tree skip(tree state, const Suspects &suspects) const;

private:
  struct State {
    tree name;
    unsigned parent;
    unsigned jump; ///< A skew-binary skip pointer: any ancestor is a logarithmic number away.
    unsigned depth;
    unsigned straight_from; ///< Back to this state, each one's parent is the one before it.
    int cycle;
  };

  /// A run of states that back edges tie together. Runs nest.
  struct Cycle {
    unsigned first;
    unsigned end;
    int outer;
  };

  struct Group {
    Storage storage;
    StoreTable stores;
  };

  using FamilyKey = std::array<std::pair<tree, std::int64_t>, 4>;
  struct FamilyHash {
    size_t operator()(const FamilyKey &key) const {
      return std::hash<tree>()(key[0].first) + 31 * std::hash<tree>()(key[1].first);
    }
  };
  static FamilyKey family_key(const Address &address);
  FamilyId family_of(const Address &address) const;

  void number_states(const std::vector<basic_block> &order);
  unsigned add_state(tree name, unsigned parent);
  void find_cycles(const std::vector<basic_block> &order);
  void file_stores();
  FamilyId file_by_address(gimple *store, unsigned number);

  std::vector<State> states_;
  std::vector<unsigned> number_of_;   ///< By SSA version.
  std::vector<unsigned> block_start_; ///< By block index: the number that its first state has.
  std::vector<Cycle> cycles_;
  std::unordered_map<FamilyKey, FamilyId, FamilyHash> families_; ///< Of several terms.
  StoreTable by_word_;                                           ///< Under a family and a word.
  StoreTable by_decl_;
  StoreTable unplaced_; ///< Calls, and what may write anywhere.
  std::vector<Group> groups_;
};

} // namespace ssaopt
