#include "support/remark.h"

#include "support/source-text.h"

namespace ssaopt {
namespace {

void remark(dump_flags_t kind, location_t location, const std::string &text) {
  // GCC copies remarks to the dump only with some of its flags.
  if (!(dump_flags & kind))
    dump_line(line_of(location) + ": " + text);
  if (dump_enabled_p())
    dump_printf_loc(kind, dump_user_location_t::from_location_t(location), "%s: %s\n",
                    current_pass->name, text.c_str());
}

} // namespace

void remark_optimized(location_t location, const std::string &what) {
  remark(MSG_OPTIMIZED_LOCATIONS, location, what);
}

void remark_missed(location_t location, const Refusal &refusal) {
  remark(MSG_MISSED_OPTIMIZATION, location, refusal.message);
}

void dump_line(const std::string &line) {
  if (dump_file)
    fprintf(dump_file, "%s\n", line.c_str());
}

bool dumping_details() {
  return dump_file && (dump_flags & TDF_DETAILS);
}

} // namespace ssaopt
