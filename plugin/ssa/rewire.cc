#include "ssa/rewire.h"

#include "ssa/value-search.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

/// Visits the uses of `version` from `first` up to its variable's next definition in the
/// block. Returns whether there is none.
template <class Visit>
bool visit_uses(gimple *first, tree version, Visit visit) {
  tree variable = SSA_NAME_VAR(version);
  const int kind = virtual_operand_p(variable) ? SSA_OP_VUSE : SSA_OP_USE;
  for (gimple *stmt : Sequence<gimple>(first)) {
    ssa_op_iter iterator;
    use_operand_p use;
    FOR_EACH_SSA_USE_OPERAND (use, stmt, iterator, kind)
      if (USE_FROM_PTR(use) == version)
        visit(use);
    if (version_defined_by(stmt, variable))
      return false;
  }
  return true;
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

  /// The uses that a lone new definition in `origin` reaches, if finding them costs no more than
  /// going through all uses of the previous version would. The search can then leave alone the
  /// part of the range that lies before the definition.
  std::optional<std::vector<use_operand_p>> find_reached(basic_block origin) {
    constexpr unsigned edges_per_use = 8;
    tree variable = SSA_NAME_VAR(previous_);
    const use_operand_p end = &SSA_NAME_IMM_USE_NODE(previous_);
    use_operand_p paid = end;
    unsigned edges = 0;
    std::vector<use_operand_p> uses;
    auto_vec<basic_block, 32> work;
    for (work.quick_push(origin); !work.is_empty();)
      for (edge e : work.pop()->succs) {
        if (edges++ % edges_per_use == 0 && !pay(paid, end))
          return std::nullopt;
        if (e->dest->index == EXIT_BLOCK || note_phi_uses(e, variable, uses) ||
            !reached_.insert(e->dest->index).second)
          continue;
        const auto note = [&](use_operand_p use) {
          if (!is_gimple_debug(USE_STMT(use)))
            uses.push_back(use);
        };
        if (visit_uses(bb_seq(e->dest), previous_, note))
          work.safe_push(e->dest);
      }
    knows_reached_ = true;
    return uses;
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
  /// Moves on to the next real use; false if there is none. Debug uses must not change the code.
  static bool pay(use_operand_p &use, use_operand_p end) {
    do
      use = use->next;
    while (use != end && is_gimple_debug(USE_STMT(use)));
    return use != end;
  }

  /// Returns whether one of the PHIs that `e` leads to is the variable's own.
  bool note_phi_uses(edge e, tree variable, std::vector<use_operand_p> &uses) const {
    bool merges = false;
    for (gphi *phi : phis(e->dest)) {
      merges |= SSA_NAME_VAR(gimple_phi_result(phi)) == variable;
      if (PHI_ARG_DEF_FROM_EDGE(phi, e) == previous_)
        uses.push_back(PHI_ARG_DEF_PTR_FROM_EDGE(phi, e));
    }
    return merges;
  }

  tree previous_;
  NumberMap<tree> leaving_;
  auto_vec<basic_block, 8> blocks_;
  NumberMap<bool> reached_;
  bool knows_reached_ = false;
  std::vector<tree> &created_;
};

/// Rewires the rest of the definition's block. Returns whether the definition outlives the block.
bool rewire_own_block(const NewDefinition &definition) {
  gimple *origin = SSA_NAME_DEF_STMT(definition.version);
  return visit_uses(is_a<gphi *>(origin) ? bb_seq(gimple_bb(origin)) : origin->next,
                    definition.previous,
                    [&](use_operand_p use) { SET_USE(use, definition.version); });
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
    return !rewire_own_block(definition);
  };
  std::erase_if(definitions, ends_in_block);
  std::ranges::sort(definitions, [](const auto &a, const auto &b) {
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
    const std::optional<std::vector<use_operand_p>> reached =
        next == first + 1 ? range.find_reached(defining_block(first->version)) : std::nullopt;
    rewire_other_blocks(variable, previous, reached ? *reached : real_uses(previous), range);
  }
  return created;
}

} // namespace ssaopt
