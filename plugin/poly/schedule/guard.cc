#include "poly/schedule/guard.h"

#include "support/source-text.h"

namespace ssaopt::poly {
namespace {

constexpr const char *failed_check = "one of its checks may fail";

void collect_inputs(const Expr &value, std::set<AtomId> &inputs) {
  if (value.op == Expr::Op::Input)
    inputs.insert(static_cast<AtomId>(value.value));
  for (const Expr &operand : value.operands)
    collect_inputs(operand, inputs);
}

class GuardWriter {
public:
  GuardWriter(Plan &plan, const Nest &nest)
      : plan_(plan), nest_(nest), from_(nest), known_(isl::set::universe(nest.context.space())) {}

  void write(Expr is_large) {
    for (size_t next = 0; next <= nest_.hoisted.size(); ++next) {
      if (!needs_hoisted(is_large, next))
        require(std::exchange(is_large, 1), "it is too small to gain", true);
      if (next == nest_.hoisted.size())
        break;
      if (const std::optional<isl::set> &safe = nest_.hoisted[next].safe)
        require_parameters(*safe);
      std::visit([this](const auto &work) { hoist(work); }, nest_.hoisted[next].work);
    }
    require_parameters(nest_.context);
    for (const Statement &statement : nest_.statements)
      limit_parameters(statement.domain);
    for (auto &[scalar, room] : plan_.scratch) {
      const Array &array = nest_.arrays[nest_.arrays[scalar].stands_for];
      const Interval used = extent(array.layout);
      require(checked(used.length()) <= room.bytes, quoted(array.name) + " is too long to copy");
      room.first = used.first;
    }
    for (const Rotation &rotation : nest_.rotations)
      plan_.guard.emplace_back(Tabulate{&rotation});
    keep_arrays_apart();
    for (const Statement &statement : nest_.statements)
      if (statement.is_scan)
        scan(statement);
  }

private:
  /// The bytes that an array covers, and for rows, where each row's lie from its pointer.
  struct Span {
    const Array *array;
    Interval bytes;
    Interval in_row{};
    Interval rows{};
  };

  /// Whether `value` needs one of the hoisted statements from `first` on.
  bool needs_hoisted(const Expr &value, size_t first) const {
    std::set<AtomId> inputs;
    collect_inputs(value, inputs);
    return first < nest_.hoisted.size() &&
           std::ranges::any_of(
               inputs,
               [&](AtomId id) {
                 tree input = nest_.atoms[id].value;
                 return COMPARISON_CLASS_P(input) ||
                        std::any_of(
                            nest_.hoisted.begin() + static_cast<std::ptrdiff_t>(first),
                            nest_.hoisted.end(), [&](const Hoisted &hoisted) {
                              if (const auto *widths = std::get_if<RowWidths>(&hoisted.work))
                                return !widths->is_test && widths->width.atom == id;
                              if (const auto *quotient = std::get_if<Quotient>(&hoisted.work))
                                return quotient->atom == id;
                              gimple *const *stmt = std::get_if<gimple *>(&hoisted.work);
                              return stmt && gimple_get_lhs(*stmt) == input;
                            });
               });
  }

  void hoist(gimple *source) { plan_.guard.emplace_back(Hoist{source}); }

  void hoist(const RowWidths &widths) {
    const auto &[width, rows, is_test] = widths;
    limit_parameters(rows);
    const Interval range = from_.exact_bounds(rows, known_);
    const auto bytes_in = [&, &own = width](const Expr &row) {
      return to_expr(own.bytes, nest_.atoms, Counters(nest_.outline.dimensions(own.loop), row));
    };
    if (!is_test) {
      plan_.guard.emplace_back(Define{width.atom, bytes_in(range.first)});
      return;
    }
    const Expr usual = to_expr(Polynomial::of_atom(width.atom), nest_.atoms);
    require(holds_for_all(range, [&](const Expr &row) { return equal(bytes_in(row), usual); }),
            "its rows differ in length");
  }

