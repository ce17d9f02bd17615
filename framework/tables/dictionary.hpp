// The distinct texts of a column, each with a code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::tables {

class Dictionary {
 public:
  // Counts the text, and gives its code. Codes run from 0 in order of first appearance.
  std::size_t add(std::string_view text, std::size_t line);

  std::size_t size() const { return entries_.size(); }
  std::string_view text(std::size_t code) const {
    const std::size_t start = code == 0 ? 0 : entries_[code - 1].end;
    return {letters_.data() + start, entries_[code].end - start};
  }
  std::size_t count(std::size_t code) const { return entries_[code].count; }
  std::size_t first_line(std::size_t code) const { return entries_[code].first_line; }

  // Roughly, with the levels that are made from the texts.
  std::size_t bytes() const { return (2 * letters_.size()) + (100 * size()); }

 private:
  struct Entry {
    std::size_t end;  // in `letters_`
    std::size_t count;
    std::size_t first_line;
  };

  std::size_t slot_of(std::string_view wanted) const;
  void grow();

  std::string letters_;
  std::vector<Entry> entries_;
  std::vector<std::size_t> slots_;  // open addressing: a code plus 1, or 0 if free
};

}  // namespace leaklab::tables
