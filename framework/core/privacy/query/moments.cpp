// Means and variances when the number of rows is private too. A row at the fraction t of the way
// through the bounds splits one unit of weight among the totals: as (1 - t, t) for a mean, and as
// ((1 - t)², 2 t (1 - t), t²) for a variance. So one row moves them by one unit in all, and each
// gets the noise of the whole epsilon. For the mean that halves the variance of a noisy sum over a
// noisy count (Kulesza, Suresh and Wang 2023).
#include <numbers>

#include "query/statistic.hpp"

namespace leaklab::query {
namespace {

constexpr std::int64_t unit = std::int64_t{1} << 27;  // leaves room for 2^34 rows
constexpr double resolution = 1.0 / unit;

// The nearest whole number of steps to a weight from 0 to 1.
std::int64_t steps_of(double weight) {
  return (static_cast<std::int64_t>(weight * 2 * unit) + 1) / 2;
}

double square(double x) { return x * x; }

class Moment : public Statistic {
 public:
  Moment(exact::Bounds bounds, Privacy privacy)
      : bounds_(bounds),
        rate_(privacy.rate(unit)),
        noise_(rate_),
        reach_(noise_.half_width(coverage) + 1) {}

 protected:
  const exact::Bounds& bounds() const { return bounds_; }

  double fraction(double value) const {
    return (bounds_.clamp(value) - bounds_.low) / bounds_.width();
  }

  double noisy(std::int64_t total, Random& random) const {
    return static_cast<double>(exact::add_noise(total, noise_.draw(random)));
  }

  // At `coverage`, a weighted sum of the noises stays within this times its weights' L2 norm.
  double reach() const { return reach_; }

  // To first order the error is `range` / n times a weighted sum of the noises, whose weights have
  // a norm of at most 1. Evenly spread values make its mean size `usual` times that of one noise.
  NoiseError error_of(const char* label, double range, double usual) const {
    return {label, NoiseError::Scale::value_by_n, range * usual * resolution / std::sinh(rate_),
            range * reach_ * resolution};
  }

 private:
  exact::Bounds bounds_;
  double rate_;
  exact::Geometric noise_;
  double reach_;
};

class Mean : public Moment {
 public:
  using Moment::Moment;

  std::size_t total_count() const override { return 2; }

  void add(double value, std::span<std::int64_t> totals) const override {
    const std::int64_t upper = steps_of(fraction(value));
    totals[0] += unit - upper;
    totals[1] += upper;
  }

  std::vector<Answer> answer(Totals totals, Random& random) const override {
    const double lower = noisy(totals[0], random);
    const double upper = noisy(totals[1], random);
    const double weight = std::max(lower, 0.0) + std::max(upper, 0.0);
    const double mean = weight > 0 ? std::max(upper, 0.0) / weight : 0.5;
    const exact::Bounds range = plausible_means(lower, upper);
    const auto scaled = [&](double t) {
      return bounds().clamp(bounds().low + (t * bounds().width()));
    };
    return {{"mean", scaled(mean), scaled(std::min(range.low - resolution, mean)),
             scaled(std::max(range.high + resolution, mean))}};
  }

  // The weights are (-1/2, 1/2), and the noises all but Laplace's.
  std::vector<NoiseError> errors() const override {
    return {error_of("mean", bounds().width(), 3.0 / 4)};
  }

 private:
  // Fieller's interval: at the true mean m, (1 - m) upper - m lower is nothing but noise.
  exact::Bounds plausible_means(double lower, double upper) const {
    const double rows = lower + upper;
    if (rows <= std::numbers::sqrt2 * reach()) return {0, 1};
    const double curvature = square(rows) - (2 * square(reach()));
    const double centre = ((upper * rows) - square(reach())) / curvature;
    const double half =
        reach() * std::sqrt(square(lower) + square(upper) - square(reach())) / curvature;
    return {centre - half, centre + half};
  }
};

class Variance : public Moment {
 public:
  using Moment::Moment;

  std::size_t total_count() const override { return 3; }

  void add(double value, std::span<std::int64_t> totals) const override {
    const double t = fraction(value);
    const std::int64_t lower = steps_of(square(1 - t));
    const std::int64_t upper = std::min(steps_of(square(t)), unit - lower);
    totals[0] += lower;
    totals[1] += unit - lower - upper;
    totals[2] += upper;
  }

  std::vector<Answer> answer(Totals totals, Random& random) const override {
    const double lower = noisy(totals[0], random);
    const double middle = noisy(totals[1], random);
    const double upper = noisy(totals[2], random);
    const double rows = std::max(lower + middle + upper, double{unit});
    const double mean = std::clamp((upper + (middle / 2)) / rows, 0.0, 1.0);
    // (t - mean)², written in the three weights.
    const std::array parts{square(mean), -mean * (1 - mean), square(1 - mean)};
    const double variance = std::clamp(
        ((parts[0] * lower) + (parts[1] * middle) + (parts[2] * upper)) / rows, 0.0, largest);
    // To first order, plus an allowance for taking the slopes at noisy values.
    const double error = reach() / rows;
    const double slope = std::hypot(parts[0] - variance, parts[1] - variance, parts[2] - variance);
    const double half = (error * (slope + (2 * error))) + (2 * resolution);
    const auto scaled = [&](double v) {
      return std::clamp(v, 0.0, largest) * square(bounds().width());
    };
    return {{"variance", scaled(variance), scaled(variance - half), scaled(variance + half)}};
  }

  // The weights are (1/6, -1/3, 1/6), and the noises all but Laplace's.
  std::vector<NoiseError> errors() const override {
    return {error_of("variance", square(bounds().width()), 47.0 / 108)};
  }

 private:
  static constexpr double largest = 0.25;
};

}  // namespace

std::unique_ptr<Statistic> make_mean(exact::Bounds bounds, Privacy privacy) {
  return std::make_unique<Mean>(bounds, privacy);
}

std::unique_ptr<Statistic> make_variance(exact::Bounds bounds, Privacy privacy) {
  return std::make_unique<Variance>(bounds, privacy);
}

}  // namespace leaklab::query
