#include "noise/calibration.hpp"

#include <numbers>

#include "exact/samplers.hpp"

namespace leaklab::noise {
namespace {

// Extended precision, since a delta is a small difference of two tails.
long double upper_tail(long double z) {
  return std::erfc(z / std::numbers::sqrt2_v<long double>) / 2;
}

}  // namespace

double gaussian_delta(double epsilon, double sigma, double shift) {
  const long double distance = static_cast<long double>(shift) / sigma;
  const long double near = upper_tail((epsilon / distance) - (distance / 2));
  const long double far = upper_tail((epsilon / distance) + (distance / 2));
  // The last term covers what rounding may have lost in the difference.
  return static_cast<double>(near - std::exp(epsilon + std::log(far)) + (near * 1e-16L));
}

double discrete_gaussian_delta(double epsilon, double sigma, double shift) {
  // The privacy loss of noise k exceeds epsilon by (k - threshold) · slope.
  const double slope = shift / (sigma * sigma);
  const double threshold = (epsilon / slope) - (shift / 2);
  if (sigma > 1000) {
    // The sum of a function with one peak is at most its integral plus that peak.
    const double z = std::max(threshold, 0.0) / sigma;
    const double density = std::exp(-z * z / 2) / (sigma * std::sqrt(2 * std::numbers::pi));
    const double excess = std::min(1.0, slope * (sigma + std::max(-threshold, 0.0)));
    return gaussian_delta(epsilon, sigma, shift) + (density * excess);
  }
  const exact::DiscreteGaussian law(sigma);
  const int reach = 1 + static_cast<int>(40 * sigma);  // beyond it, probabilities underflow
  double delta = 0;
  for (int k = -reach; k <= reach; ++k) {
    if (k <= threshold) continue;
    delta -= std::exp(law.log_probability(k)) * std::expm1((threshold - k) * slope);
  }
  return delta;
}

double concentrated_delta(double epsilon, double sigma, double shift) {
  const double rho = 0.5 * (shift / sigma) * (shift / sigma);
  // Any Rényi order 1 + t gives a bound. Its logarithm is convex in t: find where it turns.
  const double t = least_that_is(
      [&](double s) { return (((2 * s) + 1) * rho) - epsilon - std::log1p(1 / s) >= 0; });
  return std::exp((t * (((1 + t) * rho) - epsilon - std::log1p(1 / t))) - std::log1p(t));
}

}  // namespace leaklab::noise
