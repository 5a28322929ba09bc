// A nest's operations as one graph, with branches turned into guards and selections.
//
// A PHI that is no induction becomes a scalar: a read where the PHI stands and a write on each
// incoming edge. `Phis` says how far that is then simplified.
#pragma once

#include "poly/model/control.h"
#include "poly/model/lookups.h"
#include "poly/model/nest.h"

namespace ssaopt::poly {

struct Operation {
  Node node; ///< Its operands and guard are indices of operations.
  int position = 0;
  LoopId loop = outside;
  std::optional<isl::set> domain{};    ///< Where it runs; nothing if it can be computed anywhere.
  std::optional<isl::set> true_on{};   ///< For a condition that data has no part in.
  std::optional<Test> test{};          ///< For such a condition that is one comparison.
  std::optional<isl::set> needed_on{}; ///< For an effect: outside this it changes nothing.
};

class Graph {
public:
  /// Adds the arrays, scalars, spans and results to `nest`.
  Graph(Nest &nest, const Control &control, Evolution &evolution, Invariants &invariants,
        const std::vector<tree> &outputs, Phis style);

  std::deque<Operation> operations;

  /// The writes, and the calls that set errno.
  std::vector<int> effects;

  /// For each test that is assumed to hold, a write that happens if it does not.
  std::vector<int> scans;

  /// Makes operation `index` write its value to a new scalar, and returns a read of that at
  /// `position`, in the loop `home`.
  int through_scalar(int index, LoopId home, int position, const isl::set &domain,
                     int guard = Node::none);

  /// The earliest effect that overwrites what `read` reads before `user` has run, if any does.
  std::optional<int> first_overwrite(int read, int user) const;

private:
  // Each block has this many positions: its statements, then writes on its edges, then the ends of
  // the loops that it is last in, each followed by room for what happens on that loop's exit.
  static constexpr int block_positions = 1 << 14;
  static constexpr int edge_position = block_positions - 100;
  static constexpr int exit_positions = 8;

  struct Way {
    int condition;
    int value;
  };

  int add(Operation operation);
  int add_at(gimple *stmt, Node node, bool guarded);
  int add_scalar(std::string name, tree type, LoopId home);
  int memory_array(tree reference, const Polynomial &address, bool is_typed);
  void join_fixed_rows();
  void check_swaps() const;
  Node block_access(gimple *stmt, Node::Kind kind, tree reference,
                    const std::optional<Polynomial> &length);
  void add_block_write(gcall *call);
  void add_object_write(gimple *assign);
  int access(gimple *stmt, Node::Kind kind, tree reference);
  int look_up(gimple *load, const Lookup &lookup);

  int fixed(tree value);
  int logical(tree_code code, std::vector<int> operands);
  int affine_test(const Test &test, const isl::set &domain);
  int condition(edge e);
  int evaluate_test(gimple *branch);
  int taken(edge e);
  int reached(Place place);
  int beyond(basic_block fork, int condition);
  size_t logic_in(int condition) const;
  int choice(std::vector<Way> ways, Operation selection);
  int selection(gphi *phi, const std::vector<int> &values, gimple *where);

  int value_of(tree value, basic_block use);
  int after_loop(tree name, LoopId left);
  int close_loop(tree name, LoopId left);
  int define(tree name);
  int define_assignment(gassign *assign);
  int define_call(gcall *call);
  int define_phi(gphi *phi);

  void find_temporaries();
  tree variable_at(const Polynomial &address) const;
  tree temporary_at(const Polynomial &address) const;
  bool dies_after(tree temporary, gimple *stmt) const;
  std::optional<int> scalar_at(const Polynomial &address, tree type, gimple *stmt);
  std::optional<int> value_at(tree reference, const Polynomial &address, gimple *load);
  std::optional<int> value_behind(tree pointer, gimple *load, unsigned depth);
  std::optional<int> forwarded(gassign *load);
  bool is_private(tree local, gimple *store) const;
  void drop_unread_temporaries();
  void mark_temporary_arrays();

  bool is_selection(gphi *phi) const;
  void assign_scalars();
  void share_scalars();
  void add_phi_writes(gphi *phi);
  void drop_idle_scalars();
  void drop_self_copies();
  isl::set where_unchanged(int value, int effect, unsigned depth) const;
  void narrow_to_changes(int effect);
  bool is_store(int effect) const;
  bool are_alternatives(int earlier, int later, basic_block fork);
  void merge_stores();
  bool is_total(int effect) const;
  void read_back_for_totals();
  void store_slow_terms(int total);
  void add_effects();
  void add_scan(edge assumed);
  void add_result(tree output);

  int position_of(gimple *stmt) const { return positions_.at(stmt); }
  int position_on(edge e) const;

  Nest &nest_;
  const Outline &outline_;
  const Control &control_;
  Evolution &evolution_;
  Invariants &invariants_;
  Phis style_;
  std::unordered_map<gimple *, int> positions_;
  std::unordered_map<tree, int> defined_;
  std::map<std::pair<tree, LoopId>, int> after_loop_;
  std::unordered_map<edge, int> conditions_;
  std::map<Place, int> reached_;
  std::map<std::pair<int, int>, int> simplified_; ///< By what is known, and the condition.
  std::unordered_map<tree, std::vector<gimple *>> ends_of_life_; ///< By temporary.
  std::unordered_map<tree, int> temporary_scalars_;
  std::vector<gphi *> scalar_phis_;
  std::unordered_map<gphi *, int> scalar_of_;
  std::map<std::pair<Polynomial, tree>, int> arrays_;
  std::vector<std::pair<int, gimple *>> tables_; ///< The array that each lookup reads.
};

} // namespace ssaopt::poly
