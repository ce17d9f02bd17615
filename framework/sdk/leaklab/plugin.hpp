// The one header that a C++ plugin includes. A plugin is a class with
//
//   static constexpr auto name, summary
//   void declare(Parameters&)     optional; see parameters.hpp
//   void start(Context&)          optional; runs once the parameters are set, to check or load
//
// and the methods of its kind (see abilities.hpp), followed by one of the macros below.
#pragma once

#include <leaklab/abi.h>
#include <leaklab/abilities.hpp>
#include <leaklab/context.hpp>
#include <leaklab/parallel.hpp>
#include <leaklab/parameters.hpp>

#include <array>
#include <memory>
#include <vector>

namespace leaklab::detail {

template <class T>
Parameters parameters_of([[maybe_unused]] T& instance) {
  Parameters parameters;
  if constexpr (requires { &T::declare; }) instance.declare(parameters);
  return parameters;
}

template <class T>
leaklab_status create_object(const leaklab_context* raw, const leaklab_value* settings,
                             leaklab_object* object) noexcept {
  return status_of(raw, [&] {
    auto instance = std::make_unique<T>();
    parameters_of(*instance).assign(Value::from_raw(*settings));
    if constexpr (requires { &T::start; }) {
      Context context(*raw);
      instance->start(context);
    }
    *object = raw_object(std::move(instance));
  });
}

// Owns a list of parameters in the form that crosses the C boundary.
class RawSchema {
 public:
  explicit RawSchema(std::vector<Parameter> declared) : declared_(std::move(declared)) {
    for (const Parameter& parameter : declared_) {
      auto& choices = choices_.emplace_back();
      for (const auto& choice : parameter.choices) choices.push_back(choice.c_str());
      const std::optional<Value>& given = parameter.default_value;
      const leaklab_value* default_value = given ? defaults_.emplace_back(*given).get() : nullptr;
      raw_.push_back({sizeof(leaklab_parameter), parameter.name.c_str(), parameter.help.c_str(),
                      static_cast<std::int32_t>(parameter.type), parameter.depth, parameter.flags,
                      parameter.minimum, parameter.maximum, choices.data(), choices.size(),
                      default_value});
    }
    for (const auto& parameter : raw_) pointers_.push_back(&parameter);
  }

  const std::vector<const leaklab_parameter*>& pointers() const { return pointers_; }

 private:
  std::vector<Parameter> declared_;
  std::vector<std::vector<const char*>> choices_;
  std::vector<RawValue> defaults_;
  std::vector<leaklab_parameter> raw_;
  std::vector<const leaklab_parameter*> pointers_;
};

}  // namespace leaklab::detail

namespace leaklab {

// The class as a plugin, which a program can register without a library. It lives as long as the
// program. Null if the class throws as it is made or declares its parameters.
template <class T>
const leaklab_plugin* describe(Kind kind) noexcept {
  try {
    static const detail::RawSchema schema(detail::parameters_of(*std::make_unique<T>()).declared());
    const auto as = [](std::int32_t number) {
      return leaklab_plugin{sizeof(leaklab_plugin),
                            LEAKLAB_ABI_VERSION,
                            number,
                            T::name,
                            T::summary,
                            schema.pointers().data(),
                            schema.pointers().size(),
                            &detail::create_object<T>};
    };
    static const std::array kinds{as(LEAKLAB_KIND_SOURCE), as(LEAKLAB_KIND_MECHANISM),
                                  as(LEAKLAB_KIND_ESTIMATOR), as(LEAKLAB_KIND_MEASURE)};
    return &kinds.at(static_cast<std::size_t>(kind));
  } catch (...) {
    return nullptr;
  }
}

}  // namespace leaklab

#define LEAKLAB_PLUGIN(kind, Class)                                        \
  extern "C" const leaklab_plugin* leaklab_plugin_entry() {                \
    return ::leaklab::describe<Class>(static_cast<::leaklab::Kind>(kind)); \
  }

#define LEAKLAB_SOURCE(Class) LEAKLAB_PLUGIN(LEAKLAB_KIND_SOURCE, Class)
#define LEAKLAB_MECHANISM(Class) LEAKLAB_PLUGIN(LEAKLAB_KIND_MECHANISM, Class)
#define LEAKLAB_ESTIMATOR(Class) LEAKLAB_PLUGIN(LEAKLAB_KIND_ESTIMATOR, Class)
#define LEAKLAB_MEASURE(Class) LEAKLAB_PLUGIN(LEAKLAB_KIND_MEASURE, Class)
