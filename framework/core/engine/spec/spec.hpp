// An experiment, checked and with its sweeps expanded.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "evidence/evidence.hpp"
#include "loader/catalog.hpp"

namespace leaklab::host {

inline constexpr std::size_t most_cells = 2'000'000;

// One plugin with checked settings.
struct Use {
  std::string name;
  Value settings;                    // paths are absolute, and information is in nats
  std::vector<std::string> columns;  // of a mechanism; none means all
};

struct Tuning {
  Parameter parameter;             // its range is the one to search
  std::vector<std::size_t> steps;  // the steps that take the value
  std::string column;              // the parameter's name in the results
  Budget budget;
  Use by;                     // an estimator of leakage, or a measure of distortion
  std::string metric;         // of that measure; none means its first
  std::string unit = "nats";  // in which messages give a leakage
};

// One point of the sweep of one [[source]], [[mechanism]], [[estimator]] or [[measure]].
struct Entry {
  Kind kind = Kind::source;
  std::string label;
  std::string where;
  std::vector<Use> steps;  // one; but a mechanism may have several, or none for Y = X
  std::shared_ptr<const Tuning> tuning;
  std::vector<std::pair<std::string, std::string>> parameters;  // as the results show them
  // All that decides its values. Defaults are left out, so a new parameter changes no stream.
  std::string identity;
  std::vector<std::filesystem::path> inputs;  // files by their absolute paths, and tables in memory
  bool include_target = false;                // of a source: the target is released too, untouched
  bool certify = false;  // of a mechanism: its budget of leakage binds on the certificate
};

struct Spec {
  std::filesystem::path file;
  std::string text;
  std::vector<std::string> overrides;
  std::string name;
  std::int64_t seed = 1;
  std::size_t repeats = 1;
  std::vector<std::size_t> samples;  // 0 is the source's default
  std::string unit = "nats";
  std::vector<Entry> sources;
  std::vector<Entry> mechanisms;
  std::vector<Entry> methods;
  Value slurm;
  std::string slurm_where;
  std::string opening_plot;  // of its report; no cell depends on it
};

// Lets a job refuse a large grid before it is expanded. It gets the spec with one repeat and only
// the ends of each sweep, and may throw. A small grid is expanded at no cost, and has no preview.
using Preview = std::function<void(const Spec& ends)>;

// Throws BadInput, naming file and line. Paths in the spec are relative to its file.
Spec read_spec(const SpecInput& input, Catalog& catalog, const Preview& preview = {});

// Checked settings, without sweeps: those given, and over them each KEY=VALUE.
Settings settings_from(const std::vector<std::string>& assignments, const Plugin& plugin,
                       const Settings& given = {});

Settings as_settings(const Value& table);

}  // namespace leaklab::host
