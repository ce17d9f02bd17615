// A table's own cells, from which a release takes those that its mechanism left alone.
#pragma once

#include "release/cells.hpp"
#include "release/rounding.hpp"
#include "stages/source.hpp"
#include "tables/read_table.hpp"

namespace leaklab::host {

class TableCells {
 public:
  // Loads the source, and keeps its cells if it is a "table". Otherwise every column counts as
  // changed.
  std::unique_ptr<LoadedSource> load(const Entry& source, const Bench& bench);

  // Reads a table for rows with no secret, into one frame for each of the options' `roles`.
  std::vector<Frame> read(const std::string& path, const Settings& options, std::size_t roles,
                          const Bench& bench);

  // A column of the table itself, at these rows.
  Data::Column own(const std::string& name, std::span<const std::size_t> rows, bool as_text) const;

  std::set<std::string> time_columns() const;

  // Finds the columns of `file` that equal those of `data`. `origins` are their rows in the table.
  // A column that is `promised` on is not copied if its spellings would split groups.
  void compare(FrameView data, FrameView file, std::vector<std::size_t> origins,
               const std::set<std::string>& promised);

  // The source's `carry`. They come first in the file.
  const std::vector<std::string>& carried() const { return carried_; }

  const std::vector<std::string>& copied() const { return copied_; }

  // Cells can tell more than their values, as 7 and 7.0 do, or two ids that share a double. For
  // each copied column where they do, this has one that numbers the spellings of each value.
  FrameView spellings() const { return spellings_; }

  // The rows `order` of the file.
  std::vector<Data::Column> write(FrameView data, FrameView file, const Exponents& exponents,
                                  std::span<const std::size_t> order, bool as_text) const;

 private:
  ColumnKind kind_of(const std::string& name, FrameView data) const;

  tables::KeptCells kept_;
  std::vector<std::size_t> origins_;
  std::vector<std::string> copied_;
  std::vector<std::string> carried_;
  Frame spellings_;
};

// The rows `order` without marks: a gap is NaN, or the category LEAKLAB_GAP.
Frame with_open_gaps(FrameView file, std::span<const std::size_t> order);

}  // namespace leaklab::host
