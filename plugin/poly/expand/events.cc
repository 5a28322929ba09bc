#include "poly/expand/events.h"

namespace ssaopt::poly {

std::vector<Event> events_in(Statement &statement) {
  std::vector<Event> events;
  for (size_t index = 0; index < statement.nodes.size(); ++index)
    if (statement.nodes[index].is_access())
      events.push_back({&statement, static_cast<int>(index)});
  return events;
}

std::vector<Event> events_on(Nest &nest, int array) {
  std::vector<Event> events;
  for (Statement &statement : nest.statements)
    for (const Event &event : events_in(statement))
      if (event.node().array == array)
        events.push_back(event);
  return events;
}

std::optional<std::vector<Polynomial>> as_polynomials(const Nest &nest, const Statement &own,
                                                      const isl::map &map) {
  std::optional<isl::multi_aff> function;
  if (map.is_single_valued())
    map.as_pw_multi_aff().foreach_piece([&](const isl::set &, const isl::multi_aff &piece) {
      if (!function && !piece.involves_locals() && map.is_subset(piece.as_map()))
        function = piece;
    });
  if (!function)
    return std::nullopt;
  std::vector<Polynomial> values;
  for (int i = 0; i < static_cast<int>(function->size()); ++i) {
    const isl::aff value = function->at(i);
    if (!isl::manage(isl_aff_get_denominator_val(value.get())).is_one())
      return std::nullopt;
    Polynomial &sum = values.emplace_back(integer_of(value.constant_val()));
    const auto add = [&](AtomId atom, isl_dim_type kind, int position) {
      sum = sum +
            Polynomial::of_atom(atom) *
                integer_of(isl::manage(isl_aff_get_coefficient_val(value.get(), kind, position)));
    };
    for (int depth = 0; depth < static_cast<int>(own.domain.tuple_dim()); ++depth)
      add(nest.outline.at_dimension(own.loop, depth), isl_dim_in, depth);
    for (int position = 0; position < isl_aff_dim(value.get(), isl_dim_param); ++position)
      add(*Atoms::atom_of(
              isl::manage(isl_space_get_dim_id(value.space().get(), isl_dim_param, position))),
          isl_dim_param, position);
  }
  return values;
}

bool copies_itself(const Event &write) {
  const std::vector<Node> &nodes = write.statement->nodes;
  const int value = write.node().operands[0];
  return nodes[value].kind == Node::Kind::Read && nodes[value].same_place(write.node()) &&
         std::none_of(&nodes[value], &nodes[write.index],
                      [](const Node &node) { return node.kind == Node::Kind::Write; });
}

void insert_in_order(Nest &nest, Statement statement) {
  const auto later = std::ranges::find_if(nest.statements, [&](const Statement &other) {
    return other.is_scan || other.position > statement.position;
  });
  nest.statements.insert(later, std::move(statement));
}

int append(std::vector<Node> &nodes, Node node) {
  nodes.push_back(std::move(node));
  return static_cast<int>(nodes.size()) - 1;
}

int converted(std::vector<Node> &nodes, int value, tree type) {
  return types_compatible_p(nodes[value].type, type)
             ? value
             : append(nodes, Node::compute(NOP_EXPR, type, {value}));
}

void erase(const Event &write) {
  write.node() = {Node::Kind::Fixed, void_type_node};
}

} // namespace ssaopt::poly
