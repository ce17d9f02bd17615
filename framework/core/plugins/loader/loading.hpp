// The libraries in this process. The dynamic loader's state is global, and so is this record of it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "digest/stamp.hpp"

namespace leaklab::host {

// Stands for a hash where it is not known which bytes were used.
inline constexpr std::string_view unknown_hash = "changed";

// Loading runs a library's code. The guard is called first, and may throw.
using LoadGuard = std::function<void(const std::filesystem::path&)>;
LoadGuard& load_guard();

// Hashes a library that was stamped and then loaded, with those that it brought.
void record_loaded(const std::filesystem::path& file, const FileStamp& before);

// The hash of the code that runs. A file that is replaced leaves it as it was, but one that is
// written over changes it, and gives `unknown_hash`.
const std::string& loaded_hash(const std::filesystem::path& file);

// The hash of the running program, even if its file has been replaced.
const std::string& program_hash();

}  // namespace leaklab::host
