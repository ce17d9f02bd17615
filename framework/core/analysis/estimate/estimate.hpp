// One estimate of I(A;B), or of I(A;B | given), outside any spec.
#pragma once

#include "loader/plugin_host.hpp"

namespace leaklab::host {

struct Question {
  std::string estimator;
  Settings settings;
  std::size_t permutations = 0;
  std::size_t seed = 1;
};

struct Answer {
  Estimate estimate;
  double p_value = unknown;  // against independence, or conditional independence
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

// `given` may have no columns. The answer does not depend on `threads`.
Answer answer(const Question& question, FrameView a, FrameView b, FrameView given, PluginHost& host,
              std::size_t threads);

}  // namespace leaklab::host
