#include "spec/nesting.hpp"

#include <leaklab/error.hpp>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace leaklab::host {
namespace {

// The place of the last letter of the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const std::size_t marks = text.substr(start).starts_with(triple) ? 3 : 1;
  for (std::size_t at = start + marks; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (marks == 1 && text[at] == quote) {
      return at;
    } else if (text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

// Follows the punctuation outside strings and comments. Past a fault of syntax it may be wrong,
// but the parser stops there.
class Levels {
 public:
  std::size_t level() const { return level_; }
  std::size_t values() const { return values_; }

  void read(char letter) {
    if (letter == '.' && part_ != Part::value) {
      ++level_;
      ++values_;
    } else if (letter == '=') {
      part_ = Part::value;
      ++values_;
    } else if (letter == '[' && part_ != Part::value) {
      part_ = Part::header;
      level_ = 1;
      ++values_;
    } else if (letter == ']' && part_ == Part::header) {
      header_ = level_;
    } else if (letter == '[' || letter == '{') {
      open_.push_back({letter == '[' ? Part::value : Part::key, level_ + 1});
      start_item(open_.back());
    } else if (letter == ',' && !open_.empty()) {
      start_item(open_.back());
    } else if ((letter == ']' || letter == '}') && !open_.empty()) {
      open_.pop_back();
      part_ = Part::value;
    } else if (letter == '\n' && open_.empty()) {
      part_ = Part::key;
      level_ = header_ + 1;
    }
  }

 private:
  enum class Part : std::uint8_t { header, key, value };
  struct Bracket {
    Part items_start_with;
    std::size_t level;
  };

  void start_item(const Bracket& bracket) {
    part_ = bracket.items_start_with;
    level_ = bracket.level;
    if (part_ == Part::value) ++values_;
  }

  std::vector<Bracket> open_;
  Part part_ = Part::key;
  std::size_t header_ = 0;
  std::size_t level_ = 1;
  std::size_t values_ = 0;
};

}  // namespace

void check_nesting(std::string_view text, const std::function<std::string(std::size_t)>& place) {
  Levels levels;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else {
      levels.read(text[at]);
    }
    const bool deep = levels.level() > most_levels;
    if (!deep && levels.values() <= most_values) continue;
    throw BadInput(place(1 + std::ranges::count(text.substr(0, at), '\n')) +
                   ": this is not valid TOML for a spec, which may " +
                   (deep ? "nest at most " + std::to_string(most_levels) + " levels"
                         : "hold at most " + std::to_string(most_values) + " values"));
  }
}

}  // namespace leaklab::host
