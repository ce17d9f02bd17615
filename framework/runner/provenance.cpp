#include "runner/provenance.hpp"

#include <sys/utsname.h>

#include <ctime>
#include <fstream>
#include <sstream>

#include "digest/digest.hpp"
#include "loader/nearest.hpp"
#include "store/hdf5.hpp"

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

std::string time_now() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  std::tm parts{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", gmtime_r(&now, &parts))};
}

}  // namespace

Provenance::Provenance(const Spec& spec, Catalog& catalog) : spec_(spec), catalog_(catalog) {
  for (const auto* entries : {&spec.sources, &spec.mechanisms, &spec.methods}) {
    for (const Entry& entry : *entries) {
      for (const auto& file : entry.inputs) {
        if (!hashes_.contains(file)) hashes_[file] = digest_file(file);
      }
    }
  }
}

Fields Provenance::fields() const {
  std::vector<std::string> files;
  files.reserve(hashes_.size());
  for (const auto& [file, hash] : hashes_) files.push_back(hash + "  " + file.string());
  Fields facts{{"name", spec_.name},
               {"spec", spec_.text},
               {"spec_file", std::filesystem::absolute(spec_.file).string()},
               {"cells", std::to_string(Grid(spec_).size())},
               {"unit", spec_.unit},
               {"overrides", joined(spec_.overrides, "\n")},
               {"inputs", joined(files, "\n")},
               {"leaklab", LEAKLAB_VERSION},
               {"compiler", __VERSION__},
               {"hdf5", hdf5::library_version()},
               {"cpu", processor()},
               {"written", time_now()}};
  if (std::ranges::any_of(spec_.sources, [](const Entry& one) { return !one.inputs.empty(); })) {
    facts.emplace_back("notice",
                       "These results were computed from a data file and are not private. "
                       "Protect them as you protect the data.");
  }
  return facts;
}

std::string Provenance::inputs(const Point& point) const {
  std::string all = LEAKLAB_VERSION " " + spec_.unit;
  for (const Entry* entry : {&point.source, &point.mechanism, &point.method}) {
    for (const auto& file : entry->inputs) all += " " + hashes_.at(file);
  }
  return digest(all);
}

std::string Provenance::plugins(const PluginHost::Requests& requests) const {
  std::vector<std::string> parts;
  for (const auto& [kind, name] : requests) {
    parts.push_back(kind_name(kind) + "/" + name + "=" + catalog_.fingerprint(kind, name));
  }
  return joined(parts, " ");
}

bool Provenance::current(const CellResult& cell, const Point& point) {
  if (cell.inputs != inputs(point)) return false;
  const auto [known, added] = unchanged_plugins_.try_emplace(cell.plugins, false);
  if (!added) return known->second;
  PluginHost::Requests requests;
  std::istringstream parts(cell.plugins);
  for (std::string part; parts >> part;) {
    const std::size_t slash = part.find('/');
    const auto kind = kind_named(part.substr(0, slash));
    if (!kind) return false;
    requests.emplace(*kind, part.substr(slash + 1, part.find('=') - slash - 1));
  }
  return known->second = plugins(requests) == cell.plugins;
}

}  // namespace leaklab::host
