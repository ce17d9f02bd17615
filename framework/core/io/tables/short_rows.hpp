// Tells rows that omit their last empty cells from footnotes, comments and damage.
#pragma once

#include <leaklab/context.hpp>

#include <cstddef>
#include <string>

#include "tables/delimited.hpp"
#include "tables/records.hpp"

namespace leaklab::tables {

class ShortRows {
 public:
  ShortRows(std::string label, const Layout& layout, const Format& format);

  // Call it for each row, with the count of those above. Throws BadInput if it cannot be a row.
  void take(const Record& record, std::size_t line, std::size_t rows_above) {
    if (record.cells.size() >= width_ && !record.cells.back().empty()) {
      usual_width_ = width_;
      notes_ = {};
    } else {
      take_sparse(record, line, rows_above);
    }
  }

  // Warns of the short rows, or throws BadInput if the file ends in notes.
  void finish(std::size_t rows, const Context& context) const;

 private:
  // The lines since the last sure row.
  struct Notes {
    std::size_t line = 0;  // the first; 0 if there is none
    std::size_t rows_above = 0;
    std::size_t cells = 0;
  };

  void take_sparse(const Record& record, std::size_t line, std::size_t rows_above);
  void require_row(const Record& record, std::size_t line) const;
  std::string misfit(std::size_t line, std::size_t cells) const;

  std::string label_;
  std::size_t width_;
  char delimiter_;
  bool delimiter_is_set_;
  bool end_is_set_;
  std::size_t usual_width_;  // of the last sure row
  std::size_t narrowest_;
  std::size_t count_ = 0;
  std::size_t first_line_ = 0;
  std::size_t last_line_ = 0;
  Notes notes_;
};

// How to pass over the line, if it may be a comment.
std::string comment_hint(const Record& record);

}  // namespace leaklab::tables
