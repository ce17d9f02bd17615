// The libraries in this process. The dynamic loader's state is global, and so is this record of it.
#pragma once

#include <filesystem>
#include <string>

#include "digest/stamp.hpp"

namespace leaklab::host {

// Stands for a hash where it is not known which bytes were used.
inline constexpr std::string_view unknown_hash = "changed";

// Hashes a library that was stamped and then loaded, with those that it brought.
void record_loaded(const std::filesystem::path& file, const FileStamp& before);

// The hash of the code that runs. A file that is replaced leaves it as it was, but one that is
// written over changes it, and gives `unknown_hash`.
const std::string& loaded_hash(const std::filesystem::path& file);

}  // namespace leaklab::host
