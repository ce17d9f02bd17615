// A test on one cell of a row, such as "age>=40".
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tables/cell.hpp"

namespace leaklab::query {

class Condition {
 public:
  // Takes COL=TEXT, COL!=TEXT, COL in LIST, COL not in LIST, or <, <=, > or >= with a number or
  // date. COL and the items of a list may be quoted as in CSV. Throws BadInput.
  explicit Condition(const std::string& text);

  const std::string& column() const { return column_; }
  bool names_date() const;

  // For a text that is taken as it stands, but could be meant as a list, a quotation or more tests.
  std::optional<std::string> note() const;

  // Reads the typed values as the cells of such a file are read. Call it before `holds`.
  void adopt(const tables::Format& format);

  // A cell that is no number or date fails every test of order.
  bool holds(const tables::Cell& cell) const;

 private:
  // Each takes what follows the column's name, and says whether that is a test.
  bool take_comparison(std::string_view rest);
  bool take_list(std::string_view rest);

  bool take_quoted_name(const std::string& text);
  bool take_bare_name(const std::string& text);

  std::string column_;
  std::string spelled_column_;  // with its quotes
  std::vector<std::string> typed_;
  tables::Key threshold_;
  tables::Keys wanted_{{}, {}};
  bool is_list_ = false;
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
};

}  // namespace leaklab::query
