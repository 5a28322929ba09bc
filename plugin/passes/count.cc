// Counts each loop's entries and iterations.
//
// A loop counts its current trip in a new local. It adds what is new to the shared record on each
// exit, and before each statement that might never come back: a call may throw, `longjmp` or
// `exit`. So nothing has to happen on abnormal edges or during unwinding.
#include "passes/count-report.h"
#include "passes/pass.h"
#include "ssaopt/local.h"
#include "ssaopt/memory-ssa.h"
#include "ssaopt/ranges.h"
#include "ssaopt/region.h"
#include "support/remark.h"
#include "support/source-text.h"

namespace ssaopt {
namespace {

/// Where one loop needs code. All are found before the first is changed.
struct Sites {
  location_t location;
  std::vector<edge> entries;
  std::vector<edge> exits;
  basic_block body = nullptr;    ///< Runs once an iteration, or else...
  std::vector<edge> body_edges;  ///< ...one of these is taken.
  std::vector<gimple *> escapes; ///< Statements that may leave the loop without an edge.
};

bool may_not_come_back(gimple *stmt) {
  if (stmt_could_throw_p(cfun, stmt))
    return true;
  if (auto *call = dyn_cast<gcall *>(stmt)) {
    const int flags = gimple_call_flags(call);
    const bool is_library_code = (flags & ECF_LEAF) && gimple_call_builtin_p(call, BUILT_IN_NORMAL);
    return stmt_ends_bb_p(call) ||
           !(is_library_code || gimple_call_internal_p(call) || !gimple_has_side_effects(call));
  }
  return is_a<ggoto *>(stmt) || is_a<gresx *>(stmt);
}

std::vector<edge> normal(std::vector<edge> edges) {
  const auto is_complex = [](edge e) { return (e->flags & EDGE_COMPLEX) != 0; };
  std::erase_if(edges, is_complex);
  return edges;
}

/// An iteration is a start of the loop's body. C and C++ lay the body out before the test of a
/// `for` or `while`; Fortran puts the test first.
void find_body(class loop *loop, const Region &region, Sites &sites) {
  basic_block first = std::ranges::min(
      region.blocks(), [](basic_block a, basic_block b) { return a->index < b->index; });
  if (first == loop->header && lang_GNU_Fortran() && loop_exits_from_bb_p(loop, first)) {
    for (edge e : first->succs)
      if (region.contains(e->dest))
        sites.body_edges.push_back(e);
  } else if (first->loop_father != loop) {
    class loop *inner = superloop_at_depth(first->loop_father, loop_depth(loop) + 1);
    sites.body_edges = normal(Region::of_loop(inner).entries());
  } else {
    sites.body = first;
  }
}

Checked<Sites> find_sites(class loop *loop) {
  const Region region = Region::of_loop(loop);
  if (Checked<> enterable = region.can_split_header(); !enterable)
    return enterable.refusal();
  Sites sites{region.location(), region.entries(), normal(region.exits()), nullptr, {}, {}};
  find_body(loop, region, sites);
  for (basic_block block : region.blocks())
    for (gimple *stmt : statements(block))
      if (may_not_come_back(stmt))
        sites.escapes.push_back(stmt);
  return sites;
}

/// Gives each edge a block, so that edges are no longer split or moved while code goes in.
class EdgeBlocks {
public:
  void add(const std::vector<edge> &edges) {
    for (edge e : edges)
      if (basic_block &block = blocks_[e]; !block)
        block = split_edge(e);
  }
  Point on(edge e) const { return Point::end_of(blocks_.at(e)); }

private:
  std::unordered_map<edge, basic_block> blocks_;
};

void instrument(const Sites &sites, tree record, const EdgeBlocks &edges, MemorySsa &memory) {
  Local trip(count_type(), "trip");
  Local reported(count_type(), "reported");
  for (edge e : sites.entries) {
    trip.write(edges.on(e), build_zero_cst(count_type())).value();
    reported.write(edges.on(e), build_zero_cst(count_type())).value();
    memory.stage(edges.on(e), build_entry_call(record)).value();
  }
  const auto count_iteration = [&](Point point) {
    tree next = make_ssa_name(count_type());
    point.insert(
        gimple_build_assign(next, PLUS_EXPR, trip.read(point), build_one_cst(count_type())));
    trip.write(point, next).value();
  };
  if (sites.body)
    count_iteration(Point::start_of(sites.body));
  for (edge e : sites.body_edges)
    count_iteration(edges.on(e));

  const auto report = [&](Point point) {
    tree reached = trip.read(point);
    memory.stage(point, build_progress_call(record, reached, reported.read(point))).value();
    return reached;
  };
  for (gimple *stmt : sites.escapes) {
    const Point point = Point::before(stmt);
    reported.write(point, report(point)).value();
  }
  for (edge e : sites.exits)
    report(edges.on(e));
}

} // namespace

unsigned run_count(Settings &settings) {
  loop_optimizer_init(AVOID_CFG_MODIFICATIONS);
  std::vector<Sites> loops;
  for (class loop *loop : loops_list(cfun, 0)) {
    Checked<Sites> sites = find_sites(loop);
    if (!sites)
      remark_missed(location_of(loop->header), sites.refusal());
    else if (settings.allow_transformation())
      loops.push_back(std::move(*sites));
  }

  EdgeBlocks edges;
  for (const Sites &sites : loops)
    for (const std::vector<edge> *kind : {&sites.entries, &sites.exits, &sites.body_edges})
      edges.add(*kind);
  MemorySsa memory;
  std::map<std::pair<int, int>, unsigned> loops_at;
  for (const Sites &sites : loops) {
    const expanded_location place = expand_location(sites.location);
    instrument(sites, loop_record(sites.location, loops_at[{place.line, place.column}]++), edges,
               memory);
    remark_optimized(sites.location, "counting this loop");
  }
  memory.commit();
  loop_optimizer_finalize();
  return 0;
}

} // namespace ssaopt
