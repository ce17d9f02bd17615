#include "tables/stream_rows.hpp"

#include <algorithm>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/records.hpp"
#include "tables/stream_header.hpp"

namespace leaklab::tables {
namespace {

class TextRows {
 public:
  TextRows(ByteInput& bytes, const StreamOptions& options)
      : input_(bytes, options.format.encoding),
        options_(options),
        header_(read_stream_header(input_, options)),
        splitter_(header_.delimiter, options.multiline),
        lines_(header_.lines_read) {}

  const StreamHeader& header() const { return header_; }

  bool next() {
    while (!at_end(input_) && lines_ < options_.format.last_line.value_or(SIZE_MAX)) {
      std::size_t used = peek_record(input_, splitter_, record_);
      if (options_.every_row && record_.flaw == Flaw::open_quote) used = peek_joined_lines();
      const bool wanted = lines_ + 1 >= options_.format.first_line.value_or(0) && is_row();
      ++lines_;  // or the line breaks in one row would move others across `last_line`
      readable_ = fits(record_);
      pass_record(input_, record_, used);
      if (wanted) return true;
    }
    return false;
  }

  std::string_view cell(std::size_t position) const {
    if (!readable_) return {};
    position += has_row_name(record_) ? 1 : 0;
    return position < record_.cells.size() ? record_.cells[position] : std::string_view();
  }

 private:
  // R's write.table quotes the names, and starts each row with one that has no header cell.
  bool has_row_name(const Record& record) const {
    return header_.starts_quoted && record.starts_quoted &&
           record.filled_width() == header_.most_width + 1;
  }

  bool fits(const Record& record) const {
    return record.flaw == Flaw::none && record.cells.size() >= header_.least_width &&
           (record.filled_width() <= header_.most_width || has_row_name(record));
  }

  bool is_row() {
    if (options_.every_row) return record_.flaw != Flaw::none || !is_empty_line();
    const bool quoted_gap = record_.starts_quoted && record_.cells.size() == 1;  // as pandas writes
    if (header_.least_width > 0) return fits(record_) && (quoted_gap || !record_.blank());
    const bool quoted_cell = quoted_gap || (record_.starts_quoted && !record_.blank());
    return (quoted_cell || has_content(record_.text)) && is_whole_line();
  }

  // It holds nothing that cells could leave behind: only padding, or marks for a file's ends.
  bool is_empty_line() const {
    using namespace std::string_view_literals;
    std::string_view text = record_.text;
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    return text.find_first_not_of(" \t\x1A\0"sv) == std::string_view::npos &&
           text.find(header_.delimiter) == std::string_view::npos;
  }

  // A bare count takes no delimiter from the header. Under a wrong one, a cell such as "a;" seems
  // to leave a quote open; but then the quotes are paired, and another delimiter closes them.
  bool is_whole_line() {
    const std::string_view text = record_.text;
    const auto quotes = std::ranges::count(text, '"');
    if (options_.multiline || options_.format.delimiter || quotes == 0) {
      return record_.flaw == Flaw::none;
    }
    bool open = false;
    bool closed = false;
    for (const char delimiter : usual_delimiters) {
      Splitter(delimiter, false).split(text, true, line_);
      open = open || line_.flaw != Flaw::none;
      closed = closed || (line_.flaw == Flaw::none && line_.cells.size() > 1);
    }
    return !open || (closed && quotes % 2 == 0);
  }

  // A stray quote must not swallow a row. So a line that is one by itself is joined only if it
  // holds the quote that closes a cell, and the first line lacks cells without it.
  std::size_t peek_joined_lines() {
    const auto marks = std::ranges::count(record_.text, header_.delimiter);
    const bool short_start = static_cast<std::size_t>(marks) + 1 < header_.least_width;
    const std::size_t used = peek_record(input_, Splitter(header_.delimiter, true), record_);
    bool joined = fits(record_);
    for (std::string_view rest = record_.text; joined && !rest.empty();) {
      rest.remove_prefix(splitter_.split(rest, true, line_));
      joined = !fits(line_) || (short_start && std::ranges::count(line_.text, '"') % 2 == 1);
    }
    return joined ? used : peek_record(input_, splitter_, record_);
  }

  TextInput input_;
  StreamOptions options_;
  StreamHeader header_;
  Splitter splitter_;
  std::size_t lines_;
  Record record_;
  Record line_;
  bool readable_ = false;
};

}  // namespace

struct RowStream::State {
  State(const Data& data, const StreamOptions& options)
      : format(options.format),
        table(data, format, format.header == false ? Clue::name : Clue::content, Privacy::guarded),
        array(table.array.get()) {
    if (array) {
      selected = select_in_array(array->header, options);
      array->read(selected.positions, 0, 0);  // a column of a wrong type is an error at once
    } else {
      const StreamHeader& header = text.emplace(*table.bytes, options).header();
      selected = header.selected;
      format.delimiter = header.delimiter;
    }
  }

  bool next_array_row() {
    if (++row < block_size) return true;
    rows_fetched += block_size;
    row = 0;
    block_size = std::min(array->block_rows(), array->rows - rows_fetched);
    if (block_size > 0) blocks = array->read(selected.positions, rows_fetched, block_size);
    return block_size > 0;
  }

  Format format;
  OpenTable table;
  Array* array;
  std::optional<TextRows> text;
  Selected selected;

  std::vector<Block> blocks;
  std::size_t rows_fetched = 0;
  std::size_t block_size = 0;
  std::size_t row = 0;
};

RowStream::RowStream(const Data& data, const StreamOptions& options) {
  need(options.every_row || (!options.format.first_line && !options.format.last_line),
       "‹first_line› and ‹last_line› cannot be used here: one more row would move others across "
       "them");
  state_ = std::make_unique<State>(data, options);
}

RowStream::~RowStream() = default;

const Format& RowStream::format() const { return state_->format; }

bool RowStream::is_text() const { return state_->text.has_value(); }

const std::vector<std::string>& RowStream::other_columns() const { return state_->selected.others; }

std::size_t RowStream::position(std::size_t column) const {
  return state_->selected.positions[column];
}

bool RowStream::next() { return state_->text ? state_->text->next() : state_->next_array_row(); }

Cell RowStream::operator[](std::size_t column) const {
  const State& state = *state_;
  if (state.text) return {state.text->cell(state.selected.positions[column]), state.format};
  return {state.blocks[column], state.row, state.format};
}

}  // namespace leaklab::tables
