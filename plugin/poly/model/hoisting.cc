#include "poly/model/hoisting.h"

#include "poly/model/assumptions.h"
#include "poly/model/check-order.h"
#include "poly/model/layout.h"
#include "ssaopt/ranges.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

class Hoister {
public:
  Hoister(Nest &nest, const Control &control, Evolution &evolution, Invariants &invariants)
      : nest_(nest), outline_(nest.outline), control_(control), evolution_(evolution),
        invariants_(invariants), assumptions_(nest, control, evolution.obligations()),
        pending_(nest.atoms, control, invariants), order_(nest, control, pending_) {}

  void run(const Graph &graph) {
    const std::set<AtomId> atoms = used_atoms(graph);
    for (AtomId id : atoms)
      if (tree value = nest_.atoms[id].value; value && TREE_CODE(value) == SSA_NAME &&
                                              SSA_NAME_IS_DEFAULT_DEF(value) &&
                                              ssa_undefined_value_p(value))
        refuse(Reason::NotAffine, quoted(nest_.atoms.name(id)) + " is never given a value");
    pending_.statements = pending_.statements_behind(atoms);
    std::unordered_set<gimple *> watched = must_stay_fixed(atoms);
    // A load that was taken for an earlier one of the same address needs watching just as much.
    for (const auto &[load, twin] : evolution_.repeated_loads())
      if (pending_.statements.contains(twin))
        watched.insert(load);
    for (basic_block block : outline_.blocks)
      for (gimple *stmt : statements(block))
        if (watched.contains(stmt) && gimple_vuse(stmt) &&
            invariants_.of_memory(stmt) != Fixed::Yes)
          watch(stmt);
    for (std::vector<Work> work = list_work(atoms); !work.empty();) {
      const auto next = first_ready(work);
      std::visit([this](auto *item) { hoist(item); }, *next);
      work.erase(next);
    }
    assumptions_.test_known(pending_);
  }

private:
  using Work = std::variant<gimple *, const Width *>;

  /// In the source's order.
  std::vector<Work> list_work(const std::set<AtomId> &atoms) {
    std::vector<Work> work;
    for (basic_block block : outline_.blocks) {
      for (gimple *stmt : statements(block))
        if (pending_.statements.contains(stmt))
          work.emplace_back(stmt);
      for (const Width &width : evolution_.widths())
        if (width.where == block && atoms.contains(width.atom)) {
          work.emplace_back(&width);
          pending_.widths.push_back(&width);
          pending_.unmeasured.insert(width.atom);
        }
    }
    return work;
  }

  /// That is the first, unless it waits for a check that needs a later one.
  std::vector<Work>::const_iterator first_ready(const std::vector<Work> &work) const {
    const auto check_ahead_of = [&](const Work &item) {
      return std::visit([this](auto *own) { return check_ahead(own); }, item);
    };
    const Check *awaited = check_ahead_of(work[0]);
    if (!awaited)
      return work.begin();
    const auto ready = std::find_if(work.begin() + 1, work.end(), [&](const Work &item) {
      return std::visit([this](auto *own) { return has_inputs(own); }, item) &&
             !check_ahead_of(item);
    });
    if (ready == work.end())
      refuse(Reason::ControlFlow, "the check on " + line_of(location_of(awaited->where)) +
                                      " may guard a size or pointer; load those before the loops");
    return ready;
  }

  const Check *check_ahead(gimple *stmt) const {
    return is_harmless(stmt) ? nullptr : order_.ahead_of(blocks_that_run(stmt));
  }
  const Check *check_ahead(const Width *width) const { return order_.ahead_of(*width); }

  bool has_inputs(gimple *stmt) const {
    std::unordered_set<gimple *> behind;
    invariants_.collect(gimple_get_lhs(stmt), behind);
    return !pending_.affects(gimple_bb(stmt)) && std::ranges::none_of(behind, [&](gimple *other) {
      return other != stmt && pending_.statements.contains(other);
    });
  }
  bool has_inputs(const Width *width) const {
    return !pending_.affects(width->where) && !pending_.affects(width->bytes);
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
          control_.test(e)->collect(nest_.atoms, used);
    for (const Check &check : control_.checks())
      check.passes.collect(nest_.atoms, used);
    for (const Width &width : evolution_.widths())
      if (used.contains(width.atom))
        nest_.atoms.collect(width.bytes, used);
    return used;
  }

  /// Those of `stmt`, and of the other loads from its address.
  std::vector<basic_block> blocks_that_run(gimple *stmt) const {
    std::vector<basic_block> blocks{gimple_bb(stmt)};
    for (const auto &[load, twin] : evolution_.repeated_loads())
      if (twin == stmt)
        blocks.push_back(gimple_bb(load));
    return blocks;
  }

