#include "loader/catalog.hpp"

#include <algorithm>

#include "digest/digest.hpp"
#include "loader/scripts.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> plugin_files_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const fs::path ending = entry.path().extension();
    if (ending == ".so" || ending == ".py") files.push_back(entry.path());
  }
  need(!error, "cannot read the plugin folder {}: {}", folder.string(), error.message());
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace

Catalog::Catalog(std::vector<fs::path> folders, Warn warn, Open open)
    : folders_(std::move(folders)), warn_(std::move(warn)), open_(std::move(open)) {}

void Catalog::add(const Plugin& plugin) {
  auto& rivals = candidates_[{plugin.kind, plugin.name}];
  rivals.insert(rivals.begin(), {{}, std::make_unique<Plugin>(plugin)});
}

void Catalog::add(const Script& script) {
  auto& rivals = candidates_[{script.kind, script.name}];
  rivals.insert(rivals.begin(), {script, nullptr});
}

void Catalog::scan() {
  for (const fs::path& folder : std::exchange(folders_, {})) {
    for (const fs::path& file : plugin_files_in(folder)) {
      const std::string stem = file.stem().string();
      const std::size_t dash = stem.find('-');
      const auto kind = dash == std::string::npos ? std::nullopt : kind_named(stem.substr(0, dash));
      if (file.extension() == ".py") {
        for (const Script& script : scripts_in(fs::absolute(file))) {
          candidates_[{script.kind, script.name}].push_back({script, nullptr});
        }
      } else if (kind) {
        candidates_[{*kind, stem.substr(dash + 1)}].push_back({{.file = file}, nullptr});
      } else if (auto plugin = try_open(file)) {
        auto& rivals = candidates_[{plugin->kind, plugin->name}];
        rivals.push_back({{.file = file}, std::move(plugin)});
      }
    }
  }
}

std::unique_ptr<Plugin> Catalog::try_open(const fs::path& file) const {
  try {
    return std::make_unique<Plugin>(open_({.file = file}));
  } catch (const BadInput& error) {
    warn_("skipped " + file.string() + ", which is no usable plugin: " + error.what());
    return nullptr;
  }
}

const Plugin* Catalog::find(Kind kind, const std::string& name) {
  scan();
  const auto found = candidates_.find({kind, name});
  if (found == candidates_.end()) return nullptr;
  for (auto& rivals = found->second; !rivals.empty(); rivals.erase(rivals.begin())) {
    auto& [origin, opened] = rivals.front();
    if (!origin.name.empty()) {
      if (!opened) opened = std::make_unique<Plugin>(open_(origin));
      return opened.get();
    }
    if (!opened) opened = try_open(origin.file);
    if (!opened) continue;
    need(!origin.file.empty() || opened->create != nullptr,
         opened->title() + " is registered in this process, so it needs the ‹executor› in_process");
    if (opened->kind == kind && opened->name == name) return opened.get();
    warn_("skipped " + origin.file.string() + ", which holds " + opened->title() + "; name it " +
          kind_name(opened->kind) + "-" + opened->name + ".so");
  }
  candidates_.erase(found);
  return nullptr;
}

const Plugin& Catalog::get(Kind kind, const std::string& name) {
  if (const Plugin* plugin = find(kind, name)) return *plugin;
  throw BadInput("there is no " + kind_name(kind) + " \"" + name + "\"; " +
                 nearest_of(name, names(kind)));
}

std::vector<std::string> Catalog::names(Kind kind) {
  scan();
  std::vector<std::string> result;
  for (const auto& [key, rivals] : candidates_) {
    if (key.first == kind) result.push_back(key.second);
  }
  return result;
}

const std::string& Catalog::fingerprint(Kind kind, const std::string& name) {
  scan();
  static const std::string absent = "absent";
  const auto found = candidates_.find({kind, name});
  if (found == candidates_.end()) return absent;
  const Candidate& first = found->second.front();
  if (first.opened) return hash_of(*first.opened);
  static const std::string unopened(unknown_hash);
  if (!first.origin.name.empty()) return unopened;
  // Until it is opened, the first candidate stands for the plugin.
  std::string& hash = fingerprints_[{kind, name}];
  try {
    if (hash.empty()) hash = digest_file(first.origin.file);
  } catch (const BadInput&) {
    hash = "unreadable";
  }
  return hash;
}

}  // namespace leaklab::host