  void hoist(const Quotient &quotient) {
    const auto value_of = [&](const Polynomial &value) {
      return plan_.checked_in_guard("size", to_expr(value, nest_.atoms));
    };
    const Expr dividend = value_of(quotient.dividend);
    const Expr divisor = value_of(quotient.divisor);
    require(Expr(1) <= divisor && Expr(0) <= dividend, "a stride or a length is negative");
    plan_.guard.emplace_back(Define{quotient.atom, floor_divide(dividend, divisor)});
    require(equal(value_of(Polynomial::of_atom(quotient.atom)) * divisor, dividend),
            "a run ends inside a row");
  }

  void hoist(const RangeCheck &check) {
    const Interval sum = extent(check.sum);
    require((check.least ? *check.least <= sum.first : 1) &&
                (check.most ? sum.last <= *check.most : 1),
            check.is_in_source ? failed_check : "its subscripts wrap around");
  }

  void hoist(const Failures &failures) {
    limit_parameters(failures.parameters);
    for (const isl::basic_set &piece : pieces_of(failures.parameters))
      require(from_.condition(isl::set(piece).gist(known_).complement(), known_), failed_check);
  }

  /// Appends a loop that finds out.
  Expr holds_for_all(const Interval &rows, const std::function<Expr(const Expr &)> &test) {
    const Variable failures = plan_.variables.add("failures");
    const Variable row = plan_.variables.add("row");
    append(plan_.guard,
           {Assign{failures, 0},
            Loop{row, rows, 1, {Assign{failures, Expr(failures) + select(test(row), 0, 1)}}}});
    return equal(failures, 0);
  }

  void require(const Expr &condition, const std::string &failure, bool is_size_test = false) {
    if (condition.is(0))
      refuse(is_size_test ? Reason::Unprofitable : Reason::Dependence, failure);
    if (condition.is(1) || std::ranges::contains(required_, condition))
      return;
    required_.push_back(condition);
    plan_.guard.emplace_back(Require{condition, failure, is_size_test});
  }

  void limit_parameters(const isl::set &set) {
    for (const isl::id &parameter : parameters_of(set)) {
      const AtomId id = *Atoms::atom_of(parameter);
      const Atom &atom = nest_.atoms[id];
      const bool is_narrow =
          atom.kind == Atom::Kind::Input && TYPE_PRECISION(TREE_TYPE(atom.value)) <= 32;
      if (is_narrow || !limited_.insert(id).second)
        continue;
      const Expr value =
          plan_.checked_in_guard("size", to_expr(Polynomial::of_atom(id), nest_.atoms));
      require(Expr(-parameter_limit) <= value && value <= parameter_limit, "it is too large");
    }
  }

  void require_parameters(const isl::set &set) {
    limit_parameters(set);
    require(from_.condition(set, known_),
            "a loop is empty, or a counter or subscript wraps around");
    known_ = known_.intersect(set);
  }

  struct Axis {
    Expr stride;
    Interval range;
  };

  std::vector<Axis> axes_of(const Layout &layout) {
    std::vector<Axis> axes;
    for (const Level &level : layout.levels) {
      limit_parameters(level.range);
      axes.push_back({plan_.checked_in_guard("stride", to_expr(level.stride, nest_.atoms)),
                      FromIsl(nest_, known_, {}).bounds(level.range)});
      require(Expr(0) <= axes.back().stride, "a stride is negative");
    }
    return axes;
  }

  /// The offset of the one row and column that `cell` holds.
  Expr packed_offset(const Layout &layout, const isl::set &cell) {
    limit_parameters(cell);
    const auto subscript = [&](unsigned dimension) {
      return plan_.checked_in_guard("subscript",
                                    from_.exact_bounds(values_of(cell, dimension), known_).first);
    };
    const Expr row = subscript(0);
    return triangle_of(row) * layout.packing->bend +
           to_expr(layout.packing->stride, nest_.atoms) * row +
           to_expr(layout.levels[0].stride, nest_.atoms) * subscript(1);
  }

