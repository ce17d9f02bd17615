// Values, parameters and kinds of plugin, as a spec spells them.
#pragma once

#include <leaklab/catalog.hpp>

#include <array>

namespace leaklab::host {

// A value as it is written in a spec.
std::string to_toml(const Value& value);

// The same, but text stands without quotes.
std::string to_display(const Value& value);

// What the parameter allows, such as "a whole number of at least 1".
std::string allowed_values(const Parameter& parameter);

inline constexpr std::array all_kinds{Kind::source, Kind::mechanism, Kind::estimator,
                                      Kind::measure};

std::string kind_name(Kind kind);
std::optional<Kind> kind_named(std::string_view name);

}  // namespace leaklab::host
