#include "poly/model/outline.h"

#include "alias/address.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

constexpr unsigned deepest = 8;
constexpr size_t most_operations = 3000;

std::optional<Errno> maths_effect(tree callee) {
  constexpr std::array<std::pair<built_in_function, Errno>, 19> effects{{
      {BUILT_IN_SQRT, Errno::Domain},  {BUILT_IN_SIN, Errno::Domain},
      {BUILT_IN_COS, Errno::Domain},   {BUILT_IN_ACOS, Errno::Domain},
      {BUILT_IN_FMOD, Errno::Domain},  {BUILT_IN_EXP, Errno::Range},
      {BUILT_IN_EXP2, Errno::Range},   {BUILT_IN_EXPM1, Errno::Range},
      {BUILT_IN_COSH, Errno::Range},   {BUILT_IN_SINH, Errno::Range},
      {BUILT_IN_HYPOT, Errno::Range},  {BUILT_IN_ATAN2, Errno::Range},
      {BUILT_IN_LOG, Errno::Either},   {BUILT_IN_LOG2, Errno::Either},
      {BUILT_IN_LOG10, Errno::Either}, {BUILT_IN_LOG1P, Errno::Either},
      {BUILT_IN_POW, Errno::Either},   {BUILT_IN_TAN, Errno::Either},
      {BUILT_IN_ASIN, Errno::Either},
  }};
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(callee)));
  for (const auto &[function, effect] : effects)
    if (tree variant = mathfn_built_in(type, function);
        variant && DECL_FUNCTION_CODE(variant) == DECL_FUNCTION_CODE(callee))
      return effect;
  return std::nullopt;
}

void check_call(gcall *call) {
  if (effect_of(call) || (block_write_destination(call) && !gimple_call_lhs(call)))
    return;
  const char *why = gimple_vdef(call) ? " may write memory" : " reads memory or has an effect";
  refuse(Reason::SideEffect, describe_call(call) + " on " + line_of(call) + why +
                                 (gimple_call_internal_p(call) ? "" : "; inlining it may help"));
}

bool is_plain(tree reference) {
  return !contains_bitfld_component_ref_p(reference) && TREE_CODE(reference) != BIT_FIELD_REF &&
         !reverse_storage_order_for_component_p(reference) &&
         ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)));
}

void check_access(gimple *stmt) {
  tree reference = gimple_vdef(stmt) ? gimple_assign_lhs(stmt) : gimple_assign_rhs1(stmt);
  tree source = gimple_assign_rhs1(stmt);
  const bool is_whole_object =
      gimple_vdef(stmt) && int_size_in_bytes(TREE_TYPE(reference)) > 0 &&
      (TREE_CODE(source) == CONSTRUCTOR || (gimple_assign_load_p(stmt) && is_plain(source)));
  if (!is_plain(reference) || !(is_gimple_reg_type(TREE_TYPE(reference)) || is_whole_object))
    refuse(Reason::InvalidStatement,
           "the access on " + line_of(stmt) + " is to a bit-field, or not to a single number");
}

void check_statement(gimple *stmt) {
  if (gimple_clobber_p(stmt) || is_a<gcond *>(stmt) || gimple_code(stmt) == GIMPLE_PREDICT ||
      gimple_nop_p(stmt) || gimple_call_internal_p(stmt, IFN_ASSUME))
    return;
  if (const auto *label = dyn_cast<glabel *>(stmt);
      label && !FORCED_LABEL(gimple_label_label(label)))
    return;
  if (auto *call = dyn_cast<gcall *>(stmt))
    check_call(call);
  else if (is_a<gswitch *>(stmt))
    refuse(Reason::ControlFlow, "it has a switch on " + line_of(stmt));
  else if (!is_gimple_assign(stmt) || gimple_has_volatile_ops(stmt))
    refuse(Reason::SideEffect,
           "the volatile access, asm or jump on " + line_of(stmt) + " must keep its place");
  else if (gimple_vuse(stmt))
    check_access(stmt);
  for (unsigned i = 0; i < gimple_num_ops(stmt); ++i)
    if (tree operand = gimple_op(stmt, i); operand && VECTOR_TYPE_P(TREE_TYPE(operand)))
      refuse(Reason::InvalidStatement, line_of(stmt) + " uses vectors already");
  if (stmt_could_throw_p(cfun, stmt))
    refuse(Reason::SideEffect, "the statement on " + line_of(stmt) + " may throw");
}

