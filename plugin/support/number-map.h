// A map from the numbers of blocks or SSA names that allocates nothing while it is small. Searches
// visit runs of neighbours, so a number is its own hash. That makes it several times faster than
// GCC's hash_map here, and these maps are most of what an edit or a walk costs.
#pragma once

#include "ssaopt/gcc.h"

namespace ssaopt {

/// `Value` must be trivially copyable.
template <class Value>
class NumberMap {
public:
  NumberMap() { clear(); }

  void clear() {
    slots_.truncate(0);
    slots_.quick_grow_cleared(initial_size);
    count_ = 0;
  }

  const Value *find(int number) const {
    const Slot &slot = slots_[position(number + 1)];
    return slot.key ? &slot.value : nullptr;
  }

  /// The number's value, and whether it is new and so zero.
  std::pair<Value &, bool> insert(int number) {
    if (2 * count_ >= slots_.length())
      grow();
    Slot &slot = slots_[position(number + 1)];
    const bool is_new = std::exchange(slot.key, number + 1) == 0;
    count_ += is_new;
    return {slot.value, is_new};
  }

private:
  struct Slot {
    int key;
    Value value;
  };
  static constexpr unsigned initial_size = 16;

  /// Colliding keys step by different odd amounts, so that runs do not pile up.
  unsigned position(int key) const {
    const unsigned mask = slots_.length() - 1;
    unsigned at = key & mask;
    while (slots_[at].key && slots_[at].key != key)
      at = (at + (static_cast<unsigned>(key) * 0x9e3779b1U >> 8 | 1)) & mask;
    return at;
  }

  void grow() {
    const std::vector<Slot> old(slots_.begin(), slots_.end());
    slots_.truncate(0);
    slots_.safe_grow_cleared(4 * old.size(), true);
    for (const Slot &slot : old)
      if (slot.key)
        slots_[position(slot.key)] = slot;
  }

  auto_vec<Slot, initial_size> slots_;
  unsigned count_ = 0;
};

} // namespace ssaopt
