#include "truth/noise.hpp"

#include <boost/math/quadrature/gauss.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tally/counts.hpp"

namespace leaklab::host {
namespace {

using Family = Noise::Family;
using std::numbers::pi;
using std::numbers::sqrt2;

double upper_tail(double z) { return std::erfc(z / sqrt2) / 2; }

// exp(z² / 2) P(N(0, 1) > z) for large z, where the factors overflow and underflow.
double scaled_far_tail(double z) {
  const double step = 1 / (z * z);
  return (1 - (step * (1 - (3 * step * (1 - (5 * step)))))) / (z * std::sqrt(2 * pi));
}

double density(const Noise& noise, double z) {
  const double size = std::abs(z) / noise.scale;
  if (noise.family == Family::laplace) return std::exp(-size) / (2 * noise.scale);
  if (noise.family == Family::uniform) return size < 1 ? 1 / (2 * noise.scale) : 0;
  return std::exp(-size * size / 2) / (noise.scale * std::sqrt(2 * pi));
}

// The density of N(0, spread²) plus Laplace or uniform noise.
double convolved(double spread, const Noise& noise, double y) {
  const double z = std::abs(y) / spread;
  if (noise.family == Family::uniform) {
    const double edge = noise.scale / spread;
    return (upper_tail(z - edge) - upper_tail(z + edge)) / (2 * noise.scale);
  }
  const double ratio = spread / noise.scale;
  const auto side = [&](double signed_z) {
    const double from = ratio + signed_z;
    if (from > 30) return std::exp(-z * z / 2) * scaled_far_tail(from);
    return std::exp(ratio * ((ratio / 2) + signed_z)) * upper_tail(from);
  };
  return (side(z) + side(-z)) / (2 * noise.scale);
}

// Cuts at `centre` and at growing multiples of `scale` from it, out to where no mass is left.
void cut_around(double centre, double scale, std::vector<double>& cuts) {
  for (const double multiple : {0, 1, 2, 3, 5, 8, 12, 20, 40}) {
    cuts.insert(cuts.end(), {centre - (multiple * scale), centre + (multiple * scale)});
  }
}

// The density must be smooth between the cuts.
template <class Density>
double entropy_between(std::vector<double> cuts, const Density& law) {
  std::ranges::sort(cuts);
  const auto surprise = [&](double y) { return tally::entropy_term(law(y)); };
  double sum = 0;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    if (cuts[i] == cuts[i - 1]) continue;
    sum += boost::math::quadrature::gauss<double, 20>::integrate(surprise, cuts[i - 1], cuts[i]);
  }
  return sum;
}

}  // namespace

double entropy(const Noise& noise) {
  if (noise.family == Family::laplace) return 1 + std::log(2 * noise.scale);
  if (noise.family == Family::uniform) return std::log(2 * noise.scale);
  return ((1 + std::log(2 * pi)) / 2) + std::log(noise.scale);
}

double entropy_of_noisy_normal(double variance, const Noise& noise) {
  const double spread = std::sqrt(variance);
  if (noise.family == Family::none || noise.family == Family::gaussian) {
    return entropy({Family::gaussian, std::hypot(spread, noise.scale)});
  }
  std::vector<double> cuts;
  cut_around(0, noise.scale, cuts);
  for (const double centre : {-noise.scale, 0.0, noise.scale}) cut_around(centre, spread, cuts);
  return entropy_between(cuts, [&](double y) { return convolved(spread, noise, y); });
}

double entropy_of_noisy_atoms(const std::map<double, double>& atoms, const Noise& noise) {
  std::vector<double> cuts;
  for (const auto& [centre, weight] : atoms) cut_around(centre, noise.scale, cuts);
  return entropy_between(cuts, [&](double y) {
    double height = 0;
    for (const auto& [centre, weight] : atoms) height += weight * density(noise, y - centre);
    return height;
  });
}

}  // namespace leaklab::host
