// Releases a table with damaged files of saved fits, for the fuzzer and for the seeded test.
#pragma once

#include <array>

#include "release/release.hpp"

namespace leaklab::test {

// NAME.toml and NAME.fit are in tests/fixtures. The first is a tuned chain.
inline constexpr std::array fit_fixtures{"version-1-noise", "version-1-generalize",
                                         "version-1-optimal_funnel"};

// With the checksum put right, so that the damage gets past it.
std::string resealed(std::string file);

class FitFileTrial {
 public:
  FitFileTrial(const std::filesystem::path& fixtures, const std::string& name,
               host::PluginHost& plugins);

  // A sound file of each format, the oldest first.
  const std::vector<std::string>& saved() const { return saved_; }

  // Makes a release and its statement. Gives false if the file is refused with BadInput, or the
  // release is. Any other exception is a fault.
  bool accepts(const std::string& file) const;

 private:
  host::ReleasePlan plan() const;

  host::PluginHost& plugins_;
  host::Spec spec_;
  std::vector<std::string> saved_;
};

}  // namespace leaklab::test
