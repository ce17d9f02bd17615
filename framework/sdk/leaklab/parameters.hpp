// A plugin declares each parameter once, bound to a member whose first value is the default.
// A member may be bool, an integer, double or std::string; a std::vector of these, nested once or
// twice; a std::map from names to any of those; or a std::optional, which has no default.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/value.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace leaklab {

// See leaklab_parameter.
struct Parameter {
  std::string name;
  std::string help;
  Value::Type type = Value::Type::real;
  int depth = 0;
  std::uint32_t flags = 0;
  double minimum = -std::numeric_limits<double>::infinity();
  double maximum = std::numeric_limits<double>::infinity();
  std::vector<std::string> choices;
  std::optional<Value> default_value;

  bool has(std::uint32_t flag) const { return (flags & flag) != 0; }

  Parameter& at_least(double limit) {
    minimum = limit;
    return *this;
  }
  Parameter& at_most(double limit) {
    maximum = limit;
    return *this;
  }
  Parameter& above(double limit) { return at_least(limit).with(LEAKLAB_PARAMETER_ABOVE_MINIMUM); }
  Parameter& below(double limit) { return at_most(limit).with(LEAKLAB_PARAMETER_BELOW_MAXIMUM); }
  Parameter& positive() { return above(0); }
  Parameter& one_of(std::vector<std::string> allowed) {
    choices = std::move(allowed);
    return *this;
  }
  Parameter& required() {
    default_value.reset();
    return with(LEAKLAB_PARAMETER_REQUIRED);
  }
  Parameter& path() { return with(LEAKLAB_PARAMETER_PATH); }
  Parameter& program() { return with(LEAKLAB_PARAMETER_PROGRAM); }
  Parameter& sweeps_all() { return with(LEAKLAB_PARAMETER_SWEEPS_ALL); }
  Parameter& information() { return with(LEAKLAB_PARAMETER_INFORMATION); }

 private:
  Parameter& with(std::uint32_t flag) {
    flags |= flag;
    return *this;
  }
};

namespace detail {

// How a member's type is described, written as a value and read from one.
template <class T>
struct Binding {
  static void describe(Parameter& parameter) {
    parameter.type = Value(T{}).type();
    if constexpr (std::is_unsigned_v<T> && !std::is_same_v<T, bool>) parameter.minimum = 0;
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) < 8) {
      parameter.minimum = std::numeric_limits<T>::min();
      parameter.maximum = std::numeric_limits<T>::max();
    }
  }
  static std::optional<Value> write(const T& member) { return Value(member); }
  static T read(const Value& value) {
    if constexpr (std::is_same_v<T, std::string>) {
      return value.text();
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(value.real());
    } else {
      return static_cast<T>(value.integer());
    }
  }
};

template <class T>
struct Binding<std::vector<T>> {
  static void describe(Parameter& parameter) {
    Binding<T>::describe(parameter);
    ++parameter.depth;
  }
  static std::optional<Value> write(const std::vector<T>& member) { return Value(member); }
  static std::vector<T> read(const Value& value) {
    std::vector<T> items;
    for (const Value& item : value.items()) items.push_back(Binding<T>::read(item));
    return items;
  }
};

template <class T>
struct Binding<std::map<std::string, T>> {
  static void describe(Parameter& parameter) {
    Binding<T>::describe(parameter);
    parameter.flags |= LEAKLAB_PARAMETER_KEYED;
  }
  static std::optional<Value> write(const std::map<std::string, T>& member) {
    return Value::table({member.begin(), member.end()});
  }
  static std::map<std::string, T> read(const Value& value) {
    std::map<std::string, T> items;
    for (std::size_t i = 0; i < value.keys().size(); ++i) {
      items[value.keys()[i]] = Binding<T>::read(value.items()[i]);
    }
    return items;
  }
};

template <class T>
struct Binding<std::optional<T>> : Binding<T> {
  static std::optional<Value> write(const std::optional<T>& /*member*/) { return std::nullopt; }
};

}  // namespace detail

class Parameters {
 public:
  template <class T>
  Parameter& add(std::string name, T& member, std::string help) {
    Bound& bound = *bound_.emplace_back(std::make_unique<Bound>());
    bound.parameter.name = std::move(name);
    bound.parameter.help = std::move(help);
    detail::Binding<T>::describe(bound.parameter);
    bound.parameter.default_value = detail::Binding<T>::write(member);
    bound.member = &member;
    bound.assign = [](void* target, const Value& value) {
      *static_cast<T*>(target) = detail::Binding<T>::read(value);
    };
    return bound.parameter;
  }

  std::vector<Parameter> declared() const {
    std::vector<Parameter> parameters;
    parameters.reserve(bound_.size());
    for (const auto& bound : bound_) parameters.push_back(bound->parameter);
    return parameters;
  }

  void assign(const Value& settings) const {
    for (const auto& bound : bound_) {
      if (const Value* value = settings.find(bound->parameter.name)) {
        bound->assign(bound->member, *value);
      }
    }
  }

 private:
  struct Bound {
    Parameter parameter;
    void* member = nullptr;
    void (*assign)(void*, const Value&) = nullptr;
  };

  std::vector<std::unique_ptr<Bound>> bound_;
};

}  // namespace leaklab
