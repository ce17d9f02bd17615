#include "text/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

namespace leaklab::host {
namespace {

std::size_t edit_distance(const std::string& left, const std::string& right) {
  const auto lower = [](unsigned char letter) { return std::tolower(letter); };
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : left) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (lower(letter) == lower(right[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string> nearest(const std::string& typed,
                                   const std::vector<std::string>& names) {
  std::optional<std::string> best;
  double least = 0;
  for (const std::string& name : names) {
    // As a share of the longer name, or short names would win by having little to change.
    const double distance = static_cast<double>(edit_distance(typed, name)) /
                            static_cast<double>(std::max(typed.size(), name.size()) + 1);
    if (best && distance >= least) continue;
    best = name;
    least = distance;
  }
  return best;
}

std::string nearest_of(const std::string& typed, const std::vector<std::string>& names) {
  constexpr std::size_t most_listed = 50;
  const auto best = nearest(typed, names);
  if (!best) return "there are none";
  if (names.size() == 1) return "the only one is \"" + *best + "\"";
  std::vector<std::string> listed = names;
  if (listed.size() > most_listed) {
    listed.resize(most_listed);
    listed.emplace_back("...");
  }
  return "the nearest is \"" + *best + "\", of " + joined(listed);
}

std::string joined(const std::vector<std::string>& parts, const std::string& separator) {
  std::string text;
  for (std::size_t i = 0; i < parts.size(); ++i) text += (i == 0 ? "" : separator) + parts[i];
  return text;
}

std::vector<std::string> without_repeats(std::vector<std::string> names) {
  std::set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) { return !seen.insert(name).second; });
  return names;
}

std::string first_few(std::vector<std::string> parts, std::size_t most,
                      const std::string& separator) {
  if (parts.size() <= most) return joined(parts, separator);
  const std::size_t others = parts.size() - most;
  parts.resize(most);
  return fmt::format("{} and {} more", joined(parts, separator), others);
}

}  // namespace leaklab::host
