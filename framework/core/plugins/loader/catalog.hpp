// Finds plugins in folders. A library named KIND-NAME.so is opened only when that plugin is asked
// for; libraries with other names are opened when their folder is first searched.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "loader/library.hpp"
#include "system/monitor.hpp"

namespace leaklab::host {

class Catalog {
 public:
  using Open = std::function<Plugin(const std::filesystem::path&)>;

  // An earlier folder wins over a later one.
  Catalog(std::vector<std::filesystem::path> folders, Warn warn, Open open = &open_plugin);

  // A plugin without a file, which wins over all. One with no `raw` is refused when it is asked
  // for.
  void add(const Plugin& plugin);

  const Plugin* find(Kind kind, const std::string& name);

  // Throws BadInput, naming the nearest plugin.
  const Plugin& get(Kind kind, const std::string& name);

  std::vector<std::string> names(Kind kind);

  // The hash of a plugin's library, or "absent". It opens no library named KIND-NAME.so.
  const std::string& fingerprint(Kind kind, const std::string& name);

 private:
  using Key = std::pair<Kind, std::string>;
  struct Candidate {
    std::filesystem::path file;
    std::unique_ptr<Plugin> opened;
  };

  void scan();
  std::unique_ptr<Plugin> try_open(const std::filesystem::path& file) const;

  std::vector<std::filesystem::path> folders_;
  Warn warn_;
  Open open_;
  std::map<Key, std::vector<Candidate>> candidates_;
  std::map<Key, std::string> fingerprints_;
};

}  // namespace leaklab::host
