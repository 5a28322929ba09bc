// Replaces a load by the values that its real definitions stored.
#include "passes/pass.h"
#include "ssa/trivial-phis.h"
#include "ssaopt/alias-walk.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

/// Past this many joins, PHIs cost more than the load; with `force`, more than the compile may.
constexpr size_t most_merges = 8;
constexpr size_t most_forced_merges = 1000;
constexpr int most_copies_followed = 8;

/// Whether all bits of the type's storage are its value.
bool fills_storage(tree type) {
  if (INTEGRAL_TYPE_P(type))
    return TREE_CODE(type) == INTEGER_TYPE && type_has_mode_precision_p(type);
  return POINTER_TYPE_P(type) || TYPE_MODE(type) == TYPE_MODE(float_type_node) ||
         TYPE_MODE(type) == TYPE_MODE(double_type_node);
}

bool is_bit_field(tree reference) {
  return TREE_CODE(reference) == BIT_FIELD_REF || contains_bitfld_component_ref_p(reference);
}

bool is_plain(gimple *stmt, tree reference) {
  for (tree part = reference; handled_component_p(part); part = TREE_OPERAND(part, 0))
    if (storage_order_barrier_p(part) || reverse_storage_order_for_component_p(part))
      return false;
  return !gimple_has_volatile_ops(stmt) && !reverse_storage_order_for_component_p(reference) &&
         ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)));
}

tree from_bytes(tree type, const std::function<bool(unsigned char *, int)> &fill) {
  std::array<unsigned char, 16> bytes{};
  const int size = static_cast<int>(int_size_in_bytes(type));
  return fill(bytes.data(), size) ? native_interpret_expr(type, bytes.data(), size) : NULL_TREE;
}

/// A load of `type` from `bytes` into what `address` points to, with no assumption about types.
tree raw_load(tree type, tree address, std::int64_t bytes) {
  return fold_build2(
      MEM_REF, build_aligned_type(type, BITS_PER_UNIT), address,
      build_int_cst(build_pointer_type_for_mode(char_type_node, ptr_mode, true), bytes));
}

tree from_block_write(gimple *call, tree type, std::int64_t bytes) {
  tree source = gimple_call_arg(call, 1);
  if (!gimple_call_builtin_p(call, BUILT_IN_MEMSET))
    return TREE_CODE(source) == SSA_NAME || TREE_CODE(source) == ADDR_EXPR
               ? raw_load(type, source, bytes)
               : NULL_TREE;
  return from_bytes(type, [&](unsigned char *out, int size) {
    return TREE_CODE(source) == INTEGER_CST && std::fill_n(out, size, TREE_INT_CST_LOW(source));
  });
}

tree from_aggregate(tree source, tree type, std::int64_t bytes) {
  if (TREE_CODE(source) == CONSTRUCTOR)
    return build_zero_cst(type);
  poly_int64 offset;
  tree base = get_addr_base_and_unit_offset(source, &offset);
  if (!base || !(SSA_VAR_P(base) || TREE_CODE(base) == MEM_REF) ||
      (VAR_P(base) && DECL_HARD_REGISTER(base)))
    return NULL_TREE;
  if (DECL_P(base))
    return raw_load(type, build_fold_addr_expr(base), offset.to_constant() + bytes);
  return raw_load(type, TREE_OPERAND(base, 0),
                  offset.to_constant() + mem_ref_offset(base).force_shwi().to_constant() + bytes);
}

/// What the load would see, as a right-hand side to evaluate just before the definition; or null.
tree stored_value(const Definition &definition, tree reference) {
  gimple *stmt = definition.stmt;
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(reference));
  const bool is_exact = definition.kind == Definition::Kind::Exact;
  if (gimple_clobber_p(stmt))
    return NULL_TREE;
  const bool by_bytes =
      fills_storage(type) && !is_bit_field(reference) && definition.bit_offset % BITS_PER_UNIT == 0;
  const std::int64_t bytes = definition.bit_offset / BITS_PER_UNIT;
  if (is_gimple_call(stmt))
    return by_bytes ? from_block_write(stmt, type, bytes) : NULL_TREE;

  tree value = gimple_assign_rhs1(stmt);
  tree destination = gimple_assign_lhs(stmt);
  if (!is_plain(stmt, destination))
    return NULL_TREE;
  if (is_exact && is_gimple_val(value) && useless_type_conversion_p(type, TREE_TYPE(value)))
    return value;
  if (!by_bytes || is_bit_field(destination))
    return NULL_TREE;
  if (CONSTANT_CLASS_P(value))
    return from_bytes(type, [&](unsigned char *out, int size) {
      return native_encode_expr(value, out, size, static_cast<int>(bytes)) == size;
    });
  if (!is_gimple_reg_type(TREE_TYPE(value)))
    return is_plain(stmt, value) ? from_aggregate(value, type, bytes) : NULL_TREE;
  if (TREE_CODE(value) != SSA_NAME || !fills_storage(TREE_TYPE(value)))
    return NULL_TREE;
  if (is_exact)
    return build1(VIEW_CONVERT_EXPR, type, value);
  return INTEGRAL_TYPE_P(type) && INTEGRAL_TYPE_P(TREE_TYPE(value)) && !BYTES_BIG_ENDIAN
             ? build3(BIT_FIELD_REF, type, value, TYPE_SIZE(type),
                      bitsize_int(definition.bit_offset))
             : NULL_TREE;
}

