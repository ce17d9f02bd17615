// Turns bytes into UTF-8, and makes texts that look the same compare the same.
#pragma once

#include <string>
#include <string_view>

#include "text/text.hpp"

struct UConverter;

namespace leaklab::tables {

// An ICU converter from one encoding to UTF-8. How a byte is read depends only on its character.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);  // invalid bytes become U+FFFD
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  // Keeps a cut character for the next call, unless the bytes are the `last`.
  void append(std::string_view bytes, bool last, std::string& text);

  bool met_invalid_bytes() const { return met_invalid_bytes_; }

 private:
  UConverter* converter_ = nullptr;
  std::string encoding_;
  bool met_invalid_bytes_ = false;
};

bool is_utf8(std::string_view bytes);

// UTF-8 as it is, or else as Windows-1252. By cell, so that a user's id reads alike in every row.
std::string to_utf8(std::string_view bytes);

// `to_utf8` with accents composed (NFC), plain spaces and line ends, no NUL or byte-order mark, and
// no padding.
std::string tidy(std::string_view bytes);

// If so, `tidy` changes nothing.
bool is_tidy_ascii(std::string_view bytes);

// `tidy` without the differences of case and width (NFKC case folding).
std::string folded(std::string_view bytes);

std::string ascii_lower(std::string_view text);

using host::replace_all;

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

[[gnu::always_inline]] inline std::string_view trimmed(std::string_view text) {
  const auto pads = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\0'; };
  while (!text.empty() && pads(text.front())) text.remove_prefix(1);
  while (!text.empty() && pads(text.back())) text.remove_suffix(1);
  return text;
}

}  // namespace leaklab::tables
