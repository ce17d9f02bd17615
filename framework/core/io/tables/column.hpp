// A column on its way from a file to a frame, and the last steps before it gets there.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/data.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace leaklab::tables {

enum class Wanted : std::uint8_t { detect, continuous, integer, categorical, time };

// What a missing cell is called when it is kept as a category.
inline constexpr const char* missing_level = "?";

struct Column {
  std::string name;
  ColumnType type = ColumnType::continuous;
  bool is_time = false;
  std::vector<double> values;       // NaN where missing
  std::vector<std::string> levels;  // sorted
  std::size_t role = 0;             // among `TableOptions::roles`
  Data::Column cells{};             // with `TableOptions::keeps_cells`
  bool of_text_file = false;
};

// Drops the rows with a gap, and the levels that only they had. Throws BadInput if no row is left.
void drop_incomplete_rows(std::vector<Column>& columns, const std::string& label,
                          const Context& context);

// A number such as -999 that recurs far below all others, and may stand for a missing value.
void warn_of_sentinels(const std::vector<Column>& columns, const std::string& label,
                       const Context& context);

// Identifiers, and categories that are spelled in two ways.
void warn_of_oddities(const Column& column, const std::string& label, const Context& context);

}  // namespace leaklab::tables
