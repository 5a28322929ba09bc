#include "alias/address.h"

#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

using Wrapping = std::uint64_t;

std::int64_t to_pointer_width(Wrapping value) {
  return sext_hwi(static_cast<HOST_WIDE_INT>(value), TYPE_PRECISION(sizetype));
}

bool is_integer_like(tree type) {
  return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type);
}

bool is_pointer_wide(tree type) {
  return TYPE_PRECISION(type) >= TYPE_PRECISION(sizetype);
}

bool keeps_value(tree to, tree from) {
  if (!is_integer_like(from))
    return false;
  return is_pointer_wide(to) ||
         (TYPE_PRECISION(to) > TYPE_PRECISION(from) && (TYPE_UNSIGNED(from) || !TYPE_UNSIGNED(to)));
}

/// Keeps bit positions, and their sums, far inside 64 bits.
bool is_modest(std::int64_t value) {
  constexpr std::int64_t limit = std::int64_t{1} << 56;
  return value > -limit && value < limit;
}

std::optional<Footprint> footprint(const std::optional<Address> &address, std::int64_t bit,
                                   std::int64_t bits) {
  if (!address || !is_modest(address->constant()) || !is_modest(bits) || bits <= 0)
    return std::nullopt;
  return Footprint{*address, address->constant() * BITS_PER_UNIT + bit, bits};
}

} // namespace

/// Adds up scaled values, looking through a bounded number of definitions.
class Address::Builder {
public:
  void add(tree value, Wrapping scale) {
    if (TREE_CODE(value) == INTEGER_CST)
      constant_ += scale * TREE_INT_CST_LOW(value);
    else if (TREE_CODE(value) == ADDR_EXPR)
      add_reference(TREE_OPERAND(value, 0), scale);
    else if (TREE_CODE(value) != SSA_NAME)
      failed_ = true;
    else if (!add_definition(value, scale))
      add_term(value, scale);
  }

  void add_reference(tree reference, Wrapping scale) {
    for (; handled_component_p(reference); reference = TREE_OPERAND(reference, 0))
      add_component(reference, scale);
    if (TREE_CODE(reference) == MEM_REF) {
      add(TREE_OPERAND(reference, 0), scale);
      add(TREE_OPERAND(reference, 1), scale);
    } else if (DECL_P(reference)) {
      add_term(reference, scale);
    } else {
      failed_ = true;
    }
  }

  void add_term(tree name, Wrapping scale) {
    Term *const first = sum_.terms_.data();
    Term *const last = first + sum_.count_;
    Term *const term = std::find_if(first, last, [&](const Term &t) { return t.name == name; });
    if (term != last) {
      term->scale = to_pointer_width(scale + static_cast<Wrapping>(term->scale));
      if (term->scale == 0)
        *term = first[--sum_.count_];
    } else if (sum_.count_ == sum_.terms_.size()) {
      failed_ = true;
    } else {
      first[sum_.count_++] = {name, to_pointer_width(scale)};
    }
  }

  void add_constant(std::int64_t bytes) { constant_ += static_cast<Wrapping>(bytes); }
  std::int64_t bit() const { return bit_; }

  std::optional<Address> finish() {
    if (failed_)
      return std::nullopt;
    const auto key = [](const Term &term) {
      return DECL_P(term.name) ? std::pair(0, DECL_UID(term.name))
                               : std::pair(1, SSA_NAME_VERSION(term.name));
    };
    for (unsigned i = 1; i < sum_.count_; ++i)
      for (unsigned j = i; j > 0 && key(sum_.terms_[j]) < key(sum_.terms_[j - 1]); --j)
        std::swap(sum_.terms_[j], sum_.terms_[j - 1]);
    sum_.constant_ = to_pointer_width(constant_);
    return sum_;
  }

private:
  void add_bits(tree bits, Wrapping scale) {
    if (!tree_fits_uhwi_p(bits)) {
      failed_ = true;
      return;
    }
    constant_ += scale * (tree_to_uhwi(bits) / BITS_PER_UNIT);
    bit_ += static_cast<std::int64_t>(tree_to_uhwi(bits) % BITS_PER_UNIT);
  }

  void add_component(tree component, Wrapping scale) {
    switch (TREE_CODE(component)) {
    case COMPONENT_REF:
      add(component_ref_field_offset(component), scale);
      add_bits(DECL_FIELD_BIT_OFFSET(TREE_OPERAND(component, 1)), scale);
      break;
    case ARRAY_REF:
    case ARRAY_RANGE_REF:
      if (tree size = array_ref_element_size(component); tree_fits_uhwi_p(size)) {
        add(TREE_OPERAND(component, 1), scale * tree_to_uhwi(size));
        add(array_ref_low_bound(component), -scale * tree_to_uhwi(size));
      } else {
        failed_ = true;
      }
      break;
    case BIT_FIELD_REF:
      add_bits(TREE_OPERAND(component, 2), scale);
      break;
    case IMAGPART_EXPR:
      add_bits(TYPE_SIZE(TREE_TYPE(component)), scale);
      break;
    default:
      break;
    }
  }

