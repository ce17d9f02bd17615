#include <algorithm>
#include <cmath>

#include "text/nearest.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

std::string trimmed(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(' ') - first + 1));
}

std::string canonical(const std::string& name) { return name == "estimator" ? "method" : name; }

// Nothing if the name is one of `fixed`.
std::optional<ParameterColumn> parameter_named(const std::string& name,
                                               std::vector<std::string> fixed,
                                               const CellList& cells) {
  if (std::ranges::count(fixed, name) > 0) return std::nullopt;
  const std::size_t dot = std::min(name.find('.'), name.size());
  const std::string wanted = canonical(name.substr(0, dot)) + name.substr(dot);
  for (const ParameterColumn& column : parameter_columns(cells)) {
    if (column.name == wanted) return column;
    fixed.push_back(column.name);
  }
  throw BadInput("there is no column \"" + name + "\" to choose by; there are " + joined(fixed));
}

// A sweep's 0.5 may be stored as 0.49999999999999994.
bool nearly_equal(double left, double right) {
  return std::abs(left - right) <= 1e-9 * std::abs(right);
}

bool same_value(const std::string& left, const std::string& right) {
  const auto one = as_number(left);
  const auto other = as_number(right);
  return one && other ? nearly_equal(*one, *other) : left == right;
}

class Condition {
 public:
  Condition(const std::string& text, const CellList& cells) {
    const std::size_t start = std::min(text.find_first_of("=!<>"), text.size());
    relation_ = text.substr(start, start + 1 < text.size() && text[start + 1] == '=' ? 2 : 1);
    column_ = canonical(trimmed(text.substr(0, start)));
    need(!column_.empty() && !relation_.empty() && relation_ != "!",
         "a condition is a column, one of = != < <= > >=, and a value; not \"" + text + "\"");
    parameter_ = parameter_named(
        column_, {"source", "samples", "mechanism", "method", "repeat", "metric", "status"}, cells);
    const std::string value = trimmed(text.substr(start + relation_.size()));
    limit_ = as_number(value).value_or(unknown);
    need(!is_ordering() || !std::isnan(limit_),
         "\"" + text + "\" needs a number after " + relation_);
    values_.push_back(value);  // a label may have a comma of its own
    for (std::size_t from = 0; from < value.size();) {
      const std::size_t comma = std::min(value.find(',', from), value.size());
      values_.push_back(trimmed(value.substr(from, comma - from)));
      from = comma + 1;
    }
  }

  bool holds(const CellResult& cell, const Row& row) const {
    const std::string found = value_of(cell, row);
    if (!is_ordering()) {
      const auto matches = [&](const std::string& value) { return same_value(found, value); };
      return std::ranges::any_of(values_, matches) != (relation_ == "!=");
    }
    const double number = as_number(found).value_or(unknown);
    if (nearly_equal(number, limit_)) return relation_.ends_with('=');
    return relation_.starts_with('<') ? number < limit_ : number > limit_;
  }

 private:
  bool is_ordering() const { return relation_.starts_with('<') || relation_.starts_with('>'); }

  std::string value_of(const CellResult& cell, const Row& row) const {
    if (parameter_) return parameter_->of(cell);
    if (column_ == "source") return cell.source->label;
    if (column_ == "mechanism") return cell.mechanism->label;
    if (column_ == "method") return cell.method->label;
    if (column_ == "samples") return std::to_string(cell.samples);
    if (column_ == "repeat") return std::to_string(cell.repeat);
    return column_ == "metric" ? row.name : status_name(row.status);
  }

  std::string column_;
  std::optional<ParameterColumn> parameter_;
  std::string relation_;
  std::vector<std::string> values_;
  double limit_ = unknown;
};

}  // namespace

void keep_where(std::vector<CellResult>& cells, const std::vector<std::string>& conditions) {
  if (conditions.empty()) return;
  std::vector<Condition> parsed;
  parsed.reserve(conditions.size());
  for (const std::string& text : conditions) parsed.emplace_back(text, pointers_to(cells));
  for (CellResult& cell : cells) {
    std::erase_if(cell.rows, [&](const Row& row) {
      return !std::ranges::all_of(parsed,
                                  [&](const Condition& one) { return one.holds(cell, row); });
    });
  }
  std::erase_if(cells, [](const CellResult& cell) { return cell.rows.empty(); });
}

GroupColumn::GroupColumn(const std::string& name, const CellList& cells)
    : name_(canonical(name)),
      parameter_(parameter_named(name_, {"source", "samples", "mechanism", "method"}, cells)) {}

std::string GroupColumn::of(const Summary& summary) const {
  if (parameter_) {
    const std::string& first = parameter_->of(summary.first_cell());
    const auto agrees = [&](const auto& repeat) { return parameter_->of(*repeat.first) == first; };
    return std::ranges::all_of(summary.repeats, agrees) ? first : "tuned";
  }
  if (name_ == "samples") return std::to_string(summary.samples);
  return name_ == "source" ? summary.source
                           : (name_ == "mechanism" ? summary.mechanism : summary.method);
}

}  // namespace leaklab::host
