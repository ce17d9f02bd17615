// BLAKE2b hashes, and the random streams that the host lends.
#pragma once

#include <leaklab/random.hpp>

#include <filesystem>
#include <string>
#include <string_view>

namespace leaklab::host {

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

// Throws BadInput if the file cannot be read.
std::string digest_file(const std::filesystem::path& path);

// A stream that depends on `key` alone.
Random seeded_stream(std::string_view key);

// A cryptographic stream, keyed by the operating system.
Random secure_stream();

}  // namespace leaklab::host
