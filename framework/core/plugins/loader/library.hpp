// Opens a shared library, checks that it is a plugin, and keeps the hash of its code.
#pragma once

#include <leaklab/scripts.hpp>

#include <filesystem>
#include <string>

#include "digest/stamp.hpp"
#include "text/values.hpp"

namespace leaklab::host {

struct Plugin : PluginInfo {
  CreateObject create{};             // none if it is open in a worker only
  std::string hash{};                // of its code, unless this process has loaded its library
  std::vector<FileStamp> sources{};  // of a script: the files that the hash stands for

  const Parameter* parameter(std::string_view key) const;
  std::string title() const;  // as in messages: estimator "ksg"
};

// The keys of a spec's entry that are the host's, not the plugin's.
std::vector<std::string> host_keys(Kind kind);

// All throw BadInput if it is no usable plugin. A library stays loaded until the process ends.
Plugin plugin_from(const leaklab_plugin* raw);
Plugin plugin_from(const MadePlugin& made);
Plugin open_plugin(const std::filesystem::path& file);

// What a plugin is opened from. A library has only the `file`, and a script has a `name`.
using Origin = Script;
using Open = std::function<Plugin(const Origin&)>;

// For a process with no Python, which refuses a script.
Plugin open_here(const Origin& origin);

// The hash of the code that runs, or `unknown_hash` if one of its files has changed meanwhile.
const std::string& hash_of(const Plugin& plugin);

// The libraries in this process. The dynamic loader's state is global, and so is this record of it.

// Stands for a hash where it is not known which bytes were used.
inline constexpr std::string_view unknown_hash = "changed";

// Hashes a library that was stamped and then loaded, with those that it brought.
void record_loaded(const std::filesystem::path& file, const FileStamp& before);

// The hash of the code that runs. A file that is replaced leaves it as it was, but one that is
// written over changes it, and gives `unknown_hash`.
const std::string& loaded_hash(const std::filesystem::path& file);

}  // namespace leaklab::host
