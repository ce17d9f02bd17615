// What results were made from, and whether a stored cell still stands.
#pragma once

#include <map>
#include <unordered_map>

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

  // Whether the files and plugins that the cell used are unchanged.
  bool current(const CellResult& cell, const Point& point);

 private:
  const Spec& spec_;
  Catalog& catalog_;
  std::map<std::filesystem::path, std::string> hashes_;
  std::unordered_map<std::string, bool> unchanged_plugins_;
};

}  // namespace leaklab::host
