#include "poly/codegen/builder.h"

#include "poly/schedule/machine.h"
#include "ssa/branch.h"

namespace ssaopt::poly {

tree memory_at(tree pointer, tree type, unsigned alignment, tree alias_type) {
  tree reference =
      build2(MEM_REF, build_aligned_type(type, alignment), pointer, build_zero_cst(alias_type));
  suppress_warning(reference);
  return reference;
}

tree Builder::once(const Key &key, const std::function<tree()> &build) {
  if (const auto known = known_.find(key); known != known_.end())
    return known->second;
  tree result = build();
  history_.push_back(key);
  return known_[key] = result;
}

/// Only constants are folded. GCC's simplifier looks at the definitions of names, and a later
/// write to a Local can still change those.
tree Builder::op(tree_code code, tree type, tree a, tree b, tree c) {
  return once({code, type, a, b, c}, [&] {
    const auto is_constant = [](tree operand) { return !operand || CONSTANT_CLASS_P(operand); };
    if (is_constant(a) && is_constant(b) && is_constant(c) && !VECTOR_BOOLEAN_TYPE_P(type)) {
      tree folded = c   ? fold_ternary(code, type, a, b, c)
                    : b ? const_binop(code, type, a, b)
                        : const_unop(code, type, a);
      if (folded && CONSTANT_CLASS_P(folded))
        return TREE_OVERFLOW(folded) ? drop_tree_overflow(folded) : folded;
    }
    if (TREE_CODE_CLASS(code) == tcc_reference)
      return emit(
          gimple_build_assign(NULL_TREE, c ? build3(code, type, a, b, c) : build1(code, type, a)),
          type);
    return emit(gimple_build_assign(NULL_TREE, code, a, b, c), type);
  });
}

tree Builder::convert(tree type, tree value) {
  return useless_type_conversion_p(type, TREE_TYPE(value)) ? value : op(NOP_EXPR, type, value);
}

tree Builder::vector_of(tree vector_type, const std::vector<tree> &lanes) {
  vec<constructor_elt, va_gc> *elements = nullptr;
  for (tree value : lanes)
    CONSTRUCTOR_APPEND_ELT(elements, NULL_TREE, value);
  if (std::ranges::all_of(lanes, [](tree value) { return CONSTANT_CLASS_P(value); }))
    return build_vector_from_ctor(vector_type, elements);
  return emit(gimple_build_assign(NULL_TREE, build_constructor(vector_type, elements)),
              vector_type);
}

tree Builder::broadcast(tree vector_type, tree value) {
  return once({VEC_DUPLICATE_EXPR, vector_type, value, NULL_TREE, NULL_TREE}, [&] {
    tree vector = build_vector_from_val(vector_type, value);
    return CONSTANT_CLASS_P(vector) ? vector
                                    : emit(gimple_build_assign(NULL_TREE, vector), vector_type);
  });
}

tree Builder::lane(tree vector, int index) {
  return lanes(vector, index, 1);
}

tree Builder::lanes(tree vector, int first, int count) {
  tree element = TREE_TYPE(TREE_TYPE(vector));
  tree type = count == 1 ? element : build_vector_type(element, count);
  return op(BIT_FIELD_REF, type, vector, TYPE_SIZE(type),
            bitsize_int(first * tree_to_shwi(TYPE_SIZE(element))));
}

tree Builder::shuffle(tree a, tree b, const std::function<int(int)> &source) {
  tree type = TREE_TYPE(a);
  const auto count = static_cast<int>(TYPE_VECTOR_SUBPARTS(type).to_constant());
  tree number = build_nonstandard_integer_type(tree_to_uhwi(TYPE_SIZE(TREE_TYPE(type))), true);
  std::vector<tree> sources;
  sources.reserve(count);
  for (int lane = 0; lane < count; ++lane)
    sources.push_back(build_int_cst(number, source(lane) % (a == b ? count : 2 * count)));
  return op(VEC_PERM_EXPR, type, a, b, vector_of(build_vector_type(number, count), sources));
}

tree Builder::emit(gimple *stmt, tree type) {
  tree result = VOID_TYPE_P(type) ? NULL_TREE : make_ssa_name(type);
  if (result)
    gimple_set_lhs(stmt, result);
  gimple_set_location(stmt, location_);
  // Unrolled edge cases look out of bounds to passes that cannot see the guard's reasoning.
  gimple_set_no_warning(stmt, true);
  memory_.stage(point_, stmt).value();
  return result;
}

tree Builder::opaque(tree value, const char *output) {
  const auto operand = [](std::string_view constraint, tree name) {
    vec<tree, va_gc> *list = nullptr;
    tree text = build_string(constraint.size() + 1, constraint.data());
    vec_safe_push(list, build_tree_list(build_tree_list(NULL_TREE, text), name));
    return list;
  };
  tree copy = make_ssa_name(TREE_TYPE(value));
  gasm *barrier =
      gimple_build_asm_vec("", operand("0", value), operand(output, copy), nullptr, nullptr);
  SSA_NAME_DEF_STMT(copy) = barrier;
  emit(barrier, void_type_node);
  return copy;
}

void Builder::stop_dependence_analysis() {
  gasm *barrier = gimple_build_asm_vec("", nullptr, nullptr, nullptr, nullptr);
  gimple_asm_set_volatile(barrier, true);
  emit(barrier, void_type_node);
}

void Builder::vacate_vector_registers() {
  vec<tree, va_gc> *clobbers = nullptr;
  for (unsigned number : vector_registers()) {
    const std::string_view name = this_target_hard_regs->x_reg_names[number];
    vec_safe_push(clobbers, build_tree_list(NULL_TREE, build_string(name.size() + 1, name.data())));
  }
  gasm *barrier = gimple_build_asm_vec("", nullptr, nullptr, clobbers, nullptr);
  gimple_asm_set_volatile(barrier, true);
  emit(barrier, void_type_node);
}

tree Builder::load(tree reference) {
  return emit(gimple_build_assign(NULL_TREE, reference), TYPE_MAIN_VARIANT(TREE_TYPE(reference)));
}

void Builder::store(tree reference, tree value) {
  emit(gimple_build_assign(reference, value), void_type_node);
}

void Builder::prefetch(tree reference) {
  // Fortran's front end does not declare it.
  if (!builtin_decl_explicit_p(BUILT_IN_PREFETCH)) {
    tree type = build_varargs_function_type_list(void_type_node, const_ptr_type_node, NULL_TREE);
    tree function = add_builtin_function("__builtin_prefetch", type, BUILT_IN_PREFETCH,
                                         BUILT_IN_NORMAL, nullptr, NULL_TREE);
    DECL_IS_NOVOPS(function) = TREE_NOTHROW(function) = true;
    set_builtin_decl(BUILT_IN_PREFETCH, function, false);
  }
  emit(gimple_build_call(builtin_decl_explicit(BUILT_IN_PREFETCH), 1, TREE_OPERAND(reference, 0)),
       void_type_node);
}

edge Builder::split() {
  edge onward = split_at(point_);
  point_ = rest_of(point_, onward);
  return onward;
}

void Builder::nested(Point start, const std::function<void()> &body) {
  const size_t outer = history_.size();
  point_ = start;
  if (body)
    body();
  for (; history_.size() > outer; history_.pop_back())
    known_.erase(history_.back());
}

void Builder::when(tree condition, profile_probability likelihood,
                   const std::function<void()> &then, const std::function<void()> &otherwise) {
  if (TREE_CODE(condition) == INTEGER_CST) {
    if (const std::function<void()> &taken = integer_zerop(condition) ? otherwise : then)
      taken();
    return;
  }
  const Branch branch = add_branch(point_, condition, likelihood);
  nested(branch.then, then);
  nested(branch.otherwise, otherwise);
  point_ = branch.after;
}

void Builder::loop(tree first, tree last, std::int64_t step, LoopKind kind,
                   const std::function<void(tree)> &body) {
  // The counts steer register allocation, which must favour the hot loops over deeper edge cases.
  const unsigned iterations = kind == LoopKind::Outer ? 3 : 100;
  when(op(LE_EXPR, boolean_type_node, first, last), profile_probability::very_likely(), [&] {
    const DoLoop shape = add_loop_at(point_, iterations);
    shape.loop->warned_aggressive_loop_optimizations = true;
    shape.loop->dont_vectorize = kind < LoopKind::Vector;
    if (kind >= LoopKind::Vector) {
      shape.loop->safelen = kind == LoopKind::Vector ? INT_MAX : 0;
      shape.loop->force_vectorize = cfun->has_force_vectorize_loops = true;
    } else {
      shape.loop->unroll = 1;
    }

    tree next = make_ssa_name(index_type());
    tree current = NULL_TREE;
    {
      Local counter(index_type(), "counter");
      counter.write(shape.before, first).value();
      current = counter.read(shape.body);
      shape.body.insert(
          gimple_build_assign(next, PLUS_EXPR, current, build_int_cst(index_type(), step)));
      counter.write(shape.body, next).value();
    }
    gimple_cond_set_condition(shape.test, LE_EXPR, next, last);
    gimple_set_location(shape.test, location_);
    update_stmt(shape.test);
    nested(Point::before(SSA_NAME_DEF_STMT(next)), [&] {
      body(current);
      // GCC takes long to choose induction variables for a loop around several, and gains nothing.
      if (const class loop *inner = shape.loop->inner; inner && (inner->inner || inner->next)) {
        gimple_assign_set_rhs1(SSA_NAME_DEF_STMT(next), opaque(current, general_output));
        update_stmt(SSA_NAME_DEF_STMT(next));
      }
    });
    point_ = shape.after;
  });
}

void Builder::repeat(const std::function<tree()> &body) {
  const DoLoop shape = add_loop_at(point_, 3);
  nested(shape.body, [&] {
    gimple_cond_set_condition(shape.test, NE_EXPR, body(), boolean_false_node);
    update_stmt(shape.test);
  });
  point_ = shape.after;
}

} // namespace ssaopt::poly
