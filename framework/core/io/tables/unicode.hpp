// Turns bytes into UTF-8, and makes texts that look the same compare the same.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace leaklab::tables {

// Converts one encoding to UTF-8 with iconv.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);

  // Appends to `text` and returns the bytes used: all but a cut character, unless they are `last`.
  // Invalid bytes become U+FFFD, one code unit at a time.
  std::size_t append(std::string_view bytes, bool last, std::string& text);

  bool met_invalid_bytes() const { return met_invalid_bytes_; }

 private:
  std::shared_ptr<void> converter_;
  std::size_t unit_ = 1;
  bool met_invalid_bytes_ = false;
};

bool is_utf8(std::string_view bytes);

// UTF-8 as it is; any other bytes read as Windows-1252.
std::string to_utf8(std::string_view bytes);

// `to_utf8` with accents composed (NFC), plain spaces and line ends, no NUL or byte-order mark, and
// no padding.
std::string tidy(std::string_view bytes);

// `tidy` without the differences of case and width (NFKC case folding).
std::string folded(std::string_view bytes);

std::string ascii_lower(std::string_view text);

void replace_all(std::string& text, std::string_view from, std::string_view to);

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

inline std::string_view trimmed(std::string_view text) {
  const auto pads = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\0'; };
  while (!text.empty() && pads(text.front())) text.remove_prefix(1);
  while (!text.empty() && pads(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace leaklab::tables
