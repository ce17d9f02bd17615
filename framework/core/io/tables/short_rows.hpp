// Tells rows that omit their last empty cells from footnotes, comments and damage.
#pragma once

#include <leaklab/context.hpp>

#include <cstddef>
#include <string>

#include "tables/comment_signs.hpp"
#include "tables/delimited.hpp"
#include "tables/records.hpp"

namespace leaklab::tables {

class ShortRows {
 public:
  ShortRows(std::string label, const Layout& layout, const Format& format);

  // Call it for each row, with the count of those above. Between blanks, it may give the row its
  // empty cells back. Throws BadInput if it cannot be a row.
  void take(Record& record, std::size_t line, std::size_t rows_above) {
    signs_.take(record, line, record.cells.size() >= width_);
    if (record.cells.size() >= width_ && !record.cells.back().empty()) {
      usual_width_ = width_;
      notes_ = {};
    } else {
      take_sparse(record, line, rows_above);
    }
  }

  // Warns of the short rows, or throws BadInput if the file ends in notes.
  void finish(std::size_t rows, const Context& context) const;

  const CommentSigns& signs() const { return signs_; }

 private:
  // The lines since the last sure row.
  struct Notes {
    std::size_t line = 0;  // the first; 0 if there is none
    std::size_t rows_above = 0;
    std::size_t cells = 0;
  };

  void take_sparse(Record& record, std::size_t line, std::size_t rows_above);
  void require_row(const Record& record, std::size_t line, Lack lack) const;
  std::string misfit(std::size_t line, std::size_t cells) const;

  std::string label_;
  std::size_t width_;
  char delimiter_;
  Ruler ruler_;
  CommentSigns signs_;
  bool delimiter_is_set_;
  bool end_is_set_;
  std::size_t usual_width_;  // of the last sure row
  std::size_t narrowest_;
  std::size_t count_ = 0;
  std::size_t first_line_ = 0;
  std::size_t last_line_ = 0;
  Notes notes_;
  std::string comment_error_;  // for the first short row with a sign
  std::size_t unsure_ = 0;     // rows between blanks, of which only the setting says what they lack
};

}  // namespace leaklab::tables
