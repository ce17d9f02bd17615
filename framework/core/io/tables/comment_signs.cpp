#include "tables/comment_signs.hpp"

#include "tables/messages.hpp"

namespace leaklab::tables {
namespace {

std::string comment_hint(char sign) {
  return "if the line is a comment, set " + setting("comment", {&sign, 1});
}

}  // namespace

bool CommentSigns::is_remark(const Record& record) const {
  const std::string_view first = record.cells.front();
  return is_signed(record) && (first.size() == 1 || first[1] == ' ');
}

void CommentSigns::take_signed(const Record& record, std::size_t line, bool full) {
  constexpr std::size_t most_kept = 1000;
  if (count_++ < most_kept) signs_[line] = record.cells.front().front();
  starts_rows_ = starts_rows_ || (full && !is_remark(record));
}

std::string CommentSigns::hint(const Record& record) const {
  return is_signed(record) && !starts_rows_ ? comment_hint(record.cells.front().front()) : "";
}

std::string CommentSigns::hint_at(std::size_t line, std::size_t rows) const {
  const auto sign = signs_.find(line);
  return sign != signs_.end() && 2 * count_ <= rows ? comment_hint(sign->second) : "";
}

}  // namespace leaklab::tables
