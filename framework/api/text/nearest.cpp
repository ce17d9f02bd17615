#include "text/nearest.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>

namespace leaklab::host {
namespace {

// In lower case, and without the dashes that all flags share.
std::string plain(const std::string& name) {
  std::string text = name.substr(name.starts_with("--") ? 2 : 0);
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

// A swap of two neighbours is one edit.
std::size_t edit_distance(const std::string& left, const std::string& right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= left.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = above[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// The start of the longer, as with an abbreviation, or of a word in it.
bool is_part(const std::string& shorter, const std::string& longer) {
  const std::size_t at = shorter.size() < 3 ? std::string::npos : longer.find(shorter);
  if (at == std::string::npos) return false;
  return at == 0 || std::isalnum(static_cast<unsigned char>(longer[at - 1])) == 0;
}

}  // namespace

std::optional<std::string> nearest(const std::string& typed,
                                   const std::vector<std::string>& names) {
  const std::string sought = plain(typed);
  std::optional<std::string> best;
  double least = 0;
  for (const std::string& name : names) {
    const std::string own = plain(name);
    const std::size_t edits = edit_distance(sought, own);
    const std::size_t longer = std::max(sought.size(), own.size());
    if (3 * edits > longer && !is_part(sought, own) && !is_part(own, sought)) continue;
    // As a share of the longer name, or short names would win by having little to change.
    const double distance = static_cast<double>(edits) / static_cast<double>(longer + 1);
    if (best && distance >= least) continue;
    best = name;
    least = distance;
  }
  return best;
}

std::string nearest_of(const std::string& typed, const std::vector<std::string>& names) {
  constexpr std::size_t most_listed = 50;
  if (names.empty()) return "there are none";
  if (names.size() == 1) return "the only one is \"" + names.front() + "\"";
  std::vector<std::string> listed = names;
  if (listed.size() > most_listed) {
    listed.resize(most_listed);
    listed.emplace_back("...");
  }
  const auto best = nearest(typed, names);
  return (best ? "the nearest is \"" + *best + "\", of " : "the choices are ") + joined(listed);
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