bool lead_alike(edge a, edge b) {
  if (a->dest != b->dest)
    return false;
  for (gphi *phi : phis(a->dest))
    if (!virtual_operand_p(gimple_phi_result(phi)) &&
        !operand_equal_p(PHI_ARG_DEF_FROM_EDGE(phi, a), PHI_ARG_DEF_FROM_EDGE(phi, b)))
      return false;
  return true;
}

/// Whether a few blocks lead from `start` to calls that do not return.
bool is_dead_end(basic_block start) {
  constexpr size_t most_blocks = 32;
  std::vector<basic_block> reached{start};
  for (size_t next = 0; next < reached.size(); ++next) {
    if (reached[next]->index == EXIT_BLOCK || reached[next]->loop_father->header == reached[next] ||
        next == most_blocks)
      return false;
    for (edge e : reached[next]->succs)
      if (!(e->flags & EDGE_COMPLEX) && !std::ranges::contains(reached, e->dest))
        reached.push_back(e->dest);
  }
  return true;
}

std::vector<edge> failures_of(class loop *root) {
  std::vector<edge> exits = Region::of_loop(root).exits();
  std::erase_if(exits, is_never_taken);
  auto end = std::ranges::find_if_not(exits, is_dead_end, &edge_def::dest);
  // The program may also stop right after the nest. A loop's own test is at its bottom or its top.
  if (end == exits.end())
    end = std::ranges::find_if(exits, [&](edge e) { return other_way(e)->dest == root->header; });
  if (end == exits.end())
    end = std::ranges::find(exits, root->header, &edge_def::src);
  if (end == exits.end())
    return {};
  std::erase_if(exits, [own = *end](edge e) {
    return e->dest == own->dest || !is_dead_end(e->dest) ||
           !(e->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE));
  });
  return exits;
}

Outline::Loop describe(const Outline &outline, class loop *loop, LoopId parent) {
  const std::string where = "the loop on " + line_of(location_of(loop->header));
  std::vector<edge> exits = Region::of_loop(loop).exits();
  std::erase_if(exits, [&](edge e) { return outline.is_ruled_out(e); });
  if (exits.empty() ||
      !std::all_of(exits.begin() + 1, exits.end(), [&](edge e) { return lead_alike(e, exits[0]); }))
    refuse(Reason::ControlFlow, where + (exits.empty() ? " never ends" : " has an early exit"));
  std::vector<edge> back;
  for (edge e : loop->header->preds)
    if (flow_bb_inside_loop_p(loop, e->src))
      back.push_back(e);
  for (edge exit : exits)
    if (back.size() != 1 || exit->src->loop_father != loop ||
        !dominated_by_p(CDI_DOMINATORS, back[0]->src, exit->src) ||
        !(exit->flags & (EDGE_TRUE_VALUE | EDGE_FALSE_VALUE)))
      refuse(Reason::ControlFlow,
             where + (exits.size() > 1 ? " has an early exit"
                                       : " does not test its end once in every iteration"));
  std::ranges::sort(exits,
                    [](edge a, edge b) { return !dominated_by_p(CDI_DOMINATORS, a->src, b->src); });
  if (loop->simduid)
    refuse(Reason::ControlFlow, where + " is an OpenMP simd loop");
  return {loop, parent, outline.dimensions(parent), exits, back[0], 0, 0, ""};
}

} // namespace

bool is_square(const gcall *call) {
  const combined_fn function = gimple_call_combined_fn(call);
  return (function == CFN_BUILT_IN_POW || function == CFN_BUILT_IN_POWF) && optimize &&
         !optimize_debug && !flag_errno_math && gimple_call_lhs(call) &&
         TREE_CODE(gimple_call_arg(call, 1)) == REAL_CST &&
         real_equal(TREE_REAL_CST_PTR(gimple_call_arg(call, 1)), &dconst2);
}

