#include "subsampling.hpp"

#include <cmath>
#include <numeric>

#include "special/special.hpp"

namespace leaklab::ksg {
namespace {

constexpr std::size_t most_parts = 10;
constexpr std::size_t least_degrees_of_freedom = 27;

// Even on smooth laws in four columns, KSG's bias can be three quarters of a standard error, and it
// falls only slowly with n. An interval that allows for that much needs 2.40 errors, not 1.96.
constexpr double room_for_bias = 2.40 / 1.96;

// The estimates on the parts of one random division of the rows.
std::vector<double> one_deal(const Sample& sample, Method method, std::size_t parts, Random& random,
                             const neighbours::Workers& workers) {
  std::vector<columns::Row> rows(sample.rows);
  std::iota(rows.begin(), rows.end(), columns::Row{0});
  random.shuffle(rows);
  const std::size_t size = sample.rows / parts;
  std::vector<double> estimates(parts);
  parallel_for(parts, workers.threads, [&](std::size_t part) {
    const Subsample hand(sample, std::span(rows).subspan(part * size, size));
    estimates[part] = information(hand.sample(), method, {1, workers.before_chunk}).nats;
  });
  return estimates;
}

}  // namespace

std::optional<Subsampling> subsample(const Sample& sample, Method method, Random& random,
                                     const neighbours::Workers& workers) {
  if (sample.rows < 4 * (method.k + 1)) return std::nullopt;
  // In a part with few rows for each neighbour the estimate is pressed against its ceiling, and
  // varies too little.
  const std::size_t parts = std::clamp<std::size_t>(sample.rows / (50 * method.k), 2, most_parts);
  const std::size_t deals = (least_degrees_of_freedom + parts - 2) / (parts - 1);
  double squares = 0;
  double sum_of_means = 0;
  for (std::size_t deal = 0; deal < deals; ++deal) {
    const std::vector<double> estimates = one_deal(sample, method, parts, random, workers);
    const double mean =
        std::accumulate(estimates.begin(), estimates.end(), 0.0) / static_cast<double>(parts);
    for (const double estimate : estimates) squares += (estimate - mean) * (estimate - mean);
    sum_of_means += mean;
  }
  const auto degrees = static_cast<double>(deals * (parts - 1));
  const double error = std::sqrt(squares / degrees / static_cast<double>(parts));
  return Subsampling{room_for_bias * special::student_quantile(0.975, degrees) * error,
                     sum_of_means / static_cast<double>(deals)};
}

}  // namespace leaklab::ksg
