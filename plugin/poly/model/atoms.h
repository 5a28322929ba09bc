// What the atoms of a nest's polynomials stand for.
#pragma once

#include "poly/model/outline.h"
#include "poly/model/polynomial.h"

namespace ssaopt::poly {

struct Atom {
  enum class Kind : std::uint8_t {
    Counter, ///< Of `loop`; it rises by one in each iteration.
    Input,   ///< The integer or comparison `value`, the same throughout the nest.
    Pointer, ///< The pointer `value`, the same throughout the nest.
    Row,     ///< The pointer loaded from the address `left`, by a reference like `value`.
    Whole,   ///< `left` as one factor.
    Min,     ///< Of `left` and `right`.
    Max,
    If,       ///< `right` where `left` is not negative, and otherwise zero.
    Floor,    ///< Of `left` over the constant `right`.
    Triangle, ///< `left * (left + 1) / 2`.
    Probe,    ///< Stands for the PHI `value` while its step is worked out.
  };

  Kind kind;
  LoopId loop = outside;
  tree value = NULL_TREE;
  Polynomial left{};
  Polynomial right{};
  LoopSet varies_in = 0; ///< Filled in by `Atoms::add`.

  bool is_address() const { return kind == Kind::Pointer || kind == Kind::Row; }
};

/// The guard checks that each parameter of the isl model is below this in magnitude. With the
/// limits on coefficients, no bound that is computed from them can overflow 64 bits.
constexpr std::int64_t parameter_limit = std::int64_t{1} << 38;
constexpr std::int64_t coefficient_limit = std::int64_t{1} << 20;

/// An Input as wide as a pointer is read as signed, since such numbers often are negative offsets.
inline bool is_read_as_signed(tree type) {
  return INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) >= TYPE_PRECISION(sizetype);
}

constexpr size_t longest_rotation = 4;

/// Pointers that swap places in each iteration of a loop are rows of a table that the guard fills.
struct Rotation {
  std::vector<gimple *> members; ///< The PHIs, or loads, that start with the `pointers`.
  AtomId table;                  ///< A Pointer that stands for the table's address.
  std::vector<Polynomial> pointers;
};

/// The distance between two pointers that each entry of a table holds, as a vector holds its start
/// and its end. It is taken to be the same in all entries, which the guard tests.
struct Width {
  AtomId atom;      ///< An Input that stands for it.
  Polynomial bytes; ///< The distance in one iteration of `loop`.
  LoopId loop;
  basic_block where; ///< Runs only if the source has loaded both pointers.
};

class Atoms {
public:
  Atoms(const Outline &outline, isl::ctx context);

  /// Equal atoms get one id. The counter of a loop has the loop's id.
  Polynomial add(Atom atom);
  /// An Input that the source has no name for. The guard must define it.
  AtomId add_stand_in(const char *name);

  const Atom &operator[](AtomId id) const { return atoms_[id]; }
  unsigned dimension_of(AtomId counter) const { return outline_.loops[counter].depth; }

  LoopSet varies_in(const Polynomial &polynomial) const;

  /// The factors that are the same throughout the nest.
  Monomial fixed_part(const Monomial &monomial) const;

  /// The pointer that `address` is an offset from, if it has exactly one.
  std::optional<AtomId> base_of(const Polynomial &address) const;

  /// Whether `value` can be computed in any iteration, without a load that might fault.
  bool is_computable(const Polynomial &value) const;

  /// Adds the atoms that `polynomial` is built from, at any depth.
  void collect(const Polynomial &polynomial, std::set<AtomId> &atoms) const;

  /// A product that keeps a fixed sum whole, so that `i * (n + 2)` has the one stride `n + 2`.
  Polynomial multiply(const Polynomial &left, const Polynomial &right);

  /// An equal polynomial in which fixed sums are multiplied out, and Triangles stand for squares.
  Polynomial expanded(const Polynomial &polynomial);

  /// `value * (value + 1) / 2`, for an affine `value`.
  Polynomial triangle(const Polynomial &value);

  /// `polynomial` with other values, by depth, for the counters in it.
  Polynomial substituted(const Polynomial &polynomial, const std::vector<Polynomial> &counters);

  /// An equal polynomial that isl can express, with fixed products made atoms; if there is one.
  std::optional<Polynomial> as_affine(const Polynomial &polynomial);

  /// The result of `as_affine`, as a function on the space of `domain`.
  isl::pw_aff to_isl(const Polynomial &affine, const isl::set &domain) const;

  /// How `polynomial` changes as the counters move by `steps`, one for each loop; nothing if that
  /// is not the same everywhere.
  std::optional<Polynomial> change(const Polynomial &polynomial,
                                   const std::map<LoopId, std::int64_t> &steps) const;

  isl::id parameter(AtomId id) const;
  static std::optional<AtomId> atom_of(const isl::id &parameter);

  std::string name(AtomId id) const;
  std::string text(const Polynomial &polynomial) const;

private:
  Polynomial whole(const Polynomial &polynomial);
  Polynomial with_triangles(const Polynomial &polynomial);
  bool is_linear(const Polynomial &polynomial) const;

  const Outline &outline_;
  isl::ctx context_;
  std::deque<Atom> atoms_;
};

} // namespace ssaopt::poly
