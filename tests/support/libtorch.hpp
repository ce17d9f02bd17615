#pragma once

#include <filesystem>

#include "support/workspace.hpp"

namespace leaklab::test {

// Whether the build has the module that `fused = false` needs.
inline bool has_libtorch() {
  return std::filesystem::exists(build_dir() / "lib/leaklab/autograd.so");
}

}  // namespace leaklab::test
