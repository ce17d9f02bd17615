// Where the library is, and which build it is.
#pragma once

#include <filesystem>

namespace leaklab::host {

// The folder above the library's own, as it was when the library was loaded.
const std::filesystem::path& install_prefix();

// Of the code that runs, even if its file has been replaced.
const std::string& program_hash();

}  // namespace leaklab::host
