#include "passes/parking.h"

#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

using StandIns = std::unordered_map<tree, tree>;

/// The one name that `name` is a conversion, a multiple or an offset of; else null.
tree derived_from(tree name) {
  const auto *definition = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(name));
  if (!definition || !INTEGRAL_TYPE_P(TREE_TYPE(name)) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name))
    return NULL_TREE;
  const tree_code code = gimple_assign_rhs_code(definition);
  const bool is_cheap = CONVERT_EXPR_CODE_P(code) || code == SSA_NAME ||
                        ((code == PLUS_EXPR || code == MULT_EXPR) &&
                         TREE_CODE(gimple_assign_rhs2(definition)) == INTEGER_CST);
  tree source = gimple_assign_rhs1(definition);
  return is_cheap && TREE_CODE(source) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(source)
             ? source
             : NULL_TREE;
}

/// `name`, after the few that it derives from.
std::vector<tree> lineage_of(tree name) {
  constexpr size_t longest = 6;
  std::vector<tree> lineage;
  for (; name && lineage.size() < longest; name = derived_from(name))
    lineage.insert(lineage.begin(), name);
  return lineage;
}

/// Works `name` out again at `point`, if something that it derives from has a stand-in there.
tree stand_in_for(tree name, StandIns &stand_ins, Point point) {
  tree source = NULL_TREE;
  for (tree step : lineage_of(name)) {
    if (source && !stand_ins.contains(step)) {
      gimple *copy = gimple_copy(SSA_NAME_DEF_STMT(step));
      gimple_assign_set_lhs(copy, stand_ins[step] = duplicate_ssa_name(step, copy));
      gimple_assign_set_rhs1(copy, source);
      point.insert(copy);
    }
    source = stand_ins.contains(step) ? stand_ins.at(step) : NULL_TREE;
  }
  return source ? source : name;
}

class Parking {
public:
  Parking(basic_block join, gcall *call, edge failed) : join_(join), call_(call), failed_(failed) {
    for (basic_block block = gimple_bb(call); !dominated_by_p(CDI_DOMINATORS, join, block);
         block = get_immediate_dominator(CDI_DOMINATORS, block))
      approach_.insert(approach_.begin(), block);
  }

  void park(const std::vector<tree> &inputs) {
    std::vector<std::pair<tree, std::vector<use_operand_p>>> late_uses;
    std::unordered_set<tree> seen;
    std::vector<tree> sources;
    for (tree input : inputs) {
      const std::vector<tree> lineage = lineage_of(input);
      const auto source = std::ranges::find_if(lineage, [&](tree name) { return can_park(name); });
      for (auto name = source; name != lineage.end(); ++name)
        if (seen.insert(*name).second) {
          late_uses.emplace_back(*name, uses_after_join(*name));
          if (name == source)
            sources.push_back(*name);
        }
    }

    const Point start = approach_.empty() ? Point::before(call_) : Point::start_of(approach_[0]);
    std::vector<gimple *> early_users;
    for (basic_block block : approach_)
      for (gimple *stmt : statements(block))
        if (!is_gimple_debug(stmt))
          early_users.push_back(stmt);
    for (tree source : sources)
      give_slot(source, start);
    for (gimple *stmt : early_users) {
      ssa_op_iter iterator;
      use_operand_p use;
      FOR_EACH_SSA_USE_OPERAND (use, stmt, iterator, SSA_OP_USE)
        SET_USE(use, stand_in_for(USE_FROM_PTR(use), before_call_, Point::before(stmt)));
    }
    const Point joined = Point::start_of(join_);
    for (const auto &[name, uses] : late_uses)
      for (use_operand_p use : uses)
        SET_USE(use, stand_in_for(name, after_join_, joined));
    memory_.commit();
  }

private:
  std::vector<use_operand_p> uses_after_join(tree name) const {
    std::vector<use_operand_p> uses = real_uses(name);
    std::erase_if(uses, [&](use_operand_p use) {
      return !dominated_by_p(CDI_DOMINATORS, reading_block(use), join_);
    });
    return uses;
  }

  /// False if it is needed after the call in any case.
  bool can_park(tree name) const {
    const auto is_elsewhere = [&](use_operand_p use) {
      return !dominated_by_p(CDI_DOMINATORS, reading_block(use), join_) &&
             !dominated_by_p(CDI_DOMINATORS, gimple_bb(call_), reading_block(use));
    };
    return !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(name) &&
           !(SSA_NAME_IS_DEFAULT_DEF(name) && VAR_P(SSA_NAME_VAR(name))) &&
           std::ranges::none_of(real_uses(name), is_elsewhere);
  }

  void give_slot(tree name, Point start) {
    tree slot = create_tmp_var(TREE_TYPE(name), "parked");
    TREE_THIS_VOLATILE(slot) = TREE_SIDE_EFFECTS(slot) = true;
    const auto reload = [&](Point point) {
      tree value = duplicate_ssa_name(name, nullptr);
      memory_.stage(point, gimple_build_assign(value, slot)).value();
      return value;
    };
    memory_.stage(start, gimple_build_assign(slot, name)).value();
    if (INTEGRAL_TYPE_P(TREE_TYPE(name)) && !approach_.empty())
      before_call_[name] = reload(start);
    tree back = reload(Point::end_of(failed_->src));
    gphi *phi = create_phi_node(duplicate_ssa_name(name, nullptr), join_);
    for (edge e : join_->preds)
      add_phi_arg(phi, e == failed_ ? back : name, e, UNKNOWN_LOCATION);
    after_join_[name] = gimple_phi_result(phi);
  }

  basic_block join_;
  gcall *call_;
  edge failed_;
  std::vector<basic_block> approach_; ///< The blocks from the first test's success to the call.
  MemorySsa memory_;
  StandIns before_call_;
  StandIns after_join_;
};

} // namespace

void park_inputs(const std::vector<tree> &inputs, basic_block join, gcall *call) {
  const auto follows_call = [&](edge e) {
    return dominated_by_p(CDI_DOMINATORS, e->src, gimple_bb(call));
  };
  const auto failed = std::find_if(begin(join->preds), end(join->preds), follows_call);
  if (failed != end(join->preds) && !loop_outer(join->loop_father))
    Parking(join, call, *failed).park(inputs);
}

} // namespace ssaopt
