#include "tables/messages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "tables/records.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string result = "\"";
  for (const char letter : to_utf8(text)) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool starts_character = (byte & 0xC0) != 0x80;
    if (result.size() > longest && starts_character) return result + "...\"";
    if (byte < 0x20 || byte == 0x7F) {
      result += fmt::format("\\x{:02x}", byte);
    } else {
      result += letter;
    }
  }
  return result + '"';
}

std::string listed(const std::vector<std::string>& texts) {
  constexpr std::size_t most = 30;
  std::vector<std::string> quoted(texts.size());
  std::ranges::transform(texts, quoted.begin(), &shown);
  return host::first_few(std::move(quoted), most);
}

std::string setting(std::string_view key, std::string_view value) {
  const bool bare = value == "true" || value == "false" || value == "N" || value == "NAME" ||
                    std::ranges::all_of(value, is_digit);
  return fmt::format("‹{} = {}›", key, bare ? std::string(value) : shown(value));
}

std::string delimiter_word(char delimiter) {
  static const std::map<char, std::string> words{
      {',', "comma"}, {';', "semicolon"},         {'\t', "tab"},         {'|', "pipe"},
      {' ', "space"}, {whitespace, "whitespace"}, {no_delimiter, "none"}};
  const auto word = words.find(delimiter);
  return word == words.end() ? "other" : word->second;
}

std::string na_hint(std::string_view text) {
  return fmt::format("if it marks a missing value, set ‹na = {}›", shown(text));
}

std::string not_utf8() {
  return "the text is not UTF-8, and is read as Windows-1252; for another, set " +
         setting("encoding", "NAME");
}

}  // namespace leaklab::tables
