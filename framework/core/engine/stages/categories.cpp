#include "stages/categories.hpp"

#include <fmt/format.h>

#include <map>

#include "tables/cell.hpp"

namespace leaklab::host {
namespace {

void require_as_spelled(const ColumnView& column, const Value& categories,
                        const tables::Format& format) {
  std::vector<std::string> listed;
  for (const Value& item : categories.items()) {
    if (item.is(Value::Type::text)) listed.push_back(item.text());
  }
  const tables::Keys keys(listed, format);
  for (const std::string& level : column.levels()) {
    const auto found = keys.find(tables::Cell(level, format));
    if (!found || listed[*found] == level) continue;
    throw BadInput(fmt::format(
        R"("categories" lists "{}" for column "{}", which the table spells "{}": list it so)",
        listed[*found], column.name(), level));
  }
}

}  // namespace

void require_categories_as_spelled(const Entry& mechanism, const LoadedSource& source) {
  if (source.population() == nullptr || source.use().name != "table") return;
  std::map<std::string, ColumnView> unchecked;
  for (const ColumnView column : source.population()->data) {
    if (column.categorical()) unchecked.emplace(column.name(), column);
  }
  for (const Use& step : mechanism.steps) {
    const Value* categories = step.settings.find("categories");
    if (categories == nullptr) continue;
    const tables::Format format = tables::format_from(source.use().settings);
    for (std::size_t i = 0; i < categories->keys().size(); ++i) {
      // A later step that lists the column again reads the earlier one's answers.
      if (const auto column = unchecked.extract(categories->keys()[i])) {
        require_as_spelled(column.mapped(), categories->items()[i], format);
      }
    }
  }
}

}  // namespace leaklab::host
