#include "region/escapes.h"

#include "ssaopt/local.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {

std::vector<use_operand_p> escaping_uses(const Region &region, tree output) {
  std::vector<use_operand_p> uses = real_uses(output);
  std::erase_if(uses, [&](use_operand_p use) { return !region.is_outside(use); });
  return uses;
}

void merge_versions(tree output, const std::vector<tree> &versions,
                    const std::vector<use_operand_p> &uses) {
  const std::string name = source_name(output);
  Local merged(TREE_TYPE(output), name.empty() ? "merged" : name.c_str());
  for (tree version : versions) {
    gimple *definition = SSA_NAME_DEF_STMT(version);
    if (gimple_code(definition) != GIMPLE_ASM || !stmt_ends_bb_p(definition))
      merged.write(*Point::after(definition), version).value();
    else
      for (edge e : gimple_bb(definition)->succs)
        merged.write(*Point::on(e), version).value();
  }
  for (use_operand_p use : uses) {
    gimple *user = USE_STMT(use);
    SET_USE(use, merged.value_at(is_a<gphi *>(user) ? Point::end_of(reading_block(use))
                                                    : Point::before(user)));
  }
}

void reset_escaping_debug_uses(const Region &region) {
  for (basic_block block : region.blocks())
    for (tree name : names_defined_in(block))
      reset_debug_uses(name, [&](basic_block user) { return !region.contains(user); });
}

std::vector<basic_block> dominated_beyond(const Region &region) {
  std::vector<basic_block> beyond;
  for (basic_block block : region.blocks())
    for (basic_block child : get_dominated_by(CDI_DOMINATORS, block))
      if (!region.contains(child))
        beyond.push_back(child);
  return beyond;
}

void recompute_dominators(const std::vector<basic_block> &blocks) {
  auto_vec<basic_block> changed(blocks.size());
  for (basic_block block : blocks)
    changed.quick_push(block);
  iterate_fix_dominators(CDI_DOMINATORS, changed, false);
}

} // namespace ssaopt
