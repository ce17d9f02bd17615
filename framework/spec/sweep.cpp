#include "spec/sweep.hpp"

#include <array>
#include <charconv>
#include <unordered_set>

#include "loader/schema.hpp"
#include "spec/spec.hpp"

namespace leaklab::host {
namespace {

using Type = Value::Type;

int list_depth(const Node& node) {
  if (!node.is(Type::list)) return 0;
  int deepest = 0;
  for (const Node& child : node.children) deepest = std::max(deepest, list_depth(child));
  return deepest + 1;
}

// 0.30000000000000004 would name another cell than the 0.3 that the user means.
double tidy(double number) {
  std::array<char, 32> text{};
  const auto end = std::to_chars(text.begin(), text.end(), number, std::chars_format::general, 12);
  std::from_chars(text.begin(), end.ptr, number);
  return number;
}

std::vector<Value> range(const Node& node, const Parameter& parameter) {
  node.allow_only({"from", "to", "steps", "log"}, "a range");
  const auto read = [&](const Parameter& key) {
    const Node* child = node.find(key.name);
    if (child == nullptr) node.refuse("a range needs from, to and steps");
    return single(*child, key, "a range");
  };
  const double from = read(key_of_type("from", Type::real)).real();
  const double to = read(key_of_type("to", Type::real)).real();
  const auto steps =
      read(key_of_type("steps", Type::integer).at_least(2).at_most(most_cells)).integer();
  const bool log = node.find("log") != nullptr && read(key_of_type("log", Type::boolean)).boolean();
  if (log && (from <= 0 || to <= 0)) node.refuse("a range with log = true needs positive ends");

  std::vector<Value> values;
  for (std::int64_t i = 0; i < steps; ++i) {
    const auto done = static_cast<double>(i);
    const auto last = static_cast<double>(steps - 1);
    double number = log ? from * std::pow(to / from, done / last)
                        : ((from * (last - done)) + (to * done)) / last;
    if (!log && std::abs(number) < 1e-14 * std::abs(to - from)) number = 0;
    values.emplace_back(parameter.type == Type::integer ? std::round(number) : tidy(number));
  }
  return values;
}

}  // namespace

Value single(const Node& node, const Parameter& parameter, const std::string& owner) {
  return node.locate([&] { return checked(node.value(), parameter, owner); });
}

std::vector<Value> sweep(const Node& node, const Parameter& parameter, const std::string& owner) {
  const bool keyed = parameter.has(LEAKLAB_PARAMETER_KEYED);
  const bool numeric = parameter.type == Type::integer || parameter.type == Type::real;
  std::vector<Value> values;
  if (parameter.has(LEAKLAB_PARAMETER_SWEEPS_ALL) && node.scalar == Value("all")) {
    values.assign(parameter.choices.begin(), parameter.choices.end());
  } else if (node.is(Type::table) && numeric && !keyed && parameter.depth == 0) {
    for (const Value& value : range(node, parameter)) {
      values.push_back(node.locate([&] { return checked(value, parameter, owner); }));
    }
  } else if (list_depth(node) > (keyed ? 0 : parameter.depth)) {
    for (const Node& item : node.children) values.push_back(single(item, parameter, owner));
    if (values.empty()) node.refuse("\"" + parameter.name + "\" sweeps an empty list");
  } else {
    values.push_back(single(node, parameter, owner));
  }
  std::unordered_set<std::string> seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(to_toml(value)).second; });
  return values;
}

Parameter key_of_type(const std::string& name, Value::Type type, int depth) {
  Parameter parameter;
  parameter.name = name;
  parameter.type = type;
  parameter.depth = depth;
  return parameter;
}

}  // namespace leaklab::host
