// Plugins in Python. The library finds and schedules them, and the Python package opens them.
#pragma once

#include <leaklab/catalog.hpp>

#include <functional>

namespace leaklab {

// Where a worker gets such a plugin from.
struct Script {
  Kind kind = Kind::source;
  std::string name{};
  std::filesystem::path file{};  // on the plugin path
  std::string pickle{};          // or else what the caller's Python made of it
};

using CreateObject =
    std::function<leaklab_status(const leaklab_context*, const leaklab_value*, leaklab_object*)>;

// A plugin that a program makes as it runs.
struct MadePlugin : PluginInfo {
  CreateObject create{};  // as in leaklab_plugin
  std::string version{};  // changes with its code; with none, its cells are never reused
  std::vector<std::filesystem::path> sources{};  // the files that the version stands for
};

struct Interpreter {
  std::function<MadePlugin(const Script&)> open;  // throws BadInput
  std::function<double()> seconds_importing;      // so far; they are no part of a cell's
  // The user's modules that were imported so far, and are among no opened plugin's `sources`.
  std::function<std::vector<std::filesystem::path>()> other_sources;
};

// The life of a worker, in the Python process that a session has started with these two numbers.
[[noreturn]] LEAKLAB_EXPORT void serve_scripts(int socket, int host,
                                               const Interpreter& interpreter);

// The folder that holds bin/leaklab and this library's lib/.
LEAKLAB_EXPORT std::filesystem::path installed_at();

// The name that a plugin takes from its function or class: RandomRounding is random_rounding.
LEAKLAB_EXPORT std::string plugin_name_of(std::string_view identifier);

}  // namespace leaklab
