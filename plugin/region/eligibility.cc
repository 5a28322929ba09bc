#include "region/eligibility.h"

#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

Refusal needs_frame(const gimple *stmt, const std::string &what) {
  return {Reason::NeedsFrame, what + " on " + line_of(stmt) + " must stay in its function"};
}

bool is_tied_to_frame(built_in_function function) {
  switch (function) {
  case BUILT_IN_ALLOCA:
  case BUILT_IN_APPLY:
  case BUILT_IN_APPLY_ARGS:
  case BUILT_IN_DWARF_CFA:
  case BUILT_IN_EH_RETURN:
  case BUILT_IN_FRAME_ADDRESS:
  case BUILT_IN_LONGJMP:
  case BUILT_IN_NEXT_ARG:
  case BUILT_IN_NONLOCAL_GOTO:
  case BUILT_IN_RETURN:
  case BUILT_IN_RETURN_ADDRESS:
  case BUILT_IN_SETJMP_RECEIVER:
  case BUILT_IN_SETJMP_SETUP:
  case BUILT_IN_UNWIND_INIT:
  case BUILT_IN_VA_ARG_PACK:
  case BUILT_IN_VA_ARG_PACK_LEN:
  case BUILT_IN_VA_START:
  // These two see less through an argument, and programs rely on what they see.
  case BUILT_IN_CONSTANT_P:
  case BUILT_IN_OBJECT_SIZE:
  case BUILT_IN_DYNAMIC_OBJECT_SIZE:
    return true;
  default:
    return false;
  }
}

bool is_tied_to_frame(internal_fn function) {
  const std::string_view name = internal_fn_name(function);
  const std::array<std::string_view, 9> prefixes{"GOMP_", "GOACC_", "CO_",   "ASAN_",   "HWASAN_",
                                                 "TSAN_", "UNIQUE", "LOOP_", "ABNORMAL"};
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// Whether a `stack_save` inside the region precedes `call`, so that its space ends there too.
bool has_own_stack_level(const gcall *call, const Region &region) {
  for (basic_block block = gimple_bb(call); region.contains(block);
       block = get_immediate_dominator(CDI_DOMINATORS, block))
    for (gimple *stmt : statements(block)) {
      if (stmt == call)
        break;
      if (gimple_call_builtin_p(stmt, BUILT_IN_STACK_SAVE) && gimple_call_lhs(stmt) &&
          !has_zero_uses(gimple_call_lhs(stmt)))
        return true;
    }
  return false;
}

bool takes_input(const gcall *call, const Region &region) {
  for (unsigned i = 0; i < gimple_call_num_args(call); ++i)
    if (tree argument = gimple_call_arg(call, i); TREE_CODE(argument) == SSA_NAME &&
                                                  INTEGRAL_TYPE_P(TREE_TYPE(argument)) &&
                                                  !region.contains(defining_block(argument)))
      return true;
  return false;
}

bool must_stay(gcall *call, const Region &region) {
  if (gimple_call_internal_p(call))
    return is_tied_to_frame(gimple_call_internal_fn(call));
  if ((gimple_call_flags(call) & ECF_RETURNS_TWICE) || gimple_call_must_tail_p(call) ||
      gimple_call_va_arg_pack_p(call))
    return true;
  tree callee = gimple_call_fndecl(call);
  // The target's built-ins may need an operand to become a constant.
  if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL))
    return callee && fndecl_built_in_p(callee, BUILT_IN_MD) && takes_input(call, region);
  const auto stays_inside = [&](tree level) {
    const std::vector<use_operand_p> uses = real_uses(level);
    return region.contains(defining_block(level)) &&
           std::ranges::none_of(uses, [&](use_operand_p use) { return region.is_outside(use); });
  };
  switch (DECL_FUNCTION_CODE(callee)) {
  case BUILT_IN_STACK_SAVE:
    return gimple_call_lhs(call) && !stays_inside(gimple_call_lhs(call));
  case BUILT_IN_STACK_RESTORE:
    return TREE_CODE(gimple_call_arg(call, 0)) != SSA_NAME ||
           !stays_inside(gimple_call_arg(call, 0));
  case BUILT_IN_ALLOCA_WITH_ALIGN:
  case BUILT_IN_ALLOCA_WITH_ALIGN_AND_MAX:
    return !gimple_call_alloca_for_var_p(call) || !has_own_stack_level(call, region);
  default:
    return is_tied_to_frame(DECL_FUNCTION_CODE(callee));
  }
}

bool needs_constant(const gasm *assembly) {
  std::vector<const char *> outputs;
  const auto constraint_of = [](tree operand) {
    return TREE_STRING_POINTER(TREE_VALUE(TREE_PURPOSE(operand)));
  };
  outputs.reserve(gimple_asm_noutputs(assembly));
  for (unsigned i = 0; i < gimple_asm_noutputs(assembly); ++i)
    outputs.push_back(constraint_of(gimple_asm_output_op(assembly, i)));
  for (unsigned i = 0; i < gimple_asm_ninputs(assembly); ++i) {
    tree input = gimple_asm_input_op(assembly, i);
    const char *constraint = constraint_of(input);
    bool in_memory = false;
    bool in_register = false;
    parse_input_constraint(&constraint, 0, 0, static_cast<int>(outputs.size()), 0, outputs.data(),
                           &in_memory, &in_register, nullptr);
    if (!in_memory && !in_register && !CONSTANT_CLASS_P(TREE_VALUE(input)))
      return true;
  }
  return false;
}

