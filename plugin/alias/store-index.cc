#include "alias/store-index.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

constexpr unsigned unknown = ~0U;
constexpr int word_shift = 6;
constexpr std::int64_t most_words = 8;

constexpr std::int64_t many_words = INT64_MIN;
constexpr StoreTable::Key calls{0, 0};
constexpr StoreTable::Key anywhere{1, 0};

StoreTable::Key key_of(tree decl) {
  return {0, DECL_UID(decl)};
}

std::pair<std::int64_t, std::int64_t> words_of(const Footprint &footprint) {
  return {footprint.first_bit >> word_shift,
          (footprint.first_bit + footprint.bits - 1) >> word_shift};
}

bool has_second_name(tree decl) {
  if (!VAR_P(decl) || !is_global_var(decl))
    return VAR_P(decl) && DECL_HARD_REGISTER(decl);
  varpool_node *node = varpool_node::get(decl);
  return DECL_HARD_REGISTER(decl) || (node && (node->alias || node->has_aliases_p()));
}

/// The pointers with most stores get groups of their own, which points-to sets can rule out.
std::unordered_set<tree> busiest_pointers(const std::vector<std::optional<Storage>> &stores) {
  constexpr size_t most = 32;
  std::unordered_map<tree, size_t> counts;
  for (const std::optional<Storage> &store : stores)
    if (store && store->pointer)
      ++counts[store->pointer];
  std::unordered_set<tree> busiest;
  for (const auto &[pointer, count] : counts)
    if (count * most >= stores.size())
      busiest.insert(pointer);
  return busiest;
}

} // namespace

StoreIndex::StoreIndex(const std::vector<basic_block> &order)
    : number_of_(num_ssa_names, unknown), block_start_(last_basic_block_for_fn(cfun), unknown) {
  number_states(order);
  find_cycles(order);
  file_stores();
}

unsigned StoreIndex::add_state(tree name, unsigned parent) {
  const State &above = states_[parent];
  const State &far = states_[above.jump];
  const bool doubles = above.depth - far.depth == far.depth - states_[far.jump].depth;
  const auto own = static_cast<unsigned>(states_.size());
  const unsigned straight_from = parent + 1 == own ? above.straight_from : own;
  states_.push_back(
      {name, parent, doubles ? far.jump : parent, above.depth + 1, straight_from, -1});
  return number_of_[SSA_NAME_VERSION(name)] = own;
}

void StoreIndex::number_states(const std::vector<basic_block> &order) {
  states_.reserve(num_ssa_names);
  states_.push_back({ssa_default_def(cfun, gimple_vop(cfun)), 0, 0, 0, 0, -1});
  block_start_[ENTRY_BLOCK] = 0;
  std::vector<unsigned> leaving(last_basic_block_for_fn(cfun), 0);
  for (basic_block block : order) {
    block_start_[block->index] = states_.size();
    unsigned current = leaving[get_immediate_dominator(CDI_DOMINATORS, block)->index];
    if (gphi *phi = get_virtual_phi(block))
      current = add_state(gimple_phi_result(phi), current);
    for (gimple *stmt : statements(block))
      if (tree defined = gimple_vdef(stmt))
        current = add_state(defined, current);
    leaving[block->index] = current;
  }
}

/// A path reaches higher numbers than its end only by a back edge. Overlapping back edges form one
/// cycle, which reaches as far as a chain of them does.
void StoreIndex::find_cycles(const std::vector<basic_block> &order) {
  std::vector<size_t> position(last_basic_block_for_fn(cfun), 0);
  for (size_t i = 0; i < order.size(); ++i)
    position[order[i]->index] = i + 1;
  const auto start_at = [&](size_t i) {
    return i < order.size() ? block_start_[order[i]->index] : static_cast<unsigned>(states_.size());
  };

  struct Open {
    size_t first, end;
    int cycle;
  };
  std::vector<Open> later;
  for (size_t i = order.size(); i-- > 0;) {
    size_t end = 0;
    for (edge e : order[i]->preds)
      end = std::max(end, position[e->src->index]);
    if (end <= i)
      continue;
    const int cycle = static_cast<int>(cycles_.size());
    for (; !later.empty() && later.back().first < end; later.pop_back()) {
      end = std::max(end, later.back().end);
      cycles_[later.back().cycle].outer = cycle;
    }
    later.push_back({i, end, cycle});
    cycles_.push_back({start_at(i), start_at(end), -1});
  }

  int current = -1;
  int next = static_cast<int>(cycles_.size()) - 1;
  for (unsigned number = 0; number < states_.size(); ++number) {
    while (next >= 0 && cycles_[next].first <= number)
      current = next--;
    while (current >= 0 && cycles_[current].end <= number)
      current = cycles_[current].outer;
    states_[number].cycle = current;
  }
}

StoreIndex::FamilyKey StoreIndex::family_key(const Address &address) {
  FamilyKey key{};
  std::ranges::transform(address, key.begin(), [](const Address::Term &term) {
    return std::pair(term.name, term.scale);
  });
  return key;
}

/// A lone variable or pointer has a number of its own, which spares a lookup.
FamilyId StoreIndex::family_of(const Address &address) const {
  if (const Address::Term *term = address.begin(); term + 1 == address.end() && term->scale == 1)
    return static_cast<FamilyId>(DECL_P(term->name) ? 3 * DECL_UID(term->name)
                                                    : 3 * SSA_NAME_VERSION(term->name) + 1);
  const auto family = families_.find(family_key(address));
  return family == families_.end() ? no_family : family->second;
}

