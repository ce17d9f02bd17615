#include "support/lab.hpp"

#include <iostream>

#include "loader/plugin_host.hpp"
#include "support/workspace.hpp"
#include "tables/read_table.hpp"

namespace leaklab::test {
namespace {

std::unique_ptr<host::PluginHost> make_host() {
  std::vector folders{build_dir() / "lib/leaklab/plugins", test_plugin_dir()};
  std::erase_if(folders, [](const auto& folder) { return !std::filesystem::exists(folder); });
  auto made = std::make_unique<host::PluginHost>(
      folders, [](const std::string& text) { std::cerr << text << '\n'; });
  made->lend(LEAKLAB_SERVICE_TABLE_READER, tables::reader_service());
  return made;
}

}  // namespace

Lab::Lab(std::uint64_t seed, std::size_t threads)
    : host_(make_host()), context_(host_->context(recorder_, Random(seed), threads)) {}

Lab::~Lab() = default;

Source Lab::source(const std::string& name, const Settings& settings) {
  return create<Source>(name, settings, context_);
}

Estimator Lab::estimator(const std::string& name, const Settings& settings) {
  return create<Estimator>(name, settings, context_);
}

Measure Lab::measure(const std::string& name, const Settings& settings) {
  return create<Measure>(name, settings, context_);
}

Mechanism Lab::mechanism(const std::string& name, const Settings& settings) {
  return create<Mechanism>(name, settings, context_);
}

Estimate Lab::estimate(const std::string& name, FrameView a, FrameView b,
                       const Settings& settings) {
  return estimator(name, settings).estimate(a, b, context_);
}

bool Lab::warned(std::string_view part) const {
  return std::ranges::any_of(recorder_.warnings,
                             [&](const std::string& warning) { return contains(warning, part); });
}

const Metric& Lab::metric(std::string_view name) const {
  for (auto latest = recorder_.metrics.rbegin(); latest != recorder_.metrics.rend(); ++latest) {
    if (latest->name == name) return *latest;
  }
  throw std::out_of_range("no metric " + std::string(name));
}

Frame numbers(const std::vector<std::vector<double>>& columns, const std::string& prefix) {
  Frame frame;
  for (const auto& column : columns) {
    frame.add(prefix + std::to_string(frame.columns() + 1), column);
  }
  return frame;
}

Frame categories(const std::vector<double>& codes, const std::string& name) {
  std::vector<std::string> levels;
  for (const double code : codes) {
    while (static_cast<double>(levels.size()) <= code) {
      levels.push_back(std::to_string(levels.size()));
    }
  }
  Frame frame;
  frame.add(name, codes, ColumnType::categorical, levels);
  return frame;
}

std::vector<double> values_of(const ColumnView& column) {
  return {column.values().begin(), column.values().end()};
}

}  // namespace leaklab::test
