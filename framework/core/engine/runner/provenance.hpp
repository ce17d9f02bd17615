// What results were made from, and whether a stored cell still stands.
#pragma once

#include <map>
#include <unordered_map>

#include "digest/stamp.hpp"
#include "loader/plugin_host.hpp"
#include "runner/grid.hpp"

namespace leaklab::host {

class Provenance {
 public:
  // Hashes every input file of the spec.
  Provenance(const Spec& spec, Catalog& catalog);

  Fields fields() const;

  // The two members of a CellResult by those names.
  std::string inputs(const Point& point) const;
  std::string plugins(const PluginHost::Requests& requests) const;

  // A cell that says why it has no number.
  CellResult failed_cell(const Grid& grid, std::size_t cell, const std::string& message,
                         double seconds) const;

  // Whether the files, the plugins and the program that the cell used are unchanged.
  bool current(const CellResult& cell, const Point& point);

  // Whether a file of the point was touched since the last look. Such a file is hashed again.
  bool look_again(const Point& point);

  // A file of the entry that had other bytes at the last look than at the start.
  std::optional<std::filesystem::path> changed_file(const Entry& entry) const;

 private:
  struct InputFile {
    FileStamp stamp;   // from before the last hashing
    std::string hash;  // at the start
    bool changed = false;
  };

  bool plugins_current(const std::string& recorded);

  const Spec& spec_;
  Catalog& catalog_;
  std::map<std::filesystem::path, InputFile> files_;
  std::unordered_map<std::string, bool> unchanged_plugins_;
};

}  // namespace leaklab::host
