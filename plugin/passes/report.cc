// Collects each function's loads and regions for the report, from the code as it was written.
#include "passes/pass.h"
#include "ssaopt/alias-walk.h"
#include "ssaopt/ranges.h"

namespace ssaopt {
namespace {

Report::Load describe_load(gimple *load, AliasWalker &walker) {
  const expanded_location first = expand_location(get_start(gimple_location(load)));
  const expanded_location last = expand_location(get_finish(gimple_location(load)));
  Report::Load described{first.line == last.line ? first.column : 0, last.column, {}};
  for (const Definition &definition : walker.definitions_of(load).definitions)
    described.definitions.emplace(
        definition.stmt ? Report::line_at(gimple_location(definition.stmt)) : Report::Line(),
        name_of(definition.kind));
  return described;
}

} // namespace

Report::Line Report::line_at(location_t location) {
  const expanded_location place = expand_location(location);
  return {place.file ? place.file : "", place.line};
}

void Report::add_nest(location_t location, bool is_optimized, std::string remark,
                      std::string code) {
  if (!in_system_header_at(location))
    nests.emplace(line_at(location),
                  Nest{current_pass->name, is_optimized, std::move(remark), std::move(code)});
}

unsigned run_report(Settings &settings) {
  const location_t start = DECL_SOURCE_LOCATION(current_function_decl);
  if (in_system_header_at(start))
    return 0;
  Report &report = *settings.report;
  AliasWalker walker;
  for (basic_block block : all_blocks())
    for (gimple *stmt : statements(block))
      if (gimple_assign_load_p(stmt) && gimple_vuse(stmt) && gimple_has_location(stmt))
        report.loads.emplace(Report::line_at(gimple_location(stmt)), describe_load(stmt, walker));
  if (std::string picture = draw_regions(); !picture.empty())
    report.functions.push_back({lang_hooks.decl_printable_name(current_function_decl, 1),
                                Report::line_at(start), std::move(picture)});
  return 0;
}

} // namespace ssaopt
