#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace leaklab::automatic {

// One method's answer, in nats.
struct Candidate {
  std::string method{};
  double value = 0;
  // The method's own noise, apart from the sampling noise that all methods share. The largest of
  // several answers reads high by about this much, so a method is marked down by a multiple of it.
  double noise = 0;
  // A function, since it can cost more than the value and only the chosen method's is needed.
  std::function<double()> standard_error{};
  // What fitting on limited rows is thought to have cost; it extends the interval upwards.
  double shortfall = 0;
  bool lower_bound = false;
  std::vector<std::string> warnings{};
};

using MaybeCandidate = std::optional<Candidate>;

inline std::function<double()> known(double standard_error) {
  return [standard_error] { return standard_error; };
}

}  // namespace leaklab::automatic
