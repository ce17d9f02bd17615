#include "tables/decoder.hpp"

#include <iconv.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>

namespace leaklab::tables {

Decoder::Decoder(const std::string& encoding) {
  iconv_t opened = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) {
    throw BadInput("this system's iconv lacks the encoding " + encoding);
  }
  converter_ = std::shared_ptr<void>(opened, [](void* used) { iconv_close(used); });
  if (encoding.starts_with("UTF-16")) unit_ = 2;
  if (encoding.starts_with("UTF-32")) unit_ = 4;
}

std::size_t Decoder::append(std::string_view bytes, bool last, std::string& text) {
  char* next = const_cast<char*>(bytes.data());  // iconv only reads it
  std::size_t left = bytes.size();
  std::array<char, 4096> block;
  while (left > 0) {
    char* end = block.data();
    std::size_t room = block.size();
    const bool stopped = iconv(converter_.get(), &next, &left, &end, &room) == SIZE_MAX;
    const int reason = errno;
    text.append(block.data(), end);
    if (!stopped || reason == E2BIG) continue;
    if (reason == EINVAL && !last) break;
    met_invalid_bytes_ = true;
    text += "\uFFFD";
    const std::size_t skipped = std::min(unit_, left);
    next += skipped;
    left -= skipped;
  }
  return bytes.size() - left;
}

}  // namespace leaklab::tables
