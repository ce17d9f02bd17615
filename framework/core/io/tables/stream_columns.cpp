#include "tables/stream_columns.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <set>
#include <unordered_map>

#include "tables/messages.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

std::optional<Selected> select_named(const std::vector<std::string>& names,
                                     const StreamOptions& options) {
  std::unordered_multimap<std::string, std::size_t> exact;
  std::unordered_multimap<std::string, std::size_t> loose;
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact.emplace(names[i].empty() ? std::to_string(i + 1) : names[i], i);
    if (!names[i].empty()) loose.emplace(folded(names[i]), i);
  }
  Selected selected;
  std::vector<bool> taken(names.size());
  for (const std::string& name : options.columns) {
    auto found = exact.equal_range(tidy(name));
    if (found.first == found.second) found = loose.equal_range(folded(name));
    if (std::distance(found.first, found.second) != 1) return std::nullopt;
    selected.positions.push_back(found.first->second);
    taken[found.first->second] = true;
  }
  for (std::size_t i = 0; options.others && i < names.size(); ++i) {
    if (taken[i] || names[i].empty() || (i == 0 && names[i] == "Unnamed: 0")) continue;
    selected.positions.push_back(i);
    selected.others.push_back(names[i]);
  }
  return selected;
}

std::string lacks_columns(const std::string& label, const StreamOptions& options) {
  const std::vector<std::string> names = host::without_repeats(options.columns);
  return fmt::format("{}: the header lacks or repeats {} {}", label,
                     names.size() == 1 ? "the column" : "one of the columns", listed(names));
}

Selected select_in_array(const Header& header, const StreamOptions& options) {
  StreamOptions named = options;
  named.others = false;
  if (auto selected = select_named(header.names, named)) {
    const std::set<std::size_t> taken(selected->positions.begin(), selected->positions.end());
    for (const std::size_t column : header.ordinary) {
      const bool index = column == 0 && header.names[column] == "Unnamed: 0";
      if (!options.others || index || taken.contains(column)) continue;
      selected->positions.push_back(column);
      selected->others.push_back(header.names[column]);
    }
    return std::move(*selected);
  }
  throw BadInput(lacks_columns(header.where, options) +
                 ". The file's own names are not shown; those of a matrix are 1, 2, ..., and of a "
                 "list v.1, v.2, ...");
}

}  // namespace leaklab::tables
