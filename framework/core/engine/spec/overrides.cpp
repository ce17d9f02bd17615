// Finds the places in a spec that an override changes.
#include <algorithm>

#include "spec/entries.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

std::pair<std::string, std::string> split_at_dot(const std::string& path) {
  const std::size_t dot = path.find('.');
  if (dot == std::string::npos) return {path, ""};
  return {path.substr(0, dot), path.substr(dot + 1)};
}

void set_path(Node& table, const std::string& path, Node value) {
  const auto [key, rest] = split_at_dot(path);
  if (rest.empty()) {
    value.key = key;
    table.set(std::move(value));
    return;
  }
  if (table.find(key) == nullptr) table.set({key, value.where, Value::Type::table, {}, {}});
  Node& inner = *table.find(key);
  if (!inner.is(Value::Type::table)) value.refuse("\"" + key + "\" is not a table");
  set_path(inner, rest, std::move(value));
}

std::vector<std::string> keys_taken(const Node& entry, Kind kind, Catalog& catalog) {
  std::vector<std::string> keys = host_keys(kind);
  std::erase_if(keys, [&](const std::string& key) {
    return (key == "tune" || key == "steps") && entry.find(key) == nullptr;
  });
  const Node* use = entry.find("use");
  if (const Plugin* plugin = use == nullptr ? nullptr : catalog.find(kind, use->scalar.text())) {
    for (const Parameter& parameter : plugin->parameters) keys.push_back(parameter.name);
  }
  return keys;
}

void set_in_entries(std::vector<Node>& entries, Kind kind, const std::string& path,
                    const Node& value, Catalog& catalog) {
  std::vector<std::string> known;
  for (Node& entry : entries) {
    const std::string prefix = label_of(entry) + ".";
    if (path.starts_with(prefix)) return set_path(entry, path.substr(prefix.size()), value);
    if (path.find('.') != std::string::npos) known.push_back(label_of(entry));
  }
  const std::string key = split_at_dot(path).first;
  bool taken = false;
  for (Node& entry : entries) {
    for (const std::string& candidate : keys_taken(entry, kind, catalog)) {
      if (std::ranges::count(known, candidate) == 0) known.push_back(candidate);
      if (candidate != key) continue;
      set_path(entry, path, value);
      taken = true;
    }
  }
  if (!taken) {
    value.refuse("no " + kind_name(kind) + " has \"" + key + "\"; " + nearest_of(key, known));
  }
}

}  // namespace

void apply_override(Node& root, const std::string& assignment, Catalog& catalog) {
  const Node value = parse_assignment(assignment);
  const auto [first, rest] = split_at_dot(value.key);
  const auto kind = kind_named(first);
  if (!kind) return set_path(root, value.key, value);
  if (rest.empty()) value.refuse("write " + first + ".KEY or " + first + ".LABEL.KEY");
  Node* entries = root.find(first);
  if (entries == nullptr) value.refuse("the spec has no " + first);
  set_in_entries(entries->children, *kind, rest, value, catalog);
}

}  // namespace leaklab::host
