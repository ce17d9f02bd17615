// A test on one cell of a row, such as "age>=40".
#pragma once

#include "tables/cell.hpp"

namespace leaklab::query {

class Condition {
 public:
  // Takes COL=TEXT, COL!=TEXT, or <, <=, > or >= with a number or date. Throws BadInput.
  explicit Condition(const std::string& text);

  const std::string& column() const { return column_; }
  bool names_date() const;

  // Reads the typed value as the cells of such a file are read. Call it before `holds`.
  void adopt(const tables::Format& format);

  // A cell that is no number or date fails every test of order.
  bool holds(const tables::Cell& cell) const;

 private:
  std::string column_;
  std::string typed_;
  tables::Key threshold_;
  tables::Keys wanted_{{}, {}};
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
};

}  // namespace leaklab::query
