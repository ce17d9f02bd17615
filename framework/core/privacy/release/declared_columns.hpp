// The data columns as a spec declares them, so that no type or category comes from the rows.
#pragma once

#include <leaklab/frame.hpp>

#include "spec/spec.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::host {

struct DeclaredColumn {
  std::string name;
  ColumnType type = ColumnType::continuous;
  bool declared = false;                  // the mechanism has "bounds" or "categories" for it
  double fill = 0;                        // stands for a cell that is no number
  std::vector<std::string> categories{};  // any other cell gets one more level
  bool is_time = false;
  bool within_a_day = false;  // by its bounds, as a time of day is
};

// The columns that a mechanism's settings speak of.
std::vector<std::string> columns_named_by(const Entry& mechanism);

// Whether a step works on what an earlier one gave, and how a statement says so.
bool steps_share_columns(const Entry& mechanism);
inline constexpr auto shared_columns_reason =
    R"(the steps do not each have "columns" of their own)";

// The reason to give for a column that is not `declared`.
std::string why_undeclared(const std::string& column, const Entry& mechanism);

// By the mechanism's "bounds" and "categories" and the source's "types"; else a column is numeric.
std::vector<DeclaredColumn> declare_columns(const std::vector<std::string>& names,
                                            const Entry& source, const Entry& mechanism);

// Made-up rows of these columns, on which to prepare a mechanism.
Frame stand_in_rows(const std::vector<DeclaredColumn>& columns);

// One row for each of the stream's, whatever it holds. `selected` are its columns for these.
Frame read_declared(tables::RowStream& rows, const std::vector<std::size_t>& selected,
                    const std::vector<DeclaredColumn>& columns);

// What `read_declared` makes of cells that do not fit, in words.
std::vector<std::string> reading_rules(const std::vector<DeclaredColumn>& columns);

}  // namespace leaklab::host
