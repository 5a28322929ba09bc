// The control-flow graphs and the edits that both sides of the benchmark use.
#pragma once

#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

/// A chain of small pieces. Each runs from `first`, on some paths through `arm`, to `last`, which
/// loads from memory.
struct Graph {
  struct Piece {
    int first, arm, last;
  };

  Graph(const std::string &shape, int blocks) {
    using Edges = std::vector<std::vector<int>>;
    const Edges piece = shape == "diamonds"   ? Edges{{1, 2}, {3}, {3}}
                        : shape == "loops"    ? Edges{{2}, {2}, {1, 3}}
                        : shape == "switches" ? Edges{{1, 2, 3, 4}, {5}, {5}, {5}, {5}}
                                              : Edges{{1, 2}, {2, 3}, {1, 3}};
    while (static_cast<int>(successors.size()) < blocks) {
      const int first = static_cast<int>(successors.size());
      for (std::vector<int> targets : piece) {
        for (int &target : targets)
          target += first;
        successors.push_back(targets);
      }
      const int last = static_cast<int>(successors.size());
      successors.push_back({last + 1});
      pieces.push_back({first, first + 1, last});
    }
    successors.emplace_back();
  }

  /// Calls `edit` with the piece to define in and the piece to use in, and prints the mean
  /// microseconds, `set_up` and `finish` included.
  template <class SetUp, class Edit, class Finish>
  void time_edits(const std::string &kind, int edits, SetUp set_up, Edit edit,
                  Finish finish) const {
    std::mt19937 random(1);
    const auto start = std::chrono::steady_clock::now();
    set_up();
    for (int i = 0; i < edits; ++i) {
      const size_t near_end = random() % (pieces.size() / 10);
      const Piece &any = pieces[random() % pieces.size()];
      if (kind == "far")
        edit(pieces[near_end], pieces[pieces.size() - 1 - near_end]);
      else
        edit(any, any);
    }
    finish();
    const std::chrono::duration<double, std::micro> elapsed =
        std::chrono::steady_clock::now() - start;
    std::printf("%g\n", elapsed.count() / edits);
  }

  /// The blocks that store to memory to begin with: every eighth arm, or for "first-store" none.
  std::vector<int> storing(const std::string &kind) const {
    std::vector<int> blocks;
    for (size_t i = 0; i < pieces.size() && kind != "first-store"; i += 8)
      blocks.push_back(pieces[i].arm);
    return blocks;
  }

  static bool edits_memory(const std::string &kind) { return kind != "near" && kind != "far"; }

  std::vector<std::vector<int>> successors;
  std::vector<Piece> pieces;
};
