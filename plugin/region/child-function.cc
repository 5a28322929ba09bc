#include "region/child-function.h"

#include "region/remapper.h"
#include "ssaopt/ranges.h"

#include "debug.h"
#include "value-prof.h"

namespace ssaopt {
namespace {

/// The attributes that say how to compile a function, rather than what it does.
tree inherited_attributes(tree parent) {
  // Merging equal regions would confuse profiles.
  tree attributes = tree_cons(get_identifier("no_icf"), NULL_TREE,
                              tree_cons(get_identifier("noinline"), NULL_TREE, NULL_TREE));
  for (const char *name :
       {"cold", "function_return", "hot", "indirect_branch", "no_instrument_function",
        "no_profile_instrument_function", "no_sanitize", "no_sanitize_coverage", "no_split_stack",
        "no_ssaopt", "no_stack_protector", "optimize", "stack_protect", "target",
        "zero_call_used_regs"})
    if (tree attribute = lookup_attribute(name, DECL_ATTRIBUTES(parent)))
      attributes = tree_cons(TREE_PURPOSE(attribute), TREE_VALUE(attribute), attributes);
  return attributes;
}

/// To debuggers, it is a part of its parent, like those that GCC splits off.
tree declare(tree parent, const std::string &suffix) {
  tree name = clone_function_name_numbered(parent, suffix.c_str());
  tree function = build_decl(DECL_SOURCE_LOCATION(parent), FUNCTION_DECL, name,
                             build_function_type_list(void_type_node, NULL_TREE));
  SET_DECL_ASSEMBLER_NAME(function, name);
  TREE_STATIC(function) = TREE_USED(function) = DECL_ARTIFICIAL(function) = true;
  DECL_UNINLINABLE(function) = true;
  DECL_IGNORED_P(function) = DECL_IGNORED_P(parent);
  DECL_CONTEXT(function) = DECL_CONTEXT(parent);
  DECL_ABSTRACT_ORIGIN(function) = DECL_ORIGIN(parent);
  DECL_ATTRIBUTES(function) = inherited_attributes(parent);
  DECL_FUNCTION_SPECIFIC_TARGET(function) = DECL_FUNCTION_SPECIFIC_TARGET(parent);
  DECL_FUNCTION_SPECIFIC_OPTIMIZATION(function) = DECL_FUNCTION_SPECIFIC_OPTIMIZATION(parent);
  DECL_FUNCTION_PERSONALITY(function) = DECL_FUNCTION_PERSONALITY(parent);
  DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(function) = DECL_NO_INSTRUMENT_FUNCTION_ENTRY_EXIT(parent);
  DECL_NO_LIMIT_STACK(function) = DECL_NO_LIMIT_STACK(parent);
  DECL_INITIAL(function) = make_node(BLOCK);
  TREE_USED(DECL_INITIAL(function)) = true;
  BLOCK_SUPERCONTEXT(DECL_INITIAL(function)) = function;
  (*debug_hooks->outlining_inline_function)(parent);
  return function;
}

void register_function(tree function, tree parent, profile_count count) {
  cgraph_node::add_new_function(function, true);
  cgraph_node *node = cgraph_node::get(function);
  cgraph_node *caller = cgraph_node::get(parent);
  node->count = count.ipa();
  node->frequency = caller->frequency;
  node->force_output = symtab->state >= EXPANSION;
  if (caller->get_section() && !caller->implicit_section)
    node->set_section(caller->get_section());
  // Late edges would be analysed by hooks whose tables are gone, and GCC builds its own anyway.
  if (symtab->state < EXPANSION)
    cgraph_edge::rebuild_edges();
  // Before inlining, GCC finds the right COMDAT group itself, and joining one would keep the parent
  // from being inlined.
  if ((symtab->state >= EXPANSION || node->calls_comdat_local) && caller->get_comdat_group()) {
    node->add_to_same_comdat_group(caller);
    caller->calls_comdat_local = true;
  }
}

class ChildBuilder {
public:
  ChildBuilder(const Region &region, const Signature &signature, const Scopes &scopes,
               const std::string &suffix)
      : region_(region), signature_(signature), parent_(cfun), entry_(region.entries().at(0)),
        function_(declare(parent_->decl, suffix)), remap_(parent_->decl, function_, scopes) {}