std::optional<Errno> effect_of(const gcall *call) {
  tree result = gimple_call_lhs(call);
  if (result && TREE_CODE(result) != SSA_NAME)
    return std::nullopt;
  const int flags = gimple_call_flags(call);
  const bool is_direct = gimple_call_fndecl(call) || gimple_call_internal_p(call);
  if ((flags & ECF_CONST) && !(flags & ECF_LOOPING_CONST_OR_PURE) && !gimple_vuse(call) &&
      is_direct && !gimple_call_chain(call))
    return Errno::Untouched;
  return gimple_call_builtin_p(call, BUILT_IN_NORMAL) ? maths_effect(gimple_call_fndecl(call))
                                                      : std::nullopt;
}

Outline::Outline(class loop *root, const std::unordered_map<basic_block, int> &flow_rank) {
  if (root->num_nodes > most_operations)
    refuse(Reason::OverBudget, "it has more than " + std::to_string(most_operations) + " blocks");
  blocks = Region::of_loop(root).blocks();
  std::ranges::sort(
      blocks, [&](basic_block a, basic_block b) { return flow_rank.at(a) < flow_rank.at(b); });
  size_t count = 0;
  for (basic_block block : blocks) {
    ranks.emplace(block, ranks.size());
    for (gimple *stmt : statements(block))
      if (!is_gimple_debug(stmt)) {
        check_statement(stmt);
        ++count;
      }
  }
  if (count > most_operations)
    refuse(Reason::OverBudget,
           "it has more than " + std::to_string(most_operations) + " operations");

  failures = failures_of(root);
  for (basic_block block : blocks) {
    class loop *source = block->loop_father;
    if (source->header == block) {
      const LoopId parent = source == root ? outside : loop_of(loop_outer(source)->header);
      if (!has_room(parent, 1))
        refuse(Reason::OverBudget, "it has more than " + std::to_string(most_loops) + " loops or " +
                                       std::to_string(deepest) + " levels");
      loops.push_back(describe(*this, source, parent));
      Loop &loop = loops.back();
      loop.first_rank = rank(block);
      loop.last_rank = loop.first_rank + static_cast<int>(source->num_nodes) - 1;
      gphi *phi = tested_phi(static_cast<LoopId>(loops.size()) - 1);
      loop.name = phi ? source_name(gimple_phi_result(phi)) : "";
      if (loop.name.empty())
        loop.name = "loop" + std::to_string(LOCATION_LINE(location_of(block)));
    }
    for (edge e : block->preds)
      if ((e->flags & EDGE_COMPLEX) ||
          (contains(e->src) && rank(e->src) >= rank(block) && e != loops[loop_of(block)].back))
        refuse(Reason::ControlFlow, "a jump leads into the middle of a loop");
  }
}

LoopId Outline::loop_of(basic_block block) const {
  if (!block || !contains(block))
    return outside;
  const auto loop = std::ranges::find_if(
      loops, [&](const Loop &candidate) { return candidate.source == block->loop_father; });
  return static_cast<LoopId>(loop - loops.begin());
}

bool Outline::encloses(LoopId outer, LoopId inner) const {
  while (inner > outer)
    inner = loops[inner].parent;
  return inner == outer;
}

LoopId Outline::common_loop(LoopId a, LoopId b) const {
  while (!encloses(a, b))
    a = loops[a].parent;
  return a;
}

bool Outline::is_innermost(LoopId loop) const {
  return loop != outside && std::ranges::none_of(loops, [&](const Loop &other) {
           return other.parent == loop && !other.is_unrolled;
         });
}

bool Outline::has_room(LoopId parent, size_t count) const {
  return loops.size() + count <= most_loops && dimensions(parent) + count <= deepest;
}

