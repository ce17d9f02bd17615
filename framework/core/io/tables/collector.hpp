// The selected columns of a table while its rows come in, within the memory that there is.
#pragma once

#include <leaklab/context.hpp>

#include <cstddef>
#include <vector>

#include "tables/column_reader.hpp"
#include "tables/header.hpp"

namespace leaklab::tables {

// What a loaded table may take, in bytes: half of the memory at hand.
std::size_t table_memory();

class Collector {
 public:
  // The rules must outlive it.
  Collector(const Header& header, const ColumnRules& rules, const Context& context);

  // The positions in the file of the selected columns.
  const std::vector<std::size_t>& selected() const { return selected_; }
  ColumnReader& reader(std::size_t index) { return readers_[index]; }

  // With `keeps_cells`: the next cells of a selected column, as the table has them.
  void keep(std::size_t index, std::string_view text);
  void keep(std::size_t index, const Data::Column& block);

  // Makes room, or throws BadInput if that many rows cannot fit.
  void expect_rows(std::size_t rows, bool exactly = false);

  // Call it every so often: it checks memory and cancellation.
  void check(std::size_t rows) const;

  std::vector<Column> finish();

 private:
  [[noreturn]] void refuse_size(std::size_t rows, double bytes) const;

  const ColumnRules& rules_;
  const Context* context_;
  std::size_t memory_;
  std::vector<Header::Choice> chosen_;
  std::vector<std::size_t> selected_;
  std::vector<ColumnReader> readers_;
  std::vector<Data::Column> cells_;
  std::size_t kept_bytes_ = 0;
};

}  // namespace leaklab::tables
