// The one reader of tables: in memory, or delimited text, .npy and HDF5 from a path, gzip or stdin.
#pragma once

#include <leaklab/context.hpp>
#include <leaklab/data.hpp>
#include <leaklab/frame.hpp>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tables/format.hpp"

namespace leaklab::tables {

// `keep` makes missing a category, named "?", and still drops a row that misses a number.
// `outcome` drops no row: a number may be NaN or infinite, and a row may have no filled cell.
enum class Missing : std::uint8_t { drop, keep, outcome };

struct TableOptions {
  // Those to load, in any letter case; they come back in this order and spelling. None: all.
  std::vector<std::string> columns{};
  bool others = false;    // also load all other columns, after those
  bool distinct = false;  // refuse a column that is named twice, however it is spelled
  // continuous, integer, categorical or time (days since 1970), by column; others are detected.
  std::map<std::string, std::string> types{};
  Missing missing = Missing::drop;
  Format format{};
  std::optional<std::size_t> memory_limit{};  // in bytes; by default half of what is at hand
};

// From a table with any of those members and the format keys. Throws BadInput.
TableOptions table_options_from(const Value& settings);

// Values are finite but for `Missing::outcome`, and levels are sorted. Throws BadInput.
Frame read_table(const Data& data, const TableOptions& options, Context& context);

// The table that the host lends as the service "leaklab.table:PATH", or else the file.
Data data_named(const std::string& path, const leaklab_host& host);

// The reader as the host lends it to plugins: LEAKLAB_SERVICE_TABLE_READER.
const leaklab_table_reader* reader_service();

}  // namespace leaklab::tables
