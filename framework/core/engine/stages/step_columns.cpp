#include "stages/step_columns.hpp"

#include <leaklab/error.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "tables/patterns.hpp"

namespace leaklab::host {

bool has_patterns(const std::vector<std::string>& listed, const std::vector<std::string>& names) {
  if (std::ranges::none_of(listed, &tables::looks_like_pattern)) return false;
  const std::unordered_set<std::string_view> known(names.begin(), names.end());
  return std::ranges::any_of(listed, [&](const std::string& item) {
    return tables::looks_like_pattern(item) && !known.contains(item);
  });
}

std::vector<std::string> expanded(const std::vector<std::string>& listed,
                                  const std::vector<std::string>& names) {
  if (!has_patterns(listed, names)) return listed;
  std::vector<std::size_t> ordinary(names.size());
  std::iota(ordinary.begin(), ordinary.end(), std::size_t{0});
  std::vector<std::string> all = names;
  const std::unordered_set<std::string_view> known(names.begin(), names.end());
  for (const std::string& item : listed) {
    if (!tables::looks_like_pattern(item) && !known.contains(item)) all.push_back(item);
  }
  std::vector<std::string> columns;
  for (const auto& choice : tables::ColumnFinder(all, ordinary, {}, "").choose({listed})) {
    columns.push_back(all[choice.column]);
  }
  return columns;
}

std::vector<std::string> step_columns(const std::vector<std::string>& listed,
                                      const std::vector<std::string>& names) {
  try {
    return expanded(listed, names);
  } catch (const BadInput&) {
    return listed;
  }
}

}  // namespace leaklab::host
