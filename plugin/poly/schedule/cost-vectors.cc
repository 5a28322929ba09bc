// The part of StatementCost that says what a statement can do in vectors.
#include "poly/schedule/cost.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// Whether only choices, and one kind of sum or extreme, lead from the cell's old value to the new.
bool is_total(const Statement &statement, const Node &write) {
  const std::vector<bool> is_fed = fed_by_cell(statement.nodes, write);
  std::set<tree_code> operations;
  for (const Node &node : statement.nodes)
    if (is_fed[&node - statement.nodes.data()] && node.kind != Kind::Read && &node != &write &&
        node.code != COND_EXPR && !CONVERT_EXPR_CODE_P(node.code))
      operations.insert(node.code == MINUS_EXPR ? PLUS_EXPR : node.code);
  return operations.size() <= 1 && std::ranges::all_of(operations, associative_tree_code);
}

/// As far as GCC can tell. It then drops a square root's test for `errno`.
bool is_never_negative(const std::vector<Node> &nodes, int index, int depth = 0) {
  constexpr int deepest = 8;
  const Node &node = nodes[index];
  if (node.kind == Kind::Fixed)
    return tree_expr_nonnegative_p(node.value);
  if (node.code == ABS_EXPR || (node.code == MULT_EXPR && node.operands[0] == node.operands[1]))
    return true;
  return (node.code == PLUS_EXPR || node.code == MULT_EXPR) && depth < deepest &&
         std::ranges::all_of(
             node.operands,
             [&](int operand) { return is_never_negative(nodes, operand, depth + 1); });
}

} // namespace

Extremes StatementCost::extremes_along(const Direction &direction) const {
  const std::vector<Node> &nodes = statement_.nodes;
  Extremes found;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].kind != Kind::Write)
      continue;
    const std::optional<Extreme> extreme = extreme_kept(nodes, nodes[i]);
    if (!extreme || moves(motion(nodes[i], direction)))
      return {};
    found.emplace(i, *extreme);
  }
  return found;
}

Totals StatementCost::totals_along(const Direction &direction) const {
  const std::vector<Node> &nodes = statement_.nodes;
  Totals found;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].kind != Kind::Write || moves(motion(nodes[i], direction)))
      continue;
    const std::optional<int> step = total_kept(nodes, nodes[i]);
    if (!step)
      return {};
    found.emplace(i, *step);
  }
  return found;
}

int StatementCost::lanes() const {
  int lanes = INT_MAX;
  for (const Node &node : statement_.nodes) {
    const bool is_mask = TREE_CODE(node.type) == BOOLEAN_TYPE && !node.is_access() &&
                         node.kind != Kind::Index && !node.is_call();
    if (is_mask || node.kind == Kind::Fixed ||
        (node.kind == Kind::Index && !nest_.atoms.varies_in(node.polynomial)))
      continue;
    if (!fits_in_lane(node.type))
      return 1;
    lanes = std::min(lanes, Machine::lanes_for(node.type));
  }
  return lanes == INT_MAX ? 1 : lanes;
}

int StatementCost::dense_lanes() const {
  const int usual = lanes();
  // Dividers are no faster for longer vectors.
  const auto gains = [&](const Node &node) {
    if (node.is_access())
      return can_shuffle(node.type, 2 * usual) || !can_shuffle(node.type, usual);
    return node.kind != Kind::Compute || (has_vector_form(node, statement_, 2 * usual) &&
                                          node.code != RDIV_EXPR && !is_square_root(node));
  };
  return machine_.has_wider_vectors && usual > 1 && std::ranges::all_of(statement_.nodes, gains)
             ? 2 * usual
             : usual;
}

/// A tile computes in all its lanes, so whatever is guarded must have a harmless form.
bool StatementCost::fits_in_tile() const {
  constexpr size_t most_nodes = 400;
  const auto may_lack_row = [](const Array &array) {
    return array.table && !array.table->is_rotation;
  };
  return statement_.nodes.size() <= most_nodes &&
         std::ranges::none_of(statement_.nodes, [&](const Node &node) {
           if (node.length || node.guard == Node::none)
             return node.length.has_value();
           return node.is_access()
                      ? may_lack_row(nest_.arrays[node.array]) || !fits_in_lane(node.type)
                      : node.is_lookup() ||
                            (node.is_call() && !is_square_root(node) &&
                             !has_vector_form(node, statement_, lanes())) ||
                            !fits_in_lane(statement_.nodes[node.operands[0]].type);
         });
}

