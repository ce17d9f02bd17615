#include "query/condition.hpp"

#include <leaklab/error.hpp>

#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::query {

Literal Literal::parse(std::string_view typed) {
  const std::string text = tables::tidy(typed);
  if (tables::is_missing(text)) return {};
  const auto number = tables::parse_plain_number(text, '.');
  return {text, number ? number : tables::parse_time(text, std::nullopt)};
}

Condition::Condition(const std::string& text) {
  const auto refusal = [&] {
    return BadInput("--where must be COL=TEXT or COL!=TEXT, or use <, <=, > or >= with a number " +
                    ("or date; it is \"" + text + "\""));
  };
  std::size_t start = text.find_first_of("<=>");
  if (start == std::string::npos) throw refusal();
  const std::size_t end = start + (text.compare(start + 1, 1, "=") == 0 ? 2 : 1);
  if (start > 0 && text.compare(start - 1, 2, "!=") == 0) --start;
  const std::string sign = text.substr(start, end - start);
  column_ = tables::tidy(text.substr(0, start));
  literal_ = Literal::parse(text.substr(end));
  if_less_ = sign[0] == '<' || sign[0] == '!';
  if_greater_ = sign[0] == '>' || sign[0] == '!';
  if_equal_ = sign[0] != '!' && sign.back() == '=';
  if (column_.empty() || (if_less_ != if_greater_ && !literal_.number)) throw refusal();
}

bool Condition::holds(tables::RowStream& row, std::size_t column) const {
  if (literal_.number) {
    if (const auto number = row.number(column)) {
      if (*number == *literal_.number) return if_equal_;
      return *number < *literal_.number ? if_less_ : if_greater_;
    }
  }
  if (if_less_ != if_greater_) return false;
  return (row.text(column) == literal_.text) == if_equal_;
}

}  // namespace leaklab::query
