#include "tables/stream_rows.hpp"

#include <algorithm>

#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/records.hpp"
#include "tables/stream_header.hpp"
#include "tables/stream_row_names.hpp"

namespace leaklab::tables {
namespace {

class TextRows {
 public:
  TextRows(ByteInput& bytes, const StreamOptions& options)
      : input_(bytes, options.format.encoding),
        options_(options),
        header_(read_stream_header(input_, options)),
        splitter_(header_.delimiter, options.multiline),
        comments_(header_.delimiter, false, options.format.comment),
        lines_(header_.lines_read) {}

  const StreamHeader& header() const { return header_; }

  // The cells of a sheet stay in their columns, however many a row has.
  void allow_any_width() {
    header_.least_width = std::min<std::size_t>(header_.least_width, 1);
    header_.most_width = max_columns;
  }

  bool next() {
    while (!at_end(input_) && lines_ < options_.format.last_line.value_or(SIZE_MAX)) {
      std::size_t used = peek_record(input_, splitter_, record_);
      if (options_.every_row && record_.flaw == Flaw::open_quote) used = peek_joined_lines();
      // It is split all the same: a row that starts with the mark may span lines.
      record_.is_comment = comments_.starts_comment(record_.text);
      reading_ = reading_of_record();
      const bool wanted = lines_ + 1 >= options_.format.first_line.value_or(0) && is_row();
      ++lines_;  // or the line breaks in one row would move others across `last_line`
      pass_record(input_, record_, used);
      if (wanted) return true;
    }
    return false;
  }

  std::string_view cell(std::size_t column) const {
    if (reading_ == Reading::none) return {};
    const bool blanks = reading_ == Reading::by_blanks && header_.by_blanks.has_value();
    const auto& cells = blanks ? line_.cells : record_.cells;
    const std::size_t position =
        blanks ? header_.by_blanks->positions[column]
               : header_.selected.positions[column] + (has_row_name(record_, header_) ? 1 : 0);
    return position < cells.size() ? cells[position] : std::string_view();
  }

 private:
  enum class Reading : std::uint8_t { none, by_delimiter, by_blanks };

  Reading reading_of_record() {
    if (record_.flaw != Flaw::none || record_.is_comment) return Reading::none;
    if (splits_at_blanks()) return Reading::by_blanks;
    if (is_spacing(header_.delimiter) && !places_cells()) return Reading::none;
    const bool readable = is_short(record_) ? omits_last_cells() : fits(record_);
    return readable ? Reading::by_delimiter : Reading::none;
  }

  // Between blanks, gives the row its empty cells back. False if it does not show which it lacks.
  bool places_cells() {
    const std::size_t width = header_.most_width;
    if (record_.cells.size() <= width && seems_numbered(record_, header_) &&
        header_.ruler.place(record_, width + 1) == Lack::filled_in) {
      return true;
    }
    return !is_short(record_) || shows_lack(record_);
  }

  // A header may have more words than the table has columns, and then every row is short.
  bool shows_lack(Record& record) const {
    const Lack lack = header_.ruler.place(record, header_.least_width);
    return lack == Lack::perhaps_last ? header_.line == 0 : lack != Lack::not_shown;
  }

  // A header with tabs and spaces cannot tell which divide it, and a file with none tells nothing.
  // A line can, for itself: its delimiter leaves several numbers in a cell. Leaves it in `line_`.
  bool splits_at_blanks() {
    if (!header_.by_blanks || header_.least_width == 0) return false;
    const auto& width = header_.by_blanks->width;
    if (width ? !is_short(record_) : record_.cells.size() != 1) return false;
    if (record_.starts_quoted && !width) return false;
    const Splitter blanks(whitespace, true);
    const auto is_number = [&](std::string_view part) {
      return parse_plain_number(part, options_.format.decimal.value_or('.')) || is_missing(part) ||
             is_na(part, options_.format);
    };
    const auto holds_numbers = [&](std::string_view cell) {
      if (cell.find_first_of(" \t") == std::string_view::npos) return false;
      blanks.split(cell, true, line_);
      return line_.cells.size() > 1 && std::ranges::all_of(line_.cells, is_number) &&
             (header_.least_width > 1 || !Cell(cell, options_.format).number());  // as 1 234
    };
    if (std::ranges::none_of(record_.cells, holds_numbers)) return false;
    blanks.split(record_.text, true, line_);
    if (line_.flaw != Flaw::none) return false;
    return width ? line_.cells.size() == *width : !is_short(line_) || shows_lack(line_);
  }

  bool is_short(const Record& record) const {
    return record.flaw == Flaw::none && record.cells.size() < header_.least_width;
  }

