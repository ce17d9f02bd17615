#include "spec/document.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <sstream>
#include <utility>

#include "spec/toml.hpp"
#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

// Limits that TOML text must keep before it is parsed: the parser builds its whole tree first, and
// walks it by recursion.
constexpr std::size_t most_levels = 256;
constexpr std::size_t most_values = 5'000'000;

// The place of the last letter of the string that starts at `start`.
std::size_t end_of_string(std::string_view text, std::size_t start) {
  const char quote = text[start];
  const std::string triple(3, quote);
  const std::size_t marks = text.substr(start).starts_with(triple) ? 3 : 1;
  for (std::size_t at = start + marks; at < text.size(); ++at) {
    if (quote == '"' && text[at] == '\\') {
      ++at;
    } else if (marks == 1 && text[at] == quote) {
      return at;
    } else if (text.substr(at).starts_with(triple)) {
      return std::min(text.find_first_not_of(quote, at), text.size()) - 1;
    }
  }
  return text.size();
}

// Follows the punctuation outside strings and comments. Past a fault of syntax it may be wrong,
// but the parser stops there.
class Levels {
 public:
  std::size_t level() const { return level_; }
  std::size_t values() const { return values_; }

  void read(char letter) {
    if (letter == '.' && part_ != Part::value) {
      ++level_;
      ++values_;
    } else if (letter == '=') {
      part_ = Part::value;
      ++values_;
    } else if (letter == '[' && part_ != Part::value) {
      part_ = Part::header;
      level_ = 1;
      ++values_;
    } else if (letter == ']' && part_ == Part::header) {
      header_ = level_;
    } else if (letter == '[' || letter == '{') {
      open_.push_back({letter == '[' ? Part::value : Part::key, level_ + 1});
      start_item(open_.back());
    } else if (letter == ',' && !open_.empty()) {
      start_item(open_.back());
    } else if ((letter == ']' || letter == '}') && !open_.empty()) {
      open_.pop_back();
      part_ = Part::value;
    } else if (letter == '\n' && open_.empty()) {
      part_ = Part::key;
      level_ = header_ + 1;
    }
  }

 private:
  enum class Part : std::uint8_t { header, key, value };
  struct Bracket {
    Part items_start_with;
    std::size_t level;
  };

  void start_item(const Bracket& bracket) {
    part_ = bracket.items_start_with;
    level_ = bracket.level;
    if (part_ == Part::value) ++values_;
  }

  std::vector<Bracket> open_;
  Part part_ = Part::key;
  std::size_t header_ = 0;
  std::size_t level_ = 1;
  std::size_t values_ = 0;
};

// Throws BadInput, starting with `place(line)`. Each part of a header or key is a level, and so is
// each list.
void check_nesting(std::string_view text, const std::function<std::string(std::size_t)>& place) {
  Levels levels;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"' || text[at] == '\'') {
      at = end_of_string(text, at);
    } else if (text[at] == '#') {
      at = std::min(text.find('\n', at), text.size()) - 1;
    } else {
      levels.read(text[at]);
    }
    const bool deep = levels.level() > most_levels;
    if (!deep && levels.values() <= most_values) continue;
    throw BadInput(place(1 + std::ranges::count(text.substr(0, at), '\n')) +
                   ": this is not valid TOML for a spec, which may " +
                   (deep ? "nest at most " + std::to_string(most_levels) + " levels"
                         : "hold at most " + std::to_string(most_values) + " values"));
  }
}

// For what every item of a list keeps a copy of, to name it in messages.
std::string abridged(const std::string& text) {
  constexpr std::size_t most_letters = 200;
  return text.size() <= most_letters ? text : text.substr(0, most_letters) + "...";
}

