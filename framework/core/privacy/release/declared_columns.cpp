#include "release/declared_columns.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "tables/collector.hpp"
#include "tables/patterns.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

// A later step that shares a column with these works on noised values, not on the table.
std::span<const Use> steps_on_the_table(const Entry& mechanism) {
  std::set<std::string> taken;
  std::size_t count = 0;
  for (const Use& step : mechanism.steps) {
    const auto fresh = [&](const std::string& name) { return taken.insert(name).second; };
    const bool own_columns = std::ranges::all_of(step.columns, fresh) && !step.columns.empty();
    if (own_columns || count == 0) ++count;
    if (!own_columns) break;
  }
  return std::span(mechanism.steps).first(count);
}

// The members of a table under `key`, in the order of the spec.
Settings members_of(std::span<const Use> steps, const char* key) {
  Settings members;
  for (const Use& step : steps) {
    const Value* table = step.settings.find(key);
    for (std::size_t i = 0; table != nullptr && i < table->keys().size(); ++i) {
      members.emplace_back(table->keys()[i], table->items()[i]);
    }
  }
  return members;
}

std::map<std::string, Value> indexed(const Settings& members) {
  return {members.begin(), members.end()};
}

// By position. The source's "types" may speak of other columns too.
std::map<std::size_t, std::string> types_of(const std::vector<std::string>& names,
                                            const Entry& source) {
  const tables::ColumnFinder finder(names);
  std::map<std::string, std::string> of_these;
  for (const auto& [item, type] : members_of(source.steps, "types")) {
    try {
      finder.choose({{item}});
      of_these[item] = type.text();
    } catch (const BadInput&) {
      continue;
    }
  }
  return finder.assign(of_these);
}

std::vector<std::string> levels_of(const DeclaredColumn& column) {
  if (column.type != ColumnType::categorical) return {};
  std::vector<std::string> levels = column.categories;
  std::string other = "(other)";
  while (std::ranges::count(levels, other) > 0) other += '\'';
  levels.push_back(other);
  return levels;
}

double value_in(const tables::Cell& cell, const DeclaredColumn& column, const tables::Keys& keys) {
  if (column.type == ColumnType::categorical) {
    return static_cast<double>(keys.find(cell).value_or(column.categories.size()));
  }
  const double value = cell.number().value_or(column.fill);
  return column.type == ColumnType::integer ? std::round(value) : value;
}

}  // namespace

bool steps_share_columns(const Entry& mechanism) {
  return steps_on_the_table(mechanism).size() < mechanism.steps.size();
}

std::string why_undeclared(const std::string& column, const Entry& mechanism) {
  if (steps_share_columns(mechanism)) return shared_columns_reason;
  const bool none = columns_named_by(mechanism).empty();
  return (none ? "the mechanism" : "column \"" + column + "\"") +
         R"( has no "bounds" or "categories", so what it can release came from the data)";
}

std::vector<std::string> columns_named_by(const Entry& mechanism) {
  const std::span<const Use> steps = steps_on_the_table(mechanism);
  std::vector<std::string> names;
  for (const Use& step : steps) {
    std::ranges::remove_copy_if(step.columns, std::back_inserter(names),
                                &tables::looks_like_pattern);
  }
  for (const char* key : {"bounds", "categories"}) {
    for (const auto& member : members_of(steps, key)) names.push_back(member.first);
  }
  return without_repeats(std::move(names));
}

std::vector<DeclaredColumn> declare_columns(const std::vector<std::string>& names,
                                            const Entry& source, const Entry& mechanism) {
  const auto bounds = indexed(members_of(steps_on_the_table(mechanism), "bounds"));
  const auto categories = indexed(members_of(steps_on_the_table(mechanism), "categories"));
  std::map<std::size_t, std::string> types = types_of(names, source);
  std::vector<DeclaredColumn> columns;
  for (const std::string& name : names) {
    DeclaredColumn column{name};
    const std::string& type = types[columns.size()];
    if (type == "integer") column.type = ColumnType::integer;
    column.is_time = type == "time";
    if (type == "categorical") column.type = ColumnType::categorical;
    if (const auto listed = categories.find(name); listed != categories.end()) {
      column.type = ColumnType::categorical;
      column.declared = true;
      for (const Value& item : listed->second.items()) column.categories.push_back(item.text());
    } else if (const auto ends = bounds.find(name); ends != bounds.end()) {
      column.declared = true;
      const std::vector<Value>& items = ends->second.items();
      if (items.size() == 2) {
        column.fill = std::midpoint(items[0].real(), items[1].real());
        column.within_a_day = items[0].real() >= 0 && items[1].real() <= 1;
      }
    }
    if (column.type == ColumnType::integer) column.fill = std::round(column.fill);
    columns.push_back(std::move(column));
  }
  return columns;
}

Frame stand_in_rows(const std::vector<DeclaredColumn>& columns) {
  Frame frame;
  for (const DeclaredColumn& column : columns) {
    const bool categorical = column.type == ColumnType::categorical;
    const double unfit = categorical ? static_cast<double>(column.categories.size()) : column.fill;
    frame.add(column.name, {unfit, 0}, column.type, levels_of(column));
  }
  return frame;
}

Frame read_declared(tables::RowStream& rows, const std::vector<std::size_t>& selected,
                    const std::vector<DeclaredColumn>& columns) {
  std::vector<tables::Keys> keys;
  keys.reserve(columns.size());
  for (const DeclaredColumn& column : columns) keys.emplace_back(column.categories, rows.format());
  const std::size_t memory = tables::table_memory();
  const std::size_t most_rows = memory / (sizeof(double) * columns.size());
  std::vector<std::vector<double>> values(columns.size());
  for (std::size_t count = 0; rows.next(); ++count) {
    need(count < most_rows,
         "the table has more than {} rows, which need over {} MiB (half the memory at hand); "
         "name fewer columns, or release it in parts",
         most_rows, memory / tables::mebibyte);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      values[i].push_back(value_in(rows[selected[i]], columns[i], keys[i]));
    }
  }
  Frame frame;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    frame.add(columns[i].name, std::move(values[i]), columns[i].type, levels_of(columns[i]));
  }
  return frame;
}

std::vector<std::string> reading_rules(const std::vector<DeclaredColumn>& columns) {
  std::map<double, std::vector<std::string>> by_fill;
  std::vector<std::string> categorical;
  for (const DeclaredColumn& column : columns) {
    (column.type == ColumnType::categorical ? categorical : by_fill[column.fill])
        .push_back(column.name);
  }
  std::vector<std::string> rules;
  rules.reserve(by_fill.size() + 1);
  for (const auto& [fill, names] : by_fill) {
    rules.push_back(
        fmt::format("in {}, a cell that is no number or date counts as {}", joined(names), fill));
  }
  if (!categorical.empty()) {
    rules.push_back("in " + joined(categorical) +
                    R"(, a cell that is none of the "categories" counts as an unlisted answer)");
  }
  return rules;
}

}  // namespace leaklab::host
