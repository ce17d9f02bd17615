#include "tables/format.hpp"

#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <utility>

#include "tables/messages.hpp"
#include "tables/unicode.hpp"
#include "text/text.hpp"

namespace leaklab::tables {
namespace {

template <class T>
using Choices = std::vector<std::pair<std::string, T>>;

std::optional<std::string> text_of(const Value& settings, const char* key) {
  const Value* value = settings.find(key);
  if (value == nullptr) return std::nullopt;
  if (value->is(Value::Type::text)) return value->text();
  if (value->is(Value::Type::boolean)) return value->boolean() ? "true" : "false";
  if (value->is(Value::Type::integer)) return std::to_string(value->integer());
  throw BadInput(fmt::format("{} takes one word or whole number", key));
}

template <class T>
std::optional<T> choice_of(const Value& settings, const char* key, const Choices<T>& choices) {
  const auto text = text_of(settings, key);
  if (!text) return std::nullopt;
  std::vector<std::string> allowed;
  for (const auto& [name, choice] : choices) {
    if (name == *text || name == ascii_lower(*text)) return choice;
    allowed.push_back(name);
  }
  throw BadInput(fmt::format("{} cannot be {}; it may be {}", key, shown(*text), listed(allowed)));
}

std::optional<std::size_t> count_of(const Value& settings, const char* key) {
  const auto text = text_of(settings, key);
  if (!text) return std::nullopt;
  std::size_t count = 0;
  need(host::parses(*text, count), "{} must be a whole number from 0, not {}", key, shown(*text));
  return count;
}

// None of these has shift states, so a damaged row cannot change how the next is decoded.
Choices<std::string> encodings() {
  Choices<std::string> choices = {
      {"utf-8", "UTF-8"},       {"utf-16", "UTF-16LE"},   {"utf-16be", "UTF-16BE"},
      {"latin1", "ISO-8859-1"}, {"latin2", "ISO-8859-2"}, {"latin9", "ISO-8859-15"},
      {"mac", "MACINTOSH"},     {"shift-jis", "CP932"},   {"gbk", "GBK"},
      {"big5", "BIG5"},         {"euc-kr", "windows-949"}};
  for (const std::string page : {"1250", "1251", "1252", "1253", "1254", "1256", "1257"}) {
    choices.emplace_back("windows-" + page, "CP" + page);
  }
  return choices;
}

}  // namespace

Format format_from(const Value& settings) {
  Format format;
  format.delimiter = choice_of<char>(settings, "delimiter",
                                     {{"comma", ','},
                                      {"semicolon", ';'},
                                      {"tab", '\t'},
                                      {"pipe", '|'},
                                      {"space", ' '},
                                      {",", ','},
                                      {";", ';'},
                                      {"\t", '\t'},
                                      {"\\t", '\t'},
                                      {"|", '|'},
                                      {" ", ' '}});
  format.decimal = choice_of<char>(settings, "decimal",
                                   {{"point", '.'}, {"comma", ','}, {".", '.'}, {",", ','}});
  format.header = choice_of<bool>(settings, "header",
                                  {{"true", true}, {"false", false}, {"yes", true}, {"no", false}});
  format.encoding = choice_of(settings, "encoding", encodings());
  format.skip = count_of(settings, "skip");
  format.first_line = count_of(settings, "first_line");
  format.last_line = count_of(settings, "last_line");
  format.dates = choice_of<DateOrder>(
      settings, "dates", {{"dmy", DateOrder::day_first}, {"mdy", DateOrder::month_first}});
  format.dataset = text_of(settings, "dataset");
  return format;
}

}  // namespace leaklab::tables
