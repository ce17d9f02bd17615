// Checks settings against a plugin's parameters.
#pragma once

#include "loader/library.hpp"

namespace leaklab::host {

// A value as it is written in a spec.
std::string to_toml(const Value& value);

// The same, but text stands without quotes.
std::string to_display(const Value& value);

// What the parameter allows, such as "a whole number of at least 1".
std::string allowed_values(const Parameter& parameter);

// Throws BadInput, naming the nearest parameter or other key, unless the plugin has this one.
const Parameter& parameter_of(const Plugin& plugin, const std::string& key,
                              const std::vector<std::string>& other_keys = {});

// The value in the parameter's own type: 2 becomes 2.0, and "age" becomes ["age"]. Throws BadInput,
// naming `owner` and what is allowed.
Value checked(const Value& value, const Parameter& parameter, const std::string& owner);

// Checked settings in the order of the parameters, defaults filled in.
Value resolve(const Plugin& plugin, const Value& settings);

}  // namespace leaklab::host
