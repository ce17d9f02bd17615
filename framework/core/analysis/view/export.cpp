#include "view/export.hpp"

#include <ostream>
#include <utility>

#include "store/evidence_columns.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

struct Spelling {
  std::string (*text)(std::string_view);
  std::string (*number)(double);
};

// Those that follow the fixed ones.
struct LaterColumns {
  explicit LaterColumns(const CellList& cells)
      : parameters(parameter_columns(cells)), evidence(evidence_columns(any_tuned(cells))) {}

  std::vector<ParameterColumn> parameters;
  std::vector<EvidenceColumn> evidence;
};

std::vector<std::string> column_names(const LaterColumns& later, const Spelling& spell) {
  std::vector<std::string> names;
  for (const char* name :
       {"cell", "source", "mechanism", "method", "samples", "repeat", "metric", "value", "low",
        "high", "interval", "truth", "unit", "seconds", "status", "message"}) {
    names.push_back(spell.text(name));
  }
  for (const ParameterColumn& column : later.parameters) names.push_back(spell.text(column.name));
  for (const EvidenceColumn& column : later.evidence) names.push_back(spell.text(column.name));
  return names;
}

std::vector<std::string> values_of(const CellResult& cell, const Row& row,
                                   const LaterColumns& later, const Spelling& spell) {
  const auto optional = [&](std::string_view text) {
    return text.empty() ? spell.number(unknown) : spell.text(text);
  };
  std::vector<std::string> values{spell.text(cell.id),
                                  spell.text(cell.source->label),
                                  spell.text(cell.mechanism->label),
                                  spell.text(cell.method->label),
                                  std::to_string(cell.samples),
                                  std::to_string(cell.repeat),
                                  spell.text(row.name),
                                  spell.number(row.value),
                                  spell.number(row.low),
                                  spell.number(row.high),
                                  optional(interval_name(row.interval)),
                                  spell.number(row.truth),
                                  spell.text(row.unit),
                                  spell.number(row.seconds),
                                  spell.text(status_name(row.status)),
                                  spell.text(row.message)};
  for (const ParameterColumn& column : later.parameters) {
    const std::string& text = column.of(cell);
    values.push_back(column.numeric ? spell.number(as_number(text).value_or(unknown))
                                    : optional(text));
  }
  for (const EvidenceColumn& column : later.evidence) {
    const auto* real = std::get_if<Access<double>>(&column.access);
    values.push_back(
        real != nullptr
            ? spell.number(real->get(cell, row))
            : optional(std::get<Access<std::string_view>>(column.access).get(cell, row)));
  }
  return values;
}

}  // namespace

void export_csv(const CellList& cells, std::ostream& out) {
  const Spelling spell{&csv_text, &exact_text};
  const LaterColumns later(cells);
  const auto write = [&](const std::vector<std::string>& values) {
    std::string line;
    for (const std::string& value : values) line += value + ',';
    line.back() = '\n';
    out << line;
  };
  write(column_names(later, spell));
  for (const CellResult* cell : cells) {
    for (const Row& row : cell->rows) write(values_of(*cell, row, later, spell));
  }
}

void export_json(const CellList& cells, std::ostream& out) {
  const Spelling spell{&json_text, &json_number};
  const LaterColumns later(cells);
  const auto names = column_names(later, spell);
  const char* separator = "\n";
  out << '[';
  for (const CellResult* cell : cells) {
    for (const Row& row : cell->rows) {
      const auto values = values_of(*cell, row, later, spell);
      std::string line = std::exchange(separator, ",\n");
      for (std::size_t i = 0; i < names.size(); ++i) {
        line += (i == 0 ? "{" : ", ") + names[i] + ": " + values[i];
      }
      out << line << '}';
    }
  }
  out << "\n]\n";
}

}  // namespace leaklab::host
