#include "tables/ruler.hpp"

#include <algorithm>

namespace leaklab::tables {

bool is_bare_sign(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("#%/;!") == std::string_view::npos;
}

Ruler::Ruler(std::string_view header, char delimiter) : delimiter_(delimiter) {
  if (is_spacing(delimiter)) names_ = spans_of(header);
  if (names_.empty()) return;
  indent_ = names_.front().start;
  if (is_bare_sign(header.substr(indent_, names_.front().end - indent_))) {
    names_.erase(names_.begin());
    indent_ = 0;
  }
  single_ = has_single_blanks(names_);
}

std::vector<Ruler::Span> Ruler::spans_of(std::string_view text) const {
  const std::string_view blanks = delimiter_ == whitespace ? " \t" : " ";
  std::vector<Span> spans;
  for (std::size_t start = text.find_first_not_of(blanks); start < text.size();) {
    std::size_t end = start;
    while (end < text.size() && text[end] == '"') {  // a doubled quote opens the next stretch
      end = std::min(text.find('"', end + 1), text.size()) + 1;
    }
    end = std::min(text.find_first_of(blanks, end), text.size());
    spans.push_back({start, end});
    start = text.find_first_not_of(blanks, end);
  }
  return spans;
}

bool Ruler::has_single_blanks(const std::vector<Span>& spans) {
  const auto apart = [](Span left, Span right) { return right.start > left.end + 1; };
  return std::ranges::adjacent_find(spans, apart) == spans.end();
}

bool Ruler::is_aligned(const Record& record) const {
  const std::vector<Span> spans = spans_of(record.text);
  const auto under = [](Span cell, Span name) {
    return cell.start == name.start || cell.end == name.end;
  };
  return spans.size() <= names_.size() &&
         std::equal(spans.begin(), spans.end(), names_.begin(), under);
}

Lack Ruler::place(Record& record, std::size_t width) const {
  const std::vector<Span> spans = spans_of(record.text);
  if (spans.empty() || spans.size() != record.cells.size()) return Lack::not_shown;
  const bool aligned = width == names_.size() && is_aligned(record);
  const bool gapless = spans.front().start == 0 && has_single_blanks(spans);
  std::vector<std::size_t> places;
  std::size_t filled = 0;
  for (const Span span : spans) {
    places.push_back(span.start - filled);
    filled += span.end - span.start;
  }
  const bool countable = single_ && (indent_ == 0 || (indent_ == 1 && width > names_.size()));
  if (!countable || record.text.size() - filled + 1 != width) {
    if (aligned) return Lack::last;
    return gapless ? Lack::perhaps_last : Lack::not_shown;
  }
  // Both readings fit, and only the delimiter `space` prefers one.
  if (aligned && !gapless && delimiter_ == whitespace) return Lack::not_shown;
  std::vector<std::string_view> cells(width);
  for (std::size_t i = 0; i < places.size(); ++i) cells[places[i]] = record.cells[i];
  for (Record::Inside& inside : record.insides) inside.first = places[inside.first];
  record.cells = std::move(cells);
  return Lack::filled_in;
}

}  // namespace leaklab::tables