  /// From the first byte to the last.
  Interval extent(const Layout &layout, const Expr &base = 0) {
    Expr first = base + to_expr(layout.offset, nest_.atoms);
    Expr last = first + to_expr(layout.levels[0].stride, nest_.atoms) - 1;
    if (layout.packing) {
      first = first + packed_offset(layout, layout.packing->first);
      last = last + packed_offset(layout, layout.packing->last);
    } else
      for (const Axis &axis : axes_of(layout)) {
        first = first + axis.stride * axis.range.first;
        last = last + axis.stride * axis.range.last;
      }
    first = plan_.checked_in_guard("first", first);
    return {first, plan_.checked_in_guard("last", last)};
  }

  /// Each stride must exceed what all smaller strides span, whatever their order turns out to be.
  void require_distinct_cells(const Array &array) {
    const std::vector<Axis> axes = axes_of(array.layout);
    for (size_t level = 1; level < axes.size(); ++level) {
      const Expr &stride = axes[level].stride;
      Expr spanned = axes[0].stride * axes[0].range.length();
      for (size_t other = 1; other < axes.size(); ++other)
        if (other != level)
          spanned = spanned + select(axes[other].stride <= stride,
                                     axes[other].stride * (axes[other].range.length() - 1), 0);
      require(checked(spanned) <= stride || axes[level].range.length() <= 1,
              "the rows of " + quoted(array.name) + " overlap");
    }
  }

  static Expr row_pointer(const Array &array, const Expr &row) {
    const RowTable &table = *array.table;
    return {Expr::Op::Row, {row * table.stride + *table.offset.as_constant()}, table.example};
  }

  /// `span` for one row; a flat array is its only row.
  static Interval row_of(const Span &span, const Expr &row) {
    if (!span.array->table)
      return span.bytes;
    const Expr pointer = row_pointer(*span.array, row);
    return {pointer + span.in_row.first, pointer + span.in_row.last};
  }

  static Expr are_apart(const Interval &a, const Interval &b) {
    return a.last + 1 <= b.first || b.last + 1 <= a.first;
  }

  Span span_of(const Array &array) {
    if (!array.table)
      return {&array, extent(array.layout, to_expr(Polynomial::of_atom(array.base), nest_.atoms))};
    limit_parameters(array.table->rows);
    const Variable lowest = plan_.variables.add("lowest");
    const Variable highest = plan_.variables.add("highest");
    const Variable row = plan_.variables.add("row");
    Span span{&array,
              {lowest, highest},
              extent(array.layout),
              from_.exact_bounds(array.table->rows, nest_.context)};
    const Interval bytes = row_of(span, row);
    append(plan_.guard, {Assign{lowest, INT64_MAX / 2}, Assign{highest, 0},
                         Loop{row,
                              span.rows,
                              1,
                              {Assign{lowest, min_of(lowest, bytes.first)},
                               Assign{highest, max_of(highest, bytes.last)}}}});
    return span;
  }

  static bool has_many_rows(const Array &array) {
    constexpr long few = 8;
    return array.table &&
           !array.table->rows.dim_max_val(0).sub(array.table->rows.dim_min_val(0)).lt(few);
  }

  /// Compares every row of `a` with every row of `b`, unless `obvious` holds. That is cheap only
  /// for a few rows, or beside a nest of three loops; otherwise `obvious` must hold.
  void require_rows_apart(const Span &a, const Span &b, const Expr &obvious,
                          const std::string &failure) {
    const auto is_deep = [](const Outline::Loop &loop) { return loop.depth >= 2; };
    if ((!a.array->table && !b.array->table) ||
        (has_many_rows(*a.array) && has_many_rows(*b.array) &&
         std::ranges::none_of(nest_.outline.loops, is_deep)))
      return require(obvious, failure);
    const Variable clashes = plan_.variables.add("clashes");
    const Variable one = plan_.variables.add("row");
    const Variable other = plan_.variables.add("row");
    const Interval others = a.array == b.array ? Interval{Expr(one) + 1, b.rows.last} : b.rows;
    const Code count{
        Assign{clashes, Expr(clashes) + select(are_apart(row_of(a, one), row_of(b, other)), 0, 1)}};
    append(plan_.guard, {Assign{clashes, 0},
                         If{obvious, {}, {Loop{one, a.rows, 1, {Loop{other, others, 1, count}}}}}});
    require(equal(clashes, 0), failure);
  }

