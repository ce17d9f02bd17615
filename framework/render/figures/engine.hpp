// Runs the report's JavaScript without a browser, in QuickJS. It can reach no file and no network.
#pragma once

#include <functional>
#include <span>
#include <string>

namespace leaklab::host {

// Whether this build has it.
bool has_script_engine();

// Runs the scripts in turn. The last one's value is an async function from a text to a text, which
// is called with `argument`. Throws Cancelled, or std::runtime_error with a script's own error.
std::string call_script(std::span<const std::string> scripts, const std::string& argument,
                        const std::function<bool()>& cancelled);

}  // namespace leaklab::host
