// Laws of 14 to 24 nats, far above the logarithm of any sample's size. Those of 64 columns a side
// are the 128-dimension tasks of Chen, Ou, Weller and Gutmann (NeurIPS 2025), as their repository
// cyz-ai/neural-MI-estimate-clean defines them.
#include <array>
#include <cmath>

#include "maps.hpp"

namespace leaklab::benchmark {
namespace {

constexpr int published_columns = 64;

Law published_pairs(double rho = 0.7) { return paired(published_columns, published_columns, rho); }

// Column j becomes the sum of x_i / i over i ≥ j, counting from 1.
void sum_tails(Point& point) {
  double sum = 0;
  for (std::size_t i = point.size(); i > 0; --i) {
    sum += point[i - 1] / static_cast<double>(i);
    point[i - 1] = sum;
  }
}

Law wrapped() {
  const Law bent = mapped(published_pairs(), each([](double x) { return std::tanh(x); }),
                          each([](double x) { return std::exp(x); }));
  return mapped(bent, sum_tails);
}

Law mixture() {
  const auto draw = [](Random& random) {
    constexpr std::array shifts{-0.2, -0.1, 0.0, 0.3, 0.4};
    constexpr std::array correlations{-0.3, 0.5, 0.2, 0.4, 0.9};
    const std::uint64_t part = random.below(shifts.size());
    Pair pair = published_pairs(correlations[part]).draw(random);
    for (Point* side : {&pair.a, &pair.b}) {
      for (double& x : *side) x += shifts[part];
    }
    return pair;
  };
  // With K the part, I = I(A; B | K) + H(K) - H(K | A) - H(K | B) + H(K | A, B). The last term is
  // from 2 million draws in NumPy, with a standard error of 0.00015; the others are exact.
  return {draw, 14.3113};
}

}  // namespace

std::vector<Task> strong_tasks() {
  return {
      {"pairs-8", [] { return paired(8, 8, correlation_for(20, 8)); }},
      {"embedding-256", [] { return embedded(paired(256, 16, correlation_for(20, 16)), 256); }},
      {"wrapped-64", wrapped},
      {"mixture-64", mixture},
      {"student-64", [] { return student(published_pairs(), published_columns, 1); }},
      {"spiral-64", [] { return mapped(published_pairs(), spiral(0, -1.57), spiral(1, -1.57)); }},
  };
}

}  // namespace leaklab::benchmark
