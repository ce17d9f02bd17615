#include "tables/unicode.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <stdexcept>

namespace leaklab::tables {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return c >= ' ' && c <= '~'; });
}

void require_success(UErrorCode status) {
  if (status > U_ZERO_ERROR) throw std::runtime_error(std::string("ICU: ") + u_errorName(status));
}

// With no branch, the loop becomes vector code.
bool is_ascii(std::string_view text) {
  std::uint8_t bits = 0;
  for (const char letter : text) bits |= static_cast<std::uint8_t>(letter);
  return bits < 0x80;
}

// How many of the first bytes are whole characters of UTF-8, and so need no converter.
std::size_t utf8_prefix(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  for (std::size_t next = 0; next < text.size();) {
    const std::size_t end = std::min(next + 256, text.size());
    if (is_ascii(text.substr(next, end - next))) next = end;
    while (next < end) {
      const std::size_t start = next;
      UChar32 character = 0;
      U8_NEXT(bytes, next, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
      if (character < 0) return start;
    }
  }
  return text.size();
}

std::string normalized(const std::string& text, const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(status);
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  if (normalizer != nullptr) normalizer->normalizeUTF8(0, text, sink, nullptr, status);
  require_success(status);
  return result;
}

}  // namespace

bool is_utf8(std::string_view bytes) { return utf8_prefix(bytes) == bytes.size(); }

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
  for (const char* end : {"\r\n", "\r", "\u2028"}) replace_all(text, end, "\n");
  text.erase(text.find_last_not_of(" \t\n") + 1);
  text.erase(0, text.find_first_not_of(" \t\n"));
  return normalized(text, &icu::Normalizer2::getNFCInstance);
}

bool is_tidy_ascii(std::string_view bytes) {
  return is_printable_ascii(bytes) && trimmed(bytes).size() == bytes.size();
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

Decoder::Decoder(const std::string& encoding) : encoding_(encoding) {
  // ICU's own substitute tells nobody, and in some encodings is the end-of-file mark of DOS.
  const auto substitute = [](const void* met, UConverterToUnicodeArgs* target, const char*,
                             std::int32_t, UConverterCallbackReason reason, UErrorCode* status) {
    if (reason > UCNV_IRREGULAR) return;  // the converter is only being reset or closed
    *static_cast<bool*>(const_cast<void*>(met)) = true;
    *status = U_ZERO_ERROR;
    ucnv_cbToUWriteUChars(target, u"\uFFFD", 1, 0, status);
  };
  UErrorCode status = U_ZERO_ERROR;
  converter_ = ucnv_open(encoding.c_str(), &status);
  ucnv_setToUCallBack(converter_, substitute, &met_invalid_bytes_, nullptr, nullptr, &status);
  require_success(status);
}

Decoder::~Decoder() { ucnv_close(converter_); }

void Decoder::append(std::string_view bytes, bool last, std::string& text) {
  constexpr std::size_t piece = 256;
  std::array<char16_t, 2 * piece> units;  // a byte gives at most one, and few are held over
  const std::size_t start = text.size();
  do {
    UErrorCode status = U_ZERO_ERROR;
    if (ucnv_getType(converter_) == UCNV_UTF8 && ucnv_toUCountPending(converter_, &status) == 0) {
      const std::size_t valid = utf8_prefix(bytes);
      text += bytes.substr(0, valid);
      bytes.remove_prefix(valid);
    }
    const char* next = bytes.data();
    const std::size_t count = std::min(bytes.size(), piece);
    bytes.remove_prefix(count);
    char16_t* end = units.data();
    ucnv_toUnicode(converter_, &end, end + units.size(), &next, next + count, nullptr,
                   static_cast<UBool>(last && bytes.empty()), &status);
    require_success(status);
    icu::UnicodeString(0, units.data(), static_cast<std::int32_t>(end - units.data()))
        .toUTF8String(text);
  } while (!bytes.empty());
  // ICU's table is IBM's, which moves the end-of-file mark of DOS.
  if (encoding_ == "CP932") std::ranges::replace(std::span(text).subspan(start), '\x1C', '\x1A');
}

}  // namespace leaklab::tables
