// Finds the columns that the user named in a private table, and shows none of its own names.
#pragma once

#include <optional>

#include "tables/header.hpp"
#include "tables/stream_rows.hpp"

namespace leaklab::tables {

struct Selected {
  std::vector<std::size_t> positions;  // of the options' columns, and then of any others
  std::vector<std::string> others;     // the names of those
};

// By the exact name, or else in any letter case, or else an unnamed column by its position. Nothing
// unless each name has exactly one column.
std::optional<Selected> select_named(const std::vector<std::string>& names,
                                     const StreamOptions& options);

// The start of the message for that.
std::string lacks_columns(const std::string& label, const StreamOptions& options);

// Among the columns of an array. Throws BadInput.
Selected select_in_array(const Header& header, const StreamOptions& options);

}  // namespace leaklab::tables
