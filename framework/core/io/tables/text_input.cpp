#include "tables/text_input.hpp"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <leaklab/error.hpp>

#include <algorithm>

#include "tables/format.hpp"
#include "tables/messages.hpp"

namespace leaklab::tables {
namespace {

// Passes over a byte-order mark. No byte beyond that, or beyond the first character, has a say.
std::string encoding_of(ByteInput& bytes, const std::string& named) {
  if (bytes.clue() == Clue::name) return named;
  std::string start(bytes.peek(4));
  std::int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(
      start.data(), static_cast<std::int32_t>(start.size()), &length, &status);
  const std::string_view name = marked == nullptr ? "" : marked;
  // ICU also knows encodings with shift states, in which one row could change the next.
  if (name == "UTF-8" || name.starts_with("UTF-16") || name.starts_with("UTF-32")) {
    bytes.read(start.data(), static_cast<std::size_t>(length));
    return name == "UTF-8" ? "" : marked;
  }
  // For unmarked UTF-16, ICU's detector would look past a short header, at a person's row.
  if (!named.empty() || start.size() < 2 || (start[0] == 0) == (start[1] == 0)) return named;
  return start[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

}  // namespace

TextInput::TextInput(ByteInput& bytes, const std::optional<std::string>& encoding)
    : bytes_(&bytes), encoding_(encoding_of(bytes, encoding.value_or(""))) {
  if (!encoding_.empty()) decoder_.emplace(encoding_);
}

void TextInput::extend_to(std::size_t count) {
  constexpr std::size_t first_block = 256;  // so that a small file costs little
  constexpr std::size_t largest_block = std::size_t{1} << 17;
  text_.erase(0, start_);
  start_ = 0;
  while (!ended_ && text_.size() < count) {
    undecoded_.resize(std::clamp(2 * undecoded_.size(), first_block, largest_block));
    const std::size_t got = bytes_->read(undecoded_.data(), undecoded_.size());
    ended_ = got < undecoded_.size();
    if (decoder_) decoder_->append({undecoded_.data(), got}, ended_, text_);
    if (!decoder_) text_.append(undecoded_, 0, got);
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
  need(input.window().size() <= max_text_bytes, "{}: it is longer than the limit of {} MiB",
       input.label(), max_text_bytes / mebibyte);
  input.require_valid_encoding();
  std::string text = to_utf8(input.window());
  replace_all(text, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  return text;
}

}  // namespace leaklab::tables
