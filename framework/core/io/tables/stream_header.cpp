#include "tables/stream_header.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>

#include "tables/messages.hpp"
#include "tables/numbers.hpp"
#include "tables/records.hpp"
#include "tables/sample.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using NameList = std::vector<std::string>;

constexpr std::size_t most_title_lines = 200;

// By the exact name, or else in any letter case, or else an unnamed column by its position. Nothing
// unless each name has exactly one column.
std::optional<Selected> select_named(const NameList& names, const StreamOptions& options) {
  std::unordered_multimap<std::string, std::size_t> exact;
  std::unordered_multimap<std::string, std::size_t> loose;
  for (std::size_t i = 0; i < names.size(); ++i) {
    exact.emplace(names[i].empty() ? std::to_string(i + 1) : names[i], i);
    if (!names[i].empty()) loose.emplace(folded(names[i]), i);
  }
  Selected selected;
  std::vector<bool> taken(names.size());
  for (const std::string& name : options.columns) {
    auto found = exact.equal_range(tidy(name));
    if (found.first == found.second) found = loose.equal_range(folded(name));
    if (std::distance(found.first, found.second) != 1) return std::nullopt;
    selected.positions.push_back(found.first->second);
    taken[found.first->second] = true;
  }
  for (std::size_t i = 0; options.others && i < names.size(); ++i) {
    if (taken[i] || names[i].empty() || (i == 0 && names[i] == "Unnamed: 0")) continue;
    selected.positions.push_back(i);
    selected.others.push_back(names[i]);
  }
  return selected;
}

std::string lacks_columns(const std::string& label, const StreamOptions& options) {
  const NameList names = host::without_repeats(options.columns);
  return fmt::format("{}: the header lacks or repeats {} {}", label,
                     names.size() == 1 ? "the column" : "one of the columns", listed(names));
}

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

class HeaderSearch {
 public:
  HeaderSearch(TextInput& input, const StreamOptions& options)
      : input_(input), options_(options), format_(options.format) {}

  StreamHeader run() {
    for (std::size_t line = 0; line < format_.skip.value_or(0) && !at_end(input_); ++line) {
      pass_title();
    }
    if (format_.header == false) return numbered();
    if (format_.header == true) table_shapes_.clear();
    if (options_.every_row && !format_.header &&
        std::ranges::all_of(options_.columns,
                            [](const auto& name) { return position_named(name).has_value(); })) {
      throw Skipped(R"(the rows decided whether the first line is a header; set "header")");
    }
    format_.skip.reset();
    lines_ += pass_preamble(input_, format_);
    pass_blank_lines();
    if (options_.columns.empty()) {
      const auto vouched = format_.header == true ? named() : std::nullopt;
      return vouched ? *vouched : unread();
    }
    const std::size_t titles = options_.every_row ? most_title_lines : 0;
    for (std::size_t line = 0; line <= titles && !at_end(input_); ++line) {
      if (auto header = continues_table() ? std::nullopt : named()) return *header;
      pass_title();
    }
    throw BadInput(fmt::format(
        "{}. The file's own text is not shown, since it may be a person's row. Check the spelling, "
        "{} and {}; set {} for a title above the header, or {} to name the columns 1, 2 and so "
        "on{}",
        lacks_columns(input_.label(), options_), setting("delimiter", "NAME"),
        setting("encoding", "NAME"), setting("skip", "N"), setting("header", "false"),
        options_.format.skip.value_or(0) > 0
            ? ". A line below a full one of its own width is taken for a row, unless you set " +
                  setting("header", "true")
            : ""));
  }

 private:
  // The space comes last, and counts only between quoted names, as R writes them: in a title it
  // would make any word a column.
  std::string delimiters() const {
    if (format_.delimiter) return {*format_.delimiter};
    return std::string(usual_delimiters) + no_delimiter + ' ';
  }

  std::string table_delimiters() const {
    return std::string(usual_delimiters) + format_.delimiter.value_or(no_delimiter);
  }

  void pass_blank_lines() {
    while (!at_end(input_)) {
      peek_record(input_, Splitter(no_delimiter, false), record_);
      if (record_.flaw == Flaw::too_long || has_content(record_.text)) return;
      skip_lines(input_, 1);
      ++lines_;
    }
  }

  // A full line starts a table, so no line of its width below it is taken for the header. Otherwise
  // `skip` could point at any row, and the exit status tell whether it holds a given text.
  void pass_title() {
    for (const char delimiter : options_.columns.empty() ? "" : table_delimiters()) {
      peek_record(input_, Splitter(delimiter, false), record_);
      const std::size_t width = record_.filled_width();
      if (width < 2 || record_.text.starts_with("# ")) continue;
      const auto cells = std::span(record_.cells).subspan(1, width - 1);
      if (std::ranges::count(cells, "") > 0) continue;
      table_shapes_.emplace(delimiter, width, is_spaced(record_.text, delimiter));
    }
    skip_lines(input_, 1);
    ++lines_;
  }

  // A title such as "Patients, 2024" does not make a row of the header "name,age".
  bool continues_table() {
    return std::ranges::any_of(table_delimiters(), [&](char delimiter) {
      peek_record(input_, Splitter(delimiter, false), record_);
      const bool spaced = is_spaced(record_.text, delimiter);
      const auto known = [&](std::size_t width) {
        return table_shapes_.contains({delimiter, width, false}) ||
               table_shapes_.contains({delimiter, width, spaced});
      };
      return known(record_.cells.size()) || known(record_.filled_width());
    });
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
      peek_record(input_, Splitter(delimiter, true), record_);
      const std::size_t width = record_.cells.size();
      const bool guessed = !format_.delimiter;
      if (record_.flaw != Flaw::none || (best && width <= best->most_width) ||
          (guessed && delimiter != no_delimiter && width < 2) ||
          (guessed && delimiter == ' ' && (best || !record_.starts_quoted))) {
        continue;
      }
      if (auto selected = select_in_record()) {
        best = {std::move(*selected),   delimiter,
                record_.filled_width(), width,
                record_.starts_quoted,  lines_ + 1 + record_.breaks};
      }
    }
    if (best) input_.consume(peek_record(input_, Splitter(best->delimiter, true), record_));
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
    return header;
  }

  TextInput& input_;
  const StreamOptions& options_;
  Format format_;
  Record record_;
  std::size_t lines_ = 0;
  std::set<std::tuple<char, std::size_t, bool>> table_shapes_;  // delimiter, width, `is_spaced`
};

}  // namespace

StreamHeader read_stream_header(TextInput& input, const StreamOptions& options) {
  return HeaderSearch(input, options).run();
}

Selected select_in_array(const Header& header, const StreamOptions& options) {
  if (auto selected = select_named(header.names, options)) return std::move(*selected);
  throw BadInput(lacks_columns(header.where, options) +
                 ". The file's own names are not shown; those of a matrix are 1, 2, ...");
}

}  // namespace leaklab::tables
