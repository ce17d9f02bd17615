// Laws simple enough to learn from 200 to 2,000 rows, where bias and the interval decide.
#include <cmath>
#include <numbers>

#include "maps.hpp"

namespace leaklab::benchmark {
namespace {

// A normal pair whose correlation is `rho` or -`rho`, by a coin. The information is that of the
// pair less what the coin adds, and the coin's log odds are 2 rho A B / (1 - rho²).
Law crossed(double rho) {
  const Law plain = paired(1, 1, rho);
  const auto draw = [=](Random& random) {
    Pair pair = plain.draw(random);
    if (random.below(2) == 1) pair.b[0] = -pair.b[0];
    return pair;
  };
  const double rest = 1 - rho * rho;
  const double doubt = normal_mean([=](double a) {
    return normal_mean([=](double noise) {
      const double b = rho * a + std::sqrt(rest) * noise;
      return binary_entropy(1 / (1 + std::exp(2 * rho * a * b / rest)));
    });
  });
  return {draw, plain.information - (std::numbers::ln2 - doubt)};
}

// B repeats the category A with the probability `kept`, and else is drawn anew.
Law repeated(int levels, double kept) {
  const auto draw = [=](Random& random) {
    const std::uint64_t a = random.below(levels);
    const std::uint64_t b = random.uniform() < kept ? a : random.below(levels);
    return Pair{{static_cast<double>(a)}, {static_cast<double>(b)}};
  };
  const double other = (1 - kept) * (levels - 1) / levels;
  const double doubt = binary_entropy(other) + other * std::log(levels - 1);
  const Columns categories{ColumnType::categorical, levels};
  return {draw, std::log(levels) - doubt, categories, categories};
}

}  // namespace

std::vector<Task> short_tasks() {
  return {
      {"independent-10", [] { return paired(10, 0, 0); }},
      {"weak-1", [] { return paired(1, 1, 0.3); }},
      {"skewed-3",
       [] { return mapped(paired(3, 3, 0.7), each([](double x) { return std::exp(x); })); }},
      {"sparse-20", [] { return paired(20, 1, 0.9); }},
      {"cross-1", [] { return crossed(0.9); }},
      {"table-6", [] { return repeated(6, 0.5); }},
      {"centres-3x4", [] { return centres(3, 4, 1.5); }},
  };
}

}  // namespace leaklab::benchmark
