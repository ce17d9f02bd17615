// The one reader of tables: in memory, or of any format from a path, gzip or stdin.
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
// `pass` drops no row: a number that is missing is NaN.
// `outcome` is like it, but a number may be infinite too, and a row may have no filled cell.
enum class Missing : std::uint8_t { drop, keep, pass, outcome };

using ColumnList = std::vector<std::string>;

struct TableOptions {
  // Those to load, in any letter case; they come back in this order and spelling. None: all.
  ColumnList columns{};
  // In place of `columns`, several lists; the others have the role after the last. A pattern leaves
  // out what another list names, or an earlier one has taken.
  std::vector<ColumnList> roles{};
  bool others = false;    // also load all other columns, after those
  bool distinct = false;  // refuse a column that is named twice, however it is spelled
  // continuous, integer, categorical or time (days since 1970), by column; others are detected.
  std::map<std::string, std::string> types{};
  Missing missing = Missing::drop;
  Format format{};
  std::optional<std::size_t> memory_limit{};  // in bytes; by default half of what is at hand
  bool counts_gaps = false;  // so a row of bare delimiters, which is left out, may have mattered
  bool keeps_cells = false;  // as the table has them, beside their values
  bool in_time = false;      // so a row of bare delimiters is one of gaps, and keeps its place
  bool spare_types = false;  // so `types` may name columns that this table lacks
};

// From a table with any of those members and the format keys. Throws BadInput.
TableOptions table_options_from(const Value& settings);

// Values are finite but as `Missing` says, and levels are sorted. Both throw BadInput.
Frame read_table(const Data& data, const TableOptions& options, Context& context);
std::vector<Frame> read_roles(const Data& data, const TableOptions& options, Context& context);

// While the host lends one of these as a service, the reader leaves in it the cells of the columns
// that it gives a plugin. They are then of the very bytes that the values came from.
struct KeptCells {
  static constexpr auto service = "leaklab.kept-cells";

  struct Column {
    Data::Column cells;
    bool is_time = false;
    bool of_text_file = false;  // and so is text, whatever it holds
  };
  mutable std::map<std::string, Column> columns;
};

// The table that the host lends as the service "leaklab.table:PATH", or else the file.
Data data_named(const std::string& path, const leaklab_host& host);

// The reader as the host lends it to plugins: LEAKLAB_SERVICE_TABLE_READER.
const leaklab_table_reader* reader_service();

}  // namespace leaklab::tables
