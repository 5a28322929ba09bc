#include "ssa/rewire.h"

#include "ssa/value-search.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// Within the live range of one version, only its own definition and the new ones matter.
class LiveRange final : public Sources {
public:
  LiveRange(tree previous, std::vector<tree> &created) : created_(created) {
    define(defining_block(previous), previous);
  }

  void define(basic_block block, tree version) {
    if (!leaving_.put(block, version))
      blocks_.push_back(block);
  }

  tree leaving(basic_block block) override {
    const tree *version = leaving_.get(block);
    return version ? *version : NULL_TREE;
  }
  const std::vector<basic_block> *defining_blocks() override { return &blocks_; }
  void created(gphi *phi) override { created_.push_back(gimple_phi_result(phi)); }

private:
  hash_map<basic_block, tree> leaving_;
  std::vector<basic_block> blocks_;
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

void rewire_other_blocks(tree variable, tree previous, LiveRange &range) {
  basic_block home = defining_block(previous);
  ValueSearch search(variable, range);
  for (use_operand_p use : real_uses(previous)) {
    basic_block block = reading_block(use);
    auto *phi = dyn_cast<gphi *>(USE_STMT(use));
    if (!phi && block == home)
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
    for (; next != definitions.end() && next->previous == previous; ++next)
      range.define(defining_block(next->version), next->version);
    rewire_other_blocks(variable, previous, range);
  }
  return created;
}

} // namespace ssaopt
