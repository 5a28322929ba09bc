#include "driver/arguments.h"

#include "spellcheck.h"

namespace ssaopt {
namespace {

struct Argument {
  std::string key;
  const char *value; ///< How the help shows the value; null if the key takes none.
  const char *help;  ///< Null to leave it out of the help.
  std::function<void(Request &, const std::string &value)> apply;
};

/// The position of `word` among `choices`. If it is not there, an error names the nearest.
std::optional<size_t> choose(const char *what, const std::string &word,
                             const std::vector<std::string> &choices) {
  const auto distance = [&](const std::string &choice) {
    return get_edit_distance(word.c_str(), choice.c_str());
  };
  const auto nearest =
      std::ranges::min_element(choices, [&](const std::string &a, const std::string &b) {
        return distance(a) < distance(b);
      });
  if (*nearest == word)
    return nearest - choices.begin();
  error_at(UNKNOWN_LOCATION, "ssaopt: unknown %s %qs; did you mean %qs?", what, word.c_str(),
           nearest->c_str());
  return std::nullopt;
}

std::vector<std::string> split(const std::string &text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text + separator);
  for (std::string part; std::getline(stream, part, separator);)
    parts.push_back(part);
  return parts;
}

void add_dumps(Request &request, const std::string &value) {
  std::vector<std::string> passes;
  for (const PassInfo &pass : pass_table())
    passes.emplace_back(pass.name);
  const std::vector<std::string> flags{"details", "graph", "blocks", "vops", "lineno",
                                       "alias",   "stats", "uid",    "all"};
  for (const std::string &dump : split(value, ',')) {
    const std::vector<std::string> words = split(dump, '-');
    bool valid = choose("pass", words[0], passes).has_value();
    for (size_t i = 1; i < words.size(); ++i)
      valid &= choose("dump flag", words[i], flags).has_value();
    if (valid)
      request.dumps.push_back(dump);
  }
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const char *end = text.data() + text.size();
  const std::from_chars_result parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end && number >= 0 ? std::optional(number)
                                                                      : std::nullopt;
}

void set_limit(Request &request, const std::string &value) {
  request.settings.limit = whole_number(value);
  if (!request.settings.limit)
    error_at(UNKNOWN_LOCATION,
             "ssaopt: %<limit%> takes a whole number such as %<limit=10%>, not %qs", value.c_str());
}

void set_expand_limit(Request &request, const std::string &value) {
  const size_t unit = std::string_view("KMG").find(static_cast<char>(TOUPPER(value.back())));
  const bool has_unit = unit != std::string_view::npos;
  const std::optional<std::int64_t> number = whole_number(value.substr(0, value.size() - has_unit));
  if (!number || __builtin_mul_overflow(*number, has_unit ? 1024 << (10 * unit) : 1,
                                        &request.settings.expand_limit))
    error_at(UNKNOWN_LOCATION,
             "ssaopt: %<expand-limit%> takes a size such as %<expand-limit=64M%>, not %qs",
             value.c_str());
}

void set_extract(Request &request, const std::string &value) {
  if (const std::optional<size_t> mode =
          choose("way to extract", value, {"loops", "cold", "all"})) {
    request.passes["extract"] = true;
    request.settings.extract = static_cast<ExtractMode>(*mode);
  }
}

void set_report(Request &request, const std::string &folder) {
  request.passes["report"] = true;
  request.settings.report = Report{folder};
}

std::vector<Argument> argument_table() {
  std::vector<Argument> table;
  for (const PassInfo &pass : pass_table()) {
    const auto turn = [name = std::string(pass.name)](bool on) {
      return [name, on](Request &request, const std::string &) { request.passes[name] = on; };
    };
    if (pass.run == run_extract)
      table.push_back({pass.name, "loops|cold|all", pass.help, set_extract});
    else if (pass.run == run_report)
      table.push_back({pass.name, "DIR", pass.help, set_report});
    else
      table.push_back({pass.name, nullptr, pass.help, turn(true)});
    table.push_back({std::string("no-") + pass.name, nullptr, nullptr, turn(false)});
  }
  table.insert(
      table.end(),
      {{"dump", "PASS[-FLAG][,...]", "write FILE.NNNt.ssaopt-PASS; flags as for -fdump-tree",
        add_dumps},
       {"force", nullptr, "cost models and run-time size tests say yes",
        [](Request &request, const std::string &) { request.settings.force = true; }},
       {"threads", nullptr, "nest may use threads; link with -fopenmp",
        [](Request &request, const std::string &) { request.settings.threads = true; }},
       {"log-paths", nullptr, "the program says whether each nest's new loops ran, or why not",
        [](Request &request, const std::string &) { request.settings.log_paths = true; }},
       {"expand-limit", "SIZE", "the most heap that expand takes for a nest (default 256M)",
        set_expand_limit},
       {"only", "GLOB", "work only on the functions whose names match",
        [](Request &request, const std::string &glob) { request.settings.only = glob; }},
       {"limit", "N", "make only the first N transformations", set_limit},
       {"help", nullptr, "print this text",
        [](Request &, const std::string &) { printf("%s", help_text().c_str()); }}});
  return table;
}

} // namespace

Request parse_arguments(const plugin_name_args &plugin) {
  const std::vector<Argument> table = argument_table();
  std::vector<std::string> keys;
  keys.reserve(table.size());
  for (const Argument &argument : table)
    keys.push_back(argument.key);

  Request request;
  for (int i = 0; i < plugin.argc; ++i) {
    const auto [key, value] = plugin.argv[i];
    const std::optional<size_t> index = choose("argument", key, keys);
    if (!index)
      continue;
    const Argument &argument = table[*index];
    if (argument.value && (!value || !*value))
      error_at(UNKNOWN_LOCATION, "ssaopt: %qs needs a value: %<%s=%s%>", key, key, argument.value);
    else if (!argument.value && value)
      error_at(UNKNOWN_LOCATION, "ssaopt: %qs takes no value, but was given %qs", key, value);
    else
      argument.apply(request, value ? value : "");
  }
  return request;
}

std::string help_text() {
  constexpr size_t column = 26;
  std::string text = "Arguments, each as -fplugin-arg-ssaopt-KEY[=VALUE]:\n";
  const auto add_row = [&](std::string usage, const char *help) {
    usage.resize(std::max(column, usage.size() + 1), ' ');
    text += "  " + usage + help + "\n";
  };
  for (const Argument &argument : argument_table())
    if (argument.help)
      add_row(argument.key + (argument.value ? std::string("=") + argument.value : ""),
              argument.help);
  add_row("no-PASS", "turn a pass off");
  return text;
}

} // namespace ssaopt
