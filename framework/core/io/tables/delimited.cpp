#include "tables/delimited.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tables/collector.hpp"
#include "tables/messages.hpp"
#include "tables/records.hpp"
#include "tables/sample.hpp"
#include "tables/short_rows.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

bool is_total(const Record& record) {
  const auto first = std::ranges::find_if_not(record.cells, std::ranges::empty);
  if (first == record.cells.end()) return false;
  if (first->size() < 3 || first->size() > 12 || first->front() < 'A') return false;
  std::string word = ascii_lower(*first);
  if (word.ends_with(':')) word.pop_back();
  using namespace std::string_view_literals;
  return word == "total"sv || word == "totals"sv || word == "grand total"sv || word == "sum"sv;
}

class RowLoader {
 public:
  RowLoader(ByteInput& bytes, const Layout& layout, Collector& collector,
            const TableOptions& options)
      : bytes_(&bytes),
        layout_(&layout),
        collector_(&collector),
        short_rows_(bytes.label(), layout, options.format),
        comments_(layout.comments),
        keeps_blanks_(options.missing == Missing::outcome),
        keeps_cells_(options.keeps_cells),
        counts_gaps_(options.counts_gaps),
        in_time_(options.in_time),
        has_estimate_(options.format.last_line.has_value()),
        totals_are_data_(options.format.last_line.has_value()) {}

  void take(Record& record, std::size_t line) {
    last_line_ = line;
    if (record.is_comment) ++comments_;
    if (record.flaw != Flaw::none) refuse_flaw(record, bytes_->label(), line);
    if (record.is_comment || is_wrapping(record)) return;
    if (record.blank() && !keeps_blanks_) {
      const bool full = record.cells.size() > 1 && record.cells.size() >= layout_->least_width;
      if (in_time_ && (full || layout_->header.names.size() == 1)) {
        add(record.cells, line, [](std::size_t) { return std::string_view(); });
      } else if (counts_gaps_ && full && blank_rows_++ == 0) {
        first_blank_ = line;
      }
      return;
    }
    if (!held_total_.empty()) release_total();
    if (repeats_header(record)) {
      if (repeated_headers_++ == 0) first_repeat_ = line;
      return;
    }
    if (!record.blank()) {
      check_width(record, line);
    } else if (blank_rows_++ == 0) {
      first_blank_ = line;
    }
    if (!totals_are_data_ && rows_ > 1 && layout_->least_width > 1 && is_total(record)) {
      held_total_.assign(record.cells.begin(), record.cells.end());
      held_line_ = line;
      return;
    }
    if (!record.blank()) short_rows_.take(record, line, rows_);
    totals_are_data_ = totals_are_data_ || (rows_ <= 1 && is_total(record));
    add(record.cells, line, [&](std::size_t i) { return record.padded(i, layout_->delimiter); });
    bytes_read_ += record.text.size();
    if (bytes_read_ >= next_check_) check();
  }

  std::string comment_hint(std::size_t line) const {
    return short_rows_.signs().hint_at(line, rows_);
  }

  void finish(const Context& context) const {
    const std::size_t lines = std::max(last_line_, layout_->lines_read);
    if (2 * comments_ > lines) {
      context.warn(fmt::format("{}: ‹comment› passes over {} of {}; leave it out if they are rows",
                               bytes_->label(), comments_, counted(lines, "line")));
    }
    short_rows_.finish(rows_, context);
    if (!held_total_.empty()) {
      context.warn(fmt::format("{}:{}: the last row holds totals, and is left out; {} keeps it",
                               bytes_->label(), held_line_,
                               setting("last_line", std::to_string(held_line_))));
    }
    if (repeated_headers_ > 0) {
      context.warn(fmt::format("{}:{}: the header comes again {}, and is left out", bytes_->label(),
                               first_repeat_, counted(repeated_headers_, "time")));
    }
    if (blank_rows_ > 0 && !keeps_blanks_) {
      context.warn(fmt::format("{}:{}: {} of bare delimiters left out; write NA in a row of gaps",
                               bytes_->label(), first_blank_, counted(blank_rows_, "row")));
    } else if (blank_rows_ > 0) {
      context.warn(fmt::format("{}:{}: an empty row counts as a missing outcome; the file has {}",
                               bytes_->label(), first_blank_, blank_rows_));
    }
    collector_->check(rows_);
  }