  Child build(const Exceptions &exceptions) {
    TREE_NOTHROW(function_) = !exceptions.leave_to;
    TREE_THIS_VOLATILE(function_) = signature_.exits.empty();
    declare_parameters();
    start_function();
    copy_handlers(exceptions);
    receive_arguments();
    copy_blocks();
    copy_edges();
    copy_phi_arguments();
    gimple_stmt_iterator end = gsi_last_bb(start_);
    gsi_insert_seq_after_without_update(&end, remap_.prologue(), GSI_NEW_STMT);
    finish_debug_statements();
    finish_function();
    return {function_, blocks_.at(region_.header())};
  }

private:
  /// A parameter of the parent stays one, for debuggers.
  void declare_parameters() {
    std::vector<tree> types;
    tree *last = &DECL_ARGUMENTS(function_);
    const auto add = [&](tree parameter) {
      DECL_CONTEXT(parameter) = function_;
      DECL_ARG_TYPE(parameter) = TREE_TYPE(parameter);
      TREE_USED(parameter) = true;
      types.push_back(TREE_TYPE(parameter));
      *std::exchange(last, &DECL_CHAIN(parameter)) = parameter;
    };
    const auto unnamed = [&](tree type) {
      tree parameter = build_decl(DECL_SOURCE_LOCATION(function_), PARM_DECL, NULL_TREE,
                                  variably_modified_type_p(type, NULL_TREE) ? ptr_type_node : type);
      DECL_ARTIFICIAL(parameter) = DECL_IGNORED_P(parameter) = true;
      return parameter;
    };
    for (tree input : signature_.inputs) {
      tree parameter = unnamed(TYPE_MAIN_VARIANT(TREE_TYPE(input)));
      if (tree original = SSA_NAME_VAR(input);
          SSA_NAME_IS_DEFAULT_DEF(input) && TREE_CODE(original) == PARM_DECL &&
          original != parent_->static_chain_decl && !DECL_BY_REFERENCE(original) &&
          !variably_modified_type_p(TREE_TYPE(input), NULL_TREE))
        remap_.stand_for(parameter, original);
      add(parameter);
    }
    for (tree local : signature_.shared)
      add(unnamed(build_pointer_type(TREE_TYPE(local))));
    tree result = signature_.exits.size() > 1 ? integer_type_node : void_type_node;
    TREE_TYPE(function_) =
        build_function_type_array(result, static_cast<int>(types.size()), types.data());
    DECL_RESULT(function_) =
        build_decl(DECL_SOURCE_LOCATION(function_), RESULT_DECL, NULL_TREE, result);
    DECL_CONTEXT(DECL_RESULT(function_)) = function_;
    DECL_ARTIFICIAL(DECL_RESULT(function_)) = DECL_IGNORED_P(DECL_RESULT(function_)) = true;
  }

  void start_function() {
    push_struct_function(function_);
    cfun->curr_properties = parent_->curr_properties & ~PROP_loops;
    cfun->function_start_locus = LOCATION_LOCUS(region_.location());
    cfun->function_end_locus = parent_->function_end_locus;
    cfun->after_inlining = parent_->after_inlining;
    cfun->always_inline_functions_inlined = parent_->always_inline_functions_inlined;
    cfun->can_throw_non_call_exceptions = parent_->can_throw_non_call_exceptions;
    cfun->can_delete_dead_exceptions = parent_->can_delete_dead_exceptions;
    cfun->debug_nonbind_markers = parent_->debug_nonbind_markers;
    cfun->has_force_vectorize_loops = parent_->has_force_vectorize_loops;
    cfun->has_unroll = parent_->has_unroll;
    cfun->last_clique = parent_->last_clique;
    init_empty_tree_cfg();
    profile_status_for_fn(cfun) = profile_status_for_fn(parent_);
    init_tree_ssa(cfun);
    init_ssa_operands(cfun);
    cfun->gimple_df->in_ssa_p = true;

    start_ = create_empty_bb(ENTRY_BLOCK_PTR_FOR_FN(cfun));
    start_->count = entry_->count();
    ENTRY_BLOCK_PTR_FOR_FN(cfun)->count = EXIT_BLOCK_PTR_FOR_FN(cfun)->count = start_->count;
    make_single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun), start_, EDGE_FALLTHRU);
  }

  /// Copying a handler copies those inside it too, so outer ones go first.
  void copy_handlers(const Exceptions &exceptions) {
    std::vector<eh_region> own = exceptions.own;
    const auto depth = [](eh_region handler) {
      int levels = 0;
      for (; handler; handler = handler->outer)
        ++levels;
      return levels;
    };
    std::ranges::stable_sort(own, [&](eh_region a, eh_region b) { return depth(a) < depth(b); });
    const auto copy_label = [](tree label, void *remap) {
      return static_cast<Remapper *>(remap)->decl(label);
    };
    for (eh_region handler : own)
      if (!handlers_.contains(handler)) {
        const std::unique_ptr<hash_map<void *, void *>> copies(
            duplicate_eh_regions(parent_, handler, 0, copy_label, &remap_));
        for (const auto &copy : *copies)
          handlers_.emplace(copy.first, copy.second);
      }
  }

