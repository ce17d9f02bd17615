#include "tables/records.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>

#include "tables/format.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

static_assert(std::endian::native == std::endian::little, "for take_plain");

bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

std::size_t count_breaks(std::string_view text) {
  std::size_t breaks = 0;
  char previous = 0;
  for (const char letter : text) {
    if (letter == '\r' || (letter == '\n' && previous != '\r')) ++breaks;
    previous = letter;
  }
  return breaks;
}

// In constant memory.
void pass_line(TextInput& input) {
  while (true) {
    const std::string_view text = input.window();
    const auto length =
        static_cast<std::size_t>(std::find_if(text.begin(), text.end(), ends_line) - text.begin());
    input.consume(length);
    if (length < text.size()) break;
    if (input.window_reaches_end()) return;
    input.extend_to(1);
  }
  if (input.window().size() < 2) input.extend_to(2);
  input.consume(input.window().starts_with("\r\n") ? 2 : 1);
}

}  // namespace

bool Record::blank() const { return flaw == Flaw::none && filled_width() == 0; }

std::size_t Record::filled_width() const {
  std::size_t width = cells.size();
  while (width > 0 && cells[width - 1].empty()) --width;
  return width;
}

std::string_view Record::padded(std::size_t cell, char delimiter) const {
  const auto quoted = std::ranges::lower_bound(insides, cell, {}, &Inside::first);
  if (quoted != insides.end() && quoted->first == cell) return quoted->second;
  const std::string_view bare = cells[cell];
  if (is_spacing(delimiter)) return bare;
  const std::string_view padding = delimiter == '\t' ? " " : " \t";
  auto start = static_cast<std::size_t>(bare.data() - text.data());
  const std::size_t end =
      std::min(text.find_first_not_of(padding, start + bare.size()), text.size());
  while (start > 0 && padding.find(text[start - 1]) != std::string_view::npos) --start;
  return text.substr(start, end - start);
}

const char* Splitter::skip_padding(const char* next, const char* end) const {
  while (next != end && (*next == ' ' || (*next == '\t' && delimiter_ != '\t'))) ++next;
  return next;
}

// Or where the search gave up: the end of the text, or of the line.
const char* Splitter::closing_quote(const char* next, const char* end) const {
  for (; next != end; ++next) {
    if (!multiline_ && ends_line(*next)) break;
    if (*next != '"') continue;
    if (next + 1 == end || next[1] != '"') break;
    ++next;
  }
  return next;
}

[[gnu::always_inline]] inline const char* Splitter::take_plain(const char* start, const char* end,
                                                               Record& record) const {
  constexpr std::uint64_t ones = 0x0101'0101'0101'0101;
  const char* next = start;
  for (std::uint64_t word = 0; end - next >= 8; next += 8) {
    std::memcpy(&word, next, 8);
    const auto matches = [&](unsigned char letter) {  // sets the top bit of the first equal byte
      return ((word ^ (ones * letter)) - ones) & ~(word ^ (ones * letter)) & (ones << 7);
    };
    if (const std::uint64_t found =
            matches(delimiter_) | matches(also_) | matches('\n') | matches('\r')) {
      end = next += std::countr_zero(found) / 8;
      break;
    }
  }
  while (next != end && !ends_cell(*next)) ++next;
  record.cells.push_back(trimmed({start, static_cast<std::size_t>(next - start)}));
  return next;
}

const char* Splitter::take_quoted(const char* open, const char* end, bool last,
                                  Record& record) const {
  const char* close = closing_quote(open + 1, end);
  if (close == end && !last) return end;
  std::string_view inside(open + 1, static_cast<std::size_t>(close - open - 1));
  const bool closed = close != end && *close == '"';
  const char* next = closed ? close + 1 : close;
  if (delimiter_ != ' ') next = skip_padding(next, end);
  const std::size_t breaks = count_breaks(inside);
  if (!closed || (next != end && !ends_cell(*next))) {
    if (closed && breaks == 0) return take_plain(open, end, record);  // as in: "Bud" Smith
    record.flaw = Flaw::open_quote;
    return std::find_if(open, end, ends_line);
  }
  if (inside.find('"') != std::string_view::npos) {
    replace_all(record.unescaped.emplace_back(inside), "\"\"", "\"");
    inside = record.unescaped.back();
  }
  record.starts_quoted = record.starts_quoted || record.cells.empty();
  record.breaks += breaks;
  record.insides.emplace_back(record.cells.size(), inside);
  record.cells.push_back(trimmed(inside));
  return next;
}

