// Plugins, their parameters, and what a check of one found.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "text/nearest.hpp"
#include "text/text.hpp"
#include "text/values.hpp"

namespace leaklab {
namespace {

using namespace host;

// Text for a cell of a Markdown table. What stands between backticks is code already.
std::string markdown_cell(const std::string& text) {
  std::string cell;
  bool code = false;
  for (const char letter : text) {
    if (letter == '`') code = !code;
    if (letter == '|' || (!code && (letter == '<' || letter == '*'))) cell += '\\';
    cell += letter == '\n' ? ' ' : letter;
  }
  return cell;
}

void print_section(const PluginInfo& plugin, std::ostream& out) {
  out << "\n## " << kind_name(plugin.kind) << '/' << plugin.name << "\n\n"
      << markdown_cell(plugin.summary) << ".\n";
  if (plugin.parameters.empty()) return;
  out << "\n| Parameter | Default | Allowed | Meaning |\n|---|---|---|---|\n";
  for (const Parameter& parameter : plugin.parameters) {
    std::string usual = parameter.has(LEAKLAB_PARAMETER_REQUIRED) ? "required" : "";
    if (parameter.default_value) usual = "`" + to_toml(*parameter.default_value) + "`";
    out << "| `" << parameter.name << "` | " << markdown_cell(usual) << " | "
        << markdown_cell(allowed_values(parameter)) << " | " << markdown_cell(parameter.help)
        << " |\n";
  }
}

}  // namespace

void print_text(const PluginInfo& plugin, std::ostream& out) {
  out << kind_name(plugin.kind) << '/' << plugin.name << ": " << plugin.summary << '\n'
      << plugin.file.string() << '\n';
  for (const Parameter& parameter : plugin.parameters) {
    out << "\n  " << parameter.name;
    if (parameter.default_value) out << " = " << to_toml(*parameter.default_value);
    if (parameter.has(LEAKLAB_PARAMETER_REQUIRED)) out << " (required)";
    out << "\n      " << parameter.help << "\n      Allowed: " << allowed_values(parameter) << '\n';
  }
}

void print_text(const std::vector<PluginInfo>& plugins, std::ostream& out) {
  Table table{"", {"plugin", "summary"}, 2};
  for (const PluginInfo& plugin : plugins) {
    table.rows.push_back({kind_name(plugin.kind) + "/" + plugin.name, plugin.summary});
  }
  print_tables({table}, out);
}

void print_reference(const std::vector<PluginInfo>& plugins, std::ostream& out) {
  out << "# Plugin reference\n\nWritten from the plugins' own declarations by "
         "`./lab plugins reference > docs/plugins.md`.\n\n| Kind | Plugins |\n|---|---|\n";
  for (const Kind kind : all_kinds) {
    std::vector<std::string> links;
    for (const PluginInfo& one : plugins) {
      if (one.kind == kind)
        links.push_back(fmt::format("[{0}](#{1}{0})", one.name, kind_name(kind)));
    }
    out << "| " << kind_name(kind) << " | " << joined(links) << " |\n";
  }
  for (const PluginInfo& plugin : plugins) print_section(plugin, out);
}

void print_text(const PluginCheck& check, std::ostream& out) {
  std::size_t broken = 0;
  for (const auto& [name, fault] : check.rules) {
    out << (fault ? "FAILED  " + name + ": " + terminal_text(*fault) : "ok      " + name) << '\n';
    if (fault) ++broken;
  }
  if (!check.complete) out << "The remaining rules were not tried.\n";
  out << fmt::format("{}: {} passed, {} failed\n", check.library.filename().string(),
                     check.rules.size() - broken, broken);
}

}  // namespace leaklab
