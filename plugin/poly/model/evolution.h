// Integers and pointers as polynomials in the loop counters.
//
// A polynomial equals its value modulo 2 to the precision of the value's type, so wrapping
// arithmetic needs no care. Only widening, ordering and division need the true value. There the
// polynomial must lie in the type's range: that is an *obligation*, which the guard will test.
#pragma once

#include "poly/model/atoms.h"
#include "poly/model/swaps.h"

namespace ssaopt::poly {

/// `least <= value <= most` whenever `where` runs.
struct Obligation {
  Polynomial value;
  basic_block where;
  std::optional<std::int64_t> least;
  std::optional<std::int64_t> most;
};

struct Form {
  Polynomial value;
  bool exact = false;             ///< Equal to the value, not just congruent.
  std::set<size_t> obligations{}; ///< What this rests on, once it is used.
};

enum class Degree : std::uint8_t { Affine, Any };

/// A comparison of a polynomial with zero, or two tests that both or either must pass.
struct Test {
  enum class Relation : std::uint8_t { AtLeast, Equal, Unequal, Both, Either };
  Polynomial value;
  Relation relation;
  std::vector<Test> parts{};

  Test negated() const;

  /// The tests that must all pass.
  std::vector<Test> conjuncts() const;

  /// Adds the atoms that it mentions to `used`.
  void collect(const Atoms &atoms, std::set<AtomId> &used) const;
  bool is_affine(Atoms &atoms) const;
};

/// A loop's counter starts at `first`, and the loop goes on while `stay` is not negative.
struct Bounds {
  Polynomial first;
  Polynomial stay;
};

class Evolution {
public:
  /// It is an obligation that each of the `ones` is 1.
  Evolution(const Outline &outline, Atoms &atoms, Invariants &invariants, std::vector<tree> ones)
      : outline_(outline), atoms_(atoms), invariants_(invariants), ones_(std::move(ones)) {}

  // These give nothing if the value is no polynomial, and otherwise take on its obligations.

  /// `value` as seen in `use`, which is null for after the nest.
  std::optional<Polynomial> value(tree value, basic_block use);
  std::optional<Polynomial> address(tree reference, basic_block use);

  /// When the conditional edge `e` is taken.
  std::optional<Test> test(edge e, Degree degree = Degree::Affine);
  std::optional<Bounds> bounds(LoopId loop);

  std::vector<Obligation> obligations() const;

  /// Fixed loads that were taken to be equal to another of the same address, each with that one.
  const std::vector<std::pair<gimple *, gimple *>> &repeated_loads() const { return repeated_; }

  const std::vector<Rotation> &rotations() const { return rotations_; }

  /// If pointers in memory take turns: the only stores that may touch them.
  std::vector<gimple *> swapping_stores() const;

  /// One atom may have several, for different blocks.
  const std::vector<Width> &widths() const { return widths_; }

private:
  using Result = std::optional<Form>;
  using Comparison = std::optional<std::pair<Form, Test::Relation>>;

  static constexpr unsigned widest = 64; ///< In bits.

  static bool is_index_type(tree type);

  /// `value`, resting on the obligations of both forms.
  static Form merged(Form form, const Form &other, Polynomial value, bool exact);

  Polynomial accept(const Form &form);
  Form oblige(Form form, Obligation obligation);
  Result at(tree value, basic_block use);
  Result exactly(tree value, basic_block use);
  Result exactly_affine(tree value, basic_block use);
  Result of_name(tree name);
  Result of_definition(tree name);
  Result of_operation(tree_code code, tree type, tree left, tree right, basic_block where);
  Result of_conversion(tree type, tree operand, basic_block where);
  Result of_division(tree_code code, tree left, tree right, basic_block where);
  Result of_even_half(tree value, basic_block where);
  Result of_period(tree left, tree right, basic_block where);
  Result of_reference(tree reference, basic_block use);
  Result of_load(gimple *load);
  Result of_arm(gphi *phi, edge e, unsigned depth);
  Result short_of_sentinel(basic_block branch, gphi *phi, unsigned depth);
  Result of_choice(gphi *phi, basic_block branch, unsigned depth);
  Result of_phi(gphi *phi);
  Result of_rotation(LoopId loop, const std::vector<gimple *> &cycle,
                     const std::function<Result(gimple *)> &start_of);
  Result of_swapped(gimple *load);
  Polynomial with_even_rows(const Polynomial &value, basic_block where);
  Form opaque(tree value);
  Polynomial floor_of(const Polynomial &value, std::int64_t divisor);
  Polynomial if_at_least_zero(const Polynomial &test, const Polynomial &value);
  Polynomial first_counter(LoopId loop);
  Comparison comparison(tree_code code, tree left, tree right, basic_block where, Degree degree);
  Comparison comparison(edge e, Degree degree = Degree::Affine);
  std::optional<Test> range_test(tree_code code, tree left, tree right, basic_block where,
                                 std::vector<Form> &forms);
  std::optional<Test> compound_test(tree truth, std::vector<Form> &forms, Degree degree,
                                    unsigned depth);
  std::optional<Test> compound_test(edge e, std::vector<Form> &forms, Degree degree);
  Result margin_of(LoopId loop, const Comparison &compared);
  Result stay_form(LoopId loop);
  Result leave(Form form, LoopId loop);

  const Outline &outline_;
  Atoms &atoms_;
  Invariants &invariants_;
  std::vector<tree> ones_;
  std::unordered_map<tree, Result> known_;
  std::vector<Obligation> obligations_;
  std::set<size_t> accepted_;
  std::vector<std::pair<gimple *, Polynomial>> loads_;
  std::vector<std::pair<gimple *, gimple *>> repeated_;
  std::vector<Rotation> rotations_;
  std::optional<Swaps> swaps_;
  std::vector<Width> widths_;
  bool has_sought_swaps_ = false;
  unsigned depth_outside_ = 0;
  unsigned long steps_ = 0;
};

} // namespace ssaopt::poly
