// Asks a user's program for Y. It gets X as a CSV file, and prints a CSV table with one row for
// each row of X. It states no density and no privacy, so its leakage can be estimated but not
// bounded.
#include <leaklab/plugin.hpp>

#include <set>

#include "program/program.hpp"

namespace {

using namespace leaklab;
using Cells = std::vector<std::string>;

// Strict RFC 4180, as columns that start with their name. The host's reader would guess a format
// and drop incomplete rows, and here each row must answer the same row of X.
std::vector<Cells> parse_columns(std::string csv) {
  if (!csv.ends_with('\n')) csv += '\n';
  std::vector<Cells> columns;
  Cells line(1);
  bool quoted = false;
  for (std::size_t i = 0; i < csv.size(); ++i) {
    if (csv[i] == '"') {
      quoted = !quoted;
      if (quoted && i > 0 && csv[i - 1] == '"') line.back() += '"';
    } else if (quoted || (csv[i] != ',' && csv[i] != '\n' && csv[i] != '\r')) {
      line.back() += csv[i];
    } else if (csv[i] == ',') {
      line.emplace_back();
    } else if (csv[i] == '\n') {
      if (columns.empty()) columns.resize(line.size());
      if (line.size() != columns.size()) {
        throw std::runtime_error("row " + std::to_string(columns[0].size()) + " has " +
                                 std::to_string(line.size()) + " cells, and the header " +
                                 std::to_string(columns.size()));
      }
      for (std::size_t k = 0; k < line.size(); ++k) columns[k].push_back(std::move(line[k]));
      line.assign(1, "");
    }
  }
  if (quoted) throw std::runtime_error("a quote is never closed");
  return columns;
}

// Known levels keep their codes, and new ones follow in sorted order.
void add_categories(const std::string& name, const Cells& cells, Cells levels,
                    const FrameBuilder& release) {
  std::map<std::string, std::size_t> codes;
  for (std::size_t code = 0; code < levels.size(); ++code) codes.emplace(levels[code], code);
  for (const std::string& cell : std::set(cells.begin(), cells.end())) {
    if (codes.emplace(cell, levels.size()).second) levels.push_back(cell);
  }
  std::ranges::transform(cells, release.add_categorical(name, cells.size(), levels).begin(),
                         [&](const std::string& cell) { return static_cast<double>(codes[cell]); });
}

void add_column(const std::string& name, const Cells& cells, FrameView data,
                const FrameBuilder& release) {
  if (const auto same = data.find(name); same && data[*same].categorical()) {
    add_categories(name, cells, data[*same].levels(), release);
    return;
  }
  std::vector<double> numbers;
  for (const std::string& cell : cells) {
    const auto number = cell.empty() || cell == "NA" ? unknown : program::parse_number(cell);
    if (!number) {
      add_categories(name, cells, {}, release);
      return;
    }
    numbers.push_back(*number);
  }
  if (!std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); })) {
    throw std::runtime_error("column \"" + name + "\" lacks a value, or holds NaN or infinity");
  }
  const bool whole = std::ranges::all_of(numbers, [](double x) { return x == std::trunc(x); });
  const auto type = whole ? ColumnType::integer : ColumnType::continuous;
  std::ranges::copy(numbers, release.add(name, numbers.size(), type).begin());
}

class Command : public program::Program {
 public:
  static constexpr auto name = "command";
  static constexpr auto summary = "Asks a program of yours, in any language, for the release";

  void apply(FrameView data, const FrameBuilder& release, Context& context) const {
    std::string printed = run(data.names(), data, Categories::as_labels, context);
    try {
      std::set<std::string> names;
      for (Cells& cells : parse_columns(std::move(printed))) {
        if (cells.size() != data.rows() + 1) {
          throw std::runtime_error("it has " + std::to_string(cells.size() - 1) +
                                   " rows below its header, not " + std::to_string(data.rows()));
        }
        const std::string header = cells.front();
        if (header.empty() || !names.insert(header).second) {
          throw std::runtime_error("each column needs a name of its own");
        }
        cells.erase(cells.begin());
        add_column(header, cells, data, release);
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error("in the table that " + title() + " printed, " + error.what());
    }
  }
};

}  // namespace

LEAKLAB_MECHANISM(Command)
