#include "spec/spec.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "loader/schema.hpp"
#include "results/plots.hpp"
#include "spec/entries.hpp"
#include "spec/sweep.hpp"
#include "tables/text_input.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;
const std::string whole_spec = "the spec";
constexpr double most_samples = 1e9;
constexpr double most_cells_without_preview = 10'000;

std::string spec_text(const SpecInput& input) {
  need(input.text.empty() || input.keys.empty(), "give a spec as ‹text› or as ‹keys›, not both");
  std::string text = input.text;
  for (const auto& [key, value] : input.keys) text += to_toml(key) + " = " + to_toml(value) + "\n";
  need(!text.empty() || !input.file.empty(), "the spec is empty, and names no file");
  return text.empty() ? tables::read_text(input.file.string()) : text;
}

// [source] means [[source]] with one entry.
void make_lists(Node& root) {
  for (Node& node : root.children) {
    if (!kind_named(node.key)) continue;
    if (node.is(Type::table)) node = {node.key, node.where, Type::list, {}, {node}};
    const auto is_table = [](const Node& entry) { return entry.is(Type::table); };
    node.need(node.is(Type::list) && std::ranges::all_of(node.children, is_table),
              "write [[" + node.key + "]], and use = \"NAME\" under it");
  }
}

void read_head(const Node& root, Spec& spec) {
  const auto read = [&](const Parameter& key, const Value& otherwise) {
    const Node* node = root.find(key.name);
    return node == nullptr ? otherwise : single(*node, key, whole_spec);
  };
  spec.name = read(key_of_type("name", Type::text), spec.file.stem().string()).text();
  if (const Node* name = root.find("name")) {
    name->need(!spec.name.empty() && spec.name.find('/') == std::string::npos,
               "\"name\" becomes a file name, so it may not be empty or hold a /");
  }
  spec.seed = read(key_of_type("seed", Type::integer), 1).integer();
  spec.repeats =
      read(key_of_type("repeats", Type::integer).at_least(1).at_most(most_cells), 1).integer();
  spec.unit = read(key_of_type("unit", Type::text).one_of({"nats", "bits"}), "nats").text();
  if (const Node* slurm = root.find("slurm")) {
    if (!slurm->is(Type::table)) slurm->refuse("write [slurm], and options of sbatch under it");
    spec.slurm = slurm->value();
    spec.slurm_where = slurm->where;
  }
}

std::string read_opening_plot(const Node& root) {
  const Node* report = root.find("report");
  if (report == nullptr) return "";
  report->need(report->is(Type::table), "write [report], and plot = \"NAME\" under it");
  report->allow_only({"plot"}, "[report]");
  const Node* plot = report->find("plot");
  if (plot == nullptr) return "";
  return single(*plot, key_of_type("plot", Type::text).one_of(plot_names()), "[report]").text();
}

Parameter samples_key() {
  return key_of_type("samples", Type::integer).at_least(1).at_most(most_samples);
}

std::vector<std::size_t> read_samples(const Node& root, const Reading& reading) {
  const Node* node = root.find("samples");
  if (node == nullptr) return {0};
  std::vector<std::size_t> samples;
  for (const Value& rows : reading.values(*node, samples_key(), whole_spec))
    samples.push_back(rows.integer());
  return samples;
}

void read_entries(const Node& root, Kind kind, const Reading& reading,
                  std::vector<Entry>& entries) {
  const Node* list = root.find(kind_name(kind));
  if (list == nullptr) return;
  for (const Node& node : list->children) {
    std::vector<Entry> points = expand_entry(node, kind, reading);
    const std::string& label = points.front().label;
    const auto rival = std::ranges::find(entries, label, &Entry::label);
    if (rival != entries.end()) {
      node.refuse("the label \"" + label + "\" is taken by the entry at " + rival->where +
                  "; give one of them another \"label\"");
    }
    entries.insert(entries.end(), std::make_move_iterator(points.begin()),
                   std::make_move_iterator(points.end()));
  }
}