  bool add_definition(tree name, Wrapping scale) {
    auto *assign = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
    if (!assign || definitions_left_ == 0 || !is_integer_like(TREE_TYPE(name)))
      return false;
    --definitions_left_;
    tree type = TREE_TYPE(name);
    tree left = gimple_assign_rhs1(assign);
    tree right = gimple_assign_rhs2(assign);
    const tree_code code = gimple_assign_rhs_code(assign);
    if (code == SSA_NAME || code == INTEGER_CST || code == ADDR_EXPR ||
        (CONVERT_EXPR_CODE_P(code) && keeps_value(type, TREE_TYPE(left)))) {
      add(left, scale);
      return true;
    }
    if (!is_pointer_wide(type) && !TYPE_OVERFLOW_UNDEFINED(type))
      return false;
    if (code == PLUS_EXPR || code == POINTER_PLUS_EXPR || code == MINUS_EXPR) {
      add(left, scale);
      add(right, code == MINUS_EXPR ? -scale : scale);
      return true;
    }
    if (code == MULT_EXPR && TREE_CODE(right) == INTEGER_CST) {
      add(left, scale * TREE_INT_CST_LOW(right));
      return true;
    }
    return false;
  }

  Address sum_;
  Wrapping constant_ = 0;
  std::int64_t bit_ = 0;
  unsigned definitions_left_ = 16;
  bool failed_ = false;
};

std::optional<Address> Address::of_pointer(tree pointer) {
  Builder builder;
  builder.add(pointer, 1);
  return builder.finish();
}

std::optional<Address> Address::of_reference(tree reference, std::int64_t &bit) {
  Builder builder;
  builder.add_reference(reference, 1);
  bit += builder.bit();
  return builder.finish();
}

bool Address::same_terms(const Address &other) const {
  return std::equal(begin(), end(), other.begin(), other.end(), [](const Term &a, const Term &b) {
    return a.name == b.name && a.scale == b.scale;
  });
}

bool Address::is_kept_across(edge e) const {
  return std::all_of(begin(), end(), [&](const Term &term) {
    return DECL_P(term.name) ||
           (defining_block(term.name) != e->dest && !meets_earlier_value(term.name, e));
  });
}

std::optional<Address> Address::across(edge e) const {
  Builder builder;
  builder.add_constant(constant_);
  for (const Term &term : *this) {
    const auto scale = static_cast<Wrapping>(term.scale);
    if (DECL_P(term.name)) {
      builder.add_term(term.name, scale);
      continue;
    }
    auto *phi = dyn_cast<gphi *>(SSA_NAME_DEF_STMT(term.name));
    if (phi && gimple_bb(phi) == e->dest)
      builder.add(PHI_ARG_DEF_FROM_EDGE(phi, e), scale);
    else if (!meets_earlier_value(term.name, e))
      builder.add_term(term.name, scale);
    else
      return std::nullopt;
  }
  return builder.finish();
}

std::optional<Footprint> Footprint::of_reference(tree reference) {
  tree size = TYPE_SIZE(TREE_TYPE(reference));
  if (TREE_CODE(reference) == COMPONENT_REF)
    size = DECL_SIZE(TREE_OPERAND(reference, 1));
  else if (TREE_CODE(reference) == BIT_FIELD_REF)
    size = TREE_OPERAND(reference, 1);
  if (!size || !tree_fits_shwi_p(size))
    return std::nullopt;
  std::int64_t bit = 0;
  const std::optional<Address> address = Address::of_reference(reference, bit);
  return footprint(address, bit, tree_to_shwi(size));
}

std::optional<Footprint> Footprint::written_by(gimple *stmt) {
  if (gimple_assign_single_p(stmt))
    return of_reference(gimple_assign_lhs(stmt));
  tree destination = block_write_destination(stmt);
  if (!destination)
    return std::nullopt;
  tree size = gimple_call_arg(stmt, 2);
  if (!tree_fits_shwi_p(size) || !is_modest(tree_to_shwi(size)))
    return std::nullopt;
  return footprint(Address::of_pointer(destination), 0, tree_to_shwi(size) * BITS_PER_UNIT);
}

std::optional<Footprint> Footprint::across(edge e) const {
  return footprint(address.across(e), first_bit - address.constant() * BITS_PER_UNIT, bits);
}

tree root_of(tree node) {
  constexpr unsigned farthest = 12;
  for (unsigned step = 0; step < farthest && !DECL_P(node); ++step) {
    if (handled_component_p(node) || TREE_CODE(node) == MEM_REF || TREE_CODE(node) == ADDR_EXPR) {
      node = TREE_OPERAND(node, 0);
      continue;
    }
    if (TREE_CODE(node) != SSA_NAME)
      return NULL_TREE;
    gimple *definition = SSA_NAME_DEF_STMT(node);
    if (!is_gimple_assign(definition) || gimple_vuse(definition))
      return node;
    if (!gimple_assign_single_p(definition) &&
        gimple_assign_rhs_code(definition) != POINTER_PLUS_EXPR)
      return NULL_TREE;
    node = gimple_assign_rhs1(definition);
  }
  return DECL_P(node) ? node : NULL_TREE;
}

tree block_write_destination(gimple *stmt) {
  if (!gimple_call_builtin_p(stmt, BUILT_IN_NORMAL))
    return NULL_TREE;
  const built_in_function callee = DECL_FUNCTION_CODE(gimple_call_fndecl(stmt));
  const bool writes_block =
      callee == BUILT_IN_MEMSET || callee == BUILT_IN_MEMCPY || callee == BUILT_IN_MEMMOVE;
  tree result = gimple_call_lhs(stmt);
  return writes_block && (!result || TREE_CODE(result) == SSA_NAME) ? gimple_call_arg(stmt, 0)
                                                                    : NULL_TREE;
}

bool meets_earlier_value(tree name, edge e) {
  if (SSA_NAME_IS_DEFAULT_DEF(name))
    return false;
  basic_block home = gimple_bb(SSA_NAME_DEF_STMT(name));
  return (home == e->dest || !dominated_by_p(CDI_DOMINATORS, e->dest, home)) &&
         dominated_by_p(CDI_DOMINATORS, e->src, home);
}

} // namespace ssaopt
