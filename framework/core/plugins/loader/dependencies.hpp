// The shared libraries that a loaded plugin brings with it.
#pragma once

#include <filesystem>
#include <vector>

namespace leaklab::host {

// Those that it links, directly or not, in an order that its own bytes and theirs decide. The
// folders of the host's own libraries are left out: they are the system's, and hold gigabytes.
std::vector<std::filesystem::path> own_dependencies(const std::filesystem::path& loaded);

}  // namespace leaklab::host