template <class Place>
Node convert(const toml::node& source, std::string key, const Place& place) {
  Node node{std::move(key), place(source.source().begin.line), Value::Type::table, {}, {}};
  if (const auto* table = source.as_table()) {
    std::vector<std::pair<const toml::key*, const toml::node*>> items;
    for (const auto& [name, item] : *table) items.emplace_back(&name, &item);
    std::ranges::sort(items, [](const auto& left, const auto& right) {
      return left.first->source().begin < right.first->source().begin;
    });
    for (const auto& [name, item] : items) {
      node.children.push_back(convert(*item, std::string(name->str()), place));
    }
    return node;
  }
  if (const auto* array = source.as_array()) {
    node.type = Value::Type::list;
    node.children.reserve(array->size());
    for (const auto& item : *array)
      node.children.push_back(convert(item, abridged(node.key), place));
    return node;
  }
  if (const auto* flag = source.as_boolean()) {
    node.scalar = flag->get();
  } else if (const auto* integer = source.as_integer()) {
    node.scalar = integer->get();
  } else if (const auto* real = source.as_floating_point()) {
    node.scalar = real->get();
  } else if (const auto* text = source.as_string()) {
    if (text->get().find('\0') != std::string::npos) node.refuse("text may hold no zero byte");
    node.scalar = text->get();
  } else {
    std::ostringstream date;
    source.visit([&](const auto& value) { date << value; });
    node.scalar = date.str();
  }
  node.type = node.scalar.type();
  return node;
}

// What an editor or a habit most often does to a line that then does not parse.
std::string hint_for(const std::string& text, std::size_t line_number) {
  std::istringstream lines(text);
  std::string line;
  for (std::size_t i = 0; i < line_number; ++i) std::getline(lines, line);
  const auto holds = [&](const char* part) { return line.find(part) != std::string::npos; };
  if (holds("“") || holds("”") || holds("‘") || holds("’")) {
    return "; use straight quotes (\"), not curly ones";
  }
  if (holds("\u00a0")) return "; the line holds a no-break space";
  if (holds("−")) return "; use a plain minus sign (-)";
  if (holds("\\")) return "; write a path with / or in 'single quotes'";
  return "";
}

}  // namespace

const Node* Node::find(std::string_view name) const {
  const auto found = std::ranges::find(children, name, &Node::key);
  return !is(Value::Type::table) || found == children.end() ? nullptr : &*found;
}

Node* Node::find(std::string_view name) {
  return const_cast<Node*>(std::as_const(*this).find(name));
}

void Node::set(Node child) {
  if (Node* old = find(child.key)) {
    *old = std::move(child);
  } else {
    children.push_back(std::move(child));
  }
}

Value Node::value() const {
  if (is(Value::Type::list)) {
    std::vector<Value> items;
    items.reserve(children.size());
    for (const Node& child : children) items.push_back(child.value());
    return Value::list(items);
  }
  Value result = scalar;
  for (const Node& child : children) result.set(child.key, child.value());
  return result;
}

void Node::allow_only(const std::vector<std::string>& keys, const std::string& owner) const {
  for (const Node& child : children) {
    if (std::ranges::count(keys, child.key) > 0) continue;
    child.refuse(owner + " has no key \"" + child.key + "\"; " + nearest_of(child.key, keys));
  }
}

Node parse_document(const std::string& text, const std::string& file) {
  const auto place = [&](std::size_t line) {
    return file + ":" + std::to_string(std::max<std::size_t>(line, 1));
  };
  check_nesting(text, place);
  try {
    return convert(toml::parse(text), "", place);
  } catch (const toml::parse_error& error) {
    const std::size_t line = error.source().begin.line;
    throw BadInput(place(line) + ": this is not valid TOML: " + std::string(error.description()) +
                   hint_for(text, line));
  }
}

Node parse_assignment(const std::string& assignment) {
  const auto place = [&](std::size_t /*line*/) { return "‹overrides› " + abridged(assignment); };
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0) throw BadInput(place(0) + ": write KEY=VALUE");
  const std::string key = assignment.substr(0, equals);
  const std::string text = assignment.substr(equals + 1);
  // Any letters may stand in this key, so only its dots are shown to the check.
  check_nesting(std::string(std::ranges::count(key, '.'), '.') + " = " + text, place);
  try {
    const toml::table parsed = toml::parse("value = " + text);
    return convert(parsed.at("value"), key, place);
  } catch (const toml::parse_error& error) {
    if (text.starts_with('[') || text.starts_with('{')) {
      throw BadInput(place(0) + ": this is not valid TOML: " + std::string(error.description()));
    }
    return {key, place(0), Value::Type::text, text, {}};
  }
}

}  // namespace leaklab::host
