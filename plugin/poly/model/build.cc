#include "poly/model/build.h"

#include "poly/model/array-cells.h"
#include "poly/model/complex.h"
#include "poly/model/flat-runs.h"
#include "poly/model/layout.h"
#include "poly/model/safe-reads.h"
#include "poly/model/statements.h"
#include "poly/model/truths.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

constexpr size_t most_statements = 48;
constexpr size_t most_parameters = 24;

class ModelBuilder {
public:
  ModelBuilder(Nest &nest, Phis style, AliasWalker &walker, isl::ctx context)
      : nest_(nest), outline_(nest.outline), invariants_(outline_, walker),
        evolution_(outline_, nest.atoms, invariants_),
        control_(outline_, nest.atoms, evolution_, style == Phis::Shared, context), style_(style) {}

  void build(const std::vector<tree> &outputs) {
    Graph graph(nest_, control_, evolution_, invariants_, outputs, style_);
    count_trips();
    assume_loops_run();
    for (const Obligation &obligation : evolution_.obligations())
      assume(obligation);
    nest_.rotations = evolution_.rotations();
    hoist_inputs(graph);
    if (nest_.context.is_empty())
      refuse(Reason::NotAffine, "its counters or subscripts wrap around");
    if (parameters_of(nest_.context).size() > most_parameters)
      refuse(Reason::OverBudget,
             "its bounds depend on more than " + std::to_string(most_parameters) + " values");

    form_statements(nest_, graph, style_);
    tidy(nest_);
    if (std::ranges::all_of(nest_.statements, &Statement::is_scan))
      refuse(Reason::Unprofitable, "it has no effect");
    if (nest_.statements.size() > most_statements)
      refuse(Reason::OverBudget,
             "it has more than " + std::to_string(most_statements) + " independent statements");
    check_errno_is_not_accessed();
    if (style_ == Phis::Shared) {
      split_complex_numbers(nest_);
      store_truths_as_numbers(nest_);
      open_flat_runs(nest_, control_);
    }
    check_block_writes(nest_);
    lay_out_arrays(nest_);
    if (nest_.context.is_empty())
      refuse(Reason::NotAffine, "it does not use every row between its first and its last");
    if (style_ == Phis::Shared)
      unguard_safe_reads(nest_);
  }

private:
  void narrow(const isl::set &holds) {
    constexpr unsigned most_pieces = 4;
    isl::set narrowed = nest_.context.intersect(holds).coalesce();
    // Any part of the context will do, and the simplest is the commonest.
    if (narrowed.n_basic_set() > most_pieces)
      narrowed = pieces_of(narrowed)[0];
    nest_.context = narrowed;
  }

  void count_trips() {
    for (LoopId loop = 0; static_cast<size_t>(loop) < outline_.loops.size(); ++loop) {
      const auto &[first, stay] = control_.bounds(loop);
      const std::optional<std::int64_t> slack = stay.substituted(loop, first).as_constant();
      nest_.trips.push_back(slack ? std::optional(*slack / -stay.coefficient({loop}) + 1) : slack);
      nest_.sliding |= nest_.atoms.varies_in(first) ? only(loop) : 0;
    }
  }

  /// Whether the loop starts where one with a longer step left off.
  bool takes_remainder(LoopId loop) const {
    const auto &terms = control_.bounds(loop).first.terms();
    return std::ranges::any_of(terms, [&](const auto &term) {
      return !term.first.empty() && nest_.atoms[term.first[0]].kind == Atom::Kind::Floor &&
             term.second > 1;
    });
  }

  /// Nests with an empty loop are left to the original, which keeps the model simple.
  void assume_loops_run() {
    for (LoopId loop = 0; static_cast<size_t>(loop) < outline_.loops.size(); ++loop) {
      const isl::set entered =
          control_.of({outline_.loops[loop].source->header, true}).domain.params();
      const isl::set runs = control_.continuing(loop).params().intersect(nest_.context);
      if (nest_.context.is_subset(entered) && !runs.is_empty() && !takes_remainder(loop))
        narrow(runs);
    }
  }

  void assume(const Obligation &obligation) {
    const isl::set domain = control_.domain(obligation.where).intersect_params(nest_.context);
    const std::optional<Polynomial> affine = nest_.atoms.as_affine(obligation.value);
    if (!affine) {
      std::vector<isl::map> ignored;
      const std::optional<Layout> sum =
          find_layout(nest_.atoms, {{obligation.value, domain, 1}}, ignored);
      if (!sum)
        refuse(Reason::NotAffine, "the arithmetic near " + line_of(location_of(obligation.where)) +
                                      " is not linear in the loop counters");
      nest_.range_checks.push_back({*sum, obligation.least, obligation.most});
      return;
    }
    const isl::pw_aff value = nest_.atoms.to_isl(*affine, domain);
    const auto rule_out = [&](const isl::set &broken) {
      narrow(nest_.context.subtract(broken.intersect(domain).params()));
    };
    if (obligation.least)
      rule_out(value.lt_set(constant_on(domain, *obligation.least)));
    if (obligation.most)
      rule_out(value.gt_set(constant_on(domain, *obligation.most)));
  }

