// Runs the function along random paths with concrete addresses, and compares the store that each
// load really sees with what the walk said.
#include "checks.h"

#include "ssaopt/alias-walk.h"
#include "ssaopt/memory-ssa.h"

namespace checks {
namespace {

using Kind = Definition::Kind;
using Answers = std::map<gimple *, std::vector<Definition>>;

struct Bytes {
  std::int64_t first = 0;
  std::int64_t end = 0;
};

class Machine {
public:
  Machine(Random &random, const Answers &answers) : random_(random), answers_(answers) {}

  void run() {
    edge e = single_succ_edge(ENTRY_BLOCK_PTR_FOR_FN(cfun));
    for (int steps = 0; steps < 80 && e->dest->index != EXIT_BLOCK; ++steps) {
      std::vector<std::pair<tree, std::int64_t>> arriving;
      for (gphi *phi : phis(e->dest))
        arriving.emplace_back(gimple_phi_result(phi), value(PHI_ARG_DEF_FROM_EDGE(phi, e)));
      for (const auto &[name, number] : arriving)
        values_[name] = number;
      for (gimple *stmt : statements(e->dest))
        execute(stmt);
      if (EDGE_COUNT(e->dest->succs) == 0)
        return;
      e = EDGE_SUCC(e->dest, random_.below(EDGE_COUNT(e->dest->succs)));
    }
  }

private:
  static std::int64_t place_of(tree decl) {
    const bool is_g = DECL_NAME(decl) && id_equal(DECL_NAME(decl), "g");
    return is_g ? 0 : static_cast<std::int64_t>(DECL_UID(decl)) << 20;
  }

  std::int64_t compute(tree_code code, tree left, tree right) {
    switch (code) {
    case PLUS_EXPR:
    case POINTER_PLUS_EXPR:
      return (value(left) + value(right)) % (std::int64_t{1} << 40);
    case MINUS_EXPR:
      return (value(left) - value(right)) % (std::int64_t{1} << 40);
    case MULT_EXPR:
      return (value(left) % (1 << 30)) * (value(right) % (1 << 30));
    case BIT_AND_EXPR:
      return value(left) & value(right);
    CASE_CONVERT:
    case SSA_NAME:
    case INTEGER_CST:
    case ADDR_EXPR:
      return value(left);
    default:
      return static_cast<std::int64_t>(random_.below(4));
    }
  }

  std::int64_t value(tree node) {
    if (TREE_CODE(node) == INTEGER_CST)
      return static_cast<std::int64_t>(TREE_INT_CST_LOW(node));
    if (TREE_CODE(node) == ADDR_EXPR)
      return TREE_CODE(TREE_OPERAND(node, 0)) == LABEL_DECL ? 0
                                                            : bytes(TREE_OPERAND(node, 0)).first;
    if (EXPR_P(node))
      return compute(TREE_CODE(node), TREE_OPERAND(node, 0),
                     BINARY_CLASS_P(node) ? TREE_OPERAND(node, 1) : NULL_TREE);
    // The parameters point into the middle of g.
    return values_.try_emplace(node, 4 * (2046 + random_.below(5))).first->second;
  }

  Bytes bytes(tree reference) {
    poly_int64 size;
    poly_int64 position;
    tree offset;
    machine_mode mode;
    int ignored = 0;
    tree base = get_inner_reference(reference, &size, &position, &offset, &mode, &ignored, &ignored,
                                    &ignored);
    std::int64_t first = position.to_constant() / BITS_PER_UNIT + (offset ? value(offset) : 0);
    if (TREE_CODE(base) == MEM_REF)
      first += value(TREE_OPERAND(base, 0)) + value(TREE_OPERAND(base, 1));
    else if (DECL_P(base))
      first += place_of(base);
    return {first, first + size.to_constant() / BITS_PER_UNIT};
  }

