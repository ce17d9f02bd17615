#include "spec/entries.hpp"

#include <algorithm>

#include "spec/step.hpp"
#include "spec/sweep.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;

// The nodes of a mechanism's steps, each with the entry's `columns` unless it has its own.
std::vector<Node> steps_of(const Node& node) {
  const Node* steps = node.find("steps");
  if (steps == nullptr) return {node};
  node.allow_only({"steps", "label", "columns", "tune", "certify"}, "a mechanism with steps");
  std::vector<Node> nodes = steps->children;
  const auto is_table = [](const Node& step) { return step.is(Type::table); };
  steps->need(steps->is(Type::list) && !nodes.empty() && std::ranges::all_of(nodes, is_table),
              R"("steps" must be a list of tables, such as [{ use = "laplace" }])");
  const Node* columns = node.find("columns");
  for (Node& step : nodes) {
    if (columns != nullptr && step.find("columns") == nullptr) step.set(*columns);
  }
  return nodes;
}

void expand_mechanism(std::vector<Entry>& entries, const Node& node, const Reading& reading) {
  std::vector<Node> steps = steps_of(node);
  const Node* tune = node.find("tune");
  Tuning tuning;
  if (tune != nullptr) {
    tune->need(tune->is(Type::table),
               R"("tune" must be a table, such as { parameter = "scale", max_leakage = 0.1 })");
    tune->allow_only({"parameter", "max_leakage", "max_distortion", "by", "metric", "from", "to"},
                     "\"tune\"");
    tuning = aim_tuning(*tune, steps, reading.catalog);
  }
  if (node.find("steps") == nullptr) {
    add_step(entries, steps.front(), Kind::mechanism, "", host_keys(Kind::mechanism), reading);
  } else {
    for (std::size_t i = 0; i < steps.size(); ++i) {
      add_step(entries, steps[i], Kind::mechanism, std::to_string(i + 1) + ".", {"use", "columns"},
               reading);
    }
  }
  if (tune != nullptr) sweep_budgets(entries, *tune, tuning, reading);
  const Node* certify = node.find("certify");
  if (certify == nullptr ||
      !single(*certify, key_of_type(certify->key, Type::boolean), "a mechanism").boolean()) {
    return;
  }
  for (Entry& entry : entries) {
    entry.certify = true;
    entry.parameters.emplace_back("certify", "true");
    entry.identity += "/certify";
  }
}

void read_include_target(std::vector<Entry>& sources, const Node& node, const Reading& reading) {
  const Node* key = node.find("include_target");
  if (key == nullptr) key = reading.include_target;
  if (key == nullptr || !single(*key, key_of_type(key->key, Type::boolean), "a source").boolean()) {
    return;
  }
  for (Entry& source : sources) {
    source.include_target = true;
    source.parameters.emplace_back("include_target", "true");
    source.identity += "/include_target";
  }
}

}  // namespace

std::vector<Value> Reading::values(const Node& node, const Parameter& parameter,
                                   const std::string& owner) const {
  if (points == nullptr) {
    return only_ends ? sweep_ends(node, parameter, owner) : sweep(node, parameter, owner);
  }
  const auto [count, first] = count_sweep(node, parameter, owner);
  *points *= static_cast<double>(count);
  node.need(*points <= most_cells,
            "this sweep has more than the " + std::to_string(most_cells) + " cells allowed");
  return std::vector<Value>(1, first);
}

std::string label_of(const Node& node) {
  if (const Node* label = node.find("label")) {
    std::string text = text_of(*label, "an entry");
    if (text.empty()) label->refuse("\"label\" is empty");
    return text;
  }
  if (const Node* use = node.find("use")) return use->scalar.text();
  std::vector<std::string> names;
  if (const Node* steps = node.find("steps")) {
    for (const Node& step : steps->children) names.push_back(label_of(step));
  }
  return joined(names, "+");
}

std::vector<Entry> expand_entry(const Node& node, Kind kind, const Reading& reading) {
  std::vector<Entry> entries(1);
  entries.front().kind = kind;
  entries.front().label = label_of(node);
  entries.front().where = node.where;
  entries.front().identity = kind_name(kind);
  if (kind == Kind::mechanism) {
    expand_mechanism(entries, node, reading);
  } else {
    add_step(entries, node, kind, "", host_keys(kind), reading);
  }
  if (kind == Kind::source) read_include_target(entries, node, reading);
  return entries;
}

}  // namespace leaklab::host
