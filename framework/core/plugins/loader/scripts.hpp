// Tells which plugins a Python file defines, without running it.
#pragma once

#include "loader/library.hpp"

namespace leaklab::host {

// Those whose decorator stands at the start of a line, or else the one that a name KIND-NAME.py
// promises. So a folder may hold other scripts, which are never run.
std::vector<Script> scripts_in(const std::filesystem::path& file);

// Of a file as it is now, or `unknown_hash` if it cannot be read.
std::string source_hash(const std::filesystem::path& file);

}  // namespace leaklab::host