  void execute(gimple *stmt) {
    if (answers_.contains(stmt))
      check_load(stmt);
    if (gimple_vdef(stmt)) {
      Bytes written;
      if (is_gimple_assign(stmt))
        written = bytes(gimple_assign_lhs(stmt));
      else if (gimple_call_builtin_p(stmt, BUILT_IN_MEMSET) ||
               gimple_call_builtin_p(stmt, BUILT_IN_MEMMOVE))
        written = {value(gimple_call_arg(stmt, 0)),
                   value(gimple_call_arg(stmt, 0)) + value(gimple_call_arg(stmt, 2))};
      history_.emplace_back(stmt, written);
    } else if (is_gimple_assign(stmt)) {
      values_[gimple_assign_lhs(stmt)] =
          compute(gimple_assign_rhs_code(stmt), gimple_assign_rhs1(stmt), gimple_assign_rhs2(stmt));
    }
  }

  /// Going back in time, the first store that overlaps must be listed with its true kind, unless
  /// a store listed as possible comes first.
  void check_load(gimple *load) {
    const std::vector<Definition> &answer = answers_.at(load);
    const auto lists = [&](gimple *stmt, Kind kind, std::int64_t offset = 0) {
      return std::ranges::any_of(answer, [&](const Definition &definition) {
        return definition.stmt == stmt && definition.kind == kind &&
               definition.bit_offset == offset;
      });
    };
    const Bytes read = bytes(gimple_assign_rhs1(load));
    for (auto event = history_.rbegin(); event != history_.rend(); ++event) {
      const auto &[store, written] = *event;
      if (lists(store, Kind::Possible))
        return;
      if (written.first >= read.end || written.end <= read.first)
        continue;
      const bool covers = written.first <= read.first && written.end >= read.end;
      const bool same = written.first == read.first && written.end == read.end;
      expect(same     ? lists(store, Kind::Exact)
             : covers ? lists(store, Kind::Covering, (read.first - written.first) * BITS_PER_UNIT)
                      : lists(store, Kind::Partial),
             "the store that a load saw is among its definitions");
      return;
    }
    expect(lists(nullptr, Kind::LiveOnEntry), "a load that saw no store is live on entry");
  }

  Random &random_;
  const Answers &answers_;
  std::map<tree, std::int64_t> values_;
  std::vector<std::pair<gimple *, Bytes>> history_;
};

std::vector<gimple *> all_loads() {
  std::vector<gimple *> loads;
  for (gimple *stmt : all_statements())
    if (gimple_assign_load_p(stmt) && gimple_vuse(stmt))
      loads.push_back(stmt);
  return loads;
}

/// For a fixed place in a variable, GCC's oracle is exact enough: the first statement on each path
/// that it cannot rule out bounds the answer from above.
void check_no_needless_definition(gimple *load, const std::vector<Definition> &answer) {
  tree reference = gimple_assign_rhs1(load);
  if (!DECL_P(get_base_address(reference)) || !single_ssa_use_operand(load, SSA_OP_ALL_USES))
    return;
  for (const Definition &definition : answer)
    expect(!definition.stmt || stmt_may_clobber_ref_p(definition.stmt, reference),
           "no definition is listed that GCC can rule out");
}

void check_answers(Random &random, AliasWalker &walker) {
  Answers answers;
  for (gimple *load : all_loads()) {
    answers[load] = walker.definitions_of(load).definitions;
    check_no_needless_definition(load, answers[load]);
    const auto is_known = [](const Definition &definition) {
      return definition.kind <= Kind::Covering;
    };
    expect(walker.known_definitions_of(load).has_value() ==
               std::ranges::all_of(answers[load], is_known),
           "stopping early loses no known answer");
  }
  for (int path = 0; path < 30; ++path)
    Machine(random, answers).run();
}

} // namespace

unsigned check_walk(Random &random) {
  const std::vector<gimple *> loads = all_loads();
  AliasWalker walker;
  for (int edit = 0; edit < 3 && !loads.empty(); ++edit) {
    check_answers(random, walker);
    // Enough work that the walker builds its classes.
    for (unsigned i = 0; i < 2000 + 5 * num_ssa_names; ++i)
      walker.definitions_of(random.among(loads));
    check_answers(random, walker);

    // Storing a value back changes the answers but not the program.
    gimple *load = random.among(loads);
    if (TREE_CODE(gimple_assign_lhs(load)) == SSA_NAME)
      MemorySsa()
          .insert(*Point::after(load), gimple_build_assign(unshare_expr(gimple_assign_rhs1(load)),
                                                           gimple_assign_lhs(load)))
          .value();
  }
  return loads.size();
}

} // namespace checks
