#include "driver/pass-table.h"

namespace ssaopt {
namespace {

std::optional<bool> asked_for(const Request &request, const PassInfo &info) {
  const auto choice = request.passes.find(info.name);
  return choice == request.passes.end() ? std::nullopt : std::optional(choice->second);
}

class FunctionPass : public gimple_opt_pass {
public:
  FunctionPass(const PassInfo &info, Request &request)
      : gimple_opt_pass({GIMPLE_PASS, concat("ssaopt-", info.name, nullptr), OPTGROUP_LOOP,
                         TV_PLUGIN_RUN, PROP_cfg | PROP_ssa, 0, 0, 0, 0},
                        g),
        info_(info), request_(request) {}

  bool gate(function *fn) override {
    const bool by_default =
        info_.on_for_speed && optimize >= 2 && optimize_function_for_speed_p(fn);
    return asked_for(request_, info_).value_or(by_default) && !finished_ && !seen_error() &&
           request_.settings.covers(fn->decl);
  }

  unsigned execute(function *) override { return info_.run(request_.settings); }

  /// Functions that GCC adds after this are its own, not the user's.
  void finish_unit() {
    finished_ = true;
    info_.finish_unit();
  }

private:
  const PassInfo &info_;
  Request &request_;
  bool finished_ = false;
};

/// Runs only where an earlier pass has asked for it.
class FollowUp final : public FunctionPass {
public:
  FollowUp(const PassInfo &info, Request &request, const bool &is_wanted)
      : FunctionPass(info, request), is_wanted_(is_wanted) {}

  bool gate(function *) override { return is_wanted_; }

private:
  const bool &is_wanted_;
};

class UnitPass final : public simple_ipa_opt_pass {
public:
  explicit UnitPass(FunctionPass &pass)
      : simple_ipa_opt_pass(
            {SIMPLE_IPA_PASS, "*ssaopt-finish", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0}, g),
        pass_(pass) {}

  unsigned execute(function *) override {
    pass_.finish_unit();
    return 0;
  }

private:
  FunctionPass &pass_;
};

/// One of GCC's passes.
struct Anchor {
  const char *name;
  int instance = 1;
};

/// GCC's pass manager owns the pass from here on.
void insert_after(const char *plugin_name, Anchor anchor, opt_pass *pass) {
  register_pass_info position{pass, anchor.name, anchor.instance, PASS_POS_INSERT_AFTER};
  register_callback(plugin_name, PLUGIN_PASS_MANAGER_SETUP, nullptr, &position);
}

void request_dump(const std::string &name_and_flags) {
  g->get_dumps()->dump_switch_p(("tree-ssaopt-" + name_and_flags).c_str());
}

} // namespace

const std::vector<PassInfo> &pass_table() {
  static const std::vector<PassInfo> table{
      {"trace", Stage::Source, run_trace, false, true, nullptr,
       "dump where each loaded, stored, returned or tested value comes from"},
      {"report", Stage::Source, run_report, false, false, nullptr,
       "write an HTML page for each translation unit"},
      {"regions", Stage::Source, run_regions, false, true, nullptr,
       "split region headers; dump each region's inputs, outputs and exits"},
      {"count", Stage::Source, run_count, false, false, finish_count,
       "count each loop's entries and iterations into ssaopt.counts"},
      {"extract", Stage::Early, run_extract, false, false, nullptr,
       "move regions into functions of their own"},
      {"expand", Stage::Optimized, run_expand, false, false, nullptr,
       "give each write in a loop nest a cell of its own, on the heap"},
      {"nest", Stage::Optimized, run_nest, true, false, nullptr,
       "expand, reschedule and vectorise loop nests (default at -O2 and above)"},
      {"forward", Stage::Late, run_forward, false, false, nullptr,
       "replace loads by the values that their definitions stored"},
      {"hoist", Stage::Late, run_hoist, false, false, nullptr,
       "hoist the loads and stores that all arms of a branch share"},
  };
  return table;
}

void register_passes(const char *plugin_name, Request &request) {
  const bool has_profile =
      !flag_auto_profile && (profile_arc_flag || flag_test_coverage || flag_branch_probabilities);
  // GCC may have this pass twice, and by now tells instances apart only by their dump numbers.
  const opt_pass *after_profile = g->get_passes()->get_pass_by_name("ipa-profile")->sub;
  const Anchor early = has_profile ? Anchor{after_profile->name, after_profile->static_pass_number}
                                   : Anchor{"early_optimizations"};
  const std::array anchors{Anchor{"ssa"}, early, Anchor{"alias"}, Anchor{"pre"}};
  // Each goes right after its anchor, and so ahead of those registered before it.
  for (auto info = pass_table().rbegin(); info != pass_table().rend(); ++info) {
    auto *pass = new FunctionPass(*info, request);
    insert_after(plugin_name, anchors.at(static_cast<size_t>(info->stage)), pass);
    // Dead stores are gone by then, and loops are not yet rotated.
    if (info->run == run_nest)
      insert_after(plugin_name, {"stdarg"},
                   new FollowUp(*info, request, request.settings.wants_second_turn));
    if (!asked_for(request, *info).value_or(false))
      continue;
    if (info->finish_unit)
      insert_after(plugin_name, {"build_ssa_passes"}, new UnitPass(*pass));
    if (info->only_dumps)
      request_dump(info->name);
    if (info->stage >= Stage::Optimized && (!optimize || optimize_debug))
      inform(UNKNOWN_LOCATION,
             "ssaopt: %qs does not run at %<-O0%> or %<-Og%>, where GCC neither inlines nor "
             "analyses pointers; use %<-O1%> or above",
             info->name);
  }
  static constexpr PassInfo parking{"parking", Stage::Late, run_parking, false, false, nullptr, ""};
  insert_after(plugin_name, {"nrv"},
               new FollowUp(parking, request, request.settings.wants_parking));
  // -fcompare-debug compiles everything a second time.
  if (request.passes.contains("report") && request.passes.at("report") && !flag_compare_debug)
    register_callback(
        plugin_name, PLUGIN_FINISH_UNIT,
        [](void *, void *report) { write_page(*static_cast<Report *>(report)); },
        &*request.settings.report);
  for (const std::string &dump : request.dumps)
    request_dump(dump);
}

} // namespace ssaopt
