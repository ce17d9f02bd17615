#include <numbers>

#include "noise/additive.hpp"
#include "noise/calibration.hpp"

namespace leaklab::noise {
namespace {

using Family = Noise::Family;
constexpr exact::Bounds unbounded{-HUGE_VAL, HUGE_VAL};

class RealNoise : public Channel {
 public:
  RealNoise(Family family, double scale, double mean, exact::Bounds bounds)
      : family_(family), scale_(scale), mean_(mean), bounds_(bounds) {}

  void apply(const ColumnView& data, const FrameBuilder& release, Random& random) const override {
    const auto values = release.add(data.name(), data.values().size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      // The mean comes last: a large one would round the noise away before it hid anything.
      values[row] = (bounds_.clamp(data[row]) + draw(random)) + mean_;
    }
  }

  void add_log_density(const ColumnView& data, const ColumnView& release,
                       std::span<double> out) const override {
    std::vector<double> clamped(data.values().size());
    for (std::size_t row = 0; row < clamped.size(); ++row) clamped[row] = bounds_.clamp(data[row]);
    const auto add = [&](auto term) { add_to_pairs(clamped, release.values(), out, term); };
    const double inverse = 1 / scale_;
    if (family_ == Family::gaussian) {
      const double peak = -std::log(scale_ * std::sqrt(2 * std::numbers::pi));
      add([peak, inverse, mean = mean_](double x, double y) {
        const double z = (y - mean - x) * inverse;
        return peak - (0.5 * z * z);
      });
      return;
    }
    const double peak = -std::log(2 * scale_);
    if (family_ == Family::laplace) {
      add([peak, inverse](double x, double y) { return peak - (std::abs(y - x) * inverse); });
      return;
    }
    // The ends are rounded as a draw is, so that no draw is impossible under its own row.
    add([peak, width = scale_](double x, double y) {
      return std::max(x - width - y, y - (x + width)) <= 0 ? peak : log_of_zero;
    });
  }

 private:
  double draw(Random& random) const {
    if (family_ == Family::gaussian) return scale_ * random.normal();
    return family_ == Family::laplace ? random.laplace(scale_) : scale_ * random.uniform(-1, 1);
  }

  Family family_;
  double scale_;
  double mean_;
  exact::Bounds bounds_;
};

// How far apart neighbours can be, in units of their noise and in the norm that suits it.
double largest_shift(const Request& request, const std::vector<Column>& columns) {
  double shift = 0;
  for (const Column& column : columns) {
    if (column.bounds) {
      const double width = column.bounds->width() / column.unit;
      shift = request.gaussian() ? std::hypot(shift, width) : shift + width;
    } else {
      shift = std::max(shift, request.sensitivity.value_or(1) / column.unit);
    }
  }
  return shift / real_size(request);
}

}  // namespace

double real_size(const Request& request) {
  if (!request.epsilon) return request.size.value_or(1);
  const double epsilon = *request.epsilon;
  const double delta = request.delta.value_or(0);
  const double sensitivity = request.sensitivity.value_or(1);
  if (!request.gaussian()) return sensitivity / pure_epsilon(epsilon, delta);
  return sensitivity *
         least_that_is([&](double sigma) { return gaussian_delta(epsilon, sigma, 1) <= delta; });
}

Channels real_channels(const Request& request, const std::vector<Column>& columns) {
  const double size = real_size(request);
  Channels channels(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!columns[i].numeric()) continue;
    const double scale = size * columns[i].unit;
    if (scale < 1e-300 || scale > 1e300) {
      throw BadInput("the size of the noise must lie between 1e-300 and 1e300");
    }
    const double mean = request.mean * columns[i].unit;
    if (std::abs(mean) > 1e300) throw BadInput("the mean of the noise must lie within 1e300 of 0");
    channels[i] = std::make_unique<RealNoise>(request.family, scale, mean,
                                              columns[i].bounds.value_or(unbounded));
  }
  return channels;
}

Claim real_claim(const Request& request, const std::vector<Column>& columns) {
  Claim claim = request.outline_claim();
  if (request.epsilon) return claim;
  const double shift = largest_shift(request, columns);
  if (request.gaussian()) {
    claim.epsilon = least_that_is(
        [&](double epsilon) { return gaussian_delta(epsilon, 1, shift) <= claim.delta; });
  } else {
    claim.epsilon = std::max(0.0, shift + std::log1p(-claim.delta));
  }
  return claim;
}

}  // namespace leaklab::noise
