#include "exact/samplers.hpp"

#include <leaklab/error.hpp>

#include <numbers>

namespace leaklab::exact {
namespace {

constexpr std::int64_t largest_noise = 2 * largest_answer;

double checked_rate(double rate) {
  if (rate > 0 && std::isfinite(rate)) return rate;
  throw BadInput("epsilon divided by the sensitivity must be a positive, finite number");
}

double curvature_of(double sigma) {
  if (sigma >= 1e-100 && sigma <= 1e15) return divide_down(divide_down(0.5, sigma), sigma);
  throw BadInput("discrete Gaussian noise needs a sigma between 1e-100 and 1e15 grid steps");
}

// By Poisson summation, the integral equals the sum to all digits once sigma exceeds 2.
double gaussian_sum(double curvature) {
  if (curvature < 0.125) return std::sqrt(std::numbers::pi / curvature);
  double sum = 1;
  for (int k = 1; k <= 20; ++k) sum += 2 * std::exp(-curvature * k * k);
  return sum;
}

}  // namespace

double divide_down(double dividend, double divisor) {
  const double quotient = dividend / divisor;
  return std::fma(quotient, divisor, -dividend) > 0 ? std::nextafter(quotient, 0.0) : quotient;
}

Geometric::Geometric(double rate)
    : rate_(checked_rate(rate)),
      log_peak_(std::log(std::tanh(rate / 2))),
      block_bits_(std::clamp(-Dyadic::of(rate).exponent, 0, 62)),
      block_rate_(Dyadic::of(rate).times_two_to(block_bits_)),
      another_block_(block_rate_) {}

std::int64_t Geometric::draw_magnitude(Random& random) const {
  std::uint64_t remainder = 0;
  const auto share_of_block = [&] { return random_bits(block_bits_, random) < remainder; };
  while (block_bits_ > 0) {
    remainder = random_bits(block_bits_, random);
    if (exp_coin(block_rate_, random, share_of_block)) break;
  }
  auto magnitude = static_cast<std::int64_t>(remainder);
  while (magnitude < largest_noise && another_block_.toss(random)) {
    magnitude += std::int64_t{1} << block_bits_;
  }
  return std::min(magnitude, largest_noise);
}

std::int64_t Geometric::draw(Random& random) const {
  if (block_bits_ == 0) {
    // Narrow noise would often be drawn again below. A difference of two has the same law.
    const std::int64_t up = draw_magnitude(random);
    return up - draw_magnitude(random);
  }
  for (;;) {
    const std::int64_t magnitude = draw_magnitude(random);
    const auto negative = static_cast<std::int64_t>(random_bits(1, random));
    // Zero has two signs, so one of them is drawn again.
    if (magnitude >= negative) return magnitude * (1 - (2 * negative));
  }
}

double Geometric::half_width(double coverage) const {
  // P(|k| > w) = 2 p^(w + 1) / (1 + p).
  const double steps = std::log(2 / ((1 + std::exp(-rate_)) * (1 - coverage))) / rate_;
  return std::max(0.0, std::ceil(steps) - 1);
}

// With c the curvature and m the centre, c k² = 2 c m |k| + c (|k| - m)² - c m². The first term is
// the proposal's, and the second decides acceptance. Narrow noise takes c |k| + c |k| (|k| - 1).
DiscreteGaussian::DiscreteGaussian(double sigma)
    : curvature_(curvature_of(sigma)),
      log_peak_(-std::log(gaussian_sum(curvature_))),
      exact_curvature_(Dyadic::of(curvature_)),
      centre_bits_(std::max(0, -exact_curvature_.exponent / 2)),
      proposal_(exact_curvature_.exponent > 0 ? curvature_
                                              : std::ldexp(curvature_, centre_bits_ + 1)) {}

bool DiscreteGaussian::accepts(std::uint64_t magnitude, Random& random) const {
  if (exact_curvature_.exponent > 0) {
    for (std::uint64_t i = 1; i < magnitude; ++i) {
      if (!exp_coin_times(exact_curvature_, magnitude, random)) return false;
    }
    return true;
  }
  // In units of the centre, (whole + part)² = whole² + 2 whole part + part²: a coin for each term
  // needs no integer wider than a word.
  const std::uint64_t centre = std::uint64_t{1} << centre_bits_;
  const std::uint64_t distance = std::max(magnitude, centre) - std::min(magnitude, centre);
  const std::uint64_t whole = distance >> centre_bits_;
  const std::uint64_t rest = distance & (centre - 1);
  const Dyadic rate = exact_curvature_.times_two_to(2 * centre_bits_);
  const auto part = [&] { return rest > 0 && random_bits(centre_bits_, random) < rest; };
  for (std::uint64_t i = 0; i < whole; ++i) {
    if (!exp_coin_times(rate, whole, random)) return false;
  }
  for (std::uint64_t i = 0; i < 2 * whole; ++i) {
    if (!exp_coin(rate, random, part)) return false;
  }
  return exp_coin(rate, random, [&] { return part() ? part() : false; });
}

std::int64_t DiscreteGaussian::draw(Random& random) const {
  for (;;) {
    const std::int64_t proposed = proposal_.draw(random);
    if (accepts(static_cast<std::uint64_t>(std::abs(proposed)), random)) return proposed;
  }
}

std::size_t choose(std::span<const std::int64_t> losses, double rate, Random& random) {
  const Dyadic exact_rate = Dyadic::of(checked_rate(rate));
  const auto least = static_cast<std::uint64_t>(*std::min_element(losses.begin(), losses.end()));
  for (;;) {
    const std::size_t candidate = random.below(losses.size());
    const std::uint64_t excess = static_cast<std::uint64_t>(losses[candidate]) - least;
    if (exp_coin_times(exact_rate, excess, random)) return candidate;
  }
}

}  // namespace leaklab::exact
