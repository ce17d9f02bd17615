#include <iostream>

#include "text/nearest.hpp"
#include "loader/schema.hpp"
#include "actions.hpp"
#include "view/table.hpp"

namespace leaklab::cli {
namespace {

using namespace host;

void list(Catalog& catalog) {
  Table table{"", {"plugin", "summary"}, 2};
  for (const Kind kind : all_kinds) {
    for (const std::string& name : catalog.names(kind)) {
      if (const Plugin* plugin = catalog.find(kind, name)) {
        table.rows.push_back({kind_name(kind) + "/" + name, plugin->summary});
      }
    }
  }
  print_tables({table}, std::cout);
}

const Plugin& plugin_named(const std::string& path, Catalog& catalog) {
  std::vector<std::string> paths;
  for (const Kind kind : all_kinds) {
    for (const std::string& name : catalog.names(kind)) {
      if (paths.emplace_back(kind_name(kind) + "/" + name) == path) return catalog.get(kind, name);
    }
  }
  throw BadInput("there is no plugin \"" + path + "\"; " + nearest_of(path, paths));
}

void show(const Plugin& plugin) {
  std::cout << kind_name(plugin.kind) << '/' << plugin.name << ": " << plugin.summary << '\n'
            << plugin.file.string() << '\n';
  for (const Parameter& parameter : plugin.parameters) {
    std::cout << "\n  " << parameter.name;
    if (parameter.default_value) std::cout << " = " << to_toml(*parameter.default_value);
    if (parameter.has(LEAKLAB_PARAMETER_REQUIRED)) std::cout << " (required)";
    std::cout << "\n      " << parameter.help << "\n      Allowed: " << allowed_values(parameter)
              << '\n';
  }
}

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

void print_section(const Plugin& plugin) {
  std::cout << "\n## " << kind_name(plugin.kind) << '/' << plugin.name << "\n\n"
            << markdown_cell(plugin.summary) << ".\n";
  if (plugin.parameters.empty()) return;
  std::cout << "\n| Parameter | Default | Allowed | Meaning |\n|---|---|---|---|\n";
  for (const Parameter& parameter : plugin.parameters) {
    std::string usual = parameter.has(LEAKLAB_PARAMETER_REQUIRED) ? "required" : "";
    if (parameter.default_value) usual = "`" + to_toml(*parameter.default_value) + "`";
    std::cout << "| `" << parameter.name << "` | " << markdown_cell(usual) << " | "
              << markdown_cell(allowed_values(parameter)) << " | " << markdown_cell(parameter.help)
              << " |\n";
  }
}

void print_reference(Catalog& catalog) {
  std::cout << "# Plugin reference\n\nWritten from the plugins' own declarations by "
               "`./lab plugins reference > docs/plugins.md`.\n\n| Kind | Plugins |\n|---|---|\n";
  std::vector<const Plugin*> plugins;
  for (const Kind kind : all_kinds) {
    std::vector<std::string> links;
    for (const std::string& name : catalog.names(kind)) {
      plugins.push_back(&catalog.get(kind, name));
      links.push_back("[" + name + "](#" + kind_name(kind) + name + ")");
    }
    std::cout << "| " << kind_name(kind) << " | " << joined(links) << " |\n";
  }
  for (const Plugin* plugin : plugins) print_section(*plugin);
}

class PluginsCommand : public Command {
 public:
  std::string summary() const override { return "List, show, start or check plugins"; }

  void declare(Options& options) override {
    options.positional("ACTION", words_, actions).required().placeholder =
        "list|show|reference|new|check";
    options.value("out", "DIR", out_, "With new: the project's folder; NAME by default");
    options.value("set", "KEY=VALUE", assignments_, "With check: set a parameter of the plugin");
    options.value("timeout", "S", timeout_,
                  "Seconds to load a library, or for a rule of check; 300 by default, 0 for any");
  }

  int run(Session& session) override {
    if (out_ && words_[0] != "new") throw BadInput("--out goes with `plugins new`");
    if (!assignments_.empty() && words_[0] != "check") {
      throw BadInput("--set goes with `plugins check`");
    }
    if (timeout_.value_or(0) < 0) throw BadInput("--timeout must be 0 or more seconds");
    Catalog& catalog = session.host.catalog();
    if (asks("check", 1)) {
      return check_library(words_[1], assignments_, timeout_.value_or(300), session.host);
    }
    if (asks("list", 0)) {
      list(catalog);
    } else if (asks("show", 1)) {
      show(plugin_named(words_[1], catalog));
    } else if (asks("reference", 0)) {
      print_reference(catalog);
    } else if (asks("new", 2)) {
      scaffold(words_[1], words_[2], out_.value_or(words_[2]));
    } else {
      throw BadInput(std::string("after `plugins`, write ") + actions);
    }
    return exit_done;
  }

 private:
  static constexpr auto actions =
      "list, show KIND/NAME, reference (all, in Markdown), new KIND NAME, or check LIBRARY";

  bool asks(const std::string& action, std::size_t arguments) const {
    return words_[0] == action && words_.size() == arguments + 1;
  }

  std::vector<std::string> words_;
  std::vector<std::string> assignments_;
  std::optional<std::string> out_;
  std::optional<double> timeout_;
};

}  // namespace

std::unique_ptr<Command> make_plugins_command() { return std::make_unique<PluginsCommand>(); }

}  // namespace leaklab::cli
