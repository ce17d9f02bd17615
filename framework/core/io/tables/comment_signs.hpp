// Tells comments that no setting names from rows that start with # or %, as colours do.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "tables/records.hpp"

namespace leaklab::tables {

class CommentSigns {
 public:
  explicit CommentSigns(const Format& format) : is_set_(format.comment.has_value()) {}

  // Call it for each row.
  void take(const Record& record, std::size_t line, bool full) {
    if (is_signed(record)) take_signed(record, line, full);
  }

  // As in "# a remark".
  bool is_remark(const Record& record) const;

  // Whether lines with a sign are few enough among the `rows` to be left out, and no sure rows.
  bool may_be_comments(std::size_t rows) const { return !starts_rows_ && 2 * count_ <= rows; }

  // Each is empty, or says how to pass over the line: a record that misfits, or one that was taken.
  std::string hint(const Record& record) const;
  std::string hint_at(std::size_t line, std::size_t rows) const;

 private:
  bool is_signed(const Record& record) const {
    const std::string_view first = record.cells.front();
    return (first.starts_with('#') || first.starts_with('%')) && !record.starts_quoted && !is_set_;
  }
  void take_signed(const Record& record, std::size_t line, bool full);

  bool is_set_;
  bool starts_rows_ = false;  // that are full, and no remarks
  std::size_t count_ = 0;
  std::map<std::size_t, char> signs_;  // of the first such lines
};

}  // namespace leaklab::tables
