#include "linear/gaussian_fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "columns/inputs.hpp"
#include "columns/transform.hpp"
#include "special/special.hpp"

namespace leaklab::linear {
namespace {

using columns::Variable;
using columns::views_of;

// The decompositions take time cubic in the columns: some seconds for this many.
constexpr std::size_t most_columns = 2000;
// With less unexplained variance than this, rounding decides the value.
constexpr double least_unexplained = 1e-13;

// A categorical column counts one less than its indicators, which sum to one.
std::size_t free_columns(const Variable& variable) {
  return columns::width_with_indicators(variable) - variable.codes.size();
}

void check_width(std::size_t width, std::size_t rows, const Context& context) {
  const std::string columns_text = std::to_string(width) + " columns (a category counts as one)";
  const std::string too_few = "too few rows (" + std::to_string(rows) + ") for " + columns_text;
  if (rows < width + 2) throw Skipped(too_few + ": their covariance is singular");
  if (width > most_columns) {
    throw Skipped("the Gaussian model takes at most " + std::to_string(most_columns) +
                  " columns; there are " + columns_text);
  }
  if (rows < 10 * width) context.warn(too_few + ": the estimate rests on the data being Gaussian");
}

// The mean of the plug-in minus the truth. It follows from the mean log determinant of a Wishart
// matrix, and is the same for every true covariance.
struct Bias {
  double mean = 0;
  double variance_at_zero = 0;
};

Bias bias_of(std::size_t rank_a, std::size_t rank_b, double rows) {
  const auto [few, many] = std::minmax(rank_a, rank_b);
  const auto other = static_cast<double>(many);
  Bias bias;
  for (std::size_t i = 1; i <= few; ++i) {
    const double degrees = rows - static_cast<double>(i);
    bias.mean += (special::digamma(degrees / 2) - special::digamma((degrees - other) / 2)) / 2;
    // The variance takes ψ′ in place of ψ, and ψ′(d/2) is close to 2/(d − 1).
    bias.variance_at_zero += (1 / (degrees - other - 1) - 1 / (degrees - 1)) / 2;
  }
  return bias;
}

}  // namespace

GaussianFit::GaussianFit(FrameView a, FrameView b, FrameView given, const std::string& preprocess,
                         const Context& context) {
  // Scale changes nothing here, so raw columns are standardised too, which rules out overflow.
  const std::string map = preprocess == "none" ? "standard" : preprocess;
  Variable first = columns::prepare(a, map, context);
  Variable second = columns::prepare(b, map, context);
  Variable known = columns::prepare(given, map, context);
  check_width(free_columns(first) + free_columns(second) + free_columns(known), a.rows(), context);
  if (!first.codes.empty() || !second.codes.empty() || !known.codes.empty()) {
    context.warn(
        "categories enter as indicator columns, which a Gaussian model does not fit: the estimate "
        "can err either way, and even pass their entropy");
  }

  a_ = columns::with_indicators(std::move(first));
  b_ = columns::with_indicators(std::move(second));
  free_rows_ = static_cast<double>(a.rows());
  if (const columns::Table regressors = columns::with_indicators(std::move(known));
      !regressors.empty()) {
    Residuals rest = residuals(views_of(a_), views_of(regressors));
    a_ = std::move(rest.table);
    b_ = residuals(views_of(b_), views_of(regressors)).table;
    free_rows_ -= static_cast<double>(rest.given_rank);
  }

  canonical_ = canonical_analysis(views_of(a_), views_of(b_));
  if (pairs() > 0 && 1 - std::pow(canonical_.correlations[0], 2) < least_unexplained) {
    throw Skipped(
        "part of one side is a linear function of the other, so the Gaussian model's information "
        "is infinite");
  }
}

std::size_t GaussianFit::pairs_above_noise() const {
  // The edge of Wachter's law, plus a margin for the largest correlation's own spread.
  const double share_a = static_cast<double>(canonical_.a.rank) / free_rows_;
  const double share_b = static_cast<double>(canonical_.b.rank) / free_rows_;
  const double edge = std::sqrt(share_a * (1 - share_b)) + std::sqrt(share_b * (1 - share_a));
  const double limit = edge + (1 - edge * edge) / std::sqrt(free_rows_);
  return static_cast<std::size_t>(std::ranges::count_if(
      canonical_.correlations, [&](double correlation) { return correlation > limit; }));
}

double GaussianFit::plug_in(std::size_t kept) const {
  double nats = 0;
  for (std::size_t pair = 0; pair < kept; ++pair) {
    nats -= std::log1p(-std::pow(canonical_.correlations[pair], 2)) / 2;
  }
  return nats;
}

// The variance over the rows of the fitted log density ratio. Divided by n it is the variance of
// the estimate, whether or not the data are Gaussian.
double GaussianFit::pointwise_variance(std::size_t kept) const {
  std::vector<double> ratios(a_.front().size());
  for (std::size_t pair = 0; pair < kept; ++pair) {
    const double rho = canonical_.correlations[pair];
    const std::vector<double> u = canonical_.a.variate(views_of(a_), pair);
    const std::vector<double> v = canonical_.b.variate(views_of(b_), pair);
    for (std::size_t row = 0; row < ratios.size(); ++row) {
      const double error = v[row] - rho * u[row];
      ratios[row] += (v[row] * v[row] - error * error / (1 - rho * rho)) / 2;
    }
  }
  double squares = 0;
  for (const double ratio : ratios) squares += ratio * ratio;
  return squares / static_cast<double>(ratios.size());
}

Estimate GaussianFit::estimate(std::size_t kept, bool with_interval) const {
  // The pairs left out hold the bias of two independent sides that much narrower (Bartlett 1938).
  const auto bias_in = [&](std::size_t count) {
    const Bias all = bias_of(canonical_.a.rank, canonical_.b.rank, free_rows_);
    const Bias rest = bias_of(canonical_.a.rank - count, canonical_.b.rank - count,
                              free_rows_ - static_cast<double>(count));
    return Bias{all.mean - rest.mean, all.variance_at_zero - rest.variance_at_zero};
  };
  const double nats = plug_in(kept) - bias_in(kept).mean;
  if (!with_interval) return {nats};

  // With no pair kept, the interval still shows how much the first could hide.
  const std::size_t judged = std::min(std::max<std::size_t>(kept, 1), pairs());
  const double raw = plug_in(judged);
  const double slope = raw > 0 ? pointwise_variance(judged) / raw : 2;
  const Bias bias = bias_in(judged);
  const special::Range range =
      special::chi_square_interval(raw - bias.mean, {bias.variance_at_zero, slope / free_rows_});
  return {nats, std::min(range.low, nats), range.high, Interval::sampling};
}

}  // namespace leaklab::linear