tree find_abnormal_name(tree *operand, int *descend, void *) {
  *descend = !TYPE_P(*operand);
  return TREE_CODE(*operand) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(*operand) ? *operand
                                                                                      : NULL_TREE;
}

class Forwarder {
public:
  explicit Forwarder(Settings &settings) : settings_(settings) {}

  /// A load from a copy becomes a load from its source, which may go the same way.
  void forward(gimple *load, int copies_followed = 0) {
    if (!gimple_assign_load_p(load) || !gimple_vuse(load) || gimple_vdef(load) ||
        stmt_ends_bb_p(load) || !is_plain(load, gimple_assign_rhs1(load)))
      return;
    const std::optional<Reaching> known = walker_.known_definitions_of(load);
    if (!known)
      return;
    const Reaching &reaching = *known;
    std::vector<tree> values = stored_values(reaching, gimple_assign_rhs1(load), copies_followed);
    if (values.empty() || !settings_.allow_transformation())
      return;
    remark_optimized(gimple_location(load),
                     "replaced a load by what " + std::to_string(values.size()) +
                         (values.size() == 1 ? " definition" : " definitions") + " stored");
    tree type = TREE_TYPE(gimple_assign_lhs(load));
    std::vector<gimple *> added;
    for (size_t i = 0; i < values.size(); ++i)
      if (!is_gimple_val(values[i])) {
        added.push_back(gimple_build_assign(make_ssa_name(type), values[i]));
        gimple_set_location(added.back(), gimple_location(load));
        memory_.insert(Point::before(reaching.definitions[i].stmt), added.back()).value();
        values[i] = gimple_assign_lhs(added.back());
      }
    replace(load, reaching, values);
    for (gimple *stmt : added)
      forward(stmt, copies_followed + 1);
  }

private:
  std::vector<tree> stored_values(const Reaching &reaching, tree reference,
                                  int copies_followed) const {
    const auto is_abnormal = [](const Reaching::Merge &merge) {
      return bb_has_abnormal_pred(merge.block);
    };
    if (reaching.merges.size() > (settings_.force ? most_forced_merges : most_merges) ||
        std::ranges::any_of(reaching.merges, is_abnormal))
      return {};
    std::vector<tree> values;
    for (const Definition &definition : reaching.definitions) {
      tree value = stored_value(definition, reference);
      if (!value || walk_tree(&value, find_abnormal_name, nullptr, nullptr) ||
          (TREE_CODE(value) == MEM_REF && copies_followed == most_copies_followed))
        return {};
      values.push_back(unshare_expr(value));
    }
    return values;
  }

  void replace(gimple *load, const Reaching &reaching, const std::vector<tree> &values) {
    tree result = gimple_assign_lhs(load);
    std::vector<tree> merged;
    merged.reserve(reaching.merges.size());
    for (const Reaching::Merge &merge : reaching.merges)
      merged.push_back(
          gimple_phi_result(create_phi_node(make_ssa_name(TREE_TYPE(result)), merge.block)));
    const auto value_of = [&](Reaching::Origin origin) {
      return (origin.is_merge ? merged : values)[origin.index];
    };
    for (size_t i = 0; i < merged.size(); ++i)
      for (edge e : reaching.merges[i].block->preds)
        add_phi_arg(live_phi(merged[i]),
                    unshare_expr(value_of(reaching.merges[i].incoming[e->dest_idx])), e,
                    UNKNOWN_LOCATION);
    memory_.replace(load, gimple_build_assign(result, value_of(reaching.root))).value();
    remove_trivial_phis(merged);
  }

  Settings &settings_;
  AliasWalker walker_;
  MemorySsa memory_;
};

} // namespace

unsigned run_forward(Settings &settings) {
  Forwarder forwarder(settings);
  for (basic_block block : blocks_in_flow_order())
    for (gimple *stmt : statements(block))
      forwarder.forward(stmt);
  return 0;
}

} // namespace ssaopt
