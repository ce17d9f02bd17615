#include "tables/stream_rows.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <cmath>

#include "tables/array.hpp"
#include "tables/dates.hpp"
#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/records.hpp"
#include "tables/sample.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// The delimiter that makes the most cells of the first line. Under a single name, a line is one
// cell, commas and all.
char header_delimiter(TextInput& input) {
  char best = '\x1F';
  std::size_t most = 1;
  for (const char candidate : {'\t', ';', '|', ','}) {
    const Splitter splitter(candidate, false);
    Record record;
    while (splitter.split(input.window(), input.window_reaches_end(), record) == 0 &&
           !input.window_reaches_end() && input.window().size() <= max_row_bytes) {
      input.extend_to((2 * input.window().size()) + 1);
    }
    const std::size_t cells = record.cells.size() + (record.flaw == Flaw::open_quote ? 1 : 0);
    if (cells <= most) continue;
    best = candidate;
    most = cells;
  }
  return best;
}

std::size_t pass_empty_lines(TextInput& input) {
  for (std::size_t count = 0;; ++count) {
    if (input.window().empty()) input.extend_to(1);
    if (!input.window().starts_with('\n') && !input.window().starts_with('\r')) return count;
    skip_lines(input, 1);
  }
}

std::size_t position_of(const std::string& name, const std::string& label) {
  const auto position = parse_plain_number(name, '.');
  if (!position || *position < 1 || *position > max_columns || *position != std::floor(*position)) {
    throw BadInput(fmt::format("{}: with no header, the columns are named 1, 2, ..., not {}", label,
                               shown(name)));
  }
  return static_cast<std::size_t>(*position) - 1;
}

std::optional<double> finite(std::optional<double> value) {
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

struct RowStream::State {
  State(const std::string& path, const StreamOptions& options)
      : format(options.format),
        bytes(path, format.header == false ? Evidence::name : Evidence::content),
        array(open_array(bytes, format)),
        tidied(options.columns.size()) {
    if (!array) {
      open_text(options);
      return;
    }
    for (const auto& name : options.columns) selected.push_back(array->header.find(name));
    array->read(selected, 0, 0);  // a column of a wrong type is an error even with no rows
  }

  void open_text(const StreamOptions& options) {
    TextInput& text = input.emplace(bytes, format.encoding);
    std::size_t lines = pass_preamble(text, format);
    const bool has_header = format.header != false;
    if (has_header) lines += pass_empty_lines(text);
    if (!format.delimiter) format.delimiter = has_header ? header_delimiter(text) : ',';
    reader =
        std::make_unique<RecordReader>(text, Splitter(*format.delimiter, options.multiline), lines);
    if (has_header) {
      const Header header = read_header(*reader);
      for (const auto& name : options.columns) selected.push_back(header.find(name));
      return;
    }
    for (const auto& name : options.columns) {
      selected.push_back(position_of(name, bytes.label()));
      least_width = std::max(least_width, selected.back() + 1);
    }
  }

  Header read_header(RecordReader& records) {
    const Record* names = records.next();
    while (names != nullptr && names->blank()) names = records.next();
    if (names == nullptr) throw BadInput(bytes.label() + ": it is empty: there is no header");
    if (names->flaw != Flaw::none) refuse_flaw(*names, bytes.label(), records.line());
    Header header;
    header.where = fmt::format("{}:{}", bytes.label(), records.line());
    header.advice = fmt::format("; if this line is not the header, set {} or {}",
                                setting("skip", "N"), setting("header", "false"));
    for (const std::string_view cell : names->cells) header.add(name_of(cell));
    least_width = names->filled_width();
    most_width = names->cells.size();
    return header;
  }

  bool next_record() {
    while ((record = reader->next()) != nullptr) {
      const std::size_t filled = record->filled_width();
      const bool fits = record->cells.size() >= least_width && filled > 0 && filled <= most_width;
      if (fits && record->flaw == Flaw::none) return true;
    }
    return false;
  }

  bool next_array_row() {
    if (++row < block_size) return true;
    rows_fetched += block_size;
    row = 0;
    block_size = std::min(array->block_rows(), array->rows - rows_fetched);
    if (block_size > 0) blocks = array->read(selected, rows_fetched, block_size);
    return block_size > 0;
  }

  const double* stored_number(std::size_t column) const {
    return array && !blocks[column].numbers.empty() ? &blocks[column].numbers[row] : nullptr;
  }

  std::string_view cell(std::size_t column) const {
    if (array) return blocks[column].texts[row];
    return selected[column] < record->cells.size() ? record->cells[selected[column]] : "";
  }

  std::optional<double> unusual_number(std::string_view text) const {
    const char preferred = format.decimal.value_or(format.delimiter == ';' ? ',' : '.');
    if (const auto value = parse_number(text, preferred)) return finite(value);
    if (!format.decimal) {
      if (const auto value = parse_number(text, preferred == '.' ? ',' : '.')) return finite(value);
    }
    return parse_time(text, format.dates);
  }

  Format format;
  ByteInput bytes;
  std::unique_ptr<Array> array;
  std::vector<std::size_t> selected;
  std::vector<std::string> tidied;

  std::optional<TextInput> input;
  std::unique_ptr<RecordReader> reader;
  const Record* record = nullptr;
  std::size_t least_width = 0;
  std::size_t most_width = max_columns;

  std::vector<Block> blocks;
  std::size_t rows_fetched = 0;
  std::size_t block_size = 0;
  std::size_t row = 0;
};

RowStream::RowStream(const std::string& path, const StreamOptions& options) {
  if (options.format.first_line || options.format.last_line) {
    throw BadInput(
        "first_line and last_line cannot be used here: one more row would move others across them");
  }
  state_ = std::make_unique<State>(path, options);
}

RowStream::~RowStream() = default;

bool RowStream::next() { return state_->array ? state_->next_array_row() : state_->next_record(); }

std::string_view RowStream::text(std::size_t column) {
  const double* stored = state_->stored_number(column);
  std::string& text = state_->tidied[column];
  text = stored != nullptr ? fmt::format("{}", *stored + 0.0) : tidy(state_->cell(column));
  return is_missing(text) ? std::string_view() : text;
}

std::optional<double> RowStream::number(std::size_t column) const {
  if (const double* stored = state_->stored_number(column)) return finite(*stored);
  const std::string_view cell = state_->cell(column);
  const auto plain = parse_plain_number(cell, state_->format.decimal.value_or('.'));
  return plain ? plain : state_->unusual_number(cell);
}

}  // namespace leaklab::tables
