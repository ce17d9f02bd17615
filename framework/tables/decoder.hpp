// Converts one encoding to UTF-8 with iconv.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace leaklab::tables {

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

}  // namespace leaklab::tables