  // Whether a short line is a row. Where it may be a line of someone's quoted cell, it must not
  // look like one: each that counts adds to that person's influence. A release counts it in any
  // case.
  bool omits_last_cells() const {
    if (options_.every_row) return true;
    if (options_.multiline) return has_content(record_.text);
    const std::size_t width = record_.filled_width();
    if (width == 0 || std::ranges::count(record_.text, '"') % 2 == 1) return false;
    if (width == 1) return Cell(record_.cells.front(), options_.format).number().has_value();
    return !has_spaced_cell(record_, header_.delimiter) ||
           (header_.spaced && 2 * width > header_.least_width);
  }

  bool fits(const Record& record) const {
    return record.flaw == Flaw::none && record.cells.size() >= header_.least_width &&
           (record.filled_width() <= header_.most_width || has_row_name(record, header_));
  }

  bool is_row() {
    // An empty line of a sheet is a row whose cells are all blank.
    if (options_.every_row && options_.format.of_sheet) return true;
    if (options_.every_row) return record_.flaw != Flaw::none || !is_empty_line();
    if (record_.is_comment) return false;
    const bool quoted_gap = record_.starts_quoted && record_.cells.size() == 1;  // as pandas writes
    const bool quoted_cell = quoted_gap || (record_.starts_quoted && !record_.blank());
    if (!quoted_cell && !has_content(record_.text)) return false;
    return header_.least_width > 0 ? reading_ != Reading::none : is_whole_line();
  }

  // It holds nothing that cells could leave behind: only padding, or marks for a file's ends.
  bool is_empty_line() const {
    using namespace std::string_view_literals;
    std::string_view text = record_.text;
    if (text.starts_with("\uFEFF")) text.remove_prefix(3);
    return text.find_first_not_of(" \t\x1A\0"sv) == std::string_view::npos &&
           delimiters_in(text) == 0;
  }

  std::size_t delimiters_in(std::string_view text) const {
    const bool blanks = header_.delimiter == whitespace;
    return std::ranges::count_if(text, [&](char letter) {
      return blanks ? letter == ' ' || letter == '\t' : letter == header_.delimiter;
    });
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

  // A stray quote must not swallow a row. So a line that is a full one by itself is joined only if
  // it holds the quote that closes a cell, and gives the first line all the cells that it lacks.
  std::size_t peek_joined_lines() {
    bool short_start = delimiters_in(record_.text) + 1 < header_.least_width;
    const std::size_t used = peek_record(input_, Splitter(header_.delimiter, true), record_);
    short_start = short_start && fits(record_);
    bool joined = fits(record_) || is_short(record_);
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
  Splitter comments_;
  std::size_t lines_;
  Record record_;
  Record line_;
  Reading reading_ = Reading::none;
};

}  // namespace

struct RowStream::State {
  State(const Data& data, const StreamOptions& options)
      : format(options.format),
        table(data, format, clue_for(options), Privacy::guarded, options.columns),
        array(table.array.get()) {
    if (array) {
      need(
          array->has_own_names || !options.others,
          "{}: JSON lines have no header, and no row may decide which columns there are; name each",
          array->header.where);
      selected = select_in_array(array->header, options);
      array->read(selected.positions, 0, 0);  // a column of a wrong type is an error at once
    } else {
      StreamOptions of_text = options;
      of_text.format = format = table.format;
      const StreamHeader& header = text.emplace(*table.bytes, of_text).header();
      if (format.of_sheet) text->allow_any_width();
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

void require_usable(const StreamOptions& options) {
  need(options.every_row || (!options.format.first_line && !options.format.last_line),
       "‹first_line› and ‹last_line› cannot be used here: one more row would move others across "
       "them");
}

Clue clue_for(const StreamOptions& options) {
  return options.format.header == false ? Clue::name : Clue::content;
}

RowStream::RowStream(const Data& data, const StreamOptions& options) {
  require_usable(options);
  state_ = std::make_unique<State>(data, options);
}

RowStream::~RowStream() = default;

const Format& RowStream::format() const { return state_->format; }

bool RowStream::is_text() const { return state_->text.has_value(); }

std::vector<std::string> RowStream::warnings() const {
  return state_->array != nullptr ? state_->array->warnings : std::vector<std::string>();
}

const std::vector<std::string>& RowStream::format_rules() const { return state_->table.rules; }

const std::vector<std::string>& RowStream::other_columns() const { return state_->selected.others; }

std::size_t RowStream::position(std::size_t column) const {
  return state_->selected.positions[column];
}

bool RowStream::next() { return state_->text ? state_->text->next() : state_->next_array_row(); }

Cell RowStream::operator[](std::size_t column) const {
  const State& state = *state_;
  if (state.text) return {state.text->cell(column), state.format};
  return {state.blocks[column], state.row, state.format};
}

}  // namespace leaklab::tables
