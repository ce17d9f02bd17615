#include <leaklab/render.hpp>

#include <ostream>
#include <variant>

#include "formats/json.hpp"
#include "results/evidence_columns.hpp"

namespace leaklab {
namespace {

using namespace host;

// A number, or a text; `unknown` stands for nothing.
using Field = std::variant<double, std::string>;

class TidyTable {
 public:
  explicit TidyTable(const CellList& cells)
      : parameters_(parameter_columns(cells)), evidence_(evidence_columns(any_tuned(cells))) {
    for (const ParameterColumn& column : parameters_) names_.push_back(column.name);
    for (const EvidenceColumn& column : evidence_) names_.push_back(column.name);
  }

  const std::vector<std::string>& names() const { return names_; }

  std::vector<Field> fields(const CellResult& cell, const Row& row) const {
    const auto optional = [](std::string_view text) {
      return text.empty() ? Field(unknown) : Field(std::string(text));
    };
    std::vector<Field> fields{cell.id,
                              cell.source->label,
                              cell.mechanism->label,
                              cell.method->label,
                              static_cast<double>(cell.samples),
                              static_cast<double>(cell.repeat),
                              row.name,
                              row.value,
                              row.low,
                              row.high,
                              optional(interval_name(row.interval)),
                              row.truth,
                              row.unit,
                              row.seconds,
                              status_name(row.status),
                              row.message};
    for (const ParameterColumn& column : parameters_) {
      const std::string& text = column.of(cell);
      fields.push_back(column.numeric ? as_number(text).value_or(unknown) : optional(text));
    }
    for (const EvidenceColumn& column : evidence_) {
      const auto* real = std::get_if<Access<double>>(&column.access);
      fields.push_back(
          real != nullptr
              ? real->get(cell, row)
              : optional(std::get<Access<std::string_view>>(column.access).get(cell, row)));
    }
    return fields;
  }

 private:
  std::vector<std::string> names_{"cell",   "source",  "mechanism", "method", "samples",  "repeat",
                                  "metric", "value",   "low",       "high",   "interval", "truth",
                                  "unit",   "seconds", "status",    "message"};
  std::vector<ParameterColumn> parameters_;
  std::vector<EvidenceColumn> evidence_;
};

}  // namespace

void export_csv(const Results& results, std::ostream& out) {
  const TidyTable table(pointers_to(results.cells));
  const auto write = [&](const std::vector<Field>& fields) {
    std::string line;
    for (const Field& one : fields) {
      const auto* text = std::get_if<std::string>(&one);
      line += (text != nullptr ? csv_text(*text) : exact_text(std::get<double>(one))) + ',';
    }
    line.back() = '\n';
    out << line;
  };
  write({table.names().begin(), table.names().end()});
  for (const CellResult& cell : results.cells) {
    for (const Row& row : cell.rows) write(table.fields(cell, row));
  }
}

void export_json(const Results& results, std::ostream& out) {
  const TidyTable table(pointers_to(results.cells));
  Json record;
  for (const std::string& name : table.names()) record[name] = nullptr;
  const char* separator = "\n";
  out << '[';
  for (const CellResult& cell : results.cells) {
    for (const Row& row : cell.rows) {
      auto member = record.begin();
      for (const Field& one : table.fields(cell, row)) {
        const auto* text = std::get_if<std::string>(&one);
        *member++ = text != nullptr ? Json(*text) : json_number(std::get<double>(one));
      }
      out << std::exchange(separator, ",\n") << json_line(record);
    }
  }
  out << "\n]\n";
}

}  // namespace leaklab
