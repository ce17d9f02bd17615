// The parts of a report that are text: its tables, and the messages of its cells.
#include <fmt/format.h>
#include <leaklab/render.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "report/parts.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_table_rows = 200;
constexpr std::size_t most_named_cells = 50;

// The table keeps the metric's own name in its rows, since CSV and JSON are written from them.
void reword_metrics(Table& table) {
  for (std::size_t column = 0; column < table.key_columns; ++column) {
    if (table.header.at(column) != "metric") continue;
    for (auto& row : table.rows) {
      if (row[column].text == "leakage") row[column].text = "mutual information";
    }
  }
}

}  // namespace

Json tables_json(const Comparison& comparison) {
  Json list = Json::array();
  for (Table& table : shown_tables(comparison, most_table_rows)) {
    if (table.rows.empty()) continue;
    if (table.without_mechanism) reword_metrics(table);
    std::vector<std::vector<std::string>> rows;
    for (const auto& row : table.rows) {
      std::ranges::transform(row, std::back_inserter(rows.emplace_back()), &Table::Item::text);
    }
    list.push_back({{"title", table.title},
                    {"header", table.header},
                    {"keyColumns", table.key_columns},
                    {"rows", rows},
                    {"notes", table.notes}});
  }
  return list;
}

Json troubles_json(const std::vector<Summary>& summaries) {
  struct Trouble {
    std::set<const CellResult*> cells;
    Json named = Json::array();
  };
  std::map<std::array<std::string, 4>, Trouble> troubles;
  for (const Summary& summary : summaries) {
    for (const auto& [cell, row] : summary.repeats) {
      const bool ok = row->status == Status::ok;
      if (ok && warnings_of(*row).empty()) continue;
      const std::string status = ok ? "warned" : status_name(row->status);
      Trouble& trouble = troubles[{status, cell->method->label, row->message, cell->file}];
      if (!trouble.cells.insert(cell).second || trouble.named.size() == most_named_cells) continue;
      const std::string mechanism = is_identity(*cell->mechanism) ? "" : ", " + summary.mechanism;
      trouble.named.push_back(Json::array(
          {cell->id, fmt::format("{}, n={}{}, {}, repeat {}", summary.source, summary.samples,
                                 mechanism, summary.method, cell->repeat)}));
    }
  }
  Json list = Json::array();
  for (const auto& [key, trouble] : troubles) {
    const auto& [status, method, message, file] = key;
    list.push_back({{"status", status},
                    {"method", method},
                    {"message", message},
                    {"file", file},
                    {"count", trouble.cells.size()},
                    {"cells", trouble.named}});
  }
  return list;
}

}  // namespace leaklab::host
