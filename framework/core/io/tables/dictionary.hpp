// The distinct texts of a column, each with a code.
#pragma once

#include <leaklab/error.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace leaklab::tables {

class Dictionary {
 public:
  // Counts the text, and gives its code. Codes run from 0 in order of first appearance.
  std::size_t add(std::string_view text, std::size_t line);
  void count_again(std::size_t code) { ++entries_[code].count; }

  // Makes room for that many times the texts so far.
  void expect(double growth) {
    const auto times = [&](std::size_t count) {
      return static_cast<std::size_t>(growth * static_cast<double>(count));
    };
    letters_.reserve(times(letters_.size()));
    entries_.reserve(times(size()));
  }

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

  // The hash spares a look at the text, which would miss the cache.
  struct Slot {
    std::uint32_t hash = 0;
    std::uint32_t next_code = 0;  // the code plus 1, or 0 if the slot is free
  };

  void grow();

  std::string letters_;
  std::vector<Entry> entries_;
  std::vector<Slot> slots_;  // open addressing
};

inline void Dictionary::grow() {
  if (size() > INT32_MAX / 2) throw BadInput("a column has over a billion different texts");
  std::vector<Slot> wider(std::max<std::size_t>(16, 2 * slots_.size()));
  const std::size_t mask = wider.size() - 1;
  for (const Slot slot : slots_) {
    if (slot.next_code == 0) continue;
    std::size_t place = slot.hash & mask;
    while (wider[place].next_code != 0) place = (place + 1) & mask;
    wider[place] = slot;
  }
  slots_ = std::move(wider);
}

inline std::size_t Dictionary::add(std::string_view text, std::size_t line) {
  if (2 * size() >= slots_.size()) grow();
  const auto hash = static_cast<std::uint32_t>(std::hash<std::string_view>()(text));
  const std::size_t mask = slots_.size() - 1;
  std::size_t place = hash & mask;
  for (; slots_[place].next_code != 0; place = (place + 1) & mask) {
    const std::size_t code = slots_[place].next_code - 1;
    if (slots_[place].hash != hash || this->text(code) != text) continue;
    ++entries_[code].count;
    return code;
  }
  letters_ += text;
  entries_.push_back({letters_.size(), 1, line});
  slots_[place] = {hash, static_cast<std::uint32_t>(size())};
  return size() - 1;
}

}  // namespace leaklab::tables
