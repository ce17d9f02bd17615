// A window that slides over a file: in UTF-8 if its encoding is named or marked, or else as it is.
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

  // Throws BadInput if bytes so far did not fit an encoding that is named or marked.
  void require_valid_encoding() const;

  const std::string& encoding() const { return encoding_; }  // ICU's name; empty for UTF-8 as it is
  const std::string& label() const { return bytes_->label(); }

 private:
  ByteInput* bytes_;
  std::string encoding_;
  std::optional<Decoder> decoder_;
  std::string undecoded_;
  std::string text_;
  std::size_t start_ = 0;
  bool ended_ = false;
};

// A small text file, such as a spec, in UTF-8, UTF-16, UTF-32 or Windows-1252, as UTF-8 with no
// mark and "\n" line ends. "-" is stdin. Throws BadInput.
std::string read_text(const std::string& path);

}  // namespace leaklab::tables
