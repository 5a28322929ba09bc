#include "poly/model/flat-runs.h"

#include "poly/model/layout.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

using Kind = Node::Kind;

/// The length of each dimension, outermost first.
using Shape = std::vector<Polynomial>;

/// `value` over a `stride` of one term, if that leaves nothing.
std::optional<Polynomial> divided(const Polynomial &value, const Polynomial &stride) {
  const auto &[atoms, factor] = *stride.terms().begin();
  Polynomial result;
  for (const auto &[monomial, coefficient] : value.terms()) {
    const std::optional<Monomial> rest = quotient(monomial, atoms);
    if (!rest || coefficient % factor != 0)
      return std::nullopt;
    result = result + Polynomial::of_term(*rest, coefficient / factor);
  }
  return result;
}

bool has_product(const Polynomial &value) {
  return std::ranges::any_of(value.terms(), [](const auto &term) { return term.first.size() > 1; });
}

/// Whether a load and a store of `type` carry every pattern of bits. The x87's do not.
bool copies_exactly(tree type) {
  const flt_eval_method method = targetm.c.excess_precision(EXCESS_PRECISION_TYPE_IMPLICIT);
  if (SCALAR_FLOAT_TYPE_P(type))
    return int_size_in_bytes(type) <= 8 && method != FLT_EVAL_METHOD_UNPREDICTABLE &&
           method != FLT_EVAL_METHOD_PROMOTE_TO_LONG_DOUBLE;
  return TREE_CODE(type) == INTEGER_TYPE && type_has_mode_precision_p(type);
}

/// The element that `memset` makes of a constant `byte`; null for any other.
tree filled_with(const Node &byte, tree type) {
  if (byte.kind != Kind::Fixed || TREE_CODE(byte.value) != INTEGER_CST ||
      (!INTEGRAL_TYPE_P(type) && !integer_zerop(byte.value)))
    return NULL_TREE;
  const std::vector<unsigned char> bytes(int_size_in_bytes(type), TREE_INT_CST_LOW(byte.value));
  return native_interpret_expr(type, bytes.data(), static_cast<int>(bytes.size()));
}

class Opener {
public:
  Opener(Nest &nest, const Control &control) : nest_(nest), control_(control) {}

  void open_loop(LoopId loop) {
    std::vector<Statement *> inside;
    std::vector<const Node *> accesses;
    for (Statement &statement : nest_.statements)
      if (statement.loop == loop && !is_flat(*inside.emplace_back(&statement), accesses))
        return;
    const std::optional<Polynomial> count =
        accesses.empty() ? std::nullopt : flat_count(*inside[0]);
    const auto is_whole = [&](const Statement *own) { return runs_throughout(*own, *count); };
    const std::optional<Shape> shape =
        count && std::all_of(inside.begin() + 1, inside.end(), is_whole)
            ? shape_of(accesses, *count, loop)
            : std::nullopt;
    if (!shape || shape->size() < 2 || !make_room(*shape, inside[0]->domain, loop))
      return;
    std::vector<LoopId> loops{loop};
    nest_.trips[loop] = shape->front().as_constant();
    add_loops(loops, *shape, nest_.spans[loop]);
    for (Statement *statement : inside) {
      statement->domain = first_dimensions(statement->domain, nest_.outline.loops[loop].depth);
      const Polynomial element = enter(*statement, loops, *shape);
      for (Node &node : statement->nodes)
        node.polynomial = node.polynomial.substituted(loop, element);
    }
  }

