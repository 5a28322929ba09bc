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

bool copies_itself(const Event &write) {
  const std::vector<Node> &nodes = write.statement->nodes;
  const int value = write.node().operands[0];
  return nodes[value].kind == Node::Kind::Read && nodes[value].same_place(write.node()) &&
         std::none_of(&nodes[value], &nodes[write.index],
                      [](const Node &node) { return node.kind == Node::Kind::Write; });
}

void erase(const Event &write) {
  write.node() = {Node::Kind::Fixed, void_type_node};
}

} // namespace ssaopt::poly