  void collect(const Test &test, std::set<AtomId> &used) const {
    nest_.atoms.collect(test.value, used);
    for (const Test &part : test.parts)
      collect(part, used);
  }

  std::set<AtomId> used_atoms(const Graph &graph) const {
    std::set<AtomId> used;
    for (const Operation &operation : graph.operations)
      nest_.atoms.collect(operation.node.polynomial, used);
    for (const Obligation &obligation : evolution_.obligations())
      nest_.atoms.collect(obligation.value, used);
    for (const Rotation &rotation : nest_.rotations)
      for (const Polynomial &pointer : rotation.pointers)
        nest_.atoms.collect(pointer, used);
    for (LoopId loop = 0; static_cast<size_t>(loop) < outline_.loops.size(); ++loop) {
      nest_.atoms.collect(control_.bounds(loop).first, used);
      nest_.atoms.collect(control_.bounds(loop).stay, used);
    }
    for (basic_block block : outline_.blocks)
      for (edge e : block->succs)
        if (control_.is_conditional(e) && control_.test(e))
          collect(*control_.test(e), used);
    for (const Width &width : evolution_.widths())
      if (used.contains(width.atom))
        nest_.atoms.collect(width.bytes, used);
    return used;
  }

  void collect_inputs(const std::set<AtomId> &atoms, std::unordered_set<gimple *> &inputs) const {
    for (AtomId id : atoms)
      if (const Atom &atom = nest_.atoms[id];
          atom.kind == Atom::Kind::Input || atom.kind == Atom::Kind::Pointer)
        invariants_.collect(atom.value, inputs);
  }

  /// `set` for some values of the parameters that are computed from `pending` statements.
  isl::set without_pending(isl::set set, const std::unordered_set<gimple *> &pending) const {
    for (const isl::id &parameter : parameters_of(set)) {
      std::set<AtomId> atoms;
      nest_.atoms.collect(Polynomial::of_atom(*Atoms::atom_of(parameter)), atoms);
      std::unordered_set<gimple *> inputs;
      collect_inputs(atoms, inputs);
      if (std::ranges::any_of(inputs, [&](gimple *s) { return pending.contains(s); }) ||
          std::ranges::any_of(atoms, [&](AtomId id) { return unmeasured_.contains(id); }))
        set = set.project_out_param(parameter);
    }
    return set;
  }

  /// A block that is sure to lead to `stmt`, or to another load from its address. If possible, one
  /// that data has no say in.
  basic_block sure_to_run(gimple *stmt) const {
    std::vector<basic_block> blocks{gimple_bb(stmt)};
    for (const auto &[load, twin] : evolution_.repeated_loads())
      if (twin == stmt)
        blocks.push_back(gimple_bb(load));
    for (basic_block block : blocks)
      for (basic_block above = block;
           outline_.contains(above) && above->loop_father == block->loop_father;
           above = get_immediate_dominator(CDI_DOMINATORS, above))
        if (!control_.of({above, false}).depends_on_data &&
            outline_.always_leads_to(above, blocks, outline_.loop_of(block)))
          return above;
    return blocks[0];
  }

  /// A statement that could fault or overflow runs early only if the source would run it too.
  std::optional<isl::set> safe_when(gimple *stmt, const std::unordered_set<gimple *> &pending) {
    tree type = TREE_TYPE(gimple_get_lhs(stmt));
    if (is_gimple_assign(stmt) &&
        (!gimple_could_trap_p(stmt) || invariants_.rereads_argument(stmt)) &&
        (gimple_assign_single_p(stmt) || gimple_assign_cast_p(stmt) || !INTEGRAL_TYPE_P(type) ||
         TYPE_OVERFLOW_WRAPS(type)))
      return std::nullopt;
    return safe_in(sure_to_run(stmt), gimple_location(stmt), pending);
  }

  /// Assumes that `block` runs, and returns what the guard must know for that.
  isl::set safe_in(basic_block block, location_t location,
                   const std::unordered_set<gimple *> &pending) {
    const Control::Facts &facts = control_.of({block, false});
    if (facts.depends_on_data)
      refuse(Reason::NotAffine, "the size or pointer on " + line_of(location) +
                                    " is loaded under a condition; load it before the loops");
    const isl::set skipped = nest_.context.subtract(facts.domain.params());
    narrow(nest_.context.subtract(without_pending(skipped, pending)));
    return without_pending(nest_.context, pending);
  }

