#include "loader/schema.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "text/nearest.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;

bool in_range(double number, const Parameter& parameter) {
  if (parameter.has(LEAKLAB_PARAMETER_ABOVE_MINIMUM) && number == parameter.minimum) return false;
  if (parameter.has(LEAKLAB_PARAMETER_BELOW_MAXIMUM) && number == parameter.maximum) return false;
  return std::isfinite(number) && number >= parameter.minimum && number <= parameter.maximum;
}

std::optional<Value> as_scalar(const Value& value, const Parameter& parameter) {
  // The mark of a missing value is a text, but nobody puts quotes round -200.
  if (parameter.name == "na" && parameter.type == Type::text && value.is_number()) {
    return Value(to_toml(value));
  }
  if (parameter.type == Type::boolean || parameter.type == Type::text) {
    const auto& choices = parameter.choices;
    const bool chosen = choices.empty() || std::ranges::count(choices, value.text()) > 0;
    return value.is(parameter.type) && chosen ? std::optional(value) : std::nullopt;
  }
  if (!value.is_number() || !in_range(value.real(), parameter)) return std::nullopt;
  if (parameter.type == Type::real) return Value(value.real());
  if (value.is(Type::integer)) return value;
  // People write 1e5 for a count.
  const bool whole = std::trunc(value.real()) == value.real() && std::abs(value.real()) < 0x1p53;
  return whole ? std::optional(Value(static_cast<std::int64_t>(value.real()))) : std::nullopt;
}

std::optional<Value> as_nested(const Value& value, const Parameter& parameter, int depth) {
  if (depth == 0) return as_scalar(value, parameter);
  if (!value.is(Type::list)) {
    if (parameter.depth != 1) return std::nullopt;
    return as_nested(Value::list({value}), parameter, depth);
  }
  std::vector<Value> items;
  for (const Value& item : value.items()) {
    auto converted = as_nested(item, parameter, depth - 1);
    if (!converted) return std::nullopt;
    items.push_back(std::move(*converted));
  }
  return Value::list(items);
}

std::optional<Value> as_declared(const Value& value, const Parameter& parameter) {
  if (!parameter.has(LEAKLAB_PARAMETER_KEYED)) return as_nested(value, parameter, parameter.depth);
  if (!value.is(Type::table)) return std::nullopt;
  std::vector<std::string> keys = value.keys();
  std::sort(keys.begin(), keys.end());
  Value table;
  for (const std::string& key : keys) {
    auto converted = as_nested(*value.find(key), parameter, parameter.depth);
    if (!converted) return std::nullopt;
    table.set(key, std::move(*converted));
  }
  return table;
}

}  // namespace

const Parameter& parameter_of(const Plugin& plugin, const std::string& key,
                              const std::vector<std::string>& other_keys) {
  if (const Parameter* parameter = plugin.parameter(key)) return *parameter;
  std::vector<std::string> names;
  names.reserve(plugin.parameters.size());
  for (const Parameter& parameter : plugin.parameters) names.push_back(parameter.name);
  names.insert(names.end(), other_keys.begin(), other_keys.end());
  throw BadInput(
      fmt::format("{} has no parameter \"{}\"; {}", plugin.title(), key, nearest_of(key, names)));
}

Value checked(const Value& value, const Parameter& parameter, const std::string& owner) {
  if (auto converted = as_declared(value, parameter)) return std::move(*converted);
  const auto hint = value.is(Type::text) ? nearest(value.text(), parameter.choices) : std::nullopt;
  throw BadInput(fmt::format("\"{}\" of {} must be {}; it is {}{}", parameter.name, owner,
                             allowed_values(parameter), to_toml(value),
                             hint ? ", and the nearest is " + to_toml(*hint) : ""));
}

Value resolve(const Plugin& plugin, const Value& settings) {
  for (const std::string& key : settings.keys()) parameter_of(plugin, key);
  Value resolved;
  for (const Parameter& parameter : plugin.parameters) {
    if (const Value* value = settings.find(parameter.name)) {
      resolved.set(parameter.name, checked(*value, parameter, plugin.title()));
    } else if (parameter.has(LEAKLAB_PARAMETER_REQUIRED)) {
      throw BadInput(fmt::format("{} needs \"{}\": {}", plugin.title(), parameter.name,
                                 allowed_values(parameter)));
    } else if (parameter.default_value) {
      resolved.set(parameter.name, *parameter.default_value);
    }
  }
  return resolved;
}

}  // namespace leaklab::host
