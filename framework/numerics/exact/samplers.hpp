// Exact samplers. Doubles describe a law; no draw touches floating point.
#pragma once

#include <algorithm>
#include <span>

#include "exact/coins.hpp"

namespace leaklab::exact {

// Answers are clamped to ± this many steps, before and after the noise.
inline constexpr std::int64_t largest_answer = std::int64_t{1} << 61;

// Samplers stop counting at twice `largest_answer`, which the clamp makes invisible.
inline std::int64_t add_noise(std::int64_t answer, std::int64_t noise) {
  return std::clamp(std::clamp(answer, -largest_answer, largest_answer) + noise, -largest_answer,
                    largest_answer);
}

// A quotient that is never too large, so that rounding can only add noise.
double divide_down(double dividend, double divisor);

// P(k) = (1 - p) / (1 + p) · p^|k|, with p = exp(-rate).
class Geometric {
 public:
  // Throws BadInput unless the rate is positive and finite.
  explicit Geometric(double rate);

  std::int64_t draw(Random& random) const;

  double log_probability(double k) const { return log_peak_ - (rate_ * std::abs(k)); }

  // The least w with P(|k| <= w) >= coverage.
  double half_width(double coverage) const;

 private:
  std::int64_t draw_magnitude(Random& random) const;

  double rate_;
  double log_peak_;
  int block_bits_;  // a magnitude is some whole blocks of 2^block_bits, and a remainder
  Dyadic block_rate_;
  ExpThreshold another_block_;
};

// P(k) is proportional to exp(-k² / (2 sigma²)).
class DiscreteGaussian {
 public:
  // Throws BadInput unless sigma lies between 1e-100 and 1e15.
  explicit DiscreteGaussian(double sigma);

  std::int64_t draw(Random& random) const;

  double log_probability(double k) const { return log_peak_ - (curvature_ * k * k); }

 private:
  bool accepts(std::uint64_t magnitude, Random& random) const;

  double curvature_;  // 1 / (2 sigma²)
  double log_peak_;
  Dyadic exact_curvature_;
  int centre_bits_;  // 2^centre_bits is near sigma
  Geometric proposal_;
};

// Picks i with probability proportional to exp(-rate · losses[i]). There must be a candidate.
std::size_t choose(std::span<const std::int64_t> losses, double rate, Random& random);

}  // namespace leaklab::exact
