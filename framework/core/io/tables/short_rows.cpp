#include "tables/short_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tables/dates.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"

namespace leaklab::tables {
namespace {

// A text by itself, or one like "Source: a survey, 2024".
bool may_be_note(const Record& record) {
  const std::string_view first = record.cells.front();
  if (record.filled_width() > 1) return first.find(": ") != std::string_view::npos;
  return !is_missing(first) && !parse_number(first, '.') && !parse_number(first, ',') &&
         !parse_time(first, DateOrder::day_first) && !parse_time(first, DateOrder::month_first);
}

std::string unless_comment(const std::string& hint) {
  return hint + "; if it is a row, set ‹comment› to another character";
}

}  // namespace

ShortRows::ShortRows(std::string label, const Layout& layout, const Format& format)
    : label_(std::move(label)),
      width_(layout.least_width),
      delimiter_(layout.delimiter),
      ruler_(layout.ruler),
      signs_(format),
      delimiter_is_set_(format.delimiter.has_value()),
      end_is_set_(format.last_line.has_value()),
      usual_width_(width_),
      narrowest_(width_) {}

std::string ShortRows::misfit(std::size_t line, std::size_t cells) const {
  return fmt::format("{}:{}: the row has {}, but the table has {}", label_, line,
                     counted(cells, "cell"), counted(width_, "column"));
}

void ShortRows::require_row(const Record& record, std::size_t line, Lack lack) const {
  const std::size_t cells = record.cells.size();
  const std::string hint = signs_.hint(record);
  const auto refuse = [&](const std::string& why) {
    throw BadInput(misfit(line, cells) + "; " + (hint.empty() ? why : unless_comment(hint)));
  };
  if (signs_.is_remark(record) && !hint.empty()) refuse(hint);
  for (const char other : delimiter_is_set_ ? "" : usual_delimiters) {
    const auto parts = static_cast<std::size_t>(std::ranges::count(record.text, other)) + 1;
    if (other == delimiter_ || parts < width_ || record.starts_quoted) continue;
    refuse(fmt::format(
        "it seems to have {} between its cells, unlike the header; if they are text, set {}",
        other == '\t' ? "tabs" : shown({&other, 1}),
        setting("delimiter", delimiter_word(delimiter_))));
  }
  const std::string hidden = "spaces do not show which cell is missing; write NA in it";
  if (lack == Lack::not_shown) {
    refuse(delimiter_ == ' ' ? hidden
                             : hidden + ", or if each single space is a delimiter, set " +
                                   setting("delimiter", "space"));
  }
  if (may_be_note(record)) return;
  if (!record.is_ended && cells < narrowest_ && !end_is_set_) {
    refuse("the file ends in it, and may be cut short; if the row is whole, set " +
           setting("last_line", std::to_string(line)));
  }
  if (is_spacing(delimiter_) && !delimiter_is_set_) {
    refuse(hidden + ", or if it is the last, set " + setting("delimiter", "whitespace"));
  }
}

void ShortRows::take_sparse(Record& record, std::size_t line, std::size_t rows_above) {
  const bool by_blanks = is_spacing(delimiter_) && record.cells.size() < width_;
  const Lack lack = by_blanks ? ruler_.place(record, width_) : Lack::last;
  const std::size_t cells = std::min(record.cells.size(), width_);
  last_line_ = line;
  if (cells < width_) {
    require_row(record, line, lack);
    if (const std::string hint = signs_.hint(record); comment_error_.empty() && !hint.empty()) {
      comment_error_ = misfit(line, cells) + "; " + unless_comment(hint);
    }
    if (lack == Lack::perhaps_last) ++unsure_;
    if (count_++ == 0) first_line_ = line;
    narrowest_ = std::min(narrowest_, cells);
  }
  // A spreadsheet fills a footnote's row with empty cells.
  const bool sparse = cells < width_ || (width_ > 2 && record.filled_width() == 1);
  if (sparse && may_be_note(record)) {
    if (notes_.line == 0) notes_ = {line, rows_above, cells};
  } else if (notes_.line == 0 || cells >= usual_width_) {
    usual_width_ = cells;
    notes_ = {};
  }
}

void ShortRows::finish(std::size_t rows, const Context& context) const {
  if (!comment_error_.empty() && signs_.may_be_comments(rows)) throw BadInput(comment_error_);
  need(unsure_ == 0 || count_ < rows,
       "{}:{}: every row has fewer cells than the header has words, so the names may be shifted; "
       "put quotes round a name with spaces, or set ‹skip = N› and ‹header = false›",
       label_, first_line_);
  if (notes_.line > 0 && !end_is_set_) {
    std::string remedy =
        "if these are rows, set " + setting("last_line", std::to_string(last_line_));
    if (2 * notes_.rows_above >= rows) {
      remedy = fmt::format("if the table ends above it, set {}; {}",
                           setting("last_line", std::to_string(notes_.line - 1)), remedy);
    } else if (notes_.cells < width_) {
      remedy = "check ‹delimiter›; " + remedy;
    }
    need(notes_.cells == width_, "{}; {}", misfit(notes_.line, notes_.cells), remedy);
    context.warn(fmt::format("{}:{}: this row is only a text, and may be a footnote; {}", label_,
                             notes_.line, remedy));
  }
  if (count_ == 0) return;
  context.warn(fmt::format("{}:{}: in {} of {}, the last cells are left out, and count as missing",
                           label_, first_line_, count_, counted(rows, "row")));
}

}  // namespace leaklab::tables
