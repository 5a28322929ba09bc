#include "alias/store-table.h"

namespace ssaopt {

void StoreTable::List::narrow(unsigned number, unsigned &before, unsigned &after) const {
  const Entry *above = std::partition_point(
      first_, last_, [&](const Entry &entry) { return entry.number <= number; });
  const Entry *below = above;
  if (left_out_ != no_family && below != first_ && below[-1].family == left_out_)
    below -= below[-1].run_below + 1;
  if (left_out_ != no_family && above != last_ && above->family == left_out_)
    above += above->run_above + 1;
  if (below != first_)
    before = std::max(before, below[-1].number);
  if (above != last_)
    after = std::min(after, above->number);
}

void StoreTable::finish() {
  const auto by_key = [](const Entry &a, const Entry &b) { return a.key < b.key; };
  if (!std::ranges::is_sorted(entries_, by_key))
    std::ranges::stable_sort(entries_, by_key);
  const auto continues = [&](size_t i) {
    return entries_[i].key == entries_[i - 1].key && entries_[i].family == entries_[i - 1].family;
  };
  for (size_t i = 1; i < entries_.size(); ++i)
    if (continues(i))
      entries_[i].run_below = entries_[i - 1].run_below + 1;
  for (size_t i = entries_.size(); i-- > 1;)
    if (continues(i))
      entries_[i - 1].run_above = entries_[i].run_above + 1;
}

StoreTable::List StoreTable::find(Key key, FamilyId left_out) const {
  const Entry *const end = entries_.data() + entries_.size();
  const auto is_before = [&](const Entry &entry) { return entry.key < key; };
  // Loads tend to follow the order of their keys.
  constexpr std::ptrdiff_t nearby = 8;
  const Entry *first = entries_.data() + last_found_;
  first = end - first > nearby && is_before(*first) && !is_before(first[nearby])
              ? std::find_if_not(first, end, is_before)
              : std::partition_point(entries_.data(), end, is_before);
  last_found_ = first - entries_.data();
  // Lists are mostly short, so look nearby first.
  std::ptrdiff_t reach = 1;
  while (reach < end - first && first[reach].key == key)
    reach *= 16;
  return {first,
          std::partition_point(first, first + std::min(reach, end - first),
                               [&](const Entry &entry) { return entry.key == key; }),
          left_out};
}

} // namespace ssaopt
