#include "tables/dictionary.hpp"

#include <algorithm>
#include <functional>

namespace leaklab::tables {

std::size_t Dictionary::slot_of(std::string_view wanted) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(wanted) & mask;
  while (slots_[slot] != 0 && text(slots_[slot] - 1) != wanted) slot = (slot + 1) & mask;
  return slot;
}

void Dictionary::grow() {
  slots_.assign(std::max<std::size_t>(16, 2 * slots_.size()), 0);
  for (std::size_t code = 0; code < size(); ++code) slots_[slot_of(text(code))] = code + 1;
}

std::size_t Dictionary::add(std::string_view text, std::size_t line) {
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