bool Splitter::starts_comment(std::string_view text) const {
  if (!comment_) return false;
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  const char* end = std::to_address(text.end());
  const char* first = skip_padding(std::to_address(text.begin()), end);
  return first != end && *first == *comment_;
}

std::size_t Splitter::split(std::string_view text, bool last, Record& record) const {
  record.cells.clear();
  record.insides.clear();
  if (!record.unescaped.empty()) record.unescaped.clear();
  record.breaks = 0;
  record.starts_quoted = false;
  record.flaw = Flaw::none;
  const char* next = text.data();
  const char* end = next + text.size();
  if (text.starts_with("\uFEFF")) next += 3;  // files that were joined keep their marks
  next = skip_padding(next, end);
  record.is_comment = starts_comment(text);
  if (record.is_comment) next = std::find_if(next, end, ends_line);
  while (!record.is_comment) {
    next = skip_padding(next, end);
    if (delimiter_ == ' ' && (next == end || ends_line(*next))) break;
    const bool quoted = next != end && *next == '"';
    next = quoted ? take_quoted(next, end, last, record) : take_plain(next, end, record);
    if (record.cells.size() > max_columns) {
      record.cells.pop_back();
      record.flaw = Flaw::too_wide;
    }
    if (next == end || ends_line(*next)) break;
    ++next;
  }
  const auto length = static_cast<std::size_t>(next - text.data());
  record.text = text.substr(0, length);
  const std::string_view rest = text.substr(length);
  if (!last && (rest.empty() || rest == "\r")) return 0;
  record.is_ended = !rest.empty();
  if (rest.empty()) return length;
  return length + (rest.starts_with("\r\n") ? 2 : 1);
}

bool at_end(TextInput& input) {
  if (input.window().empty()) input.extend_to(1);
  return input.window().empty();
}

std::size_t peek_record(TextInput& input, const Splitter& splitter, Record& record) {
  while (true) {
    const std::string_view text = input.window();
    const bool last = input.window_reaches_end();
    const std::size_t used = splitter.split(text, last, record);
    if (record.text.size() > max_row_bytes) {
      record.cells.clear();
      record.text = {};
      record.flaw = Flaw::too_long;
      return 0;
    }
    if (used > 0 || last) return used;
    input.extend_to(std::min((2 * text.size()) + 1, max_row_bytes + 2));
  }
}

void pass_record(TextInput& input, const Record& record, std::size_t bytes) {
  if (record.flaw == Flaw::too_long) {
    pass_line(input);
  } else {
    input.consume(bytes);
  }
}

bool has_content(std::string_view line) {
  using namespace std::string_view_literals;
  if (line.starts_with("\uFEFF")) line.remove_prefix(3);
  return line.find_first_not_of(" \t;|,\"\x1A\0"sv) != std::string_view::npos;
}

void skip_lines(TextInput& input, std::size_t count) {
  for (std::size_t line = 0; line < count && !at_end(input); ++line) pass_line(input);
}

void refuse_flaw(const Record& record, const std::string& label, std::size_t line) {
  std::string reason = fmt::format(
      "the quote that opens cell {} is never closed; write a quote inside a quoted cell as \"\"",
      record.cells.size() + 1);
  if (record.flaw == Flaw::too_long) {
    reason = fmt::format("the row is longer than the limit of {} MiB; is a quote left open?",
                         max_row_bytes / mebibyte);
  } else if (record.flaw == Flaw::too_wide) {
    reason = fmt::format("the row has more than the limit of {} columns", max_columns);
  }
  throw BadInput(fmt::format("{}:{}: {}", label, line + record.breaks, reason));
}

}  // namespace leaklab::tables
