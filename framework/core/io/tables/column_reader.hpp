// Collects the cells of one column, and settles its type from all of them.
//
// Texts are first kept in a dictionary, so that any column can still turn out categorical. Once
// there are many and most are quantities, further quantities are stored as their values, and the
// column takes 8 bytes a row.
#pragma once

#include <leaklab/context.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tables/notation.hpp"
#include "tables/read_table.hpp"

namespace leaklab::tables {

// What the columns of one file share.
struct ColumnRules {
  std::string label;
  const TableOptions& options;
  bool has_lines = true;  // or else rows, as an array has
  char delimiter = ',';
  std::optional<char> evident_decimal{};
  bool has_nulls = false;                                       // as Array has
  std::function<std::string(std::size_t line)> comment_hint{};  // empty for most lines
};

class ColumnReader {
 public:
  ColumnReader(std::string name, Wanted wanted, const ColumnRules& rules);

  void add_text(std::string_view text, std::size_t line);
  void add_number(double value, bool is_date, std::size_t line);  // NaN is missing

  // The same for many cells in a row, from that line on. A code is a place among the `texts`.
  // Numbers must not be `na` or wished as categories.
  void add_numbers(std::span<const double> values, bool is_date, std::size_t line);
  void add_wholes(std::span<const double> values, std::size_t line);  // none is beyond 2^53
  void add_coded(std::span<const std::string_view> texts, std::span<const std::uint32_t> codes,
                 std::size_t line);

  bool is_categorical_by_wish() const { return wanted_ == Wanted::categorical; }

  void reserve(std::size_t rows);
  void reserve_exactly(std::size_t rows);
  std::size_t bytes() const { return (sizeof(double) * cells_.size()) + texts_.bytes(); }

  // Throws BadInput if the cells do not fit one type.
  Column finish(const Context& context);

 private:
  double undisputed_value(std::string_view text, std::size_t line);
  bool is_surely_na(std::string_view text) const;
  void store_value(double value, std::size_t line);
  void review_notations();
  void check_currency(std::string_view text, std::size_t line);

  bool is_categorical(const Fit& fit, const Context& context) const;
  Notation settle_notation(const Fit& fit) const;
  std::optional<Notation> customary_decimal(std::string_view text) const;
  Column as_categories(const Context& context);
  Column as_quantities(Notation notation, const Context& context);
  bool warn_of_lost_digits(Notation notation, const Context& context) const;
  void warn_of_long_integers(const Context& context) const;
  void replace_codes(const std::vector<double>& values);

  std::string where(std::size_t line) const;
  std::string where_is(std::size_t code) const;
  std::string how_to_set_type(std::string_view type) const;
  std::string ways_round(std::size_t code, Notation notation) const;
  [[noreturn]] void refuse_unread(std::size_t code, Notation notation) const;

  std::string name_;
  Wanted wanted_;
  const ColumnRules* rules_;
  std::vector<Notation> notations_;
  std::vector<double> cells_;  // a value, or a NaN that carries the code of a text
  Dictionary texts_;
  std::size_t next_review_ = 64;
  bool stores_values_ = false;
  std::size_t values_stored_ = 0;
  std::size_t known_wholes_ = 0;  // of those
  std::string_view currency_;
};

}  // namespace leaklab::tables
