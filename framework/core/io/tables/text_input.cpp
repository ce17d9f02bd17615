#include "tables/text_input.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <array>
#include <utility>

#include "tables/limits.hpp"
#include "tables/messages.hpp"
#include "tables/text.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

using namespace std::string_view_literals;

struct Mark {
  std::string_view bytes;
  std::string_view encoding;
};

constexpr std::array<Mark, 5> marks = {{{"\xEF\xBB\xBF", ""},
                                        {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                        {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                        {"\xFF\xFE", "UTF-16LE"},
                                        {"\xFE\xFF", "UTF-16BE"}}};

Mark mark_of(ByteInput& bytes, std::string_view named) {
  if (bytes.clue() == Clue::name) return {"", named};
  const std::string_view start = bytes.peek(4);
  for (const Mark& mark : marks) {
    if (start.starts_with(mark.bytes)) return mark;
  }
  if (!named.empty() || start.size() < 2) return {"", named};
  if (start[0] != 0 && start[1] == 0) return {"", "UTF-16LE"};
  if (start[0] == 0 && start[1] != 0) return {"", "UTF-16BE"};
  return {};
}

}  // namespace

TextInput::TextInput(ByteInput& bytes, const std::optional<std::string>& encoding)
    : bytes_(&bytes) {
  const std::string named = encoding.value_or("");
  const Mark mark = mark_of(bytes, named);
  std::array<char, 4> skipped{};
  bytes.read(skipped.data(), mark.bytes.size());
  encoding_ = mark.encoding;
  if (!encoding_.empty()) decoder_.emplace(encoding_);
}

void TextInput::extend_to(std::size_t count) {
  constexpr std::size_t largest_block = std::size_t{1} << 17;
  text_.erase(0, start_);
  start_ = 0;
  while (!ended_ && text_.size() < count) {
    std::string& target = decoder_ ? undecoded_ : text_;
    const std::size_t kept = target.size();
    const std::size_t block = std::exchange(next_block_, std::min(2 * next_block_, largest_block));
    target.resize(kept + block);
    const std::size_t got = bytes_->read(target.data() + kept, block);
    target.resize(kept + got);
    ended_ = got < block;
    if (decoder_) undecoded_.erase(0, decoder_->append(undecoded_, ended_, text_));
  }
}

void TextInput::require_valid_encoding() const {
  if (!decoder_ || !decoder_->met_invalid_bytes()) return;
  throw BadInput(fmt::format("{}: it is not valid {}: it is damaged, or needs another {}", label(),
                             encoding_, setting("encoding", "NAME")));
}

std::string read_text(const std::string& path) {
  ByteInput bytes(path);
  TextInput input(bytes, std::nullopt);
  input.extend_to(max_text_bytes + 1);
  if (input.window().size() > max_text_bytes) {
    throw BadInput(fmt::format("{}: it is longer than the limit of {} MiB", input.label(),
                               max_text_bytes / mebibyte));
  }
  input.require_valid_encoding();
  std::string text = to_utf8(input.window());
  replace_all(text, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

}  // namespace leaklab::tables
