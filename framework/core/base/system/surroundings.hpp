// What the library finds around it: its own place and build, and the memory at hand.
#pragma once

#include <cstddef>
#include <filesystem>

namespace leaklab::host {

// The folder above the library's own, as it was when the library was loaded.
const std::filesystem::path& install_prefix();

// Of the code that runs, even if its file has been replaced.
const std::string& program_hash();

// In bytes: the least of the machine's memory, the control group's limit and the process's limit.
std::size_t usable_memory();

}  // namespace leaklab::host