  int handler_number(int number) const {
    return static_cast<eh_region>(handlers_.at(get_eh_region_from_number_fn(parent_, number)))
        ->index;
  }

  void append(basic_block block, gimple *stmt) {
    gimple_stmt_iterator end = gsi_last_bb(block);
    gsi_insert_after_without_update(&end, stmt, GSI_NEW_STMT);
    gimple_set_modified(stmt, true);
  }

  void receive_arguments() {
    tree parameter = DECL_ARGUMENTS(function_);
    const auto next_argument = [&] {
      return get_or_create_ssa_default_def(cfun, std::exchange(parameter, DECL_CHAIN(parameter)));
    };
    std::vector<tree> arguments(signature_.inputs.size());
    std::ranges::generate(arguments, next_argument);
    for (tree local : signature_.shared)
      remap_.share(local, next_argument());
    for (size_t i = 0; i < arguments.size(); ++i)
      if (DECL_NAME(SSA_NAME_VAR(arguments[i])))
        remap_.equate(signature_.inputs[i], arguments[i]);
      else
        append(start_, gimple_build_assign(remap_.name(signature_.inputs[i]), arguments[i]));
  }

  void copy_exception_facts(gimple *stmt, gimple *copy) {
    if (auto *resume = dyn_cast<gresx *>(copy))
      gimple_resx_set_region(resume, handler_number(gimple_resx_region(resume)));
    else if (auto *dispatch = dyn_cast<geh_dispatch *>(copy))
      gimple_eh_dispatch_set_region(dispatch, handler_number(gimple_eh_dispatch_region(dispatch)));
    else if (names_handlers(stmt))
      for (unsigned i = 0; i < gimple_call_num_args(copy); ++i)
        gimple_call_set_arg(
            copy, i,
            build_int_cst(integer_type_node, handler_number(static_cast<int>(
                                                 tree_to_shwi(gimple_call_arg(copy, i))))));

    const int pad = lookup_stmt_eh_lp_fn(parent_, stmt);
    if (pad < 0)
      add_stmt_to_eh_lp(copy, -handler_number(-pad));
    else if (const auto own =
                 handlers_.find(pad ? get_eh_landing_pad_from_number_fn(parent_, pad) : nullptr);
             own != handlers_.end())
      add_stmt_to_eh_lp(copy, static_cast<eh_landing_pad>(own->second)->index);
  }

  void copy_statement(gimple *stmt, basic_block block) {
    gimple *copy = gimple_copy(stmt);
    if (gimple_has_mem_ops(copy)) {
      gimple_set_vuse(copy, NULL_TREE);
      gimple_set_vdef(copy, NULL_TREE);
    }
    if (is_gimple_debug(stmt)) {
      debug_statements_.push_back(copy);
    } else {
      remap_.operands(copy);
      if (auto *call = dyn_cast<gcall *>(copy)) {
        gimple_call_reset_alias_info(call);
        notice_special_calls(call);
      }
      copy_exception_facts(stmt, copy);
      gimple_duplicate_stmt_histograms(cfun, copy, parent_, stmt);
      gimple_set_location(copy, remap_.location(gimple_location(stmt)));
    }
    append(block, copy);
    for (tree result : results_of(copy))
      SSA_NAME_DEF_STMT(result) = copy;
  }

  static std::vector<tree> results_of(gimple *stmt) {
    std::vector<tree> results{gimple_get_lhs(stmt)};
    if (const auto *assembly = dyn_cast<gasm *>(stmt))
      for (unsigned i = 0; i < gimple_asm_noutputs(assembly); ++i)
        results.push_back(TREE_VALUE(gimple_asm_output_op(assembly, i)));
    const auto is_memory = [](tree result) { return !result || TREE_CODE(result) != SSA_NAME; };
    std::erase_if(results, is_memory);
    return results;
  }

  void copy_blocks() {
    std::vector<basic_block> order = region_.blocks();
    std::ranges::sort(order, [](basic_block a, basic_block b) { return a->index < b->index; });
    basic_block previous = start_;
    for (basic_block block : order) {
      basic_block copy = previous = blocks_[block] = create_empty_bb(previous);
      copy->count = block->count;
      for (gimple *stmt : statements(block))
        copy_statement(stmt, copy);
    }
  }

