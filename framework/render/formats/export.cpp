#include <leaklab/render.hpp>

#include <ostream>

#include "formats/json.hpp"
#include "results/columns.hpp"

namespace leaklab {
namespace {

using namespace host;

std::string csv_of(std::string_view text) { return csv_text(text); }
std::string csv_of(double number) { return exact_text(number); }
std::string csv_of(std::int64_t count) { return std::to_string(count); }

Json json_in(std::string_view text, bool optional) {
  return optional ? json_name(text) : Json(text);
}
Json json_in(double number, bool /*optional*/) { return json_number(number); }
Json json_in(std::int64_t count, bool /*optional*/) { return count; }

}  // namespace

void export_csv(const Results& results, std::ostream& out) {
  const auto columns = tidy_columns(pointers_to(results.cells));
  const auto write = [&](const auto& text_in) {
    std::string line;
    for (const TidyColumn& column : columns) line += text_in(column) + ',';
    line.back() = '\n';
    out << line;
  };
  write([](const TidyColumn& column) { return csv_text(column.name); });
  for (const CellResult& cell : results.cells) {
    for (const Row& row : cell.rows) {
      write([&](const TidyColumn& column) {
        return std::visit([&](const auto& get) { return csv_of(get(cell, row)); }, column.get);
      });
    }
  }
}

void export_json(const Results& results, std::ostream& out) {
  const auto columns = tidy_columns(pointers_to(results.cells));
  Json record;
  const char* separator = "\n";
  out << '[';
  for (const CellResult& cell : results.cells) {
    for (const Row& row : cell.rows) {
      for (const TidyColumn& column : columns) {
        const auto item = [&](const auto& get) { return json_in(get(cell, row), column.optional); };
        record[column.name] = std::visit(item, column.get);
      }
      out << std::exchange(separator, ",\n") << json_line(record);
    }
  }
  out << "\n]\n";
}

}  // namespace leaklab
