// A window that slides over the text of a file. A byte-order mark, the zeros of UTF-16 or a named
// encoding make it UTF-8; other bytes pass as they are, for `tidy` to settle cell by cell.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "tables/byte_input.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

class TextInput {
 public:
  TextInput(ByteInput& bytes, const std::optional<std::string>& encoding);

  std::string_view window() const { return std::string_view(text_).substr(start_); }
  bool window_reaches_end() const { return ended_; }
  void consume(std::size_t count) { start_ += count; }

  // Reads on until the window holds `count` bytes or reaches the end. Views of it become invalid.
  void extend_to(std::size_t count);

  // Throws BadInput if bytes so far did not fit the encoding.
  void require_valid_encoding() const;

  const std::string& label() const { return bytes_->label(); }

 private:
  ByteInput* bytes_;
  std::optional<Decoder> decoder_;
  std::string encoding_;
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  std::size_t next_block_ = 256;  // it grows, so that a small file costs little
  bool ended_ = false;
};

}  // namespace leaklab::tables