bool StatementCost::has_conditions() const {
  return std::ranges::any_of(statement_.nodes,
                             [](const Node &node) { return TREE_CODE(node.type) == BOOLEAN_TYPE; });
}

bool StatementCost::is_contiguous(const Direction &direction) const {
  return suits_vectorizer(direction, Trust::Sure);
}

bool StatementCost::suits_vectorizer(const Direction &direction, Trust trust) const {
  // GCC's vectoriser is not trusted with a masked load with gaps, and any load may be sunk into
  // one.
  const Motion widest = trust == Trust::Sure && has_conditions() ? Motion::Adjacent : Motion::Near;
  const int width = lanes();
  return width > 1 && std::ranges::all_of(statement_.nodes, [&](const Node &node) {
           if (node.is_access())
             return motion(node, direction) <=
                        (node.guard == Node::none ? widest : Motion::Adjacent) &&
                    (node.guard == Node::none ||
                     (can_mask_accesses(node.type, Machine::lanes_for(node.type)) &&
                      (node.kind == Kind::Read || moves(motion(node, direction)))));
           if (node.kind != Kind::Compute)
             return true;
           const bool may_trap = node.guard != Node::none && flag_trapping_math &&
                                 FLOAT_TYPE_P(statement_.nodes[node.operands[0]].type);
           const bool divides_by_constant =
               (node.code == TRUNC_DIV_EXPR || node.code == TRUNC_MOD_EXPR) &&
               statement_.nodes[node.operands[1]].value &&
               CONSTANT_CLASS_P(statement_.nodes[node.operands[1]].value);
           const bool may_fail =
               node.sets_errno() && !(trust == Trust::Likely && is_square_root(node) &&
                                      is_never_negative(statement_.nodes, node.operands[0]));
           return !may_trap && !may_fail &&
                  (divides_by_constant ||
                   (node.is_call() ? has_instruction : has_vector_form)(node, statement_, width));
         });
}

Direction StatementCost::lanes_along(const Direction &direction) const {
  return direction.size() == 1 && walks_backwards(direction) && extremes_along(direction).empty() &&
                 fills_vectors(direction, opposite(direction))
             ? opposite(direction)
             : direction;
}

bool StatementCost::fills_vectors(const Direction &direction) const {
  return fills_vectors(direction, lanes_along(direction));
}

bool StatementCost::fills_vectors(const Direction &direction, const Direction &across_lanes) const {
  const int width = lanes();
  const std::vector<Treatment> treatments = treat({direction, {}, across_lanes});
  // GCC computes in narrow types where wide ones are not needed, but often gives up on conditions.
  const auto favours_own = [&](const Node &node) {
    return node.is_access() &&
           (node.guard != Node::none ||
            (moves(motion(node, direction)) && Machine::lanes_for(node.type) == width));
  };
  const bool may_mix = statement_.puzzles_gcc ||
                       (has_conditions() && std::ranges::any_of(statement_.nodes, favours_own));
  const auto suits = [&](const Node &node) {
    const Treatment &treatment = treatments[&node - statement_.nodes.data()];
    const Motion own = treatment.lanes;
    if (!moves(own))
      return node.kind != Kind::Write || !extremes_along(direction).empty() ||
             !totals_along(direction).empty();
    if (TREE_CODE(node.type) != BOOLEAN_TYPE && Machine::lanes_for(node.type) != width && !may_mix)
      return false;
    if (node.is_access())
      return treatment.stride || treatment.is_one_cell ||
             (own == Motion::Adjacent &&
              (node.guard == Node::none || can_mask_accesses(node.type, width)));
    if (node.kind == Kind::Index)
      return lane_step(nest_, node, direction) &&
             !(machine_.is_basic && TYPE_PRECISION(node.type) > 32);
    return has_vector_form(node, statement_, width);
  };
  return width > 1 && fits_in_tile() && std::ranges::all_of(statement_.nodes, suits);
}

