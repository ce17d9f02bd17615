#include "query/condition.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>

#include "tables/dates.hpp"
#include "tables/numbers.hpp"
#include "tables/records.hpp"
#include "tables/unicode.hpp"
#include "text/nearest.hpp"

namespace leaklab::query {
namespace {

constexpr std::size_t nowhere = std::string::npos;

// Where the next of <, <=, >, >=, =, == and != starts.
std::size_t find_sign(std::string_view text, std::size_t from) {
  const std::size_t at = text.find_first_of("<=>", from);
  return at != nowhere && at > from && text.substr(at - 1, 2) == "!=" ? at - 1 : at;
}

std::size_t sign_length(std::string_view rest) { return rest.substr(1, 1) == "=" ? 2 : 1; }

// Where " in " or " not in " starts. One before a bracket wins, as in "time in bed in (7, 8)".
std::size_t find_list_word(const std::string& text) {
  const std::string lower = tables::ascii_lower(text);
  std::size_t at = std::min(lower.find(" in ("), lower.find(" in ["));
  if (at == nowhere) at = lower.find(" in ");
  return at != nowhere && lower.substr(0, at).ends_with(" not") ? at - 4 : at;
}

// As in "F and b=1", but not "Trinidad and Tobago".
bool joins_tests(const std::string& text) {
  const std::string lower = tables::ascii_lower(text);
  const std::size_t at =
      std::min({lower.find(" and "), lower.find(" or "), lower.find_first_of("&|")});
  return at != nowhere && std::min(find_sign(lower, at), lower.find(" in ", at)) != nowhere;
}

bool is_in_quotes(std::string_view text) {
  const auto between = [&](std::string_view open, std::string_view close) {
    return text.size() > open.size() && text.starts_with(open) && text.ends_with(close);
  };
  return between("\"", "\"") || between("'", "'") || between("“", "”") || between("‘", "’");
}

}  // namespace

Condition::Condition(const std::string& text) {
  host::need((take_quoted_name(text) || take_bare_name(text)) && !column_.empty(),
             "‹where› must be COL=TEXT, COL!=TEXT, COL in A,B or COL not in A,B, or use <, <=, > "
             "or >= with a number or date; it is \"{}\"",
             text);
}

bool Condition::take_quoted_name(const std::string& text) {
  const std::string_view whole = tables::trimmed(text);
  if (!whole.starts_with('"')) return false;
  std::size_t close = whole.find('"', 1);
  while (close != nowhere && whole.substr(close, 2) == "\"\"") close = whole.find('"', close + 2);
  if (close == nowhere) return false;
  spelled_column_ = whole.substr(0, close + 1);
  column_ = tables::tidy(whole.substr(1, close - 1));
  tables::replace_all(column_, "\"\"", "\"");
  const std::string_view rest = tables::trimmed(whole.substr(close + 1));
  return find_sign(rest, 0) == 0 ? take_comparison(rest) : take_list(rest);
}

// The name ends at the first sign. If no test follows that, the sign is part of a list, as in
// "pay in <50,>50", or of the name, as in "x<y=1".
bool Condition::take_bare_name(const std::string& text) {
  const auto splits_at = [&](std::size_t at, auto take) {
    if (at == nowhere) return false;
    spelled_column_ = column_ = tables::tidy(text.substr(0, at));
    return (this->*take)(tables::trimmed(std::string_view(text).substr(at)));
  };
  const std::size_t word = find_list_word(text);
  std::size_t sign = find_sign(text, 0);
  if (splits_at(sign, &Condition::take_comparison) && !column_.empty()) return true;
  if (word < sign) return splits_at(word, &Condition::take_list);
  while (sign != nowhere) {
    sign = find_sign(text, sign + sign_length(text.substr(sign)));
    if (splits_at(sign, &Condition::take_comparison)) return true;
  }
  return splits_at(word, &Condition::take_list);
}

bool Condition::take_comparison(std::string_view rest) {
  const std::string_view sign = rest.substr(0, sign_length(rest));
  typed_ = {tables::tidy(rest.substr(sign.size()))};
  if_less_ = sign[0] == '<' || sign[0] == '!';
  if_greater_ = sign[0] == '>' || sign[0] == '!';
  if_equal_ = sign[0] != '!' && sign.back() == '=';
  return if_less_ == if_greater_ || tables::parse_plain_number(typed_[0], '.') ||
         tables::parse_time(typed_[0], std::nullopt);
}

bool Condition::take_list(std::string_view rest) {
  const auto take_word = [&](std::string_view word) {
    if (tables::ascii_lower(rest.substr(0, word.size())) != word) return false;
    rest = tables::trimmed(rest.substr(word.size()));
    return true;
  };
  if_less_ = if_greater_ = take_word("not ");
  if_equal_ = !if_less_;
  if (!take_word("in ")) return false;
  if ((rest.starts_with('(') && rest.ends_with(')')) ||
      (rest.starts_with('[') && rest.ends_with(']'))) {
    rest = rest.substr(1, rest.size() - 2);
  }
  tables::Record items;
  const std::size_t used = tables::Splitter(',', true).split(rest, true, items);
  // Single quotes are a habit from SQL, and would match nothing in silence.
  const auto unfit = [](std::string_view item) {
    return item.empty() || (item.starts_with('\'') && item.ends_with('\''));
  };
  host::need(items.flaw == tables::Flaw::none && used == rest.size() &&
                 std::ranges::none_of(items.cells, unfit),
             "‹where› takes a list such as 1,2 or \"a,b\",c: with double quotes or none, and ? for "
             "a missing cell; it is {}",
             rest.empty() ? "empty" : rest);
  typed_.assign(items.cells.begin(), items.cells.end());
  is_list_ = true;
  return true;
}

bool Condition::names_date() const {
  return std::ranges::any_of(typed_, [](const std::string& typed) {
    return !tables::parse_plain_number(typed, '.') && tables::parse_time(typed, std::nullopt);
  });
}

std::optional<std::string> Condition::note() const {
  if (if_less_ != if_greater_) return std::nullopt;
  if (const auto joined = std::ranges::find_if(typed_, joins_tests); joined != typed_.end()) {
    return fmt::format(
        R"("{}" is taken for one cell; repeat ‹where› for "and", and write COL in A,B for "or".)",
        *joined);
  }
  const std::string& first = typed_.front();
  if (first.starts_with('{') && typed_.back().ends_with('}')) {
    return fmt::format(R"(The braces are taken as part of a cell; write a list as "{} {} A,B".)",
                       spelled_column_, if_equal_ ? "in" : "not in");
  }
  if (is_list_) return std::nullopt;
  if (is_in_quotes(first)) {
    return fmt::format("The quotes of {} are taken as part of the cell; a text needs none.", first);
  }
  if (first.find(',') == nowhere) return std::nullopt;
  return fmt::format(R"("{0}" is taken for one cell; for a list, write "{1} {2} {0}".)", first,
                     spelled_column_, if_equal_ ? "in" : "not in");
}

void Condition::adopt(const tables::Format& format) {
  threshold_ = tables::Key::typed(typed_[0], format);
  wanted_ = tables::Keys(typed_, format);
}

bool Condition::holds(const tables::Cell& cell) const {
  if (if_less_ == if_greater_) return wanted_.find(cell).has_value() == if_equal_;
  const std::partial_ordering order = cell.compare(threshold_);
  return (if_less_ && std::is_lt(order)) || (if_equal_ && std::is_eq(order)) ||
         (if_greater_ && std::is_gt(order));
}

}  // namespace leaklab::query
