#include "poly/model/lookups.h"

namespace ssaopt::poly {
namespace {

/// The guard takes a table to be as large as its subscripts allow. Far more than this would
/// seem to overlap other arrays.
constexpr std::int64_t largest_table = 1 << 20;

std::optional<std::int64_t> small_constant(tree value) {
  return value && TREE_CODE(value) == INTEGER_CST &&
                 wi::min_precision(wi::to_wide(value), SIGNED) < 24
             ? std::optional(wi::to_wide(value).to_shwi())
             : std::nullopt;
}

class AddressParser {
public:
  AddressParser(basic_block use, Evolution &evolution, const Atoms &atoms)
      : use_(use), evolution_(evolution), atoms_(atoms) {}

  /// Adds `value` times `stride` to the address. Sums as wide as an address wrap as it does.
  bool add(tree value, std::int64_t stride) {
    constexpr unsigned most_steps = 32;
    if (++steps_ > most_steps || std::abs(stride) > largest_table)
      return false;
    const bool is_wide = TYPE_PRECISION(TREE_TYPE(value)) == TYPE_PRECISION(sizetype);
    if (const std::optional<Polynomial> known =
            is_wide ? evolution_.value(value, use_) : std::nullopt) {
      lookup.origin = lookup.origin + *known * stride;
      return !atoms_.varies_in(*known);
    }
    const auto *assign =
        TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
    const tree_code code = !is_wide ? ERROR_MARK
                           : assign ? gimple_assign_rhs_code(assign)
                                    : TREE_CODE(value);
    const auto operand = [&](int index) {
      return assign ? gimple_op(assign, index + 1) : TREE_OPERAND(value, index);
    };
    if (code == PLUS_EXPR || code == POINTER_PLUS_EXPR)
      return add(operand(0), stride) && add(operand(1), stride);
    if (code == MULT_EXPR && small_constant(operand(1)))
      return add(operand(0), stride * *small_constant(operand(1)));
    if (CONVERT_EXPR_CODE_P(code) &&
        TYPE_PRECISION(TREE_TYPE(operand(0))) <= TYPE_PRECISION(sizetype))
      return add(operand(0), stride);
    lookup.subscripts.push_back({value, stride});
    return TREE_CODE(value) == SSA_NAME && TREE_CODE(TREE_TYPE(value)) == INTEGER_TYPE;
  }

  Lookup lookup{};

private:
  basic_block use_;
  Evolution &evolution_;
  const Atoms &atoms_;
  unsigned steps_ = 0;
};

/// From what GCC knows of the subscripts' values.
bool measure_table(Lookup &lookup, tree element) {
  lookup.first = lookup.origin;
  lookup.bytes = int_size_in_bytes(element);
  for (const auto &[value, stride] : lookup.subscripts) {
    int_range<2> range;
    if (!get_global_range_query()->range_of_expr(range, value) || range.undefined_p())
      return false;
    const signop sign = TYPE_SIGN(TREE_TYPE(value));
    const widest_int least = widest_int::from(range.lower_bound(), sign);
    const widest_int most = widest_int::from(range.upper_bound(), sign);
    if (wi::lts_p(least, -largest_table) || wi::gts_p(most, largest_table))
      return false;
    lookup.first = lookup.first + (stride < 0 ? most : least).to_shwi() * stride;
    lookup.bytes += (most.to_shwi() - least.to_shwi()) * std::abs(stride);
  }
  return lookup.bytes <= largest_table;
}

} // namespace

std::optional<Lookup> find_lookup(gassign *load, Evolution &evolution, const Atoms &atoms) {
  tree reference = gimple_assign_rhs1(load);
  tree type = TREE_TYPE(reference);
  if (TREE_CODE(type) != INTEGER_TYPE && !SCALAR_FLOAT_TYPE_P(type))
    return std::nullopt;
  poly_int64 bits;
  poly_int64 position;
  tree offset = NULL_TREE;
  machine_mode mode = VOIDmode;
  int ignored = 0;
  tree object = get_inner_reference(reference, &bits, &position, &offset, &mode, &ignored, &ignored,
                                    &ignored);
  AddressParser parser(gimple_bb(load), evolution, atoms);
  const bool is_parsed =
      TREE_CODE(object) == MEM_REF
          ? parser.add(TREE_OPERAND(object, 0), 1) && parser.add(TREE_OPERAND(object, 1), 1)
          : VAR_P(object) && parser.add(build_fold_addr_expr(object), 1);
  Lookup &lookup = parser.lookup;
  if (!is_parsed || (offset && !parser.add(offset, 1)) || !atoms.base_of(lookup.origin))
    return std::nullopt;
  lookup.origin =
      (lookup.origin + position.to_constant() / BITS_PER_UNIT).wrapped(TYPE_PRECISION(sizetype));

  if (measure_table(lookup, type))
    return lookup;
  // Any subscript stays within a named array.
  if (!VAR_P(object) || TREE_CODE(TREE_TYPE(object)) != ARRAY_TYPE ||
      !tree_fits_shwi_p(DECL_SIZE_UNIT(object)))
    return std::nullopt;
  lookup.first = Polynomial::of_atom(*atoms.base_of(lookup.origin));
  lookup.bytes = tree_to_shwi(DECL_SIZE_UNIT(object));
  return lookup;
}

} // namespace ssaopt::poly
