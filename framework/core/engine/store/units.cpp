#include <algorithm>
#include <map>
#include <numbers>

#include "store/side_by_side.hpp"

namespace leaklab::host {
namespace {

bool is_unit_of_information(const std::string& unit) { return unit == "nats" || unit == "bits"; }

std::string unit_of(const CellResult& cell) {
  const auto row = std::ranges::find_if(cell.rows, &is_unit_of_information, &Row::unit);
  return row == cell.rows.end() ? "" : row->unit;
}

// A step's own budget has its number before it, as in "1.max_leakage".
std::shared_ptr<const Setup> with_budgets_scaled(const Setup& mechanism, double factor) {
  auto scaled = std::make_shared<Setup>(mechanism);
  for (auto& [key, value] : scaled->parameters) {
    const auto number = as_number(value);
    if (number && (key == "max_leakage" || key.ends_with(".max_leakage"))) {
      value = exact_text(*number * factor);
    }
  }
  return scaled;
}

}  // namespace

std::string information_unit(const Results& results) {
  for (const CellResult& cell : results.cells) {
    if (std::string unit = unit_of(cell); !unit.empty()) return unit;
  }
  const std::string& stated = field(results.provenance, "unit");
  return is_unit_of_information(stated) ? stated : "";
}

bool convert_unit(Results& results, const std::string& unit) {
  const std::string first_unit = information_unit(results);
  if (first_unit.empty() || unit.empty()) return false;
  const double factor = unit == "nats" ? std::numbers::ln2 : std::numbers::log2e;
  std::map<std::shared_ptr<const Setup>, std::shared_ptr<const Setup>> mechanisms;
  for (CellResult& cell : results.cells) {
    // Version 1 could merge both units into one file.
    std::string old_unit = unit_of(cell);
    if (old_unit.empty()) old_unit = first_unit;
    if (old_unit == unit) continue;
    for (Row& row : cell.rows) {
      if (row.unit != old_unit) continue;
      for (double* number : {&row.value, &row.low, &row.high, &row.truth}) *number *= factor;
      row.unit = unit;
    }
    if (auto& tuned = cell.tuned) scale_leakage(*tuned, factor);
    auto& converted = mechanisms[cell.mechanism];
    if (!converted) converted = with_budgets_scaled(*cell.mechanism, factor);
    cell.mechanism = converted;
  }
  return !mechanisms.empty();
}

}  // namespace leaklab::host