  void open_block_write(Statement &statement) {
    const auto find = [&](Kind kind) {
      return std::ranges::find_if(
          statement.nodes, [&](const Node &node) { return node.kind == kind && node.length; });
    };
    const auto write = find(Kind::Write);
    const auto read = find(Kind::Read);
    const auto stands_in_the_way = [&](const Node &node) {
      return node.guard != Node::none || node.sets_errno() ||
             (node.kind == Kind::Write && &node != &*write);
    };
    if (write == statement.nodes.end() || std::ranges::any_of(statement.nodes, stands_in_the_way))
      return;
    const bool copies = read != statement.nodes.end();
    using Accesses = std::vector<const Node *>;
    const Accesses accesses = copies ? Accesses{&*write, &*read} : Accesses{&*write};
    tree type = element_type(accesses);
    if (!type || !copies_exactly(type) || (copies && read->array == write->array))
      return;
    const Node &source = statement.nodes[write->operands[0]];
    tree filling =
        copies ? NULL_TREE
               : filled_with(source.is_call() ? statement.nodes[source.operands[1]] : source, type);
    const std::optional<Polynomial> count = elements_in(*write->length, int_size_in_bytes(type));
    const std::optional<Shape> shape =
        count && (copies || filling) ? shape_of(accesses, *count, outside) : std::nullopt;
    if (!shape || !make_room(*shape, statement.domain, statement.loop))
      return;
    if (const Polynomial rest = *write->length - *count * int_size_in_bytes(type); !rest.is_zero())
      nest_.context = control_
                          .where({*nest_.atoms.as_affine(rest), Test::Relation::Equal},
                                 universe(nest_.context.ctx(), 0).intersect_params(nest_.context))
                          .params();

    std::vector<Node> nodes{copies ? *read : Node::fixed(filling), *write};
    nodes[1].operands = {0};
    statement.nodes = std::move(nodes);
    statement.was_one_call = true;
    std::vector<LoopId> loops{
        add_loop(statement.loop, "copy", shape->front(), {statement.position, statement.position})};
    add_loops(loops, *shape, {statement.position, statement.position});
    const Polynomial element = enter(statement, loops, *shape);
    for (Node &node : statement.nodes)
      if (node.is_access()) {
        node.type = type;
        node.length.reset();
        node.polynomial = node.polynomial + element * int_size_in_bytes(type);
        nest_.arrays[node.array].alias_type = any_type_pointer();
      }
  }

private:
  Polynomial offset_of(const Node &access) const {
    return access.polynomial - Polynomial::of_atom(*nest_.atoms.base_of(access.polynomial));
  }

  /// The accesses to single elements of an array, short of those in the loop `except`.
  std::vector<const Node *> elements_of(int array, LoopId except) const {
    std::vector<const Node *> found;
    for (const Statement &statement : nest_.statements)
      for (const Node &node : statement.nodes)
        if (node.is_access() && node.array == array && !node.length &&
            (except == outside || statement.loop != except))
          found.push_back(&node);
    return found;
  }

  /// The distance between two pointers shows no factor, so that may be rounded down.
  std::optional<Polynomial> elements_in(const Polynomial &bytes, std::int64_t size) const {
    if (const std::optional<Polynomial> count = divided(bytes, size))
      return count;
    const std::optional<Polynomial> affine = nest_.atoms.as_affine(bytes);
    if (!affine || nest_.atoms.varies_in(bytes) || has_product(bytes) || bytes.as_constant())
      return std::nullopt;
    return nest_.atoms.add({Atom::Kind::Floor, outside, NULL_TREE, *affine, size});
  }

  /// Whether `count` is a run-time value that no loop but `own` counts to, nor is a `stride` made
  /// of.
  bool is_unrelated(const Polynomial &count, LoopId own, const Polynomial &stride) const {
    std::set<AtomId> atoms;
    std::set<AtomId> others;
    nest_.atoms.collect(count, atoms);
    nest_.atoms.collect(stride, others);
    for (LoopId loop = 0; loop < source_loops_; ++loop)
      if (loop != own)
        nest_.atoms.collect(control_.bounds(loop).stay - control_.bounds(loop).first, others);
    return !atoms.empty() && !nest_.atoms.varies_in(count) &&
           std::ranges::find_first_of(atoms, others) == atoms.end();
  }

  /// Has the guard divide, and test that nothing is left.
  Polynomial rows_in(const Polynomial &count, const Polynomial &stride) {
    const AtomId rows = nest_.atoms.add_stand_in("rows");
    nest_.hoisted.emplace_back().work.emplace<Quotient>(Quotient{rows, count, stride});
    return Polynomial::of_atom(rows);
  }

  /// Null unless the arrays have one. An array in a struct goes by its field, which a copy lacks.
  tree element_type(const std::vector<const Node *> &accesses) const {
    tree type = NULL_TREE;
    for (const Node *access : accesses) {
      const Array &array = nest_.arrays[access->array];
      if (std::ranges::any_of(nest_.arrays, [&](const Array &other) {
            return &other != &array && !other.is_scalar && other.base == array.base;
          }))
        return NULL_TREE;
      for (const Node *element : elements_of(access->array, outside))
        if (tree earlier = std::exchange(type, element->type);
            earlier && !types_compatible_p(earlier, type))
          return NULL_TREE;
    }
    return type;
  }

