// Compares conditions by trying all truths of the comparisons that they are made of.
#pragma once

#include "poly/model/nest.h"

namespace ssaopt::poly {

class TruthTable {
public:
  static constexpr size_t most_leaves = 8;

  /// One bit for each way that the leaves can go.
  using Ways = std::bitset<1U << most_leaves>;

  explicit TruthTable(std::function<const Node &(int)> node_at) : node_at_(std::move(node_at)) {}

  /// The ways in which the condition holds. They mean nothing unless `is_complete` after that.
  Ways where(int condition);

  bool is_complete() const { return leaves_.size() <= most_leaves; }

  /// The nodes met so far that are no logic on others.
  const std::vector<int> &leaves() const { return leaves_; }

private:
  std::function<const Node &(int)> node_at_;
  std::map<int, Ways> known_;
  std::vector<int> leaves_;
};

} // namespace ssaopt::poly
