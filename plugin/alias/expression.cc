#include "ssaopt/expression.h"

#include "support/source-text.h"

namespace ssaopt {
namespace {

constexpr unsigned deepest_inline = 12;

tree collect_name(tree *operand, int *descend, void *names) {
  *descend = !TYPE_P(*operand);
  if (TREE_CODE(*operand) == SSA_NAME)
    static_cast<std::vector<tree> *>(names)->push_back(*operand);
  return NULL_TREE;
}

void collect_names(tree node, std::vector<tree> &names) {
  walk_tree(&node, collect_name, &names, nullptr);
}

bool is_load(const gimple *stmt) {
  return gimple_assign_load_p(stmt) && gimple_vuse(stmt);
}

/// Copies and constants print as what they stand for, and need no name.
tree strip_copies(tree node) {
  for (unsigned i = 0; i < deepest_inline && TREE_CODE(node) == SSA_NAME; ++i) {
    gimple *definition = SSA_NAME_DEF_STMT(node);
    if (!gimple_assign_single_p(definition) || !is_gimple_val(gimple_assign_rhs1(definition)))
      break;
    node = gimple_assign_rhs1(definition);
  }
  return node;
}

/// The offset of a POINTER_PLUS_EXPR as an index, if it is one scaled by `element_size`.
tree index_of(tree offset, tree element_size) {
  if (!element_size || TREE_CODE(element_size) != INTEGER_CST || integer_zerop(element_size))
    return NULL_TREE;
  if (TREE_CODE(offset) == INTEGER_CST) {
    tree bytes = fold_convert(ssizetype, offset);
    tree size = fold_convert(ssizetype, element_size);
    return multiple_of_p(ssizetype, bytes, size) ? int_const_binop(EXACT_DIV_EXPR, bytes, size)
                                                 : NULL_TREE;
  }
  if (integer_onep(element_size))
    return offset;
  auto *product = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(offset));
  const bool scaled = product && gimple_assign_rhs_code(product) == MULT_EXPR &&
                      tree_int_cst_equal(gimple_assign_rhs2(product), element_size);
  return scaled ? gimple_assign_rhs1(product) : NULL_TREE;
}

} // namespace

ExpressionPrinter::ExpressionPrinter(AliasWalker &walker, const std::vector<tree> &roots)
    : walker_(walker) {
  std::vector<tree> work;
  for (tree root : roots)
    collect_names(root, work);
  while (!work.empty()) {
    tree name = strip_copies(work.back());
    work.pop_back();
    if (TREE_CODE(name) == SSA_NAME && ++mentions_[name] == 1)
      for (tree operand : operands_of(name))
        collect_names(operand, work);
  }
}

const ExpressionPrinter::Loaded &ExpressionPrinter::loaded_by(gimple *load) {
  const auto [entry, is_new] = loads_.try_emplace(load);
  Loaded &loaded = entry->second;
  if (!is_new)
    return loaded;
  for (const Definition &definition : walker_.definitions_of(load).definitions) {
    const bool gives_value =
        definition.kind == Definition::Kind::Exact && is_gimple_assign(definition.stmt) &&
        is_gimple_val(gimple_assign_rhs1(definition.stmt)) && !gimple_has_volatile_ops(load) &&
        types_compatible_p(TREE_TYPE(gimple_assign_lhs(definition.stmt)),
                           TREE_TYPE(gimple_assign_lhs(load)));
    if (gives_value)
      loaded.values.push_back(gimple_assign_rhs1(definition.stmt));
    else
      loaded.also_unknown = true;
  }
  return loaded;
}

std::vector<tree> ExpressionPrinter::operands_of(tree name) {
  gimple *definition = SSA_NAME_DEF_STMT(name);
  std::vector<tree> operands;
  if (is_load(definition)) {
    const Loaded &loaded = loaded_by(definition);
    operands = loaded.values;
    if (loaded.also_unknown)
      operands.push_back(gimple_assign_rhs1(definition));
  } else if (auto *phi = dyn_cast<gphi *>(definition)) {
    for (unsigned i = 0; i < gimple_phi_num_args(phi); ++i)
      operands.push_back(gimple_phi_arg_def(phi, i));
  } else if (is_gimple_call(definition)) {
    for (unsigned i = 0; i < gimple_call_num_args(definition); ++i)
      operands.push_back(gimple_call_arg(definition, i));
  } else if (is_gimple_assign(definition)) {
    for (unsigned i = 1; i < gimple_num_ops(definition); ++i)
      operands.push_back(gimple_op(definition, i));
  }
  return operands;
}

std::string ExpressionPrinter::text(tree node) {
  return print(node, 0).text;
}

std::vector<std::string> ExpressionPrinter::take_definitions() {
  std::vector<std::string> lines;
  for (; !undefined_.empty(); undefined_.pop_front()) {
    tree name = undefined_.front();
    const std::string definition = print_definition(name, 0).text;
    lines.push_back(label(name) + " = " + definition);
  }
  return lines;
}

const std::string &ExpressionPrinter::label(tree name) {
  const auto [entry, is_new] = labels_.try_emplace(name);
  if (is_new) {
    entry->second = source_name(name) + "$" + std::to_string(labels_.size());
    undefined_.push_back(name);
  }
  return entry->second;
}

