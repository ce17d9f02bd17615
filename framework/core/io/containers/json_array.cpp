// JSON lines: each line that is not blank is a row, and its values are texts, as in a CSV file.
#include <fmt/format.h>

#include <memory>
#include <unordered_map>

#include "containers/json_line.hpp"
#include "data/columns.hpp"
#include "tables/array.hpp"
#include "tables/messages.hpp"
#include "tables/records.hpp"
#include "tables/unicode.hpp"

namespace leaklab::tables {
namespace {

// A guarded file is not searched for its encoding. But no object starts with a byte-order mark, so
// one is the file's and not a person's.
std::optional<std::string> json_encoding(ByteInput& bytes, const Format& format) {
  using namespace std::string_view_literals;
  for (const auto& [mark, encoding] : {std::pair{"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                       {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                       {"\xFF\xFE"sv, "UTF-16LE"},
                                       {"\xFE\xFF"sv, "UTF-16BE"}}) {
    if (!format.encoding && bytes.peek(4).starts_with(mark)) return encoding;
  }
  return format.encoding;
}

// Nor does an object start as an array of objects does.
bool starts_json_array(TextInput& input) {
  constexpr std::size_t enough = 256;
  input.extend_to(enough);
  std::string start(input.window().substr(0, enough));
  std::erase_if(start, [](char letter) { return letter >= '\0' && letter <= ' '; });
  return start.starts_with("[{") || start.starts_with("\uFEFF[{");
}

// Text by text, as the cells of a CSV file are, so that an id reads alike in every row.
std::string with_texts_in_utf8(std::string_view line) {
  std::string converted;
  while (!line.empty()) {
    const std::size_t length = std::min(line.find('"'), line.size() - 1) + 1;
    converted += to_utf8(line.substr(0, length));
    line.remove_prefix(length);
  }
  return converted;
}

class JsonLines {
 public:
  JsonLines(ByteInput& bytes, const Format& format)
      : input_(bytes, json_encoding(bytes, format)),
        decimal_(format.decimal.value_or('.')),
        guarded_(bytes.guarded()),
        last_line_(format.last_line.value_or(SIZE_MAX)),
        line_(std::max(format.skip.value_or(0),
                       std::max<std::size_t>(format.first_line.value_or(1), 1) - 1)) {
    need(line_ > 0 || !starts_json_array(input_),
         "{}: it is a JSON array; save it as JSON lines, with one object on each line",
         input_.label());
    skip_lines(input_, line_);
  }

  bool next() {
    while (line_ < last_line_ && !at_end(input_)) {
      pass_record(input_, record_, peek_record(input_, Splitter(no_delimiter, false), record_));
      ++line_;
      const std::string_view text = record_.text;
      if (record_.flaw == Flaw::too_long || (!trimmed(text).empty() && text != "\uFEFF"))
        return true;
    }
    if (!guarded_) input_.require_valid_encoding();
    return false;
  }

  // A guarded line that is no object has none.
  std::vector<JsonMember>& members() {
    if (parse_json_line(record_.text, decimal_, members_)) return members_;
    if (!is_utf8(record_.text) &&
        parse_json_line(with_texts_in_utf8(record_.text), decimal_, members_)) {
      if (converted_line_ == 0) converted_line_ = line_;
      return members_;
    }
    if (guarded_) return members_;
    if (record_.flaw == Flaw::too_long) refuse_flaw(record_, input_.label(), line_);
    throw BadInput(fmt::format(
        "{}:{}: the line is not one JSON object; JSON lines have a whole row on each line{}",
        input_.label(), line_,
        line_ > 1 && at_end(input_)
            ? ". If the file is cut short, set " + setting("last_line", std::to_string(line_ - 1))
            : ""));
  }

  std::size_t line() const { return line_; }
  std::size_t converted_line() const { return converted_line_; }  // the first that was not UTF-8

 private:
  TextInput input_;
  char decimal_;
  bool guarded_;
  std::size_t last_line_;
  std::size_t line_;
  std::size_t converted_line_ = 0;
  Record record_;
  std::vector<JsonMember> members_;
};

// What all lines make of one key.
struct JsonKey {
  std::string name;
  JsonMember::Is is = JsonMember::Is::null;
  std::size_t parts = 0;
  std::size_t odd_line = 0;  // the first that keeps it from being columns
  std::size_t last_line = 0;

  void meet(const JsonMember& member, std::size_t line) {
    const bool repeated = std::exchange(last_line, line) == line;
    if (odd_line != 0 || (member.is == JsonMember::Is::null && !repeated)) return;
    const std::size_t length = member.is == JsonMember::Is::list ? member.cells.size() : 0;
    if (is == JsonMember::Is::null) std::tie(is, parts) = std::pair(member.is, length);
    const bool flat = is == JsonMember::Is::single || (parts > 0 && parts <= max_columns);
    if (repeated || !flat || member.is != is || length != parts) odd_line = line;
  }
};

class JsonArray : public Array {
 public:
  JsonArray(ByteInput& bytes, const Format& format, const std::vector<std::string>& asked)
      : guarded_(bytes.guarded()) {
    kind = "JSON lines";
    is_text = true;
    header.where = bytes.label();
    bytes.make_rewindable();
    JsonLines survey(bytes, format);
    if (guarded_) {
      take_names(asked);
      while (survey.next()) ++rows;
    } else {
      find_names(survey);
    }
    row_bytes = header.names.size() * sizeof(std::string);
    bytes.seek(0);
    lines_ = std::make_unique<JsonLines>(bytes, format);
  }

  std::vector<Block> read(const std::vector<std::size_t>& columns, std::size_t /*first*/,
                          std::size_t count) override {
    std::unordered_multimap<std::string, std::size_t> wanted;
    std::vector<Block> blocks;
    for (const std::size_t column : columns) {
      need(
          odd_lines_[column] == 0,
          "{}:{}: key {} is repeated, nested, or a list of another length than above; leave it out",
          header.where, odd_lines_[column], shown(header.names[column]));
      wanted.emplace(matched(shapes_[column].name), blocks.size());
      blocks.push_back(shapes_[column]);
      blocks.back().texts.resize(count);
    }
    for (std::size_t row = 0; row < count && !columns.empty(); ++row) {
      need(lines_->next(), "{}: it was changed while it was read", header.where);
      const auto put = [&](const std::string& key, const std::string& text) {
        const auto [begin, end] = wanted.equal_range(matched(key));
        for (auto found = begin; found != end; ++found) {
          Block& block = blocks[found->second];
          if (key == block.name || block.texts[row].empty()) block.texts[row] = text;
        }
      };
      for (const JsonMember& member : lines_->members()) {
        if (member.is == JsonMember::Is::single) put(member.key, member.cells.front());
        if (member.is != JsonMember::Is::list) continue;
        for (std::size_t part = 0; part < member.cells.size(); ++part) {
          put(host::part_name(member.key, part), member.cells[part]);
        }
      }
    }
    return blocks;
  }

 private:
  // Letter case counts: a row by itself cannot tell whether T is t, or another column.
  std::string matched(const std::string& name) const { return guarded_ ? name_of(name) : name; }

  void add(Block shape, std::size_t odd_line) {
    name_column(shape);
    shapes_.push_back(std::move(shape));
    odd_lines_.push_back(odd_line);
  }

  // There is no header, and no row may decide which columns there are: those asked for.
  void take_names(const std::vector<std::string>& asked) {
    has_own_names = false;
    for (const std::string& name : host::without_repeats(asked)) add({name, Data::Type::text}, 0);
  }

  void find_names(JsonLines& survey) {
    std::vector<JsonKey> keys;
    std::unordered_map<std::string, std::size_t> number_of;
    for (; survey.next(); ++rows) {
      for (const JsonMember& member : survey.members()) {
        const auto [entry, is_new] = number_of.try_emplace(member.key, keys.size());
        if (is_new) keys.push_back({member.key});
        keys[entry->second].meet(member, survey.line());
      }
      need(keys.size() <= max_columns, "{}: it has more than the limit of {} columns", header.where,
           max_columns);
    }
    if (const std::size_t line = survey.converted_line(); line > 0) {
      warnings.push_back(fmt::format("{}:{}: {}", header.where, line, not_utf8()));
    }
    for (const JsonKey& key : keys) {
      const std::size_t parts = key.odd_line == 0 ? key.parts : 0;
      if (parts == 0) add({key.name, Data::Type::text}, key.odd_line);
      for (std::size_t part = 0; part < parts; ++part) {
        add({.name = host::part_name(key.name, part),
             .type = Data::Type::text,
             .storage = {.list = key.name, .part = part, .parts = parts}},
            0);
      }
    }
  }

  bool guarded_;
  std::unique_ptr<JsonLines> lines_;
  std::vector<Block> shapes_;  // of each column
  std::vector<std::size_t> odd_lines_;
};

}  // namespace

std::unique_ptr<Array> open_json_lines(ByteInput& bytes, const Format& format,
                                       const std::vector<std::string>& asked) {
  return std::make_unique<JsonArray>(bytes, format, asked);
}

}  // namespace leaklab::tables
