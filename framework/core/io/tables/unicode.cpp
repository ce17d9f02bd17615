#include "tables/unicode.hpp"

#include <iconv.h>
#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ustring.h>
#include <leaklab/error.hpp>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <stdexcept>

namespace leaklab::tables {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

std::string normalized(const std::string& text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  if (normalizer != nullptr) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  if (status > U_ZERO_ERROR) throw std::runtime_error(u_errorName(status));
  return result;
}

}  // namespace

bool is_utf8(std::string_view bytes) {
  if (is_printable_ascii(bytes)) return true;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), static_cast<std::int32_t>(bytes.size()),
                &status);
  return status != U_INVALID_CHAR_FOUND;
}

std::string to_utf8(std::string_view bytes) {
  if (is_utf8(bytes)) return std::string(bytes);
  std::string text;
  Decoder("CP1252").append(bytes, true, text);
  return text;
}

std::string tidy(std::string_view bytes) {
  if (is_printable_ascii(bytes)) return std::string(trimmed(bytes));
  std::string text = to_utf8(bytes);
  std::erase(text, '\0');
  for (const char* space : {"\u00A0", "\u2009", "\u202F", "\u3000"}) replace_all(text, space, " ");
  for (const char* invisible : {"\uFEFF", "\u200B"}) replace_all(text, invisible, "");
  replace_all(text, "\r\n", "\n");
  std::replace(text.begin(), text.end(), '\r', '\n');
  text.erase(text.find_last_not_of(" \t\n") + 1);
  text.erase(0, text.find_first_not_of(" \t\n"));
  return normalized(text, &icu::Normalizer2::getNFCInstance);
}

std::string folded(std::string_view bytes) {
  if (is_printable_ascii(bytes)) return ascii_lower(trimmed(bytes));
  return normalized(tidy(bytes), &icu::Normalizer2::getNFKCCasefoldInstance);
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string result;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    result.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done > 0) text = result.append(text, done);
}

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
