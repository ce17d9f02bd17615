// What the user chooses about a learned funnel.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>
#include <optional>

#include <leaklab/random.hpp>

#include "neural/network.hpp"

namespace leaklab::funnel {

// Limits of the parameters, which hold for a saved fit too.
inline constexpr std::size_t kMostLayers = 16;
inline constexpr std::size_t kMostWidth = 4096;
inline constexpr double kLeastSigma = 1e-3;
inline constexpr double kMostSigma = 1e3;

// Centred noise with standard deviation `sigma`. Its density is proportional to
// exp(-|z / unit()|^power()).
struct CodeNoise {
  bool laplace = false;
  double sigma = 0.25;

  int power() const { return laplace ? 1 : 2; }
  double unit() const {
    return laplace ? sigma / std::numbers::sqrt2 : sigma * std::numbers::sqrt2;
  }
  double log_peak() const {
    return -std::log(unit() * (laplace ? 2 : std::sqrt(std::numbers::pi)));
  }
  double draw(Random& random) const {
    return laplace ? random.laplace(unit()) : sigma * random.normal();
  }
};

struct Settings {
  double max_leakage = 0;
  double margin = 2.5;
  bool keep_target = false;
  bool decode = false;
  std::optional<double> sigma;
  CodeNoise noise;          // its sigma is settled with the outputs
  std::size_t outputs = 0;  // 0: from the columns that are kept
  neural::Engine engine = neural::Engine::fused;
  std::size_t layers = 2;
  std::size_t width = 32;
  double rate = 0.001;
  double weight_decay = 5;
  std::size_t batch = 512;
  std::size_t epochs = 0;  // 0: as many as make kDefaultSteps

  neural::Shape shape(std::size_t input_count, std::size_t output_count) const {
    return {input_count, layers, width, output_count};
  }
};

inline constexpr std::size_t kDefaultSteps = 3000;

}  // namespace leaklab::funnel
