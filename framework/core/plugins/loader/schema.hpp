// Checks settings against a plugin's parameters.
#pragma once

#include "loader/library.hpp"

namespace leaklab::host {

// Throws BadInput, naming the nearest parameter or other key, unless the plugin has this one.
const Parameter& parameter_of(const Plugin& plugin, const std::string& key,
                              const std::vector<std::string>& other_keys = {});

// The value in the parameter's own type: 2 becomes 2.0, and "age" becomes ["age"]. Throws BadInput,
// naming `owner` and what is allowed.
Value checked(const Value& value, const Parameter& parameter, const std::string& owner);

// Checked settings in the order of the parameters, defaults filled in.
Value resolve(const Plugin& plugin, const Value& settings);

}  // namespace leaklab::host
