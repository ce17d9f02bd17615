#include "tables/header.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <map>

#include "tables/format.hpp"
#include "tables/messages.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::tables {
namespace {

[[noreturn]] void refuse_twins(const Header& header, std::size_t first, std::size_t second) {
  throw BadInput(fmt::format("{}: columns {} and {} are both named {}; rename one", header.where,
                             first + 1, second + 1, shown(header.names[first])));
}

template <class Matches>
std::optional<std::size_t> only_match(const Header& header, const Matches& matches) {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < header.names.size(); ++i) {
    if (!matches(header.names[i])) continue;
    if (found) refuse_twins(header, *found, i);
    found = i;
  }
  return found;
}

}  // namespace

std::string name_of(std::string_view cell) {
  std::string name = tidy(cell);
  std::ranges::replace(name, '\n', ' ');
  return name;
}

void Header::add(const std::string& name) {
  need(names.size() < max_columns, "{}: it has more than the limit of {} columns", where,
       max_columns);
  ordinary.push_back(names.size());
  names.push_back(name.empty() ? std::to_string(names.size() + 1) : name);
}

std::size_t Header::find(const std::string& name) const {
  const std::string exact = tidy(name);
  const std::string loose = folded(name);
  auto found = only_match(*this, [&](const std::string& own) { return own == exact; });
  if (!found) found = only_match(*this, [&](const auto& own) { return folded(own) == loose; });
  if (found) return *found;
  throw BadInput(fmt::format("{}: there is no column {}; the nearest is {}, of {}{}", where,
                             shown(name), shown(host::nearest(exact, names).value_or("")),
                             listed(names), advice));
}

std::vector<Header::Choice> Header::choose(
    const std::vector<std::vector<std::string>>& roles) const {
  std::vector<Choice> chosen;
  for (std::size_t role = 0; role < roles.size(); ++role) {
    for (const std::string& name : roles[role]) chosen.push_back({find(name), name, role});
  }
  return chosen;
}

void Header::require_distinct_names() const {
  std::map<std::string_view, std::size_t> seen;
  for (const std::size_t column : ordinary) {
    const auto [first, is_new] = seen.emplace(names[column], column);
    if (!is_new) refuse_twins(*this, first->second, column);
  }
}

}  // namespace leaklab::tables
