// The user's own marks for a missing value, such as N or -200: the setting `na`.
#pragma once

#include <leaklab/data.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::tables {

// A mark finds a cell by its text, in which case counts. One that is a number with a decimal point,
// or a date that needs no order, also finds each cell of that value. No other cell has a say.
class Na {
 public:
  Na() = default;
  explicit Na(const std::vector<std::string>& marks);

  bool empty() const { return texts_.empty(); }
  bool has_values() const { return !numbers_.empty() || !times_.empty(); }

  bool has_text(std::string_view cell) const;
  bool has_number(double value) const;
  bool has_time(double days) const;
  bool has_value(double value, bool is_date) const {
    return is_date ? has_time(value) : has_number(value);
  }

  // By text or by value. A cell that is no number with the `decimal` mark is tried with the other,
  // unless the mark is `certain`.
  bool has(std::string_view cell, char decimal, bool certain) const;

  // A cell that is stored as a number or a time, in the precision of its type.
  bool has(const Data::Column& block, std::size_t row) const;

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
  std::vector<double> times_;
};

}  // namespace leaklab::tables
