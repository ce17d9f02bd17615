#include <leaklab/error.hpp>

#include "query/tally.hpp"
#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/unicode.hpp"

namespace leaklab::query {

Condition::Condition(const std::string& text) {
  const auto refusal = [&] {
    return BadInput("‹where› must be COL=TEXT or COL!=TEXT, or use <, <=, > or >= with a number " +
                    ("or date; it is \"" + text + "\""));
  };
  std::size_t start = text.find_first_of("<=>");
  if (start == std::string::npos) throw refusal();
  const std::size_t end = start + (text.compare(start + 1, 1, "=") == 0 ? 2 : 1);
  if (start > 0 && text.compare(start - 1, 2, "!=") == 0) --start;
  const std::string sign = text.substr(start, end - start);
  column_ = tables::tidy(text.substr(0, start));
  typed_ = tables::tidy(text.substr(end));
  if_less_ = sign[0] == '<' || sign[0] == '!';
  if_greater_ = sign[0] == '>' || sign[0] == '!';
  if_equal_ = sign[0] != '!' && sign.back() == '=';
  const bool ordered =
      tables::parse_plain_number(typed_, '.') || tables::parse_time(typed_, std::nullopt);
  if (column_.empty() || (if_less_ != if_greater_ && !ordered)) throw refusal();
}

bool Condition::names_date() const {
  return !tables::parse_plain_number(typed_, '.') && tables::parse_time(typed_, std::nullopt);
}

void Condition::adopt(const tables::Format& format) {
  threshold_ = tables::Key::typed(typed_, format);
  wanted_ = tables::Keys({typed_}, format);
}

bool Condition::holds(const tables::Cell& cell) const {
  if (if_less_ == if_greater_) return wanted_.find(cell).has_value() == if_equal_;
  const std::partial_ordering order = cell.compare(threshold_);
  return (if_less_ && std::is_lt(order)) || (if_equal_ && std::is_eq(order)) ||
         (if_greater_ && std::is_gt(order));
}

}  // namespace leaklab::query
