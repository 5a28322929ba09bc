#include "checks.h"

#include "ssaopt/local.h"

namespace checks {
namespace {

/// The blocks that need a PHI, by the textbook: the iterated dominance frontier of the writes,
/// where the variable is live.
std::set<basic_block> blocks_needing_phis(tree variable) {
  calculate_dominance_info(CDI_DOMINATORS);
  const auto mentions = [&](tree name) {
    return name && TREE_CODE(name) == SSA_NAME && SSA_NAME_VAR(name) == variable;
  };
  std::set<basic_block> writing;
  std::set<basic_block> live;
  for (gimple *stmt : all_statements())
    if (mentions(gimple_get_lhs(stmt)))
      writing.insert(gimple_bb(stmt));
    else if (is_gimple_assign(stmt) && mentions(gimple_assign_rhs1(stmt)) &&
             !writing.contains(gimple_bb(stmt)))
      live.insert(gimple_bb(stmt));

  std::set<basic_block> frontier;
  for (size_t size = ~size_t{0};
       std::exchange(size, live.size() + frontier.size()) != live.size() + frontier.size();)
    for (basic_block block : all_blocks())
      for (edge e : block->preds) {
        if (live.contains(block) && !writing.contains(e->src))
          live.insert(e->src);
        for (const std::set<basic_block> &origins : {writing, frontier})
          for (basic_block origin : origins)
            if (dominated_by_p(CDI_DOMINATORS, e->src, origin) &&
                (block == origin || !dominated_by_p(CDI_DOMINATORS, block, origin)))
              frontier.insert(block);
      }
  std::set<basic_block> needed;
  for (basic_block block : frontier)
    if (live.contains(block))
      needed.insert(block);
  return needed;
}

void edit_one_local(Random &random) {
  if (random.below(2))
    calculate_dominance_info(CDI_DOMINATORS);
  else
    free_dominance_info(CDI_DOMINATORS);
  tree type = random.among(std::array{integer_type_node, double_type_node, complex_double_type_node,
                                      build_vector_type(float_type_node, 4)});
  std::optional<Local> local(std::in_place, type, "probe");
  tree variable = local->decl();
  const size_t moves_to_memory = random.below(40);
  for (size_t edit = 0, edits = 1 + random.below(10); edit < edits; ++edit) {
    const size_t kind = random.below(5);
    if (edit == moves_to_memory)
      local->address();
    else if (kind < 2)
      local->write(random.point(), build_one_cst(type)).value();
    else if (kind < 4)
      local->read(random.point());
    else
      local->value_at(random.point());
    if (is_gimple_reg(variable))
      verify_versions(variable);
  }
  local.reset();
  verify_function();
  std::set<basic_block> placed;
  for (gphi *phi : phis_of(variable))
    placed.insert(gimple_bb(phi));
  expect(placed == blocks_needing_phis(variable), "the PHIs are minimal and pruned");
}

} // namespace

unsigned check_local(Random &random) {
  constexpr unsigned locals = 6;
  for (unsigned i = 0; i < locals; ++i)
    edit_one_local(random);
  return locals;
}

} // namespace checks