  /// The trips of an innermost loop that starts at zero, if they are one fixed term.
  std::optional<Polynomial> flat_count(const Statement &own) const {
    const auto &[first, stay] = control_.bounds(own.loop);
    const std::int64_t step = -stay.coefficient({own.loop});
    // The body may come before the test or after it.
    for (const Polynomial &distance : {stay + 1, stay + (1 + step)})
      if (const std::optional<Polynomial> count =
              elements_in(distance.substituted(own.loop, 0), step);
          first.is_zero() && count && count->terms().size() == 1 &&
          !nest_.atoms.varies_in(*count) && runs_throughout(own, *count))
        return count;
    return std::nullopt;
  }

  bool runs_throughout(const Statement &statement, const Polynomial &count) const {
    const isl::set &domain = statement.domain;
    const isl::set around = add_dimensions(first_dimensions(domain, domain.tuple_dim() - 1), 1);
    return first_dimensions(domain, domain.tuple_dim())
        .is_equal(below(around, statement.loop, count));
  }

  /// Whether the statement's indices move evenly, and its addresses by one element from a fixed
  /// start or not at all. Adds the accesses that move.
  bool is_flat(const Statement &statement, std::vector<const Node *> &accesses) const {
    const LoopId loop = statement.loop;
    for (const Node &node : statement.nodes) {
      const std::optional<Polynomial> step = nest_.atoms.change(node.polynomial, {{loop, 1}});
      if (!step || node.length || (node.is_access() && nest_.arrays[node.array].home == loop))
        return false;
      if (node.is_access() && !step->is_zero()) {
        accesses.push_back(&node);
        if (!(*step == int_size_in_bytes(node.type)) ||
            nest_.atoms.varies_in(offset_of(node)) != only(loop))
          return false;
      }
    }
    return !statement.is_scan && std::ranges::all_of(statement.nodes, [&](const Node &node) {
      return !node.is_access() || statement.domain.is_subset(node.cells->domain());
    });
  }

  /// The strides of an array's dimensions in elements, innermost first.
  std::vector<Polynomial> strides_of(int array, LoopId except) const {
    std::vector<Offset> offsets;
    const std::vector<const Node *> elements = elements_of(array, except);
    offsets.reserve(elements.size());
    for (const Node *access : elements)
      offsets.push_back({offset_of(*access), access->cells->domain(),
                         int_size_in_bytes(access->type), access->value});
    std::vector<isl::map> ignored;
    const std::optional<Layout> layout =
        offsets.empty() ? std::nullopt : find_layout(nest_.atoms, offsets, ignored);
    std::vector<Polynomial> strides{1};
    for (size_t level = 1; layout && level < layout->levels.size(); ++level)
      if (const auto stride = divided(layout->levels[level].stride, offsets[0].width))
        strides.push_back(*stride);
    return strides;
  }

  /// How `count` elements from each of the `accesses` fall into whole rows and planes.
  std::optional<Shape> shape_of(const std::vector<const Node *> &accesses, Polynomial count,
                                LoopId loop) {
    // A product in a loop's bound has become one atom.
    if (const Monomial &only = count.terms().rbegin()->first;
        loop != outside && only.size() == 1 && nest_.atoms[only[0]].kind == Atom::Kind::Whole)
      count = count.substituted(only[0], nest_.atoms[only[0]].left);
    std::vector<Polynomial> strides;
    for (const Node *access : accesses)
      if (std::vector<Polynomial> own = strides_of(access->array, loop);
          own.size() > strides.size())
        strides = std::move(own);
    const auto starts_at_front = [&](const Node *access) {
      return offset_of(*access).substituted(loop, 0).is_zero();
    };
    // A length that has nothing to do with the rest of the nest is taken for the whole array's.
    if (strides.size() > 1 && std::ranges::all_of(accesses, starts_at_front) &&
        !divided(count, strides.back()) && is_unrelated(count, loop, strides.back()))
      count = rows_in(count, strides.back()) * strides.back();
    Shape shape{count};
    for (size_t level = 1; level < strides.size(); ++level) {
      const std::optional<Polynomial> length = divided(strides[level], strides[level - 1]);
      const std::optional<Polynomial> rest = length ? divided(shape[0], *length) : std::nullopt;
      const auto starts_row = [&](const Node *access) {
        return divided(offset_of(*access).substituted(loop, 0), strides[level]).has_value();
      };
      if (!rest || *rest == 1 || !std::ranges::all_of(accesses, starts_row))
        break;
      shape[0] = *length;
      shape.insert(shape.begin(), *rest);
    }
    const auto is_linear = [&](const Polynomial &length) {
      return !has_product(length) && nest_.atoms.as_affine(length);
    };
    return std::ranges::all_of(shape, is_linear) ? std::optional(shape) : std::nullopt;
  }

