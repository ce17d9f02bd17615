#include <iostream>

#include "cli/command.hpp"
#include "loader/nearest.hpp"
#include "loader/schema.hpp"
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

class PluginsCommand : public Command {
 public:
  std::string summary() const override { return "List the plugins, or show one's parameters"; }

  void declare(Options& options) override {
    options.positional("ACTION", words_, "list, or show KIND/NAME").required();
  }

  int run(Session& session) override {
    if (words_ == std::vector<std::string>{"list"}) {
      list(session.host.catalog());
    } else if (words_.size() == 2 && words_[0] == "show") {
      show(plugin_named(words_[1], session.host.catalog()));
    } else {
      throw BadInput("write `plugins list` or `plugins show KIND/NAME`");
    }
    return exit_done;
  }

 private:
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Command> make_plugins_command() { return std::make_unique<PluginsCommand>(); }

}  // namespace leaklab::cli
