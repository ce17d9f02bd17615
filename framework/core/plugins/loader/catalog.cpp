#include "loader/catalog.hpp"

#include <algorithm>

#include "digest/digest.hpp"
#include "loader/library.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> libraries_in(const fs::path& folder) {
  std::error_code error;
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".so") files.push_back(entry.path());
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

void Catalog::scan() {
  for (const fs::path& folder : std::exchange(folders_, {})) {
    for (const fs::path& file : libraries_in(folder)) {
      const std::string stem = file.stem().string();
      const std::size_t dash = stem.find('-');
      const auto kind = dash == std::string::npos ? std::nullopt : kind_named(stem.substr(0, dash));
      if (kind) {
        candidates_[{*kind, stem.substr(dash + 1)}].push_back({file, nullptr});
      } else if (auto plugin = try_open(file)) {
        auto& rivals = candidates_[{plugin->kind, plugin->name}];
        rivals.push_back({file, std::move(plugin)});
      }
    }
  }
}

std::unique_ptr<Plugin> Catalog::try_open(const fs::path& file) const {
  try {
    return std::make_unique<Plugin>(open_(file));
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
    auto& [file, opened] = rivals.front();
    if (!opened) opened = try_open(file);
    if (!opened) continue;
    need(!file.empty() || opened->raw != nullptr,
         opened->title() + " is registered in this process, so it needs the ‹executor› in_process");
    if (opened->kind == kind && opened->name == name) return opened.get();
    warn_("skipped " + file.string() + ", which holds " + opened->title() + "; name it " +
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
  if (first.opened)
    return first.opened->hash.empty() ? loaded_hash(first.file) : first.opened->hash;
  // Until it is opened, the first candidate stands for the plugin.
  std::string& hash = fingerprints_[{kind, name}];
  try {
    if (hash.empty()) hash = digest_file(first.file);
  } catch (const BadInput&) {
    hash = "unreadable";
  }
  return hash;
}

}  // namespace leaklab::host
