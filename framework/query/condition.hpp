// A test on one cell of a row, as in --where "age>=40".
#pragma once

#include "tables/stream_rows.hpp"

namespace leaklab::query {

// A text that a user typed, to be found in cells: 1 also finds 1.0, and ? finds missing cells.
struct Literal {
  std::string text;
  std::optional<double> number;

  static Literal parse(std::string_view typed);
};

class Condition {
 public:
  // Takes COL=TEXT, COL!=TEXT, or <, <=, > or >= with a number or date. Throws BadInput.
  explicit Condition(const std::string& text);

  const std::string& column() const { return column_; }

  // A cell that is no number fails every test of order.
  bool holds(tables::RowStream& row, std::size_t column) const;

 private:
  std::string column_;
  Literal literal_;
  bool if_less_ = false;
  bool if_equal_ = false;
  bool if_greater_ = false;
};

}  // namespace leaklab::query
