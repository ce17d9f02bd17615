// What a private query would do and cost.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <array>
#include <ostream>

#include "formats/json.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;

using ErrorScale = QueryPreview::Error::Scale;

constexpr std::array scale_names{"value", "value_by_n", "ranks"};

// Three significant digits, or all of a whole part.
std::string error_text(double size, ErrorScale scale) {
  const bool plain = size >= 100 && size < 1e15;
  std::string number = plain ? fmt::format("{:.0f}", size) : fmt::format("{:.3g}", size);
  if (scale == ErrorScale::value) return number;
  return number + (scale == ErrorScale::ranks ? " ranks" : " / n");
}

Table table_of_reading(const QueryPreview::Reading& reading) {
  Table table{reading.data + ": " + reading.format, {"column", "position"}, 1};
  if (!reading.encoding.empty()) table.title += ", encoding " + reading.encoding;
  if (!reading.delimiter.empty()) table.title += ", delimiter " + reading.delimiter;
  if (reading.header_line) table.title += fmt::format(", header on line {}", *reading.header_line);
  for (const QueryPreview::Column& column : reading.columns) {
    table.rows.push_back({column.name, std::to_string(column.position)});
  }
  table.notes = reading.notes;
  return table;
}

Table table_of_errors(const QueryPreview::Item& statistic) {
  Table table{(statistic.name.empty() ? "" : statistic.name + ": ") + statistic.question,
              {"answer", "expected error", "95% within"},
              1};
  for (const QueryPreview::Error& error : statistic.errors) {
    table.rows.push_back({error.label, error_text(error.expected, error.scale),
                          error_text(error.within, error.scale)});
  }
  const std::size_t groups = statistic.answers / statistic.errors.size();
  table.notes.push_back(
      "At epsilon " + statistic.epsilon.text() +
      (groups > 1 ? fmt::format(", and alike in each of {} groups.", groups) : "."));
  const QueryPreview::Error& first = statistic.errors.front();
  if (first.scale == ErrorScale::value_by_n) {
    table.notes.push_back(fmt::format(
        "n is the number of rows in the answer: expect {} at 1,000 rows, and {} at 100,000.",
        error_text(first.expected / 1e3, ErrorScale::value),
        error_text(first.expected / 1e5, ErrorScale::value)));
  } else if (first.scale == ErrorScale::ranks) {
    table.notes.emplace_back("A rank is one row between the answer and the true quantile.");
  }
  if (first.scale != ErrorScale::value) {
    table.notes.emplace_back(
        "The expected error is for many values, spread evenly between the bounds; 95% is for any "
        "spread.");
  }
  table.notes.insert(table.notes.end(), statistic.notes.begin(), statistic.notes.end());
  return table;
}

std::string cost_of(const QueryPreview& preview) {
  const std::string start = "A dry run: no row was read, and nothing was charged. The query ";
  const std::string cost = "epsilon " + preview.epsilon.text();
  if (!preview.available) return start + "would spend " + cost + "; no ‹ledger› keeps the total.";
  if (!preview.fits()) {
    return start + "would be refused: it needs " + cost + ", and the ledger has " +
           preview.available->text() + " left.";
  }
  return start + "fits the ledger: it would spend " + cost + ", and leave " +
         (*preview.available - preview.epsilon).text() + ".";
}

Json json_of_reading(const QueryPreview::Reading& reading) {
  Json all{{"data", reading.data},
           {"format", reading.format},
           {"encoding", json_name(reading.encoding)},
           {"delimiter", json_name(reading.delimiter)},
           {"header_line", reading.header_line ? Json(*reading.header_line) : Json()},
           {"columns", Json::array()},
           {"notes", reading.notes}};
  for (const QueryPreview::Column& column : reading.columns) {
    all["columns"].push_back({{"name", column.name}, {"position", column.position}});
  }
  return all;
}

}  // namespace

void print_text(const QueryPreview& preview, std::ostream& out) {
  std::vector<Table> tables{table_of_reading(preview.reading)};
  for (const auto& statistic : preview.statistics) tables.push_back(table_of_errors(statistic));
  tables.push_back({cost_of(preview)});
  print_tables(tables, out);
}

void print_json(const QueryPreview& preview, std::ostream& out) {
  Json all{{"epsilon", preview.epsilon.text()},
           {"available", preview.available ? Json(preview.available->text()) : Json()},
           {"fits", preview.fits()},
           {"reading", json_of_reading(preview.reading)},
           {"statistics", Json::array()}};
  for (const QueryPreview::Item& statistic : preview.statistics) {
    Json errors = Json::array();
    for (const QueryPreview::Error& error : statistic.errors) {
      errors.push_back({{"label", error.label},
                        {"scale", scale_names.at(static_cast<std::size_t>(error.scale))},
                        {"expected", json_number(error.expected)},
                        {"within", json_number(error.within)}});
    }
    all["statistics"].push_back({{"name", json_name(statistic.name)},
                                 {"question", statistic.question},
                                 {"epsilon", statistic.epsilon.text()},
                                 {"answers", statistic.answers},
                                 {"errors", errors},
                                 {"notes", statistic.notes}});
  }
  out << json_line(all, {"epsilon", "available"}) << '\n';
}

}  // namespace leaklab
