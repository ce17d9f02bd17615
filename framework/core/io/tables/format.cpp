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

std::optional<char> comment_of(const Value& settings) {
  const auto text = text_of(settings, "comment");
  if (!text) return std::nullopt;
  need(text->size() == 1 && text->front() > ' ' && text->front() <= '~' && *text != "\"",
       "comment must be one ASCII character, such as # or %, and no space or quote; it is {}",
       shown(*text));
  return text->front();
}

Na na_of(const Value& setting) {
  std::vector<std::string> marks;
  for (const Value& mark : setting.is(Value::Type::list) ? setting.items() : std::vector{setting}) {
    need(mark.is(Value::Type::text) || mark.is_number(),
         "na takes a text or a number, or a list of them");
    if (mark.is(Value::Type::text)) marks.push_back(mark.text());
    if (mark.is(Value::Type::integer)) marks.push_back(std::to_string(mark.integer()));
    if (mark.is(Value::Type::real)) marks.push_back(fmt::format("{}", mark.real()));
  }
  return Na(marks);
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
                                      {"whitespace", whitespace},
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
  format.sheet = text_of(settings, "sheet");
  Choices<std::string> kinds;
  for (const char* kind : {"csv", "jsonl", "parquet", "feather", "xlsx", "npy", "hdf5"}) {
    kinds.emplace_back(kind, kind);
  }
  format.read_as = choice_of(settings, "read_as", kinds);
  format.comment = comment_of(settings);
  need(!format.comment || format.comment != format.delimiter, "comment cannot be the delimiter");
  if (const Value* na = settings.find("na")) format.na = na_of(*na);
  return format;
}

bool is_na(std::string_view cell, const Format& format) {
  const char usual = format.delimiter == ';' ? ',' : '.';
  return format.na.has(cell, format.decimal.value_or(usual), format.decimal.has_value());
}

bool is_na(const Data::Column& block, std::size_t row, const Format& format) {
  return block.has_texts() ? is_na(block.texts[row], format) : format.na.has(block, row);
}

}  // namespace leaklab::tables
