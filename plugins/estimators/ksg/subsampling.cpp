#include "subsampling.hpp"

#include <cmath>
#include <numeric>

#include "special/special.hpp"

namespace leaklab::ksg {
namespace {

constexpr std::size_t most_parts = 10;
constexpr std::size_t least_degrees_of_freedom = 27;

// The sum of the squared deviations of the estimates on one random division of the rows.
double squares_of_one_deal(const Sample& sample, Method method, std::size_t parts, Random& random,
                           const neighbours::Workers& workers) {
  std::vector<columns::Row> rows(sample.rows);
  std::iota(rows.begin(), rows.end(), columns::Row{0});
  random.shuffle(rows);
  const std::size_t size = sample.rows / parts;
  std::vector<double> estimates(parts);
  parallel_for(parts, workers.threads, [&](std::size_t part) {
    const Subsample subsample(sample, std::span(rows).subspan(part * size, size));
    estimates[part] = information(subsample.sample(), method, {1, workers.before_chunk}).nats;
  });
  const double mean =
      std::accumulate(estimates.begin(), estimates.end(), 0.0) / static_cast<double>(parts);
  double squares = 0;
  for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
  return squares;
}

}  // namespace

std::optional<double> margin_of_error(const Sample& sample, Method method, Random& random,
                                      const neighbours::Workers& workers) {
  if (sample.rows < 4 * (method.k + 1)) return std::nullopt;
  // In a part with few rows for each neighbour the estimate is pressed against its ceiling, and
  // varies too little.
  const std::size_t parts = std::clamp<std::size_t>(sample.rows / (50 * method.k), 2, most_parts);
  double squares = 0;
  std::size_t degrees_of_freedom = 0;
  for (; degrees_of_freedom < least_degrees_of_freedom; degrees_of_freedom += parts - 1) {
    squares += squares_of_one_deal(sample, method, parts, random, workers);
  }
  const auto degrees = static_cast<double>(degrees_of_freedom);
  return special::student_quantile(0.975, degrees) *
         std::sqrt(squares / degrees / static_cast<double>(parts));
}

}  // namespace leaklab::ksg
