#include "poly/expand/diagonals.h"

#include "poly/expand/events.h"
#include "poly/expand/scalars.h"
#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

/// A new counter: the multiples of the outer and the inner one that it adds up.
using Form = std::array<std::int64_t, 2>;
using Forms = std::array<Form, 2>;

constexpr Form inner_counter{0, 1};

std::int64_t determinant(const Forms &forms) {
  return forms[0][0] * forms[1][1] - forms[0][1] * forms[1][0];
}

Form scaled(const Form &form, std::int64_t factor) {
  return {form[0] * factor, form[1] * factor};
}

class Straightener {
public:
  Straightener(Nest &nest, LoopId inner)
      : nest_(nest), inner_(inner), outer_(nest.outline.loops[inner].parent),
        depth_(nest.outline.loops[outer_].depth) {}

  /// The array whose rows the loops now walk.
  std::optional<int> run() {
    if (!is_perfect())
      return std::nullopt;
    for (Statement &statement : nest_.statements)
      for (const Event &write : events_in(statement))
        if (const std::optional<Forms> forms = subscripts_of(write))
          return reorder(*forms) ? std::optional(write.node().array) : std::nullopt;
    return std::nullopt;
  }

private:
  bool is_inside(const Statement &statement) const {
    return nest_.outline.encloses(outer_, statement.loop);
  }

  /// Whether the outer loop has no statement and no scalar of its own.
  bool is_perfect() const {
    const auto is_own = [&](const Node &node) {
      return node.is_access() && nest_.arrays[node.array].home == outer_;
    };
    return std::ranges::all_of(nest_.statements, [&](const Statement &statement) {
      return !is_inside(statement) || (nest_.outline.encloses(inner_, statement.loop) &&
                                       std::ranges::none_of(statement.nodes, is_own));
    });
  }

  /// The subscripts of a write that walks diagonals, if they can serve as counters.
  std::optional<Forms> subscripts_of(const Event &write) const {
    const Polynomial &address = write.node().polynomial;
    const Polynomial step = address.factor_of(inner_);
    // Looking at the address first spares most nests isl's work.
    if (!write.writes() || !is_inside(*write.statement) || step.is_zero() ||
        (step.as_constant() &&
         std::abs(*step.as_constant()) == int_size_in_bytes(write.node().type) &&
         !address.coefficient({outer_})))
      return std::nullopt;
    std::vector<Form> forms;
    for (const Polynomial &subscript :
         as_polynomials(nest_, *write.statement, write.cells()).value_or(std::vector<Polynomial>()))
      if (const Form form{subscript.coefficient({outer_}), subscript.coefficient({inner_})};
          form != Form{})
        forms.push_back(form);
    if (forms.size() == 1)
      forms.push_back(inner_counter);
    if (forms.size() != 2 || !forms[0][1] || !forms[1][1] ||
        std::abs(determinant({forms[0], forms[1]})) != 1)
      return std::nullopt;
    return Forms{forms[0], forms[1]};
  }

  /// A statement's counters in terms of the new ones.
  std::vector<Polynomial> old_counters(const Statement &statement, const Forms &forms) const {
    std::vector<Polynomial> old = counters_of(nest_, statement);
    const Polynomial first = old[depth_] * determinant(forms);
    const Polynomial second = old[depth_ + 1] * determinant(forms);
    old[depth_] = first * forms[1][1] - second * forms[0][1];
    old[depth_ + 1] = second * forms[0][0] - first * forms[1][0];
    return old;
  }

  bool keeps_order(const Dependence &dependence, const Forms &forms) const {
    const Statement &from = nest_.statements[dependence.from];
    const Statement &to = nest_.statements[dependence.to];
    if (!is_inside(from) || !is_inside(to))
      return true;
    const isl::map pairs =
        dependence.pairs.apply_domain(renaming(nest_, from, old_counters(from, forms)))
            .apply_range(renaming(nest_, to, old_counters(to, forms)));
    return pairs.is_subset(in_original_order(nest_, from, to, pairs));
  }

  /// Tries each direction of the new loops.
  bool reorder(const Forms &subscripts) {
    const std::vector<Dependence> dependences = find_dependences(nest_);
    for (std::int64_t down : {1, -1})
      for (std::int64_t along : {1, -1}) {
        const Forms forms{scaled(subscripts[0], down), scaled(subscripts[1], along)};
        if (!std::ranges::all_of(dependences, [&](const Dependence &dependence) {
              return keeps_order(dependence, forms);
            }))
          continue;
        for (Statement &statement : nest_.statements)
          if (is_inside(statement))
            change_counters(nest_, statement, old_counters(statement, forms));
        expand_scalars(nest_);
        nest_.trips[outer_].reset();
        if (subscripts[1] != inner_counter)
          nest_.trips[inner_].reset();
        return true;
      }
    return false;
  }

  Nest &nest_;
  LoopId inner_;
  LoopId outer_;
  unsigned depth_; ///< Of the outer loop.
};

} // namespace

std::vector<std::string> straighten_diagonals(Nest &nest) {
  for (LoopId loop = 1; static_cast<size_t>(loop) < nest.outline.loops.size(); ++loop)
    if (const std::optional<int> array = Straightener(nest, loop).run())
      return {"straightened " + quoted(nest.arrays[*array].name)};
  return {};
}

} // namespace ssaopt::poly
