#include <leaklab/compare.hpp>

#include <algorithm>

namespace leaklab {
namespace {

std::string constants_text(const Table& table) {
  std::string text;
  for (const auto& [name, value] : table.constants) {
    text += (text.empty() ? ": " : ", ") + name + " " + value;
  }
  return text;
}

}  // namespace

void Table::note(std::string text) {
  if (std::ranges::count(notes, text) == 0) notes.push_back(std::move(text));
}

std::string Table::name() const {
  return title.substr(0, title.size() - constants_text(*this).size());
}

void Table::compact(std::size_t movable) {
  if (rows.empty()) return;
  title = name();
  for (std::size_t i = header.size(); i-- > 0;) {
    const std::string first = rows.front()[i].text;
    const bool constant =
        std::ranges::all_of(rows, [&](const auto& row) { return row[i].text == first; });
    if (!constant || (i >= movable && !first.empty())) continue;
    if (!first.empty()) constants.emplace(constants.begin(), header[i], first);
    const auto offset = static_cast<std::ptrdiff_t>(i);
    header.erase(header.begin() + offset);
    for (auto& row : rows) row.erase(row.begin() + offset);
    if (i < key_columns) --key_columns;
  }
  title += constants_text(*this);
}

}  // namespace leaklab
