#include "region/record.h"

#include "ssaopt/local.h"

namespace ssaopt {

Record::Record(const std::vector<tree> &values, const char *name) {
  tree record = make_node(RECORD_TYPE);
  tree *last = &TYPE_FIELDS(record);
  for (tree value : values) {
    tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value));
    tree field = build_decl(UNKNOWN_LOCATION, FIELD_DECL, NULL_TREE,
                            variably_modified_type_p(type, NULL_TREE) ? ptr_type_node : type);
    DECL_CONTEXT(field) = record;
    *std::exchange(last, &DECL_CHAIN(field)) = field;
    fields_.push_back(field);
  }
  layout_type(record);
  decl_ = Local(record, name).decl();
}

tree Record::field(size_t index) const {
  return build3(COMPONENT_REF, TREE_TYPE(fields_[index]), decl_, fields_[index], NULL_TREE);
}

} // namespace ssaopt