 private:
  template <class Cells, class Padded>
  void add(const Cells& cells, std::size_t line, const Padded& padded) {
    const auto& selected = collector_->selected();
    for (std::size_t i = 0; i < selected.size(); ++i) {
      const bool present = selected[i] < cells.size();
      collector_->reader(i).add_text(present ? cells[selected[i]] : std::string_view(), line);
      if (keeps_cells_) collector_->keep(i, present ? padded(selected[i]) : std::string_view());
    }
    ++rows_;
  }

  // More rows follow, so "Total" is a value like any other.
  void release_total() {
    add(held_total_, held_line_, [&](std::size_t i) { return std::string_view(held_total_[i]); });
    held_total_.clear();
    totals_are_data_ = true;
  }

  // As where files were joined end to end.
  bool repeats_header(const Record& record) const {
    const auto& names = layout_->header_cells;
    return names.size() > 1 && std::ranges::equal(names, record.cells);
  }

  void check_width(const Record& record, std::size_t line) const {
    const std::size_t width = layout_->header.names.size();
    if (record.cells.size() <= width || record.filled_width() <= width) return;
    const std::string hint = short_rows_.signs().hint(record);
    throw BadInput(
        fmt::format("{}:{}: the row has {}, but the table has {}; {}", bytes_->label(), line,
                    counted(record.cells.size(), "cell"), counted(width, "column"),
                    hint.empty() ? "put quotes round a cell that holds the delimiter" : hint));
  }

  // A few megabytes tell how many rows the file has, so that one too large is refused at once.
  void check() {
    next_check_ = bytes_read_ + mebibyte;
    collector_->check(rows_);
    const auto fraction = bytes_->fraction_read();
    if (has_estimate_ || !fraction || bytes_read_ < 4 * mebibyte) return;
    has_estimate_ = true;
    collector_->expect_rows(static_cast<std::size_t>(static_cast<double>(rows_) / *fraction));
  }

  ByteInput* bytes_;
  const Layout* layout_;
  Collector* collector_;
  ShortRows short_rows_;
  std::size_t comments_;
  std::size_t last_line_ = 0;
  std::size_t rows_ = 0;
  std::size_t bytes_read_ = 0;
  std::size_t next_check_ = mebibyte;
  bool keeps_blanks_;
  bool keeps_cells_;
  bool counts_gaps_;
  bool in_time_;
  bool has_estimate_;
  std::vector<std::string> held_total_;
  std::size_t held_line_ = 0;
  bool totals_are_data_;
  std::size_t repeated_headers_ = 0;
  std::size_t first_repeat_ = 0;
  std::size_t blank_rows_ = 0;
  std::size_t first_blank_ = 0;
};

}  // namespace

std::vector<Column> load_delimited(ByteInput& bytes, const TableOptions& options,
                                   const Context& context) {
  const Format& format = options.format;
  TextInput input(bytes, format.encoding);
  const Layout layout = detect_layout(input, format);
  ColumnRules rules{bytes.label(), options, true, layout.delimiter, layout.evident_decimal};
  Collector collector(layout.header, rules, context);
  for (const std::string& warning : layout.warnings) context.warn(warning);

  RowLoader loader(bytes, layout, collector, options);
  rules.comment_hint = [&](std::size_t line) { return loader.comment_hint(line); };
  const Splitter splitter(layout.delimiter, true, format.comment);
  Record record;
  for (std::size_t line = layout.lines_read + 1; !at_end(input); line += 1 + record.breaks) {
    const std::size_t used = peek_record(input, splitter, record);
    if (line > format.last_line.value_or(SIZE_MAX)) break;
    if (line >= format.first_line.value_or(0)) loader.take(record, line);
    pass_record(input, record, used);
  }
  input.require_valid_encoding();
  loader.finish(context);
  return collector.finish();
}

}  // namespace leaklab::tables