  /// A block that is sure to lead to one of those. If possible, one that data has no say in.
  basic_block sure_to_run(gimple *stmt) const {
    const std::vector<basic_block> blocks = blocks_that_run(stmt);
    for (basic_block block : blocks)
      for (basic_block above = block;
           outline_.contains(above) && above->loop_father == block->loop_father;
           above = get_immediate_dominator(CDI_DOMINATORS, above))
        if (!control_.of({above, false}).depends_on_data &&
            outline_.always_leads_to(above, blocks, outline_.loop_of(block)))
          return above;
    return blocks[0];
  }

  /// Whether it can neither fault nor overflow.
  bool is_harmless(gimple *stmt) const {
    tree type = TREE_TYPE(gimple_get_lhs(stmt));
    return is_gimple_assign(stmt) &&
           (!gimple_could_trap_p(stmt) || invariants_.rereads_argument(stmt)) &&
           (gimple_assign_single_p(stmt) || gimple_assign_cast_p(stmt) || !INTEGRAL_TYPE_P(type) ||
            TYPE_OVERFLOW_WRAPS(type));
  }

  void hoist(gimple *stmt) {
    const std::optional<isl::set> safe =
        is_harmless(stmt) ? std::nullopt
                          : std::optional(safe_in(sure_to_run(stmt), gimple_location(stmt)));
    nest_.hoisted.push_back({stmt, safe});
    pending_.statements.erase(stmt);
  }

  /// Assumes that `block` runs, and returns what the guard must know for that.
  isl::set safe_in(basic_block block, location_t location) {
    const Control::Facts &facts = control_.of({block, false});
    if (facts.depends_on_data)
      refuse(Reason::NotAffine, "the size or pointer on " + line_of(location) +
                                    " is loaded under a condition; load it before the loops");
    const isl::set skipped = nest_.context.subtract(facts.domain.params());
    nest_.narrow(nest_.context.subtract(pending_.without(skipped)));
    if (!control_.checks().empty())
      assumptions_.test_known(pending_);
    return pending_.without(nest_.context);
  }

  void hoist(const Width *measured) {
    const Width &width = *measured;
    const location_t location = location_of(width.where);
    const isl::set safe = safe_in(width.where, location);
    const isl::set rows =
        values_of(control_.domain(width.where), outline_.loops[width.loop].depth).coalesce();
    const isl::set known_rows = pending_.without(rows).intersect_params(safe).coalesce();
    if (!known_rows.is_subset(rows) || !is_convex(known_rows))
      refuse(Reason::NotAffine,
             "the length of a row on " + line_of(location) + " is needed for only some rows");
    std::erase(pending_.widths, measured);
    if (pending_.unmeasured.erase(width.atom))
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
  /// Its address may be in terms of other loads, which are then pending too.
  void watch(gimple *load) {
    tree reference = gimple_assign_rhs1(load);
    const std::optional<Polynomial> address = evolution_.address(reference, gimple_bb(load));
    if (!address || !nest_.atoms.base_of(*address))
      refuse(Reason::NotAffine, "the loops may overwrite the size or pointer on " + line_of(load));
    nest_.reloading |= only(outline_.loop_of(gimple_bb(load)));
    watch_bytes(nest_, dump_text(reference), reference, *address,
                int_size_in_bytes(TREE_TYPE(reference)));
    std::set<AtomId> atoms;
    nest_.atoms.collect(*address, atoms);
    pending_.statements.merge(pending_.statements_behind(atoms));
  }

  /// The statements behind the `atoms`, short of the loads that only start a rotation off.
  std::unordered_set<gimple *> must_stay_fixed(const std::set<AtomId> &atoms) const {
    std::unordered_set<gimple *> all;
    for (AtomId id : atoms) {
      std::unordered_set<gimple *> own = pending_.statements_behind({id});
      for (const Rotation &rotation : nest_.rotations)
        for (gimple *member : rotation.members)
          if (gimple_get_lhs(member) == nest_.atoms[id].value)
            own.erase(member);
      all.merge(own);
    }
    return all;
  }

  Nest &nest_;
  const Outline &outline_;
  const Control &control_;
  Evolution &evolution_;
  Invariants &invariants_;
  Assumptions assumptions_;
  Pending pending_;
  CheckOrder order_;
};

} // namespace

void hoist_inputs(Nest &nest, const Graph &graph, const Control &control, Evolution &evolution,
                  Invariants &invariants) {
  Hoister(nest, control, evolution, invariants).run(graph);
}

} // namespace ssaopt::poly