tree find_pinned(tree *operand, int *descend, void *) {
  *descend = !TYPE_P(*operand);
  const bool pinned =
      (TREE_CODE(*operand) == LABEL_DECL && (FORCED_LABEL(*operand) || DECL_NONLOCAL(*operand))) ||
      (VAR_P(*operand) && DECL_HARD_REGISTER(*operand) && !is_global_var(*operand)) ||
      (SSA_VAR_P(*operand) && DECL_P(*operand) && !is_global_var(*operand) &&
       !TYPE_SIZE(TREE_TYPE(*operand)));
  return pinned ? *operand : NULL_TREE;
}

Checked<> check_statement(gimple *stmt, const Region &region) {
  if (auto *call = dyn_cast<gcall *>(stmt); call && must_stay(call, region))
    return needs_frame(stmt, describe_call(call));
  if (const auto *assembly = dyn_cast<gasm *>(stmt); assembly && needs_constant(assembly))
    return needs_frame(stmt, "the asm with a constant operand");
  if (is_a<ggoto *>(stmt) || is_a<gtransaction *>(stmt) || (is_gimple_omp(stmt)))
    return needs_frame(stmt, "the jump or directive");
  tree pinned = NULL_TREE;
  if (auto *phi = dyn_cast<gphi *>(stmt))
    for (unsigned i = 0; i < gimple_phi_num_args(phi) && !pinned; ++i)
      pinned = walk_tree(gimple_phi_arg_def_ptr(phi, i), find_pinned, nullptr, nullptr);
  else
    for (unsigned i = 0; i < gimple_num_ops(stmt) && !pinned; ++i)
      pinned = walk_tree(gimple_op_ptr(stmt, i), find_pinned, nullptr, nullptr);
  if (pinned)
    return needs_frame(stmt, "the label address or register variable " + quoted(dump_text(pinned)));
  return {};
}

Checked<Exceptions> check_exceptions(const Region &region, const Mentions &all) {
  const Mentions inside(region.blocks());
  Exceptions exceptions;
  std::set<int> destinations;
  const auto claim = [&](eh_region handler) {
    if (!std::ranges::contains(exceptions.own, handler))
      exceptions.own.push_back(handler);
  };
  for (basic_block block : region.blocks())
    for (gimple *stmt : statements(block)) {
      for (eh_region handler : handled_regions(stmt))
        claim(handler);
      const int pad = lookup_stmt_eh_lp(stmt);
      if (pad < 0 || (pad > 0 && region.contains(label_to_block(
                                     cfun, get_eh_landing_pad_from_number(pad)->post_landing_pad))))
        claim(get_eh_region_from_lp_number(pad));
      else if (pad > 0 || stmt_could_throw_p(cfun, stmt))
        destinations.insert(pad);
    }
  if (destinations.size() > 1)
    return Refusal{Reason::ControlFlow, "exceptions leave the region for several handlers"};
  if (!destinations.empty())
    exceptions.leave_to = *destinations.begin();
  for (eh_region handler : exceptions.own)
    if (all.of(handler) != inside.of(handler) ||
        (exceptions.leave_to > 0 && get_eh_region_from_lp_number(*exceptions.leave_to) == handler))
      return Refusal{Reason::ControlFlow, "an exception handler lies across the region's border"};
  return exceptions;
}

Checked<> check_function() {
  for (const char *attribute :
       {"always_inline", "naked", "interrupt", "omp declare simd", "oacc function"})
    if (lookup_attribute(attribute, DECL_ATTRIBUTES(current_function_decl)))
      return Refusal{Reason::NeedsFrame, "the function is marked " + quoted(attribute)};
  return {};
}

} // namespace

Checked<Exceptions> check_extractable(const Region &region, const Mentions &all) {
  for (const Checked<> &check : {check_function(), region.can_split_header()})
    if (!check)
      return check.refusal();
  if (gimple *last = final_statement(region.header()); last && is_a<greturn *>(last))
    return Refusal{Reason::ControlFlow, "the region starts in the block that returns"};
  for (basic_block block : region.blocks()) {
    if (block->loop_father->simduid)
      return Refusal{Reason::NeedsFrame, "it is in an OpenMP simd loop"};
    for (edge e : block->succs)
      if (e->flags & EDGE_ABNORMAL)
        return Refusal{Reason::AbnormalEdge, "setjmp or a computed goto may be reached from it"};
    for (gphi *phi : phis(block))
      if (Checked<> movable = check_statement(phi, region); !movable)
        return movable.refusal();
    for (gimple *stmt : statements(block))
      if (Checked<> movable = is_gimple_debug(stmt) ? Checked<>() : check_statement(stmt, region);
          !movable)
        return movable.refusal();
  }
  // The PHIs of the exits move inside.
  for (edge e : region.exits())
    for (gphi *phi : phis(e->dest))
      if (tree value = PHI_ARG_DEF_FROM_EDGE(phi, e);
          walk_tree(&value, find_pinned, nullptr, nullptr))
        return Refusal{Reason::NeedsFrame, "it chooses the address of a label"};
  for (tree output : region.boundary().outputs)
    if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(output))
      return Refusal{Reason::AbnormalEdge,
                     quoted(dump_text(output)) + " leaves the region to cross an abnormal edge"};
  return check_exceptions(region, all);
}

} // namespace ssaopt