LoopId Outline::add_loop(LoopId parent, std::string name) {
  loops.push_back({nullptr, parent, dimensions(parent), {}, nullptr, 0, 0, std::move(name)});
  return static_cast<LoopId>(loops.size()) - 1;
}

LoopSet Outline::loops_around(LoopId loop) const {
  LoopSet around = 0;
  for (; loop != outside; loop = loops[loop].parent)
    around |= only(loop);
  return around;
}

LoopId Outline::at_dimension(LoopId loop, unsigned dimension) const {
  while (loops[loop].depth > dimension)
    loop = loops[loop].parent;
  return loop;
}

bool Outline::always_leads_to(basic_block start, const std::vector<basic_block> &targets,
                              LoopId loop) const {
  std::vector<basic_block> reached{start};
  for (size_t next = 0; next < reached.size(); ++next) {
    if (std::ranges::contains(targets, reached[next]))
      continue;
    for (edge e : reached[next]->succs)
      if (is_ruled_out(e))
        continue;
      else if (!encloses(loop, loop_of(e->dest)) || e == loops[loop].back)
        return false;
      else if (!std::ranges::contains(reached, e->dest))
        reached.push_back(e->dest);
  }
  return true;
}

bool Outline::has_check_in(LoopId loop) const {
  return std::ranges::any_of(failures, [&](edge e) { return loop_of(e->src) == loop; });
}

std::vector<tree> Outline::results() const {
  const Region region = Region::of_loop(loops[0].source);
  const auto follows_failure = [&](use_operand_p use) {
    const auto *phi = dyn_cast<gphi *>(USE_STMT(use));
    return std::ranges::any_of(failures, [&](edge e) {
      return (phi && gimple_phi_arg_edge(phi, PHI_ARG_INDEX_FROM_USE(use)) == e) ||
             (single_pred_p(e->dest) &&
              dominated_by_p(CDI_DOMINATORS, reading_block(use), e->dest));
    });
  };
  std::vector<tree> names = region.boundary().outputs;
  std::erase_if(names, [&](tree name) {
    return !dominated_by_p(CDI_DOMINATORS, loops[0].exit()->src, defining_block(name)) ||
           std::ranges::all_of(real_uses(name), [&](use_operand_p use) {
             return !region.is_outside(use) || follows_failure(use);
           });
  });
  return names;
}

bool Outline::is_earlier_exit(edge e) const {
  const LoopId loop = loop_of(e->src);
  return loop != outside && loops[loop].is_exit(e) && e != loops[loop].exit();
}

gphi *Outline::tested_phi(LoopId loop) const {
  const gimple *test = final_statement(loops[loop].exits[0]->src);
  std::array sides{gimple_cond_lhs(test), gimple_cond_rhs(test)};
  // Of `a & b`, the first comparison will do.
  while (const gimple *definition =
             TREE_CODE(sides[0]) == SSA_NAME && TREE_CODE(TREE_TYPE(sides[0])) == BOOLEAN_TYPE
                 ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(sides[0]))
                 : nullptr)
    if (gimple_num_ops(definition) == 3)
      sides = {gimple_assign_rhs1(definition), gimple_assign_rhs2(definition)};
    else
      break;
  for (tree value : sides)
    for (int steps = 0; steps < 4 && TREE_CODE(value) == SSA_NAME; ++steps) {
      gimple *definition = SSA_NAME_DEF_STMT(value);
      if (is_a<gphi *>(definition) && gimple_bb(definition) == loops[loop].source->header)
        return as_a<gphi *>(definition);
      if (!is_gimple_assign(definition))
        break;
      value = gimple_assign_rhs1(definition);
      // In `length + i`, the first term comes from outside the loop.
      if (gimple_assign_rhs2(definition) && TREE_CODE(value) == SSA_NAME &&
          !(gimple_bb(SSA_NAME_DEF_STMT(value)) &&
            flow_bb_inside_loop_p(loops[loop].source, gimple_bb(SSA_NAME_DEF_STMT(value)))))
        value = gimple_assign_rhs2(definition);
    }
  return nullptr;
}

} // namespace ssaopt::poly
