#include "results/results.hpp"

#include <algorithm>
#include <utility>

namespace leaklab::host {

const std::string& field(const Fields& fields, std::string_view key) {
  static const std::string absent;
  const auto found = std::ranges::find(fields, key, &Fields::value_type::first);
  return found == fields.end() ? absent : found->second;
}

void add_evidence(Row& row, Subject subject, double confidence) {
  if (row.status != Status::ok) {
    row.evidence = {};
    return;
  }
  if (row.name == "utility" || row.name.starts_with("utility.")) subject = {"", subject.table};
  row.evidence = completed(row.evidence, row.interval, row.high, subject, confidence);
}

std::vector<ParameterColumn> parameter_columns(const CellList& cells) {
  std::vector<ParameterColumn> columns;
  for (const auto& [name, owner] : owners) {
    const std::string prefix = name + std::string(".");
    const auto first = static_cast<std::ptrdiff_t>(columns.size());
    const Setup* last = nullptr;
    for (const CellResult* cell : cells) {
      const Setup* setup = (cell->*owner).get();
      if (std::exchange(last, setup) == setup) continue;
      for (const auto& [key, value] : setup->parameters) {
        auto column =
            std::ranges::find(columns.begin() + first, columns.end(), key, &ParameterColumn::key);
        if (column == columns.end()) column = columns.insert(column, {prefix + key, key, owner});
        column->numeric = column->numeric && as_number(value).has_value();
      }
    }
  }
  return columns;
}

}  // namespace leaklab::host

bool leaklab::CellResult::failed() const {
  return std::ranges::any_of(rows, [](const Row& row) { return row.status == Status::failed; });
}
