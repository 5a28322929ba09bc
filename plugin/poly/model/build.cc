#include "poly/model/build.h"

#include "poly/model/array-cells.h"
#include "poly/model/complex.h"
#include "poly/model/flat-runs.h"
#include "poly/model/hoisting.h"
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
  ModelBuilder(Nest &nest, Phis style, const std::vector<tree> &ones, AliasWalker &walker,
               isl::ctx context)
      : nest_(nest), outline_(nest.outline), invariants_(outline_, walker),
        evolution_(outline_, nest.atoms, invariants_, ones),
        control_(outline_, nest.atoms, evolution_, style == Phis::Shared, context), style_(style) {}

  void build() {
    Graph graph(nest_, control_, evolution_, invariants_, outline_.results(), style_);
    count_trips();
    assume_loops_run();
    nest_.rotations = evolution_.rotations();
    hoist_inputs(nest_, graph, control_, evolution_, invariants_);
    if (style_ == Phis::Shared && outline_.is_one_loop())
      assume_no_negative_offsets(graph);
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
    lay_out_arrays(nest_, style_);
    if (nest_.context.is_empty())
      refuse(Reason::NotAffine, "it does not use every row between its first and its last");
    if (style_ == Phis::Shared)
      unguard_safe_reads(nest_);
  }

private:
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
        nest_.narrow(runs);
    }
  }

  /// A single loop reads behind or ahead of what it writes, as the sign of some value has it. That
  /// is a weight or a length far more often than not.
  void assume_no_negative_offsets(const Graph &graph) {
    for (const Operation &operation : graph.operations)
      if (const Node &read = operation.node;
          read.kind == Node::Kind::Read && nest_.arrays[read.array].written)
        for (const Monomial &monomial : read.polynomial.terms() | std::views::keys)
          if (monomial.size() == 1 && nest_.atoms[monomial[0]].kind == Atom::Kind::Input)
            nest_.narrow(parameter_on(nest_.context, nest_.atoms.parameter(monomial[0]))
                             .ge_set(constant_on(nest_.context, 0)));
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
};

} // namespace

Nest build_model(Outline &outline, Phis style, const std::vector<tree> &ones, AliasWalker &walker,
                 isl::ctx context) {
  Nest nest(outline, context);
  ModelBuilder(nest, style, ones, walker, context).build();
  return nest;
}

} // namespace ssaopt::poly