  /// Whether there may be so many more loops inside `around`. If so, has the guard see to it that
  /// no length is negative, as two such would make a positive count.
  bool make_room(const Shape &shape, const isl::set &domain, LoopId around) {
    isl::set context = nest_.context;
    for (const Polynomial &length : shape)
      context = context.subtract(nest_.atoms.to_isl(length, domain)
                                     .lt_set(constant_on(domain, 0))
                                     .intersect(domain)
                                     .params());
    if (context.is_empty() || !nest_.outline.has_room(around, shape.size()))
      return false;
    nest_.context = context.coalesce();
    return true;
  }

  LoopId add_loop(LoopId parent, const std::string &name, const Polynomial &length,
                  std::pair<int, int> span) {
    nest_.spans.push_back(span);
    nest_.trips.push_back(length.as_constant());
    return nest_.outline.add_loop(parent, name);
  }

  /// Gives the first of `loops` those for the inner dimensions.
  void add_loops(std::vector<LoopId> &loops, const Shape &shape, std::pair<int, int> span) {
    const std::string name = nest_.outline.loops[loops[0]].name;
    while (loops.size() < shape.size())
      loops.push_back(add_loop(loops.back(), name + std::to_string(loops.size() + 1),
                               shape[loops.size()], span));
  }

  /// The points of `set` at which the counter of `loop` is from 0 to `length` - 1.
  isl::set below(const isl::set &set, LoopId loop, const Polynomial &length) const {
    const Polynomial counter = Polynomial::of_atom(loop);
    return control_.where({length - counter - 1, Test::Relation::AtLeast},
                          control_.where({counter, Test::Relation::AtLeast}, set));
  }

  /// Moves the statement into `loops`, and returns the number of the element that they are at.
  Polynomial enter(Statement &statement, const std::vector<LoopId> &loops, const Shape &shape) {
    Polynomial element;
    isl::set domain = first_dimensions(statement.domain, statement.domain.tuple_dim());
    for (size_t i = 0; i < loops.size(); ++i) {
      domain = below(add_dimensions(domain, 1), loops[i], shape[i]);
      element = element * shape[i] + Polynomial::of_atom(loops[i]);
    }
    statement.loop = loops.back();
    statement.domain = domain.intersect_params(nest_.context).coalesce();
    for (Node &node : statement.nodes)
      if (node.is_access())
        node.cells = tuple_of(statement.domain, {});
    return element;
  }

  Nest &nest_;
  const Control &control_;
  LoopId source_loops_ = static_cast<LoopId>(nest_.outline.loops.size());
};

} // namespace

void open_flat_runs(Nest &nest, const Control &control) {
  Opener opener(nest, control);
  for (LoopId loop = static_cast<LoopId>(nest.outline.loops.size()); loop-- > 0;)
    if (nest.outline.is_innermost(loop))
      opener.open_loop(loop);
  for (Statement &statement : nest.statements)
    opener.open_block_write(statement);
  tidy(nest);
}

void check_block_writes(const Nest &nest) {
  for (const Statement &statement : nest.statements)
    for (const Node &node : statement.nodes)
      if (node.length && !is_gimple_call(node.source))
        refuse(Reason::InvalidStatement,
               line_of(node.source) + " copies or clears a whole struct or array");
      else if (node.length && has_product(*node.length))
        refuse(Reason::NotAffine, describe_call(as_a<gcall *>(node.source)) + " on " +
                                      line_of(node.source) + " covers more than part of a row");
}

} // namespace ssaopt::poly
