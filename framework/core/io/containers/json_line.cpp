#include "containers/json_line.hpp"

#include <nlohmann/json.hpp>

namespace leaklab::tables {
namespace {

// What nlohmann::json::sax_parse calls. False ends the parse.
class MemberList {
 public:
  MemberList(char decimal, std::vector<JsonMember>& members)
      : decimal_(decimal), members_(&members) {}

  bool null() { return depth_ == 1 || add(""); }
  bool boolean(bool value) { return add(value ? "true" : "false"); }
  bool number_integer(std::int64_t value) { return add(std::to_string(value)); }
  bool number_unsigned(std::uint64_t value) { return add(std::to_string(value)); }
  bool string(const std::string& text) { return add(text); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  // The parser has put in the mark of the locale.
  bool number_float(double /*value*/, std::string text) {
    const std::size_t mark = text.find_first_not_of("0123456789+-eE");
    if (mark != std::string::npos) text[mark] = decimal_;
    return add(std::move(text));
  }

  bool key(const std::string& name) {
    if (depth_ == 1) members_->push_back({name});
    return true;
  }

  bool start_object(std::size_t /*size*/) {
    if (++depth_ > 1) members_->back().is = JsonMember::Is::nested;
    return true;
  }

  bool start_array(std::size_t /*size*/) {
    if (++depth_ == 1) return false;
    members_->back().is = depth_ == 2 ? JsonMember::Is::list : JsonMember::Is::nested;
    return true;
  }

  bool end_object() { return --depth_ >= 0; }
  bool end_array() { return --depth_ >= 0; }

  static bool parse_error(std::size_t /*place*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }

 private:
  bool add(std::string text) {
    if (depth_ == 0) return false;
    if (depth_ == 1) members_->back().is = JsonMember::Is::single;
    members_->back().cells.push_back(std::move(text));
    return true;
  }

  char decimal_;
  std::vector<JsonMember>* members_;
  int depth_ = 0;
};

// Python's json module writes these, though JSON has no such words.
std::string with_python_words_quoted(std::string_view line) {
  std::string quoted;
  bool in_string = false;
  while (!line.empty()) {
    std::size_t length = in_string && line.starts_with('\\') ? 2 : 1;
    if (line.starts_with('"')) in_string = !in_string;
    std::string_view piece = line.substr(0, length);
    for (const auto& [word, meaning] : {std::pair<std::string_view, const char*>{"NaN", "null"},
                                        {"Infinity", "\"inf\""},
                                        {"-Infinity", "\"-inf\""}}) {
      if (in_string || !line.starts_with(word)) continue;
      piece = meaning;
      length = word.size();
    }
    quoted += piece;
    line.remove_prefix(std::min(length, line.size()));
  }
  return quoted;
}

}  // namespace

bool parse_json_line(std::string_view line, char decimal, std::vector<JsonMember>& members) {
  const auto parses = [&](std::string_view text) {
    members.clear();
    MemberList list(decimal, members);
    return nlohmann::json::sax_parse(text, &list);
  };
  if (parses(line) || parses(with_python_words_quoted(line))) return true;
  members.clear();
  return false;
}

}  // namespace leaklab::tables