  /// Whether the rows follow each other in memory without overlap.
  Expr rows_ascend(const Span &span) {
    return holds_for_all({span.rows.first, span.rows.last - 1}, [&](const Expr &row) {
      return row_of(span, row).last + 1 <= row_of(span, row + 1).first;
    });
  }

  void scan(const Statement &statement) {
    const int found = statement.nodes.back().array;
    const Expr is_clean = equal(Expr(Expr::Op::Scalar, {}, found), 0);
    plan_.windows[found] = {};
    for (Step &step : from_.loops(statement.domain.identity(), plan_.variables, 0,
                                  [](size_t) { return LoopKind::Outer; })) {
      // Sparse data is quick for the original loops, so stop early.
      if (auto *loop = std::get_if<Loop>(&step.action))
        loop->body = {If{is_clean, loop->body, {}}};
      plan_.guard.push_back(step);
    }
    plan_.guard.emplace_back(Require{is_clean, "its data has a zero"});
  }

  void keep_arrays_apart() {
    std::map<const Array *, Span> spans;
    const auto span = [&](const Array &array) -> const Span & {
      if (!spans.contains(&array))
        spans.emplace(&array, span_of(array));
      return spans.at(&array);
    };
    std::vector<const Array *> arrays;
    for (const Array &array : nest_.arrays)
      if (!array.layout.levels.empty())
        arrays.push_back(&array);
    for (auto one = arrays.begin(); one != arrays.end(); ++one) {
      const Array &a = **one;
      // Narrow pointers wrap around before the guard's own arithmetic overflows.
      if (const unsigned bits = TYPE_PRECISION(sizetype); bits < 64)
        require(Expr(0) <= span(a).bytes.first && span(a).bytes.last + 1 <= std::int64_t{1} << bits,
                "its addresses wrap around");
      if (a.written && !a.layout.packing)
        require_distinct_cells(a);
      if (a.written && a.table)
        require_rows_apart(span(a), span(a), rows_ascend(span(a)),
                           "the rows of " + quoted(a.name) + " overlap");
      for (auto other = arrays.begin(); other != one; ++other)
        if (const Array &b = **other;
            (a.written || b.written) && may_share_object(a.storage, b.storage)) {
          const Span &first = span(a);
          const Span &second = span(b);
          require_rows_apart(first, second, are_apart(first.bytes, second.bytes),
                             quoted(a.name) + " and " + quoted(b.name) + " overlap");
        }
    }
  }

  Plan &plan_;
  const Nest &nest_;
  FromIsl from_;
  isl::set known_;
  std::set<AtomId> limited_;
  std::vector<Expr> required_;
};

} // namespace

void write_guard(Plan &plan, const Nest &nest, const Expr &is_large) {
  GuardWriter(plan, nest).write(is_large);
}

void add_to_guard(Plan &plan, Expr condition, std::string failure) {
  const auto before = std::find_if(plan.guard.rbegin(), plan.guard.rend(), [](const Step &step) {
    return step.is_size_test() || std::holds_alternative<Hoist>(step.action) ||
           std::holds_alternative<Define>(step.action);
  });
  const bool joins_size_test = before == plan.guard.rend() || before->is_size_test();
  plan.guard.insert(before.base(),
                    Require{std::move(condition), std::move(failure), joins_size_test});
}

} // namespace ssaopt::poly
