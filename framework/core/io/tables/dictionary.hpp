// The distinct texts of a column, each with a code.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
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

inline std::size_t Dictionary::slot_of(std::string_view wanted) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(wanted) & mask;
  while (slots_[slot] != 0 && text(slots_[slot] - 1) != wanted) slot = (slot + 1) & mask;
  return slot;
}

inline void Dictionary::grow() {
  slots_.assign(std::max<std::size_t>(16, 2 * slots_.size()), 0);
  for (std::size_t code = 0; code < size(); ++code) slots_[slot_of(text(code))] = code + 1;
}

inline std::size_t Dictionary::add(std::string_view text, std::size_t line) {
  if (3 * size() >= slots_.size()) grow();
  std::size_t& slot = slots_[slot_of(text)];
  if (slot == 0) {
    letters_ += text;
    entries_.push_back({letters_.size(), 0, line});
    slot = size();
  }
  ++entries_[slot - 1].count;
  return slot - 1;
}

}  // namespace leaklab::tables
