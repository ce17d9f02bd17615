// What a review board needs beside the figures: when they were made, and from which files.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace leaklab {

// A result has one if its request names a `record`. That place is checked before any work, and
// `write_record` of <leaklab/render.hpp> writes the page there.
struct ReviewRecord {
  struct File {
    std::string role;  // such as "original" or "spec"
    std::string name;
    // BLAKE2b, as `b2sum -l 128` prints it. For a table in memory it is of the columns as this
    // build holds them, and a pipe has none.
    std::string hash{};
    bool in_memory = false;
    bool is_release = false;
  };

  std::filesystem::path file{};  // absolute; empty if no record was asked for
  std::string date{};            // UTC
  std::vector<File> files{};
  std::vector<std::pair<std::string, std::string>> settings{};  // of a release's mechanism
};

}  // namespace leaklab
