// The actions of `plugins` that are for authors.
#pragma once

#include "shell/command.hpp"

namespace leaklab::cli {

// Writes a project for a new plugin into `folder`, which must be absent or empty.
void scaffold(const std::string& kind, const std::string& name,
              const std::filesystem::path& folder);

// Prints a verdict on each rule, and gives the exit status. The library is opened in a worker only.
int check_library(const std::filesystem::path& file, const std::vector<std::string>& assignments,
                  double seconds_a_rule, host::PluginHost& host);

}  // namespace leaklab::cli
