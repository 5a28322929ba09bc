// Random checks of the toolkit on the current function. Each returns how many cases it checked,
// and stops the compiler at the first that is wrong.
#pragma once

#include "ssaopt/point.h"
#include "ssaopt/ranges.h"

namespace checks {

using namespace ssaopt;

class Random {
public:
  explicit Random(unsigned seed) : engine_(seed) {}
  size_t below(size_t limit) { return engine_() % limit; }

  template <class Items>
  auto among(const Items &items) {
    return items[below(items.size())];
  }

  /// Any kind of point, anywhere in the function.
  Point point();

private:
  std::mt19937 engine_;
};

void expect(bool condition, const char *what);

/// GCC's verifiers for SSA form, the CFG, dominators and loops.
void verify_function();
void repair_loops();

/// Every use of `variable` has its version on every path, and no PHI of it is trivial.
void verify_versions(tree variable, const std::unordered_set<tree> &trivial_before = {});

std::vector<gphi *> phis_of(tree variable);
std::unordered_set<tree> trivial_phis_of(tree variable);

/// The definitions, other than PHIs, that `version` may come from; null stands for the entry.
std::set<gimple *> definitions_behind(tree version);

std::vector<gimple *> all_statements();

unsigned check_local(Random &random);
unsigned check_memory(Random &random);
unsigned check_edges(Random &random);
unsigned check_walk(Random &random);
unsigned check_region(Random &random);
unsigned check_versioning(Random &random);

} // namespace checks
