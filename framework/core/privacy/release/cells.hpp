// The cells of a released file. An untouched column is copied, and a changed one keeps its kind.
#pragma once

#include <leaklab/data.hpp>

#include <optional>

namespace leaklab::host {

// What a changed column's values stood for in the table.
struct ColumnKind {
  enum class Is : std::uint8_t { other, whole, moment, time_of_day };
  Is is = Is::other;
  bool whole_days = false;
  Data::Column shape{};  // the table's own column, with no rows
  std::string gap{};     // how a text file spells one
};

// `gaps` are by row. With `as_text` the column is as a CSV file has it; otherwise it is typed.
Data::Column changed_cells(const ColumnView& column, const std::vector<bool>& gaps,
                           std::optional<int> exponent, const ColumnKind& kind, bool as_text);

// Cells of any type, as a CSV file has them.
Data::Column as_texts(Data::Column cells);

// The cells of a text file as numbers or dates, if that loses nothing. `values` are what the reader
// made of them.
Data::Column as_typed(Data::Column cells, const ColumnView& values, const std::vector<bool>& gaps,
                      bool is_time);

// Of columns of text.
std::string csv_file(const std::vector<Data::Column>& cells);

}  // namespace leaklab::host