// Counts the cells, and expands nothing. It stops as soon as they are too many.
double count_cells(const Node& root, const Spec& spec, Reading reading) {
  auto cells = static_cast<double>(spec.repeats);
  const auto check = [&](double factor, const Node& node) {
    if (cells * factor <= most_cells) return;
    node.refuse("with this the grid has " + std::to_string(std::llround(cells * factor)) +
                " cells, and at most " + std::to_string(most_cells) +
                " are allowed; split the spec");
  };
  if (const Node* samples = root.find("samples")) {
    cells *= static_cast<double>(count_sweep(*samples, samples_key(), whole_spec).first);
    check(1, *samples);
  }
  double axis = 0;
  for (const Kind kind : all_kinds) {
    // Estimators and measures share an axis.
    if (kind != Kind::measure) cells *= std::max(std::exchange(axis, 0), 1.0);
    const Node* list = root.find(kind_name(kind));
    if (list == nullptr) continue;
    for (const Node& node : list->children) {
      double points = 1;
      reading.points = &points;
      expand_entry(node, kind, reading);
      check(axis += points, node);
    }
  }
  return cells * std::max(axis, 1.0);
}

Spec expanded(Spec spec, const Node& root, const Reading& reading) {
  spec.samples = read_samples(root, reading);
  read_entries(root, Kind::source, reading, spec.sources);
  read_entries(root, Kind::mechanism, reading, spec.mechanisms);
  read_entries(root, Kind::estimator, reading, spec.methods);
  read_entries(root, Kind::measure, reading, spec.methods);
  if (spec.sources.empty()) root.refuse("the spec needs a [[source]]");
  if (spec.mechanisms.empty()) {
    spec.mechanisms.push_back({Kind::mechanism, "none", root.where, {}, {}, {}, "none", {}});
  }
  return spec;
}

}  // namespace

Spec read_spec(const SpecInput& input, Catalog& catalog, const Preview& preview) {
  Spec spec;
  spec.file = input.file.empty() ? "spec" : input.file;
  spec.text = spec_text(input);
  spec.overrides = input.overrides;
  for (const auto& [name, table] : input.tables) {
    need(table.in_memory() && !name.starts_with('/'),
         "\"" + name + "\" of ‹tables› must be in memory, under a name that starts with no /");
  }
  Node root = parse_document(spec.text, spec.file.string());
  make_lists(root);
  for (const std::string& assignment : spec.overrides) apply_override(root, assignment, catalog);
  root.allow_only({"name", "seed", "repeats", "samples", "unit", "source", "mechanism", "estimator",
                   "measure", "include_target", "slurm", "report"},
                  whole_spec);
  read_head(root, spec);
  spec.opening_plot = read_opening_plot(root);

  const Reading reading{catalog, spec.file.parent_path(), spec.unit, input,
                        root.find("include_target")};
  if (count_cells(root, spec, reading) > most_cells_without_preview) {
    Reading of_ends = reading;
    of_ends.only_ends = true;
    Spec ends = expanded(spec, root, of_ends);
    ends.repeats = 1;
    if (preview) preview(ends);
  }
  return expanded(std::move(spec), root, reading);
}

Settings settings_from(const std::vector<std::string>& assignments, const Plugin& plugin,
                       const Settings& given) {
  Value table;
  for (const auto& [key, value] : given) {
    table.set(key, checked(value, parameter_of(plugin, key), plugin.title()));
  }
  for (const std::string& assignment : assignments) {
    const Node node = parse_assignment(assignment);
    const Parameter parameter = node.locate([&] { return parameter_of(plugin, node.key); });
    table.set(node.key, single(node, parameter, plugin.title()));
  }
  return as_settings(table);
}

Settings as_settings(const Value& table) {
  Settings settings;
  for (std::size_t i = 0; i < table.keys().size(); ++i) {
    settings.emplace_back(table.keys()[i], table.items()[i]);
  }
  return settings;
}

}  // namespace leaklab::host
