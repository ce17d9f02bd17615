// Two wide sides that share a few coordinates. A name ends in the columns of a side.
#include <cmath>

#include "maps.hpp"

namespace leaklab::benchmark {
namespace {

Law sharing(int dimension, int shared, double nats) {
  return paired(dimension, shared, correlation_for(nats, shared));
}

// Each side is W z + noise, with orthogonal loadings of length `loading` and unit noise in every
// column. That noise lowers the factors' correlation by loading² / (1 + loading²).
Law factors(int dimension, int count, double loading, double rho) {
  const double variance = 1 + loading * loading;
  const Map stretch = [=](Point& point) {
    for (int i = 0; i < count; ++i) point[i] *= std::sqrt(variance);
  };
  const Law unmixed = mapped(paired(dimension, count, rho * (1 - 1 / variance)), stretch);
  return mapped_apart(unmixed, rotation, dimension);
}

Law noisy_factors() { return factors(256, 5, 4, 0.8); }

Law rectified() {
  const Map leaky = each([](double x) { return x > 0 ? x : x / 5; });
  return mapped_apart(mapped(noisy_factors(), leaky), rotation, 256);
}

Law through_networks(int columns) { return mapped_apart(sharing(8, 4, 2), network, columns); }

}  // namespace

std::vector<Task> embedding_tasks() {
  return {
      {"linear-64", [] { return embedded(sharing(64, 4, 2), 64); }},
      {"linear-768", [] { return embedded(sharing(768, 8, 4), 768); }},
      {"padded-linear-200", [] { return padded(embedded(sharing(20, 2, 1), 20), 180); }},
      {"factors-256", noisy_factors},
      {"rectified-256", rectified},
      {"network-768", [] { return through_networks(768); }},
      {"padded-network-128", [] { return padded(through_networks(32), 96); }},
  };
}

}  // namespace leaklab::benchmark
