#include "poly/model/truth-table.h"

namespace ssaopt::poly {

TruthTable::Ways TruthTable::where(int condition) {
  if (const auto known = known_.find(condition); known != known_.end())
    return known->second;
  const Node &node = node_at_(condition);
  Ways ways;
  if (const std::optional<bool> truth = node.known_truth()) {
    ways = *truth ? ~ways : ways;
  } else if (!node.is_logic()) {
    for (size_t way = 0; way < ways.size() && leaves_.size() < most_leaves; ++way)
      ways[way] = way >> leaves_.size() & 1;
    leaves_.push_back(condition);
  } else if (ways = where(node.operands[0]); node.code == BIT_NOT_EXPR) {
    ways.flip();
  } else {
    const Ways other = where(node.operands[1]);
    ways = node.code == BIT_AND_EXPR ? ways & other : ways | other;
  }
  return known_[condition] = ways;
}

} // namespace ssaopt::poly