ExpressionPrinter::Text ExpressionPrinter::print(tree node, unsigned depth) {
  node = strip_copies(node);
  if (CONSTANT_CLASS_P(node))
    return {value_text(node)};
  if (TREE_CODE(node) != SSA_NAME)
    return print_reference(node, depth);
  if (SSA_NAME_IS_DEFAULT_DEF(node)) {
    const bool is_parameter = SSA_NAME_VAR(node) && !VAR_P(SSA_NAME_VAR(node));
    return {is_parameter ? dump_text(SSA_NAME_VAR(node)) : "undefined(" + source_name(node) + ")"};
  }
  if (mentions_[node] > 1 || depth > deepest_inline)
    return {label(node)};
  return print_definition(node, depth + 1);
}

std::string ExpressionPrinter::print_list(const std::vector<tree> &nodes, unsigned depth) {
  std::vector<std::string> parts;
  parts.reserve(nodes.size());
  for (tree node : nodes)
    parts.push_back(print(node, depth).text);
  return "(" + join(parts, ", ") + ")";
}

ExpressionPrinter::Text ExpressionPrinter::print_definition(tree name, unsigned depth) {
  gimple *definition = SSA_NAME_DEF_STMT(name);
  const std::vector<tree> operands = operands_of(name);
  if (is_load(definition) || is_a<gphi *>(definition))
    return operands.size() == 1 ? print(operands[0], depth)
                                : Text{"one_of" + print_list(operands, depth)};
  if (auto *call = dyn_cast<gcall *>(definition))
    return {callee_name(call) + print_list(operands, depth)};
  if (auto *assign = dyn_cast<gassign *>(definition))
    return print_assignment(assign, depth);
  return {"asm(" + line_of(definition) + ")"};
}

ExpressionPrinter::Text ExpressionPrinter::print_assignment(gassign *assign, unsigned depth) {
  const tree_code code = gimple_assign_rhs_code(assign);
  tree first = gimple_assign_rhs1(assign);
  if (gimple_assign_single_p(assign))
    return print(first, depth);
  if (CONVERT_EXPR_CODE_P(code) || code == FLOAT_EXPR || code == FIX_TRUNC_EXPR) {
    tree type = TREE_TYPE(gimple_assign_lhs(assign));
    const bool widens = CONVERT_EXPR_CODE_P(code) && INTEGRAL_TYPE_P(type) &&
                        (TYPE_PRECISION(type) > TYPE_PRECISION(TREE_TYPE(first)) ||
                         TYPE_PRECISION(type) == TYPE_PRECISION(sizetype));
    return widens ? print(first, depth)
                  : Text{"(" + dump_text(type) + ")" + print(first, depth).operand()};
  }
  const std::string symbol = operator_name(code);
  const bool has_symbol = !ISALPHA(symbol[0]);
  if (has_symbol && gimple_num_ops(assign) == 2)
    return {symbol + print(first, depth).operand(), false};
  if (has_symbol && gimple_num_ops(assign) == 3) {
    const std::string left = print(first, depth).operand();
    return {left + " " + symbol + " " + print(gimple_assign_rhs2(assign), depth).operand(), false};
  }
  return {symbol + print_list(operands_of(gimple_assign_lhs(assign)), depth)};
}

ExpressionPrinter::Text ExpressionPrinter::print_reference(tree reference, unsigned depth) {
  if (!EXPR_P(reference))
    return {dump_text(reference)};
  tree inner = TREE_OPERAND(reference, 0);
  switch (TREE_CODE(reference)) {
  case ADDR_EXPR:
    return {"&" + print_reference(inner, depth).operand(), false};
  case COMPONENT_REF: {
    const std::string field = dump_text(TREE_OPERAND(reference, 1));
    const Text object = print(inner, depth);
    const bool through_pointer = TREE_CODE(inner) == MEM_REF && object.text[0] == '*';
    return {(through_pointer ? object.text.substr(1) + "->" : object.operand() + ".") + field};
  }
  case ARRAY_REF: {
    const std::string array = print(inner, depth).operand();
    return {array + "[" + print(TREE_OPERAND(reference, 1), depth).text + "]"};
  }
  case MEM_REF:
    break;
  default:
    return {get_tree_code_name(TREE_CODE(reference)) + print_list({inner}, depth)};
  }

  tree offset = TREE_OPERAND(reference, 1);
  inner = strip_copies(inner);
  if (integer_zerop(offset) && TREE_CODE(inner) == SSA_NAME && mentions_[inner] <= 1)
    if (auto *sum = dyn_cast<gassign *>(SSA_NAME_DEF_STMT(inner));
        sum && gimple_assign_rhs_code(sum) == POINTER_PLUS_EXPR) {
      inner = gimple_assign_rhs1(sum);
      offset = gimple_assign_rhs2(sum);
    }
  const std::string pointer = print(inner, depth + 1).operand();
  if (integer_zerop(offset))
    return {"*" + pointer, false};
  if (tree index = index_of(offset, TYPE_SIZE_UNIT(TREE_TYPE(reference))))
    return {pointer + "[" + print(index, depth + 1).text + "]"};
  return {"*(" + pointer + " + " + print(offset, depth + 1).operand() + " bytes)", false};
}

} // namespace ssaopt
