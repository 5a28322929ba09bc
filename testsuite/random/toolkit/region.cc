#include "checks.h"

#include "ssaopt/versioning.h"

namespace checks {
namespace {

/// Grows from a random header, and then drops the blocks that are entered from elsewhere.
Region random_region(Random &random) {
  std::vector<basic_block> blocks{random.among(all_blocks())};
  const auto has = [&](basic_block block) { return std::ranges::contains(blocks, block); };
  calculate_dominance_info(CDI_DOMINATORS);
  for (size_t i = 0, size = 1 + random.below(20); i < blocks.size() && blocks.size() < size; ++i)
    for (edge e : blocks[i]->succs)
      if (e->dest->index != EXIT_BLOCK && !has(e->dest) && random.below(6) &&
          dominated_by_p(CDI_DOMINATORS, e->dest, blocks[0]))
        blocks.push_back(e->dest);
  for (size_t i = 1; i < blocks.size(); ++i)
    if (!std::all_of(begin(blocks[i]->preds), end(blocks[i]->preds),
                     [&](edge e) { return has(e->src); })) {
      expect(!Region::of_blocks(blocks), "blocks with two entries are refused");
      blocks.erase(blocks.begin() + static_cast<std::ptrdiff_t>(std::exchange(i, 0)));
    }
  return *Region::of_blocks(blocks);
}

/// Looks at every operand of the function.
void check_boundary(const Region &region) {
  std::set<tree> inputs;
  std::set<tree> outputs;
  const auto note = [&](tree name, basic_block user, basic_block from) {
    if (TREE_CODE(name) != SSA_NAME || virtual_operand_p(name))
      return;
    const bool defined_inside = region.contains(gimple_bb(SSA_NAME_DEF_STMT(name)));
    if (!defined_inside && region.contains(user))
      inputs.insert(name);
    if (defined_inside && !(region.contains(user) && region.contains(from)))
      outputs.insert(name);
  };
  for (basic_block block : all_blocks())
    for (gphi *phi : phis(block))
      for (edge e : block->preds)
        note(PHI_ARG_DEF_FROM_EDGE(phi, e), block, e->src);
  for (gimple *stmt : all_statements()) {
    ssa_op_iter iterator;
    tree name;
    FOR_EACH_SSA_TREE_OPERAND (name, stmt, iterator, SSA_OP_USE)
      note(name, gimple_bb(stmt), gimple_bb(stmt));
  }
  const Boundary boundary = region.boundary();
  expect(inputs == std::set<tree>(boundary.inputs.begin(), boundary.inputs.end()), "the inputs");
  expect(outputs == std::set<tree>(boundary.outputs.begin(), boundary.outputs.end()),
         "the outputs");
}

void check_split(Region &region) {
  const int blocks_before = last_basic_block_for_fn(cfun);
  Checked<edge> entry = region.split_header();
  if (!entry) {
    expect(bb_has_abnormal_pred(region.header()), "only abnormal entries are refused");
    expect(blocks_before == last_basic_block_for_fn(cfun), "a refusal changes nothing");
    return;
  }
  expect(region.entries() == std::vector<edge>{*entry}, "one edge enters");
  basic_block merge = (*entry)->src;
  expect(merge->index != ENTRY_BLOCK, "the entry comes from a real block");
  if (merge->index >= blocks_before)
    for (gphi *phi : phis(merge))
      expect(!degenerate_phi_result(phi), "no new PHI is trivial");
  verify_function();
}

/// A value that the optimisers cannot know, so both versions stay.
tree opaque_flag(Point point, MemorySsa &memory, bool value) {
  tree box = create_tmp_var(build_qualified_type(boolean_type_node, TYPE_QUAL_VOLATILE));
  TREE_THIS_VOLATILE(box) = true;
  tree flag = make_ssa_name(boolean_type_node);
  memory.stage(point, gimple_build_assign(box, build_int_cst(boolean_type_node, value))).value();
  memory.stage(point, gimple_build_assign(flag, box)).value();
  return flag;
}

} // namespace

unsigned check_region(Random &random) {
  unsigned count = 0;
  find_regions([&](const Region &region) {
    expect(static_cast<bool>(Region::of_blocks(region.blocks())), "a found region has one entry");
    check_boundary(region);
    ++count;
  });
  for (int i = 0; i < 8; ++i, ++count) {
    Region region = random_region(random);
    check_boundary(region);
    check_split(region);
    check_boundary(region);
  }
  return count;
}

unsigned check_versioning(Random &random) {
  unsigned count = 0;
  for (int i = 0; i < 4; ++i) {
    const Region region = random_region(random);
    std::vector<basic_block> blocks = region.blocks();
    if (!Versioning::check(region) || !can_copy_bbs_p(blocks.data(), blocks.size()))
      continue;
    Versioning versioning = std::move(*Versioning::open(region));
    for (size_t tests = random.below(3); tests > 0; --tests)
      versioning.require(
          opaque_flag(versioning.guard(), versioning.memory(), random.below(4) != 0));
    if (random.below(2))
      versioning.leave_if(opaque_flag(versioning.replacement(), versioning.memory(), false),
                          random.below(versioning.exits().size()));
    versioning.copy_region().value();
    versioning.commit();
    verify_function();
    repair_loops();
    ++count;
  }
  return count;
}

} // namespace checks
