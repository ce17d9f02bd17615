// Reads a small text file, such as a spec, however it was saved.
#pragma once

#include <string>

namespace leaklab::tables {

// UTF-8, UTF-16, UTF-32 or Windows-1252, as UTF-8 with no mark and "\n" line ends. "-" is stdin.
// Throws BadInput.
std::string read_text(const std::string& path);

}  // namespace leaklab::tables