  void copy_edges() {
    make_single_succ_edge(start_, blocks_.at(region_.header()), EDGE_FALLTHRU);
    for (basic_block block : region_.blocks())
      for (edge e : block->succs)
        if (region_.contains(e->dest)) {
          edge copy = make_edge(blocks_.at(block), blocks_.at(e->dest), e->flags);
          copy->probability = e->probability;
          copy->goto_locus = remap_.location(e->goto_locus);
        }
    int index = 0;
    for (edge e : signature_.exits) {
      basic_block last = blocks_.at(e->src);
      append(last, gimple_build_return(signature_.exits.size() > 1
                                           ? build_int_cst(integer_type_node, index++)
                                           : NULL_TREE));
      make_single_succ_edge(last, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
    }
  }

  void copy_phi_arguments() {
    for (basic_block block : region_.blocks())
      for (gphi *phi : phis(block)) {
        if (virtual_operand_p(gimple_phi_result(phi)))
          continue;
        gphi *copy = create_phi_node(remap_.name(gimple_phi_result(phi)), blocks_.at(block));
        for (edge e : block->preds) {
          edge own = find_edge(e == entry_ ? start_ : blocks_.at(e->src), blocks_.at(block));
          tree value = unshare_expr(PHI_ARG_DEF_FROM_EDGE(phi, e));
          remap_.operand(value);
          add_phi_arg(copy, value, own, remap_.location(gimple_phi_arg_location_from_edge(phi, e)));
        }
      }
  }

  /// Last, so that they cannot change the order in which real code's names and variables are made.
  void finish_debug_statements() {
    for (gimple *stmt : debug_statements_) {
      if (gimple_debug_source_bind_p(stmt) ||
          (gimple_debug_bind_p(stmt) && !remap_.debug_bind(stmt))) {
        gimple_stmt_iterator at = gsi_for_stmt(stmt);
        gsi_remove(&at, true);
      } else {
        gimple_set_location(stmt, remap_.location(gimple_location(stmt)));
      }
    }
    for (tree input : signature_.inputs)
      if (tree name = remap_.name(input), variable = SSA_NAME_VAR(name);
          MAY_HAVE_DEBUG_BIND_STMTS && variable && !SSA_NAME_IS_DEFAULT_DEF(name) &&
          target_for_debug_bind(variable))
        append(start_, gimple_build_debug_bind(variable, name, nullptr));
    // In the header, since GCC drops the values of a first block that has become empty.
    gimple_stmt_iterator at = gsi_after_labels(blocks_.at(region_.header()));
    for (tree local : signature_.shared)
      if (tree address = remap_.address_of(local);
          MAY_HAVE_DEBUG_BIND_STMTS && !SSA_NAME_IS_DEFAULT_DEF(address))
        gsi_insert_before_without_update(
            &at, gimple_build_debug_bind(SSA_NAME_VAR(address), address, nullptr), GSI_SAME_STMT);
  }

  void finish_function() {
    for (basic_block block : all_blocks())
      for (gimple *stmt : statements(block))
        update_stmt(stmt);
    maybe_remove_unreachable_handlers();
    loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
    cfun->curr_properties |= PROP_loops;
    for (const auto &[block, copy] : blocks_)
      if (block->loop_father->header == block && copy->loop_father->header == copy)
        copy_loop_info(block->loop_father, copy->loop_father);
    loop_optimizer_finalize();
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    update_max_bb_count();
    register_function(function_, parent_->decl, start_->count);
    free_dominance_info(CDI_DOMINATORS);
    pop_cfun();
  }

  const Region &region_;
  const Signature &signature_;
  function *parent_;
  edge entry_;
  tree function_;
  Remapper remap_;
  basic_block start_ = nullptr;
  std::unordered_map<basic_block, basic_block> blocks_;
  std::unordered_map<void *, void *> handlers_; ///< Exception regions and landing pads.

  std::vector<gimple *> debug_statements_;
};

} // namespace

Scopes find_scopes() {
  Scopes scopes;
  for (std::vector<tree> work{DECL_INITIAL(current_function_decl)}; !work.empty();) {
    tree scope = work.back();
    work.pop_back();
    for (tree variable = BLOCK_VARS(scope); variable; variable = DECL_CHAIN(variable))
      scopes.emplace(variable, scope);
    for (tree inner = BLOCK_SUBBLOCKS(scope); inner; inner = BLOCK_CHAIN(inner))
      work.push_back(inner);
  }
  return scopes;
}

Child build_child(const Region &region, const Signature &signature, const Exceptions &exceptions,
                  const Scopes &scopes, const std::string &suffix) {
  return ChildBuilder(region, signature, scopes, suffix).build(exceptions);
}

} // namespace ssaopt
