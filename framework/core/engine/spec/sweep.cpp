#include "spec/sweep.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_set>
#include <utility>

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

struct Range {
  double from;
  double to;
  std::size_t steps;
  bool log;
  bool whole;

  double at(std::size_t step) const {
    const auto done = static_cast<double>(step);
    const auto last = static_cast<double>(steps - 1);
    double number = log ? from * std::pow(to / from, done / last)
                        : ((from * (last - done)) + (to * done)) / last;
    if (!log && std::abs(number) < 1e-14 * std::abs(to - from)) number = 0;
    return whole ? std::round(number) : tidy(number);
  }

  // Rounding may make neighbours equal, but not where a step is far above tidy()'s last digit.
  std::size_t distinct() const {
    const double span =
        log ? std::log(to / from) : (to - from) / std::max(std::abs(from), std::abs(to));
    if (!whole && std::abs(span) > 1e-10 * static_cast<double>(steps)) return steps;
    std::size_t count = 1;
    double last = at(0);
    for (std::size_t step = 1; step < steps; ++step) {
      const double number = at(step);
      if (std::exchange(last, number) != number) ++count;
    }
    return count;
  }
};

bool is_range(const Node& node, const Parameter& parameter) {
  const bool numeric = parameter.type == Type::integer || parameter.type == Type::real;
  return node.is(Type::table) && numeric && !parameter.has(LEAKLAB_PARAMETER_KEYED) &&
         parameter.depth == 0;
}

Range range_of(const Node& node, const Parameter& parameter) {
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
  return {from, to, static_cast<std::size_t>(steps), log, parameter.type == Type::integer};
}

// The choice "NAME/all" stands for the other choices that begin with "NAME/", and "all" for those
// in no such family.
std::string all_that_holds(const std::string& choice, const Parameter& parameter) {
  const std::size_t slash = choice.rfind('/');
  if (slash == std::string::npos) return "all";
  const std::string family = choice.substr(0, slash) + "/all";
  if (family == choice) return "";
  return std::ranges::count(parameter.choices, family) > 0 ? family : "all";
}

// Adds the choices that the node stands for, or else its own value.
void add_values(const Node& node, const Parameter& parameter, const std::string& owner,
                std::vector<Value>& values) {
  const std::size_t before = values.size();
  if (parameter.has(LEAKLAB_PARAMETER_SWEEPS_ALL)) {
    for (const std::string& choice : parameter.choices) {
      const std::string all = all_that_holds(choice, parameter);
      if (!all.empty() && node.scalar == Value(all)) values.emplace_back(choice);
    }
  }
  if (values.size() == before) values.push_back(single(node, parameter, owner));
}

}  // namespace

Value single(const Node& node, const Parameter& parameter, const std::string& owner) {
  return node.locate([&] { return checked(node.value(), parameter, owner); });
}

std::vector<Value> sweep(const Node& node, const Parameter& parameter, const std::string& owner) {
  const bool keyed = parameter.has(LEAKLAB_PARAMETER_KEYED);
  std::vector<Value> values;
  if (is_range(node, parameter)) {
    const Range range = range_of(node, parameter);
    for (std::size_t step = 0; step < range.steps; ++step) {
      values.push_back(node.locate([&] { return checked(range.at(step), parameter, owner); }));
    }
  } else if (list_depth(node) > (keyed ? 0 : parameter.depth)) {
    for (const Node& item : node.children) add_values(item, parameter, owner, values);
    if (values.empty()) node.refuse("\"" + parameter.name + "\" sweeps an empty list");
  } else {
    add_values(node, parameter, owner, values);
  }
  std::unordered_set<std::string> seen;
  std::erase_if(values, [&](const Value& value) { return !seen.insert(to_toml(value)).second; });
  return values;
}

std::vector<Value> sweep_ends(const Node& node, const Parameter& parameter,
                              const std::string& owner) {
  std::vector<Value> values;
  if (is_range(node, parameter)) {
    const Range range = range_of(node, parameter);
    for (const double end : {range.at(0), range.at(range.steps - 1)}) {
      values.push_back(node.locate([&] { return checked(end, parameter, owner); }));
    }
  } else {
    values = sweep(node, parameter, owner);
  }
  if (std::ranges::all_of(values, &Value::is_number)) {
    std::ranges::sort(values, {}, [](const Value& value) { return value.real(); });
  }
  std::vector<Value> ends(1, values.front());
  if (values.back() != values.front()) ends.push_back(values.back());
  return ends;
}

std::pair<std::size_t, Value> count_sweep(const Node& node, const Parameter& parameter,
                                          const std::string& owner) {
  if (!is_range(node, parameter)) {
    const std::vector<Value> values = sweep(node, parameter, owner);
    return {values.size(), values.front()};
  }
  const Range range = range_of(node, parameter);
  return {range.distinct(), node.locate([&] { return checked(range.at(0), parameter, owner); })};
}

Parameter key_of_type(const std::string& name, Value::Type type, int depth) {
  Parameter parameter;
  parameter.name = name;
  parameter.type = type;
  parameter.depth = depth;
  return parameter;
}

}  // namespace leaklab::host
