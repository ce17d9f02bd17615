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

// Its errors say where the header is.
template <class Search>
auto searching(const Header& header, const Search& search) {
  try {
    return search(ColumnFinder(header.names, header.ordinary, header.lists, header.advice));
  } catch (const BadInput& error) {
    throw BadInput(header.where + ": " + error.what());
  }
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

std::vector<Header::Choice> Header::choose(
    const std::vector<std::vector<std::string>>& roles) const {
  return searching(*this, [&](const ColumnFinder& finder) { return finder.choose(roles); });
}

std::map<std::size_t, std::string> Header::assign(
    const std::map<std::string, std::string>& values) const {
  if (values.empty()) return {};
  return searching(*this, [&](const ColumnFinder& finder) { return finder.assign(values); });
}

void Header::require_distinct_names() const {
  std::map<std::string_view, std::size_t> seen;
  for (const std::size_t column : ordinary) {
    const auto [first, is_new] = seen.emplace(names[column], column);
    if (is_new) continue;
    throw BadInput(fmt::format("{}: columns {} and {} are both named {}; rename one", where,
                               first->second + 1, column + 1, shown(names[column])));
  }
}

}  // namespace leaklab::tables
