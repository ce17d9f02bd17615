#include "spec/step.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "loader/schema.hpp"
#include "spec/sweep.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;
using Type = Value::Type;

// The value as the plugin receives it. Files that it names are added to `inputs`.
Value received(const Value& value, const Parameter& parameter, const Reading& reading,
               std::vector<fs::path>& inputs) {
  if (value.is(Type::list)) {
    std::vector<Value> items;
    for (const Value& item : value.items()) {
      items.push_back(received(item, parameter, reading, inputs));
    }
    return Value::list(items);
  }
  if (value.is(Type::real) && parameter.has(LEAKLAB_PARAMETER_INFORMATION)) {
    return value.real() / per_nat(reading.unit);
  }
  const bool program = parameter.has(LEAKLAB_PARAMETER_PROGRAM);
  if (!value.is(Type::text) || !(program || parameter.has(LEAKLAB_PARAMETER_PATH))) return value;
  need(!program || reading.input.allow_commands,
       "\"{}\" names a program; if you trust this spec, run it with ‹allow_commands›",
       parameter.name);
  if (!program && reading.input.tables.contains(value.text())) {
    return inputs.emplace_back(value.text()).string();
  }
  const fs::path file = fs::absolute(reading.folder / value.text());
  std::error_code error;
  if (fs::is_regular_file(file, error)) return inputs.emplace_back(file).string();
  if (program) return value;
  throw BadInput("there is no file " + file.string() + "; \"" + parameter.name +
                 "\" names a plain file, relative to the spec");
}

// A default reaches the plugin as it is, so it names a file from the working folder.
void add_default_file(const Value& value, const Parameter& parameter,
                      std::vector<fs::path>& inputs) {
  if (!parameter.has(LEAKLAB_PARAMETER_PATH) || !value.is(Type::text)) return;
  std::error_code error;
  if (fs::is_regular_file(value.text(), error)) inputs.push_back(fs::absolute(value.text()));
}

// Adds the file that execvp() would run. The system's programs are left out, as its libraries are:
// they may differ between the nodes of a cluster.
void add_program_file(const Value& command, std::vector<fs::path>& inputs) {
  const Value& word =
      command.is(Type::list) && !command.items().empty() ? command.items().front() : command;
  if (!word.is(Type::text) || fs::path(word.text()).is_absolute()) return;
  const char* path = std::getenv("PATH");
  const bool searched = word.text().find('/') == std::string::npos;
  if (searched && path == nullptr) return;
  std::istringstream folders(std::string(searched ? path : "") + ":");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code error;
    const fs::path file = fs::absolute(fs::path(folder) / word.text(), error);
    if (!fs::is_regular_file(file, error) || access(file.c_str(), X_OK) != 0) continue;
    const bool of_system =
        fs::equivalent(folder, "/usr/bin", error) || fs::equivalent(folder, "/bin", error);
    if (!of_system && access(file.c_str(), R_OK) == 0) inputs.push_back(file);
    return;
  }
}

// Completes the last step of `entry`, whose settings are still as written.
void finish_step(Entry& entry, const Plugin& plugin, const Node& node, const std::string& prefix,
                 const Reading& reading) {
  Use& use = entry.steps.back();
  const Value resolved = node.locate([&] { return resolve(plugin, use.settings); });
  entry.parameters.emplace_back(prefix + "use", plugin.name);
  std::vector<std::string> changed;
  for (const Parameter& parameter : plugin.parameters) {
    const Value* value = resolved.find(parameter.name);
    if (value == nullptr) continue;
    const Node* written = node.find(parameter.name);
    // A default is in nats already, and is shown in the spec's unit.
    const bool scaled =
        written == nullptr && value->is(Type::real) && parameter.has(LEAKLAB_PARAMETER_INFORMATION);
    entry.parameters.emplace_back(
        prefix + parameter.name,
        to_display(scaled ? value->real() * per_nat(reading.unit) : *value));
    if (written == nullptr) {
      add_default_file(*value, parameter, entry.inputs);
      continue;
    }
    const Value given =
        written->locate([&] { return received(*value, parameter, reading, entry.inputs); });
    if (parameter.has(LEAKLAB_PARAMETER_PROGRAM)) add_program_file(given, entry.inputs);
    const Value& telling = given.is_number() ? given : *value;
    if (parameter.default_value != telling)
      changed.push_back(parameter.name + "=" + to_toml(telling));
    use.settings.set(parameter.name, given);
  }
  if (!use.columns.empty()) {
    entry.parameters.emplace_back(prefix + "columns", to_toml(use.columns));
    changed.push_back("columns=" + to_toml(use.columns));
  }
  std::ranges::sort(changed);
  entry.identity += "/" + plugin.name + "(" + joined(changed, ",") + ")";
}

void sweep_columns(std::vector<Entry>& entries, const Node& node, const std::string& owner,
                   const Reading& reading) {
  const auto lists = reading.values(node, key_of_type("columns", Type::text, 1), owner);
  multiply(entries, lists.size(), [&](Entry& entry, std::size_t i) {
    if (lists[i].items().empty()) node.refuse("\"columns\" is empty; leave it out to use all");
    auto& columns = entry.steps.back().columns;
    for (const Value& name : lists[i].items()) columns.push_back(name.text());
    columns = without_repeats(std::move(columns));
  });
}

}  // namespace

std::string text_of(const Node& node, const std::string& owner) {
  return single(node, key_of_type(node.key, Type::text), owner).text();
}

const Plugin& plugin_of(const Node& node, Kind kind, Catalog& catalog) {
  const Node* use = node.find("use");
  if (use == nullptr) {
    node.refuse("this " + kind_name(kind) + " needs \"use\": one of " +
                joined(catalog.names(kind)));
  }
  const std::string name = text_of(*use, "this " + kind_name(kind));
  return use->locate([&]() -> const Plugin& { return catalog.get(kind, name); });
}

void add_step(std::vector<Entry>& entries, const Node& node, Kind kind, const std::string& prefix,
              const std::vector<std::string>& other_keys, const Reading& reading) {
  const Plugin& plugin = plugin_of(node, kind, reading.catalog);
  for (Entry& entry : entries) entry.steps.push_back({plugin.name, {}, {}});
  for (const Node& child : node.children) {
    if (kind == Kind::mechanism && child.key == "columns") {
      sweep_columns(entries, child, plugin.title(), reading);
    } else if (std::ranges::count(other_keys, child.key) == 0) {
      const Parameter parameter =
          child.locate([&] { return parameter_of(plugin, child.key, other_keys); });
      const auto values = reading.values(child, parameter, plugin.title());
      multiply(entries, values.size(), [&](Entry& entry, std::size_t i) {
        entry.steps.back().settings.set(child.key, values[i]);
      });
    }
  }
  for (Entry& entry : entries) finish_step(entry, plugin, node, prefix, reading);
}

}  // namespace leaklab::host
