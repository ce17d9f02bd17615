// Finds plugins in folders. A library named KIND-NAME.so is opened only when that plugin is asked
// for, and so is a Python file; libraries with other names are opened when their folder is first
// searched.
#pragma once

#include <functional>
#include <map>
#include <memory>

#include "loader/library.hpp"
#include "system/monitor.hpp"

namespace leaklab::host {

class Catalog {
 public:
  // An earlier folder wins over a later one.
  Catalog(std::vector<std::filesystem::path> folders, Warn warn, Open open = &open_here);

  // A plugin without a file, which wins over all. One with no `create` is refused when it is asked
  // for.
  void add(const Plugin& plugin);
  void add(const Script& script);

  // A library that does not load is passed over with a warning, but a script throws BadInput.
  const Plugin* find(Kind kind, const std::string& name);

  // Throws BadInput, naming the nearest plugin.
  const Plugin& get(Kind kind, const std::string& name);

  std::vector<std::string> names(Kind kind);

  // The hash of a plugin's code, or "absent". It opens no library named KIND-NAME.so, and no
  // script.
  const std::string& fingerprint(Kind kind, const std::string& name);

 private:
  using Key = std::pair<Kind, std::string>;
  struct Candidate {
    Origin origin;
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
