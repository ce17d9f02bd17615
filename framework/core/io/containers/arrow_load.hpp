// The quick way from Arrow's cells to a column's reader. `add_block` is the plain one.
#pragma once

#include "data/arrow_cells.hpp"
#include "tables/column_reader.hpp"

namespace leaklab::tables {

class BulkLoader {
 public:
  explicit BulkLoader(const TableOptions& options) : options_(&options) {}

  // False, with nothing added, if these cells need the plain way. `first` rows came before them.
  bool add(host::ArrowCells& cells, ColumnReader& reader, std::size_t first);

 private:
  bool add_numbers(const host::ArrowCells& cells, ColumnReader& reader, std::size_t first);
  void add_texts(host::ArrowCells& cells, ColumnReader& reader, std::size_t first);

  const TableOptions* options_;
  std::vector<double> numbers_;
  std::vector<std::string_view> levels_;
  std::vector<std::uint32_t> codes_;
};

}  // namespace leaklab::tables
