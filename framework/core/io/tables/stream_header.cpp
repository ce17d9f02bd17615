#include "tables/stream_header.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>
#include <span>

#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/records.hpp"
#include "tables/sample.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using NameList = std::vector<std::string>;

constexpr std::size_t most_title_lines = 200;

// From 0, for a name like 1, 2, ...
std::optional<std::size_t> position_named(const std::string& name) {
  const auto number = parse_plain_number(name, '.');
  if (!number || *number < 1 || *number > max_columns || *number != std::floor(*number)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(*number) - 1;
}

// A space follows each delimiter, as in a sentence.
bool is_spaced(std::string_view line, char delimiter) {
  const auto tight = [&](char letter, char next) { return letter == delimiter && next != ' '; };
  return std::ranges::adjacent_find(line, tight) == line.end();
}

// Of a line that may start a table.
struct LineShape {
  char delimiter;
  std::size_t width;
  bool spaced;  // as `is_spaced`
  bool starts_quoted;

  auto operator<=>(const LineShape&) const = default;
};

class HeaderSearch {
 public:
  HeaderSearch(TextInput& input, const StreamOptions& options, Look look)
      : input_(input), options_(options), format_(options.format), free_(look == Look::free) {}

  StreamHeader run() {
    for (std::size_t line = 0; line < format_.skip.value_or(0) && !at_end(input_); ++line) {
      pass_title();
    }
    if (format_.header == false) return numbered();
    if (options_.every_row && !format_.header &&
        std::ranges::all_of(options_.columns,
                            [](const auto& name) { return position_named(name).has_value(); })) {
      throw Skipped(R"(the rows decided whether the first line is a header; set "header")");
    }
    format_.skip.reset();
    lines_ += pass_preamble(input_, format_);
    pass_blank_lines_and_comments();
    if (format_.header == true && !free_) table_shapes_.clear();
    if (options_.columns.empty()) {
      const auto vouched = format_.header == true ? named() : std::nullopt;
      return vouched ? *vouched : unread();
    }
    const std::size_t titles = options_.every_row ? most_title_lines : 0;
    for (std::size_t line = 0; line <= titles && !at_end(input_); ++line) {
      if (auto header = at_comment() || continues_table() ? std::nullopt : named()) return *header;
      pass_title();
    }
    throw BadInput(refusal());
  }

 private:
  std::string refusal() const {
    std::string text = fmt::format(
        "{}. The file's own text is not shown, since it may be a person's row. Check the spelling "
        "and {}; set {} if spaces divide the names, {} or {} for lines above the header, or {} to "
        "name the columns 1, 2 and so on",
        lacks_columns(input_.label(), options_), setting("encoding", "NAME"),
        setting("delimiter", "whitespace"), setting("skip", "N"), setting("comment", "#"),
        setting("header", "false"));
    if (options_.format.skip.value_or(0) == 0 && !format_.comment && !options_.every_row)
      return text;
    text += ". A line that is no wider than a full one above it is taken for a row";
    if (free_ && format_.of_sheet) text += ", and in a sheet one of any width,";
    return text + (free_ ? " in a dry run, as is a single name below any other line"
                         : ", unless you set " + setting("header", "true"));
  }

  // The space comes last, and counts only between quoted names, as R writes them: in a title it
  // would make any word a column.
  std::string delimiters() const {
    if (format_.delimiter) return {*format_.delimiter};
    return std::string(usual_delimiters) + no_delimiter + ' ';
  }

  std::string table_delimiters() const {
    return std::string(usual_delimiters) + format_.delimiter.value_or(no_delimiter) + ' ';
  }

  bool is_unstated_space(char delimiter) const {
    return delimiter == ' ' && format_.delimiter != ' ';
  }

  bool at_comment() {
    peek_record(input_, Splitter(format_.delimiter.value_or('\t'), false, format_.comment),
                record_);
    return record_.is_comment;
  }

  void pass_blank_lines_and_comments() {
    while (!at_end(input_)) {
      if (at_comment()) {
        pass_title();
        continue;
      }
      if (record_.flaw == Flaw::too_long || has_content(record_.text)) return;
      skip_lines(input_, 1);
      ++lines_;
    }
  }

  // As in "# a remark". A letter as the `comment` could start a header.
  bool is_remark(std::string_view line) const {
    const char mark = format_.comment.value_or('#');
    const bool marked =
        line.starts_with('#') || (line.starts_with(mark) && std::ispunct(mark) != 0);
    return marked && line.substr(1, 1) == " ";
  }

  // A full line starts a table, so no line below it that could be its row is taken for the header.
  // Otherwise `skip` or `comment` could point at any row, and the exit status tell whether it holds
  // a given text.
  void pass_title() {
    for (const char delimiter : options_.columns.empty() ? "" : table_delimiters()) {
      peek_record(input_, Splitter(delimiter, false), record_);
      const bool remark = is_remark(record_.text);
      below_text_ = below_text_ || (!remark && has_content(record_.text));
      const std::size_t width = record_.filled_width();
      if (width < 2 || (remark && (!free_ || is_spacing(delimiter)))) continue;
      if (is_unstated_space(delimiter) && !record_.starts_quoted) continue;
      const auto cells = std::span(record_.cells).subspan(1, width - 1);
      if (!free_ && std::ranges::count(cells, "") > 0) continue;
      table_shapes_.insert(
          {delimiter, width, is_spaced(record_.text, delimiter), record_.starts_quoted});
    }
    skip_lines(input_, 1);
    ++lines_;
  }

  // A row may omit its last cells: between blanks, fewer than half of them. One of R's has its name
  // as well. A title such as "Patients, 2024" does not make a row of the header "name,age".
  bool continues_table() {
    const bool any_width = free_ && format_.of_sheet;  // its rows may be wider than the header
    bool one_cell = true;
    for (const char delimiter : table_delimiters()) {
      peek_record(input_, Splitter(delimiter, false), record_);
      if (record_.cells.size() < 2) continue;
      one_cell = one_cell && is_unstated_space(delimiter);
      const bool spaced = is_spaced(record_.text, delimiter);
      const std::size_t width = record_.filled_width();
      for (const LineShape& known : table_shapes_) {
        const std::size_t name = known.starts_quoted && record_.starts_quoted ? 1 : 0;
        const bool fits = (width <= known.width + name || any_width) &&
                          (!is_spacing(delimiter) || 2 * width > known.width);
        if (known.delimiter == delimiter && fits && (spaced || !known.spaced)) return true;
      }
    }
    const auto tight = [](const LineShape& shape) { return !shape.spaced; };
    return one_cell && ((free_ && below_text_) || std::ranges::any_of(table_shapes_, tight));
  }

  // Splits the line, and says whether it left out a sign before the names, as in "# a b".
  bool peek_names(char delimiter) {
    peek_record(input_, Splitter(delimiter, true), record_);
    auto& cells = record_.cells;
    const bool sign = is_spacing(delimiter) && cells.size() > 1 && !record_.starts_quoted &&
                      is_bare_sign(cells.front()) &&
                      std::ranges::count(options_.columns, cells.front()) == 0;
    if (sign) cells.erase(cells.begin());
    return sign;
  }

  std::optional<Selected> select_in_record() const {
    NameList names;
    for (const std::string_view cell : record_.cells) names.push_back(name_of(cell));
    auto selected = select_named(names, options_);
    const bool commented = !names.empty() && names.front().starts_with("# ");  // by NumPy
    if (!commented || (selected && selected->others.empty())) return selected;
    names.front().erase(0, 2);
    auto bare = select_named(names, options_);
    return bare ? bare : selected;
  }

  // Of the delimiters under which this line names every column, the one that makes the most cells.
  std::optional<StreamHeader> named() {
    std::optional<StreamHeader> best;
    for (const char delimiter : delimiters()) {
      const bool had_sign = peek_names(delimiter);
      const std::size_t width = record_.cells.size();
      const bool guessed = !format_.delimiter;
      if (record_.flaw != Flaw::none || (best && width <= best->most_width) ||
          (guessed && delimiter != no_delimiter && width < 2) ||
          (guessed && delimiter == ' ' && (best || !record_.starts_quoted))) {
        continue;
      }
      if (auto selected = select_in_record()) {
        best = StreamHeader{.selected = std::move(*selected),
                            .delimiter = delimiter,
                            .least_width = record_.filled_width(),
                            .most_width = width,
                            .starts_quoted = record_.starts_quoted,
                            .lines_read = lines_ + 1 + record_.breaks,
                            .line = lines_ + 1,
                            .spaced = has_spaced_cell(record_, delimiter),
                            .had_sign = had_sign,
                            .ruler = Ruler(record_.text, delimiter)};
      }
    }
    if (!best) return best;
    if (!format_.delimiter && best->delimiter == '\t') {
      peek_names(whitespace);
      const auto selected = record_.flaw == Flaw::none ? select_in_record() : std::nullopt;
      if (selected && selected->others == best->selected.others) {
        best->by_blanks = {selected->positions, record_.cells.size()};
      }
    }
    input_.consume(peek_record(input_, Splitter(best->delimiter, true), record_));
    return best;
  }

  // No name confirms that this line is a header, so it sets no width for the rows. The delimiter
  // serves only to find quoted line breaks.
  StreamHeader unread() {
    StreamHeader header;
    header.delimiter = format_.delimiter.value_or(',');
    if (options_.multiline) {
      std::size_t most = 1;
      for (const char delimiter : format_.delimiter ? "" : usual_delimiters) {
        peek_record(input_, Splitter(delimiter, true), record_);
        if (record_.cells.size() > most) header.delimiter = delimiter;
        most = std::max(most, record_.cells.size());
      }
    }
    const std::size_t used =
        peek_record(input_, Splitter(header.delimiter, options_.multiline), record_);
    pass_record(input_, record_, used);
    return header;
  }

  StreamHeader numbered() const {
    StreamHeader header;
    header.delimiter = format_.delimiter.value_or(',');
    header.lines_read = lines_;
    for (const std::string& name : options_.columns) {
      const auto position = position_named(name);
      if (!position) {
        throw BadInput(fmt::format("{}: with no header, the columns are named 1, 2, ..., not {}",
                                   input_.label(), shown(name)));
      }
      header.selected.positions.push_back(*position);
      header.least_width = std::max(header.least_width, *position + 1);
    }
    header.spaced = is_spacing(header.delimiter);
    if (!format_.delimiter) header.by_blanks = {header.selected.positions, std::nullopt};
    return header;
  }

  TextInput& input_;
  const StreamOptions& options_;
  Format format_;
  bool free_;
  Record record_;
  std::size_t lines_ = 0;
  bool below_text_ = false;  // that is no remark
  std::set<LineShape> table_shapes_;
};

}  // namespace

bool has_spaced_cell(const Record& record, char delimiter) {
  for (std::size_t i = 1; i < record.cells.size(); ++i) {
    if (record.padded(i, delimiter).starts_with(' ')) return true;
  }
  return is_spacing(delimiter);
}

StreamHeader read_stream_header(TextInput& input, const StreamOptions& options, Look look) {
  return HeaderSearch(input, options, look).run();
}

}  // namespace leaklab::tables