  void measure(const Width &width, const std::unordered_set<gimple *> &pending) {
    const location_t location = location_of(width.where);
    const isl::set safe = safe_in(width.where, location, pending);
    const isl::set rows =
        values_of(control_.domain(width.where), outline_.loops[width.loop].depth).coalesce();
    const isl::set known_rows = without_pending(rows, pending).intersect_params(safe).coalesce();
    if (!known_rows.is_subset(rows) || !is_convex(known_rows))
      refuse(Reason::NotAffine,
             "the length of a row on " + line_of(location) + " is needed for only some rows");
    if (unmeasured_.erase(width.atom))
      nest_.hoisted.push_back({RowWidths{width, known_rows, false}, safe});
    nest_.hoisted.push_back({RowWidths{width, known_rows, true}, safe});
    std::vector<Offset> entries;
    for (const auto &term : width.bytes.terms()) {
      const Atom &pointer = nest_.atoms[term.first[0]];
      entries.push_back({pointer.left, control_.domain(width.where).intersect_params(nest_.context),
                         int_size_in_bytes(TREE_TYPE(pointer.value)), pointer.value});
    }
    watch_table(nest_, entries);
  }

  /// The guard compares a load that a store might reach with everything that the nest writes.
  /// Its address may be in terms of other loads, which are then `pending` too.
  void watch(gimple *load, std::unordered_set<gimple *> &pending) {
    tree reference = gimple_assign_rhs1(load);
    const std::optional<Polynomial> address = evolution_.address(reference, gimple_bb(load));
    if (!address || !nest_.atoms.base_of(*address))
      refuse(Reason::NotAffine, "the loops may overwrite the size or pointer on " + line_of(load));
    watch_bytes(nest_, dump_text(reference), reference, *address,
                int_size_in_bytes(TREE_TYPE(reference)));
    std::set<AtomId> atoms;
    nest_.atoms.collect(*address, atoms);
    collect_inputs(atoms, pending);
  }

  /// The statements behind the `atoms`, short of the loads that only start a rotation off.
  std::unordered_set<gimple *> must_stay_fixed(const std::set<AtomId> &atoms) const {
    std::unordered_set<gimple *> all;
    for (AtomId id : atoms) {
      std::unordered_set<gimple *> own;
      collect_inputs({id}, own);
      for (const Rotation &rotation : nest_.rotations)
        for (gimple *member : rotation.members)
          if (gimple_get_lhs(member) == nest_.atoms[id].value)
            own.erase(member);
      all.merge(own);
    }
    return all;
  }

  void hoist_inputs(const Graph &graph) {
    std::unordered_set<gimple *> pending;
    const std::set<AtomId> atoms = used_atoms(graph);
    for (AtomId id : atoms)
      if (tree value = nest_.atoms[id].value; value && TREE_CODE(value) == SSA_NAME &&
                                              SSA_NAME_IS_DEFAULT_DEF(value) &&
                                              ssa_undefined_value_p(value))
        refuse(Reason::NotAffine, quoted(nest_.atoms.name(id)) + " is never given a value");
    collect_inputs(atoms, pending);
    std::unordered_set<gimple *> watched = must_stay_fixed(atoms);
    // A load that was taken for an earlier one of the same address needs watching just as much.
    for (const auto &[load, twin] : evolution_.repeated_loads())
      if (pending.contains(twin))
        watched.insert(load);
    for (basic_block block : outline_.blocks)
      for (gimple *stmt : statements(block))
        if (watched.contains(stmt) && gimple_vuse(stmt) &&
            invariants_.of_memory(stmt) != Fixed::Yes)
          watch(stmt, pending);
    for (const Width &width : evolution_.widths())
      if (atoms.contains(width.atom))
        unmeasured_.insert(width.atom);
    for (basic_block block : outline_.blocks) {
      for (gimple *stmt : statements(block))
        if (pending.contains(stmt)) {
          nest_.hoisted.push_back({stmt, safe_when(stmt, pending)});
          pending.erase(stmt);
        }
      for (const Width &width : evolution_.widths())
        if (width.where == block && atoms.contains(width.atom))
          measure(width, pending);
    }
  }

  /// errno is one int, so only an access that does not move could be to it.
  void check_errno_is_not_accessed() const {
    gimple *call = nullptr;
    for (const Statement &statement : nest_.statements)
      for (const Node &node : statement.nodes)
        call = node.sets_errno() ? node.source : call;
    for (const Statement &statement : nest_.statements)
      for (const Node &node : statement.nodes)
        if (call && node.is_access() && node.value && !nest_.atoms.varies_in(node.polynomial) &&
            stmt_may_clobber_ref_p(call, node.value))
          refuse(Reason::SideEffect, line_of(node.source) + " may access errno, which " +
                                         describe_call(as_a<gcall *>(call)) + " sets");
  }

  Nest &nest_;
  const Outline &outline_;
  Invariants invariants_;
  Evolution evolution_;
  Control control_;
  Phis style_;
  std::set<AtomId> unmeasured_; ///< The widths that the guard has yet to take.
};

} // namespace

Nest build_model(Outline &outline, const std::vector<tree> &outputs, Phis style,
                 AliasWalker &walker, isl::ctx context) {
  Nest nest(outline, context);
  ModelBuilder(nest, style, walker, context).build(outputs);
  return nest;
}

} // namespace ssaopt::poly
