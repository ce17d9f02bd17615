// What results were made from, and whether a stored cell still stands.
#pragma once

#include <map>
#include <unordered_map>

#include "digest/stamp.hpp"
#include "loader/plugin_host.hpp"
#include "runner/grid.hpp"

namespace leaklab::host {

struct InputFile {
  std::optional<FileStamp> stamp;  // from before the last hashing; a table in memory has none
  std::string hash;                // at the start
  bool changed = false;
};

using InputFiles = std::map<std::filesystem::path, InputFile>;

// The member `inputs` of a CellResult, and the start of its member `plugins`.
std::string inputs_hash(const InputFiles& files, const Point& point, const std::string& unit);
std::string host_hash();

// A part of `plugins` for a file of code that a Python plugin imported unforeseen.
std::string source_entry(const std::filesystem::path& file, const std::string& hash);

// Whether a file of the point was touched since the last look. Such a file is hashed again.
bool look_again(InputFiles& files, const Point& point);

// A file of the entry that had other bytes at the last look than at the start.
std::optional<std::filesystem::path> changed_file(const InputFiles& files, const Entry& entry);

class Provenance {
 public:
  // Hashes every input of the spec. Tables in memory are those that `host` lends.
  Provenance(const Spec& spec, PluginHost& host);

  Fields fields() const;
  InputFiles files_of(const Point& point) const;

  // Whether the files, the plugins and the program that the cell used are unchanged.
  bool current(const CellResult& cell, const Point& point);

 private:
  bool plugins_current(const std::string& recorded);

  const Spec& spec_;
  Catalog& catalog_;
  InputFiles files_;
  std::unordered_map<std::string, bool> unchanged_plugins_;
};

}  // namespace leaklab::host
