#include "runner/provenance.hpp"

#include <sys/utsname.h>

#include <fstream>
#include <iomanip>
#include <sstream>

#include "digest/digest.hpp"
#include "executors/wire.hpp"
#include "hdf5/hdf5.hpp"
#include "loader/scripts.hpp"
#include "system/surroundings.hpp"
#include "tables/read_table.hpp"
#include "text/nearest.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

std::string processor() {
  std::ifstream facts("/proc/cpuinfo");
  utsname system{};
  uname(&system);
  for (std::string line; std::getline(facts, line);) {
    if (!line.starts_with("model name")) continue;
    return system.machine + ("," + line.substr(line.find(':') + 1));
  }
  return system.machine;
}

}  // namespace

Provenance::Provenance(const Spec& spec, PluginHost& host) : spec_(spec), catalog_(host.catalog()) {
  for (const auto* entries : {&spec.sources, &spec.mechanisms, &spec.methods}) {
    for (const Entry& entry : *entries) {
      for (const auto& file : entry.inputs) {
        if (files_.contains(file)) continue;
        const Data data = tables::data_named(file, host.raw());
        files_.emplace(file, data.in_memory() ? InputFile{{}, digest(pack_table(data))}
                                              : InputFile{FileStamp(file), digest_file(file)});
      }
    }
  }
}

Fields Provenance::fields() const {
  std::vector<std::string> files;
  files.reserve(files_.size());
  for (const auto& [file, input] : files_) files.push_back(input.hash + "  " + file.string());
  Fields facts{{"name", spec_.name},
               {"spec", spec_.text},
               {"spec_file", std::filesystem::absolute(spec_.file).string()},
               {"cells", std::to_string(Grid(spec_).size())},
               {"unit", spec_.unit},
               {"overrides", joined(spec_.overrides, "\n")},
               {"inputs", joined(files, "\n")},
               {"leaklab", LEAKLAB_VERSION},
               {"program", program_hash()},
               {"compiler", __VERSION__},
               {"hdf5", hdf5::library_version()},
               {"cpu", processor()},
               {"written", utc_now()}};
  if (!spec_.opening_plot.empty()) facts.emplace_back("opening_plot", spec_.opening_plot);
  if (std::ranges::any_of(spec_.sources, [](const Entry& one) { return !one.inputs.empty(); })) {
    facts.emplace_back("notice",
                       "These results were computed from a data file and are not private. "
                       "Protect them as you protect the data.");
  }
  return facts;
}

InputFiles Provenance::files_of(const Point& point) const {
  InputFiles files;
  for (const Entry* entry : {&point.source, &point.mechanism, &point.method}) {
    for (const auto& file : entry->inputs) files.emplace(file, files_.at(file));
  }
  return files;
}

std::string inputs_hash(const InputFiles& files, const Point& point, const std::string& unit) {
  std::string all = LEAKLAB_VERSION " " + unit;
  for (const Entry* entry : {&point.source, &point.mechanism, &point.method}) {
    for (const auto& file : entry->inputs) all += " " + files.at(file).hash;
  }
  return digest(all);
}

std::string host_hash() { return "host/leaklab=" + program_hash(); }

std::string source_entry(const std::filesystem::path& file, const std::string& hash) {
  std::ostringstream entry;
  entry << std::quoted("file/" + file.string() + "=" + hash);
  return entry.str();
}

bool Provenance::current(const CellResult& cell, const Point& point) {
  if (cell.inputs != inputs_hash(files_, point, spec_.unit)) return false;
  const auto [known, added] = unchanged_plugins_.try_emplace(cell.plugins, false);
  if (added) known->second = plugins_current(cell.plugins);
  return known->second;
}

bool Provenance::plugins_current(const std::string& recorded) {
  std::istringstream parts(recorded);
  std::string part;
  if (!(parts >> part) || part != host_hash()) return false;
  while (parts >> std::quoted(part)) {
    const std::size_t slash = part.find('/');
    const std::size_t equals = part.rfind('=');
    const auto kind = kind_named(part.substr(0, slash));
    const std::string name = part.substr(slash + 1, equals - slash - 1);
    const std::string hash = part.substr(equals + 1);
    if (hash != unknown_hash && part.starts_with("file/") && source_hash(name) == hash) continue;
    if (!kind || hash == unknown_hash) return false;
    // A first candidate that differs may be one that is skipped, which only opening it shows.
    if (catalog_.fingerprint(*kind, name) != hash) catalog_.find(*kind, name);
    if (catalog_.fingerprint(*kind, name) != hash) return false;
  }
  return true;
}

bool look_again(InputFiles& files, const Point& point) {
  bool touched = false;
  for (const Entry* entry : {&point.source, &point.mechanism, &point.method}) {
    for (const auto& file : entry->inputs) {
      InputFile& input = files.at(file);
      if (!input.stamp || !input.stamp->touched()) continue;
      touched = true;
      input.stamp = FileStamp(file);
      try {
        input.changed = digest_file(file) != input.hash;
      } catch (const BadInput&) {
        input.changed = true;
      }
    }
  }
  return touched;
}

std::optional<std::filesystem::path> changed_file(const InputFiles& files, const Entry& entry) {
  for (const auto& file : entry.inputs) {
    if (files.at(file).changed) return file;
  }
  return std::nullopt;
}

}  // namespace leaklab::host