FamilyId StoreIndex::file_by_address(gimple *store, unsigned number) {
  const std::optional<Footprint> footprint = Footprint::written_by(store);
  if (!footprint)
    return no_family;
  FamilyId family = family_of(footprint->address);
  if (family == no_family) {
    family = static_cast<FamilyId>(3 * families_.size() + 2);
    families_.emplace(family_key(footprint->address), family);
  }
  const auto [first, last] = words_of(*footprint);
  if (last - first >= most_words)
    by_word_.add({family, many_words}, number);
  else
    for (std::int64_t word = first; word <= last; ++word)
      by_word_.add({family, word}, number);
  return family;
}

void StoreIndex::file_stores() {
  std::vector<std::optional<Storage>> written(states_.size());
  for (size_t number = 1; number < states_.size(); ++number)
    written[number] = Storage::written_by(SSA_NAME_DEF_STMT(states_[number].name));
  const std::unordered_set<tree> busiest = busiest_pointers(written);

  for (StoreTable *table : {&by_word_, &by_decl_})
    table->reserve(states_.size());

  std::map<std::tuple<bool, tree, alias_set_type, int>, size_t> group_of;
  for (unsigned number = 1; number < states_.size(); ++number) {
    gimple *stmt = SSA_NAME_DEF_STMT(states_[number].name);
    if (is_a<gphi *>(stmt))
      continue;
    if (!written[number] || (written[number]->decl && has_second_name(written[number]->decl))) {
      const bool only_callee_writes = is_gimple_call(stmt) && !gimple_store_p(stmt);
      unplaced_.add(only_callee_writes ? calls : anywhere, number);
      continue;
    }
    Storage storage = *written[number];
    const FamilyId family = file_by_address(stmt, number);
    if (storage.decl) {
      by_decl_.add(key_of(storage.decl), number, family);
      if (!may_be_aliased(storage.decl))
        continue;
    } else if (!busiest.contains(storage.pointer)) {
      storage.pointer = NULL_TREE;
    }
    const auto key = std::tuple(storage.decl != NULL_TREE, storage.pointer, storage.alias_set,
                                storage.in_restrict_scope ? storage.restrict_base : -1);
    const auto [group, is_new] = group_of.try_emplace(key, groups_.size());
    if (is_new)
      groups_.push_back({storage, {}});
    groups_[group->second].stores.add({}, number, family);
  }
  for (StoreTable *table : {&by_word_, &by_decl_, &unplaced_})
    table->finish();
  for (Group &group : groups_)
    group.stores.finish();
}

void StoreIndex::find_suspects(const Storage &storage, const Footprint *footprint, bool moves,
                               Suspects &found) const {
  const auto add = [&](const StoreTable::List &list) {
    if (!list.is_empty())
      found.lists.safe_push(list);
  };
  FamilyId own_family = no_family;
  if (footprint) {
    for (const Address::Term &term : footprint->address)
      if (!DECL_P(term.name)) {
        const auto block = static_cast<size_t>(defining_block(term.name)->index);
        found.barriers.quick_push(block < block_start_.size() ? block_start_[block] : unknown);
      }
    const auto [first, last] = words_of(*footprint);
    if (!moves && last - first < most_words)
      own_family = family_of(footprint->address);
    if (own_family != no_family) {
      add(by_word_.find({own_family, many_words}));
      for (std::int64_t word = first; word <= last; ++word)
        add(by_word_.find({own_family, word}));
    }
  }

  add(unplaced_.find(anywhere));
  if (!storage.is_private())
    add(unplaced_.find(calls));
  if (storage.decl)
    add(by_decl_.find(key_of(storage.decl), own_family));
  for (const Group &group : groups_) {
    const bool suspect =
        group.storage.decl
            ? !storage.decl && alias_sets_conflict_p(storage.alias_set, group.storage.alias_set)
            : may_read_from(storage, group.storage);
    if (suspect)
      add(group.stores.find({}, own_family));
  }
}

tree StoreIndex::skip(tree state, const Suspects &suspects) const {
  const unsigned version = SSA_NAME_VERSION(state);
  if (version >= number_of_.size() || number_of_[version] == unknown)
    return state;
  unsigned number = number_of_[version];
  unsigned floor = 0;
  unsigned next_suspect = unknown;
  for (const StoreTable::List &list : suspects.lists)
    list.narrow(number, floor, next_suspect);
  for (unsigned barrier : suspects.barriers) {
    if (barrier == unknown)
      return state;
    // A block without states shares its number with the next one, so it may lie just before it.
    if (barrier <= number)
      floor = std::max(floor, barrier);
    else
      next_suspect = std::min(next_suspect, barrier - 1);
  }
  int cycle = states_[number].cycle;
  while (cycle >= 0 && cycles_[cycle].end <= next_suspect)
    cycle = cycles_[cycle].outer;
  if (cycle >= 0)
    floor = std::max(floor, cycles_[cycle].first);

  number = std::min(number, std::max(floor, states_[number].straight_from));
  while (number > 0 && states_[number].parent >= floor)
    number = states_[number].jump >= floor ? states_[number].jump : states_[number].parent;
  tree target = states_[number].name;
  return target && !SSA_NAME_IN_FREE_LIST(target) ? target : state;
}

} // namespace ssaopt
