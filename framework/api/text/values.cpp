#include "text/values.hpp"

#include <fmt/format.h>

#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;

std::string quoted(const std::string& text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (static_cast<unsigned char>(letter) < 0x20) {
      result += fmt::format("\\u{:04x}", static_cast<int>(letter));
      continue;
    }
    if (letter == '"' || letter == '\\') result += '\\';
    result += letter;
  }
  return result + '"';
}

std::string bare_or_quoted(const std::string& key) {
  const auto bare = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  return !key.empty() && std::all_of(key.begin(), key.end(), bare) ? key : quoted(key);
}

std::string range_of(const Parameter& parameter) {
  // The limits of an int come from a member's type, and would only clutter the message.
  constexpr double no_real_limit = 2e9;
  std::vector<std::string> limits;
  if (parameter.minimum > -no_real_limit) {
    const bool open = parameter.has(LEAKLAB_PARAMETER_ABOVE_MINIMUM);
    limits.push_back(fmt::format("{} {}", open ? "above" : "at least", parameter.minimum));
  }
  if (parameter.maximum < no_real_limit) {
    const bool open = parameter.has(LEAKLAB_PARAMETER_BELOW_MAXIMUM);
    limits.push_back(fmt::format("{} {}", open ? "below" : "at most", parameter.maximum));
  }
  return limits.empty() ? "" : ", " + joined(limits, " and ");
}

std::string allowed_scalar(const Parameter& parameter) {
  if (parameter.type == Type::boolean) return "true or false";
  if (parameter.type == Type::integer) return "a whole number" + range_of(parameter);
  if (parameter.type == Type::real) return "a number" + range_of(parameter);
  if (parameter.has(LEAKLAB_PARAMETER_PATH)) return "a file name";
  if (parameter.choices.empty()) return "text";
  std::vector<std::string> choices;
  choices.reserve(parameter.choices.size());
  for (const auto& choice : parameter.choices) choices.push_back(quoted(choice));
  return "one of " + joined(choices);
}

}  // namespace

std::string to_toml(const Value& value) {
  if (value.is(Type::boolean)) return value.boolean() ? "true" : "false";
  if (value.is(Type::integer)) return std::to_string(value.integer());
  if (value.is(Type::real)) return fmt::format("{}", value.real());
  if (value.is(Type::text)) return quoted(value.text());
  std::vector<std::string> items;
  for (std::size_t i = 0; i < value.items().size(); ++i) {
    const std::string key = value.is(Type::table) ? bare_or_quoted(value.keys()[i]) + " = " : "";
    items.push_back(key + to_toml(value.items()[i]));
  }
  return value.is(Type::list) ? "[" + joined(items) + "]" : "{" + joined(items) + "}";
}

std::string to_display(const Value& value) {
  return value.is(Type::text) ? value.text() : to_toml(value);
}

std::string allowed_values(const Parameter& parameter) {
  std::string scalar = allowed_scalar(parameter);
  std::string shape = parameter.depth == 2 ? "a list of lists" : "a list";
  if (parameter.has(LEAKLAB_PARAMETER_KEYED)) {
    shape = parameter.depth == 0 ? "a table by name" : "a table of lists by name";
  } else if (parameter.depth == 0) {
    return scalar;
  }
  return shape + ", each item " + scalar;
}

std::string kind_name(Kind kind) {
  constexpr std::array names{"source", "mechanism", "estimator", "measure"};
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<Kind> kind_named(std::string_view name) {
  for (const Kind kind : all_kinds) {
    if (kind_name(kind) == name) return kind;
  }
  return std::nullopt;
}

}  // namespace leaklab::host