bool StatementCost::is_reduction(const Direction &direction) const {
  const auto keeps_order = [](const Node &node) {
    return node.kind == Kind::Write && !INTEGRAL_TYPE_P(node.type) && !flag_associative_math;
  };
  return std::ranges::none_of(statement_.nodes, keeps_order) && gathers_totals(direction);
}

bool StatementCost::gathers_totals(const Direction &direction) const {
  const std::vector<Node> &nodes = statement_.nodes;
  return std::ranges::all_of(nodes, [&](const Node &write) {
    return write.kind != Kind::Write ||
           (!moves(motion(write, direction)) && is_total(statement_, write));
  });
}

LoopKind StatementCost::kind_of_loop(const Direction &direction, bool carries) const {
  const bool has_totals = !totals_along(direction).empty();
  const auto stays = [&](const Node &node) {
    return node.kind == Kind::Write && !moves(motion(node, direction));
  };
  if (!carries && std::ranges::none_of(statement_.nodes, stays))
    return is_contiguous(direction) || fills_vectors(direction) ? LoopKind::Vector
                                                                : LoopKind::Outer;
  // A total stays in a register only if no other access could be to its cell.
  const auto is_alone = [&](const Node &node) {
    return std::ranges::none_of(statement_.nodes, [&](const Node &write) {
      return write.kind == Kind::Write && write.array == node.array && !write.same_place(node);
    });
  };
  if (is_reduction(direction) && is_contiguous(direction) && !has_conditions() &&
      std::ranges::all_of(statement_.nodes, is_alone))
    return LoopKind::Reduction;
  const bool lanes_keep_parts =
      !extremes_along(direction).empty() || (has_totals && (!carries || gathers_totals(direction)));
  return lanes_keep_parts && fills_vectors(direction) ? LoopKind::Vector : LoopKind::Outer;
}

/// A vector as long as a cache line nearly always straddles two, and then costs two loads.
Slides StatementCost::slides(const Direction &direction, const Direction &across_rows,
                             int rows) const {
  const std::vector<Node> &nodes = statement_.nodes;
  const int width = dense_lanes();
  std::vector<std::pair<Polynomial, RowNode>> reads;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const Node &read = nodes[i];
    const auto overwrites = [&](const Node &node) {
      return node.kind == Kind::Write && node.array == read.array;
    };
    if (read.kind != Kind::Read || read.guard != Node::none || stride(read, direction) != 1 ||
        width * int_size_in_bytes(read.type) < machine_.line_bytes ||
        !can_shuffle(read.type, width) || std::any_of(nodes.data(), &read, overwrites))
      continue;
    const std::optional<Polynomial> down = nest_.atoms.change(read.polynomial, across_rows);
    for (int row = 0; row < rows && down; ++row)
      reads.push_back({read.polynomial + *down * row, {i, row}});
  }
  std::ranges::stable_sort(reads, [](const auto &a, const auto &b) {
    return a.first.coefficient({}) > b.first.coefficient({});
  });
  Slides found;
  bool shares = false;
  // Each leader keeps a vector for the next step, and each factor that does not move needs one.
  std::ptrdiff_t registers = std::ranges::count_if(nodes, [&](const Node &node) {
    return node.kind == Kind::Read && !moves(motion(node, direction));
  });
  for (const auto &[front, leader] : reads) {
    if (found.contains(leader))
      continue;
    ++registers;
    tree type = nodes[leader.first].type;
    const std::int64_t size = int_size_in_bytes(type);
    for (const auto &[address, read] : reads)
      if (const std::int64_t bytes = (front - address).as_constant().value_or(-1);
          bytes >= 0 && bytes % size == 0 && bytes / size < width && !found.contains(read) &&
          types_compatible_p(type, nodes[read.first].type)) {
        found[read] = {leader, static_cast<int>(bytes / size)};
        shares |= bytes > 0;
      }
  }
  return shares && registers <= machine_.registers && fills_vectors(direction, direction)
             ? found
             : Slides();
}

} // namespace ssaopt::poly
