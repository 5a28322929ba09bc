// Lays a report out as one HTML file that needs no other, and runs no script.
#include <filesystem>
#include <fstream>

#include "passes/report.h"

namespace ssaopt {
namespace {

constexpr size_t most_links = 12;

constexpr const char *head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 1.5em; }
pre, code, td { font: 13px/1.5 ui-monospace, monospace; }
table { border-collapse: collapse; width: 100%; table-layout: fixed; }
td { vertical-align: top; padding: 0 .5em; }
td.number { text-align: right; color: gray; user-select: none; }
td.source { white-space: pre-wrap; overflow-wrap: anywhere; tab-size: 8; }
td.loads { font-size: 12px; color: gray; }
tr:target { background: #fc04; }
.nest { font: 14px/1.45 system-ui, sans-serif; margin: .3em 0; padding: .3em .7em; }
.nest pre { overflow: auto; max-height: 40em; }
.optimized { border-left: 4px solid #2a4; background: #2a42; }
.missed { border-left: 4px solid #d80; background: #d802; }
figure { display: inline-block; vertical-align: top; margin: 0 1em 1em 0; }
svg text { font-size: 12px; fill: currentColor; }
.block { fill: none; stroke: gray; }
.loop { fill: #37d; color: #37d; }
.branch { fill: #b6c; color: #b6c; }
path { fill: none; stroke: gray; }
path.back { stroke: #37d; }
</style>
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (char c : text)
    if (c == '<' || c == '>' || c == '&' || c == '"')
      html += "&#" + std::to_string(c) + ";";
    else
      html += c;
  return html;
}

/// Splits as GCC does: after a byte order mark, at LF, CR LF or CR.
std::vector<std::string> read_lines(const std::string &path) {
  std::vector<std::string> lines;
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(path, unreadable))
    return lines;
  std::ifstream file(path, std::ios::binary);
  for (std::string text; std::getline(file, text);) {
    if (lines.empty() && text.starts_with("\xef\xbb\xbf"))
      text.erase(0, 3);
    std::istringstream pieces(text.empty() ? "\r" : text);
    for (std::string line; std::getline(pieces, line, '\r');)
      lines.push_back(line);
  }
  return lines;
}

class Page {
public:
  Page(const Report &report, const std::string &unit) : report_(report) {
    if (!in_lto_p)
      files_.emplace_back(main_input_filename);
    for (const auto &entry : report.nests)
      if (!std::ranges::contains(files_, entry.first.first))
        files_.push_back(entry.first.first);
    html_ << head << "<title>" << escaped(unit) << " - ssaopt</title>\n<h1>" << escaped(unit)
          << "</h1>\n";
    add_summary();
    for (const std::string &file : files_)
      add_source(file);
    add_pictures();
  }

  std::string html() const { return html_.str(); }

private:
  std::optional<std::string> anchor(const Report::Line &line) const {
    const auto file = std::ranges::find(files_, line.first);
    if (file == files_.end() || line.second == 0)
      return std::nullopt;
    return "f" + std::to_string(file - files_.begin()) + "-" + std::to_string(line.second);
  }

  /// The file is named only if it is not `current`.
  std::string link(const Report::Line &line, const std::string &current = {}) const {
    const std::string text =
        (line.first == current ? "line " : escaped(line.first) + ":") + std::to_string(line.second);
    const std::optional<std::string> target = anchor(line);
    return target ? "<a href=\"#" + *target + "\">" + text + "</a>" : text;
  }

  static const char *verdict(const Report::Nest &nest) {
    return nest.is_optimized ? "optimized" : "missed";
  }

  void add_summary() {
    html_ << "<h2>Loop nests</h2>\n";
    if (report_.nests.empty())
      html_ << "<p>None was looked at. <code>nest</code> takes two or more nested loops, at "
               "<code>-O2</code> and above; with <code>-flto</code>, when linking.</p>\n";
    for (const auto &[line, nest] : report_.nests)
      html_ << "<div class=\"nest " << verdict(nest) << "\">" << link(line) << " <b>"
            << verdict(nest) << "</b>: " << escaped(nest.remark) << "</div>\n";
  }

  void add_load(const Report::Load &load, const std::string &file, std::string_view source) {
    const bool has_text = load.first_column > 0 && load.first_column < load.last_column &&
                          static_cast<size_t>(load.last_column) <= source.size();
    html_ << "<div class=\"load\"><b>"
          << (has_text ? escaped(source.substr(load.first_column - 1,
                                               load.last_column - load.first_column + 1))
                       : "load")
          << "</b> &larr; ";
    size_t count = 0;
    for (const auto &[line, kind] : load.definitions)
      if (++count <= most_links)
        html_ << (count > 1 ? ", " : "") << kind << (line.second ? " " + link(line, file) : "");
    if (count > most_links)
      html_ << " and " << count - most_links << " more";
    html_ << "</div>";
  }

  void add_nest(const Report::Nest &nest) {
    html_ << "<tr><td></td><td colspan=\"2\"><div class=\"nest " << verdict(nest) << "\"><b>"
          << verdict(nest) << "</b> by " << nest.pass << ": " << escaped(nest.remark);
    if (!nest.code.empty())
      html_ << "<details><summary>The guard and the new loops</summary><pre>" << escaped(nest.code)
            << "</pre></details>";
    html_ << "</div></td></tr>\n";
  }

  /// Lines that the file lacks, as when it came from a pipe, appear if they have a note.
  void add_source(const std::string &file) {
    const std::vector<std::string> text = read_lines(file);
    std::set<int> numbers;
    for (int number = 1; static_cast<size_t>(number) <= text.size(); ++number)
      numbers.insert(number);
    for (const auto &entry : report_.nests)
      if (entry.first.first == file)
        numbers.insert(std::max(entry.first.second, 1));
    html_ << "<h2>" << escaped(file) << "</h2>\n<table><col style=\"width: 4em\"><col>"
          << "<col style=\"width: 36%\">\n";
    for (int number : numbers) {
      const Report::Line line{file, number};
      const std::string source = static_cast<size_t>(number) <= text.size() ? text[number - 1] : "";
      for (auto [nest, end] = report_.nests.equal_range(line); nest != end; ++nest)
        add_nest(nest->second);
      html_ << "<tr id=\"" << *anchor(line) << "\"><td class=\"number\">" << number
            << "</td><td class=\"source\">" << escaped(source) << "</td><td class=\"loads\">";
      for (auto [load, end] = report_.loads.equal_range(line); load != end; ++load)
        add_load(load->second, file, source);
      html_ << "</td></tr>\n";
    }
    html_ << "</table>\n";
  }

  void add_pictures() {
    if (report_.functions.empty())
      return;
    html_ << "<h2>Regions</h2>\n<p>Bars mark the blocks of each <b class=\"loop\">loop</b> and "
             "<b class=\"branch\">branch</b>. Blue edges lead back.</p>\n";
    std::multimap<Report::Line, const Report::Function *> in_order;
    for (const Report::Function &function : report_.functions)
      in_order.emplace(function.line, &function);
    for (const auto &[line, function] : in_order)
      html_ << "<figure><figcaption><code>" << escaped(function->name) << "</code>, " << link(line)
            << "</figcaption>" << function->picture << "</figure>\n";
  }

  const Report &report_;
  std::vector<std::string> files_;
  std::ostringstream html_;
};

} // namespace

void write_page(const Report &report) {
  namespace fs = std::filesystem;
  const std::string unit = in_lto_p ? dump_base_name : main_input_filename;
  std::error_code failure;
  // Files of one name in several folders, or one file built twice, each get their own page.
  const std::string identity =
      fs::absolute(unit, failure).string() + "\n" + fs::absolute(dump_base_name, failure).string();
  std::ostringstream name;
  name << fs::path(unit).filename().string() << '.' << std::hex
       << static_cast<std::uint32_t>(std::hash<std::string>()(identity)) << ".html";
  const fs::path path = fs::path(report.folder) / name.str();
  const fs::path partial = path.string() + "." + std::to_string(getpid());

  fs::create_directories(report.folder, failure);
  if (!failure) {
    std::ofstream file(partial, std::ios::binary);
    file << Page(report, unit).html() << std::flush;
    failure.assign(file ? 0 : errno, std::generic_category());
  }
  if (!failure)
    fs::rename(partial, path, failure);
  if (failure) {
    error_at(UNKNOWN_LOCATION, "ssaopt: cannot write %qs: %s", path.c_str(),
             failure.message().c_str());
    fs::remove(partial, failure);
  }
}

} // namespace ssaopt
