// Opens one shared library and checks that it is a plugin.
#pragma once

#include "text/values.hpp"

namespace leaklab::host {

struct Plugin : PluginInfo {
  const leaklab_plugin* raw = nullptr;  // none if it is open in a worker only
  std::string hash{};                   // of its code, unless this process has loaded its library

  const Parameter* parameter(std::string_view key) const;
  std::string title() const;  // as in messages: estimator "ksg"
};

// The keys of a spec's entry that are the host's, not the plugin's.
std::vector<std::string> host_keys(Kind kind);

// Both throw BadInput if it is no usable plugin. A library stays loaded until the process ends.
Plugin plugin_from(const leaklab_plugin* raw);
Plugin open_plugin(const std::filesystem::path& file);

}  // namespace leaklab::host
