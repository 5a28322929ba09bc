#include "ssa/rewire.h"

#include "ssa/value-search.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

bool redefines(basic_block block, tree variable) {
  for (gimple *stmt : statements(block))
    if (version_defined_by(stmt, variable))
      return true;
  return false;
}

bool merges(basic_block block, tree variable) {
  for (gphi *phi : phis(block))
    if (SSA_NAME_VAR(gimple_phi_result(phi)) == variable)
      return true;
  return false;
}

/// Within the live range of one version, only its own definition and the new ones matter.
class LiveRange final : public Sources {
public:
  LiveRange(tree previous, std::vector<tree> &created) : previous_(previous), created_(created) {
    define(defining_block(previous), previous);
  }

  void define(basic_block block, tree version) {
    const auto [leaving, is_new] = leaving_.insert(block->index);
    leaving = version;
    if (is_new)
      blocks_.safe_push(block);
  }

  /// Finds the blocks that a lone new definition reaches, if they are at most `budget`. The search
  /// can then leave alone the part of the range that lies before it.
  void find_reached(basic_block origin, size_t budget) {
    tree variable = SSA_NAME_VAR(previous_);
    auto_vec<basic_block, 32> work;
    for (work.quick_push(origin); !work.is_empty();)
      for (edge e : work.pop()->succs) {
        if (budget-- == 0)
          return;
        if (e->dest->index != EXIT_BLOCK && !merges(e->dest, variable) &&
            reached_.insert(e->dest->index).second && !redefines(e->dest, variable))
          work.safe_push(e->dest);
      }
    knows_reached_ = true;
  }

  bool may_change_entering(basic_block block) const {
    return !knows_reached_ || reached_.find(block->index);
  }

  tree leaving(basic_block block) override {
    const tree *version = leaving_.find(block->index);
    return version ? *version : may_change_entering(block) ? NULL_TREE : previous_;
  }
  const vec<basic_block> *defining_blocks() override { return &blocks_; }
  void created(gphi *phi) override { created_.push_back(gimple_phi_result(phi)); }

private:
  tree previous_;
  NumberMap<tree> leaving_;
  auto_vec<basic_block, 8> blocks_;
  NumberMap<bool> reached_;
  bool knows_reached_ = false;
  std::vector<tree> &created_;
};

/// Rewires the rest of the definition's block. Returns whether the definition outlives the block.
bool rewire_own_block(tree variable, const NewDefinition &definition) {
  gimple *origin = SSA_NAME_DEF_STMT(definition.version);
  const int kind = virtual_operand_p(variable) ? SSA_OP_VUSE : SSA_OP_USE;
  for (gimple *stmt :
       Sequence<gimple>(is_a<gphi *>(origin) ? bb_seq(gimple_bb(origin)) : origin->next)) {
    ssa_op_iter iterator;
    use_operand_p use;
    FOR_EACH_SSA_USE_OPERAND (use, stmt, iterator, kind)
      if (USE_FROM_PTR(use) == definition.previous)
        SET_USE(use, definition.version);
    if (version_defined_by(stmt, variable))
      return false;
  }
  return true;
}

void rewire_other_blocks(tree variable, tree previous, const std::vector<use_operand_p> &uses,
                         LiveRange &range) {
  basic_block home = defining_block(previous);
  ValueSearch search(variable, range);
  for (use_operand_p use : uses) {
    basic_block block = reading_block(use);
    auto *phi = dyn_cast<gphi *>(USE_STMT(use));
    if (!phi && (block == home || !range.may_change_entering(block)))
      continue;
    tree version = phi ? search.leaving(block) : search.entering(block);
    if (version == previous)
      continue;
    SET_USE(use, version);
    if (phi && (gimple_phi_arg_edge(phi, PHI_ARG_INDEX_FROM_USE(use))->flags & EDGE_ABNORMAL))
      SSA_NAME_OCCURS_IN_ABNORMAL_PHI(version) = true;
  }
}

} // namespace

tree version_defined_by(gimple *stmt, tree variable) {
  tree defined = virtual_operand_p(variable) ? gimple_vdef(stmt) : gimple_get_lhs(stmt);
  const bool matches =
      defined && TREE_CODE(defined) == SSA_NAME && SSA_NAME_VAR(defined) == variable;
  return matches ? defined : NULL_TREE;
}

std::vector<tree> rewire(tree variable, std::vector<NewDefinition> definitions) {
  const auto ends_in_block = [&](const NewDefinition &definition) {
    return !rewire_own_block(variable, definition);
  };
  definitions.erase(std::remove_if(definitions.begin(), definitions.end(), ends_in_block),
                    definitions.end());
  std::sort(definitions.begin(), definitions.end(), [](const auto &a, const auto &b) {
    return std::pair(SSA_NAME_VERSION(a.previous), SSA_NAME_VERSION(a.version)) <
           std::pair(SSA_NAME_VERSION(b.previous), SSA_NAME_VERSION(b.version));
  });

  std::vector<tree> created;
  for (auto next = definitions.begin(); next != definitions.end();) {
    tree previous = next->previous;
    LiveRange range(previous, created);
    const auto first = next;
    for (; next != definitions.end() && next->previous == previous; ++next)
      range.define(defining_block(next->version), next->version);
    const std::vector<use_operand_p> uses = real_uses(previous);
    constexpr size_t edges_per_use = 8;
    if (next == first + 1)
      range.find_reached(defining_block(first->version), edges_per_use * uses.size());
    rewire_other_blocks(variable, previous, uses, range);
  }
  return created;
}

} // namespace ssaopt
