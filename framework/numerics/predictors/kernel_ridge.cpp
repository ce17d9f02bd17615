#include "predictors/kernel_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace leaklab::predictors {
namespace {

using linear::Matrix;

// ln of the weight of each input, and last of the noise's variance over the signal's.
using Knobs = std::vector<double>;

Matrix weighted(Matrix inputs, const Knobs& knobs) {
  for (std::size_t k = 0; k < inputs.rows(); ++k) {
    const double weight = std::exp(knobs[k]);
    for (double& value : inputs[k]) value *= weight;
  }
  return inputs;
}

Matrix likeness(const Matrix& centres, const Matrix& points) {
  Matrix result = product(transpose(centres), points);
  const std::vector<double> of_centres = squared_lengths(centres);
  const std::vector<double> of_points = squared_lengths(points);
  for (std::size_t i = 0; i < result.rows(); ++i) {
    for (std::size_t j = 0; j < result.columns(); ++j) {
      const double exponent = result[i][j] - (of_centres[i] + of_points[j]) / 2;
      result[i][j] = exponent < -25 ? 0 : std::exp(exponent);
    }
  }
  return result;
}

Matrix with_ridge(Matrix symmetric, double ridge) {
  for (std::size_t i = 0; i < symmetric.rows(); ++i) symmetric[i][i] += ridge;
  return symmetric;
}

// -ln of the likelihood at the best signal variance, plus the sum of the weights, which switches
// off the inputs that do not help. Writes the gradient if it is asked for.
double cost_of(const Knobs& knobs, const Matrix& inputs, const Matrix& targets, Knobs* gradient) {
  const Matrix points = weighted(inputs, knobs);
  const Matrix alike = likeness(points, points);
  const double noise = std::exp(knobs.back());
  const std::optional<Matrix> white = inverse_cholesky(with_ridge(alike, noise));
  if (!white) return HUGE_VAL;
  const Matrix whitened = row_products(targets, *white);
  const double squares = linear::dot(whitened.values(), whitened.values()) + 1e-12;
  const auto outputs = static_cast<double>(targets.rows());
  const auto cells = static_cast<double>(targets.values().size());
  double cost = cells / 2 * std::log(squares);
  for (std::size_t i = 0; i < white->rows(); ++i) cost -= outputs * std::log((*white)[i][i]);
  for (std::size_t k = 0; k < inputs.rows(); ++k) cost += std::exp(knobs[k]);
  if (gradient == nullptr) return cost;

  Matrix pulls = gram(transpose(*white));
  pulls.scale(outputs);
  pulls.add(gram(transpose(product(whitened, *white))), -cells / squares);
  gradient->back() = 0;
  std::vector<double> totals(pulls.rows());
  for (std::size_t i = 0; i < pulls.rows(); ++i) {
    gradient->back() += noise * pulls[i][i] / 2;
    for (std::size_t j = 0; j < pulls.rows(); ++j) totals[i] += pulls[i][j] *= alike[i][j];
  }
  const Matrix pulled = product(points, pulls);
  for (std::size_t k = 0; k < points.rows(); ++k) {
    (*gradient)[k] = std::exp(knobs[k]) + linear::dot(points[k], pulled[k]);
    for (std::size_t i = 0; i < totals.size(); ++i) {
      (*gradient)[k] -= points[k][i] * points[k][i] * totals[i];
    }
  }
  return cost;
}

// From the best of a few starts, by steps that follow the gradient's signs alone (Riedmiller and
// Braun 1993), since the knobs differ so much in curvature.
Knobs tuned(const Matrix& inputs, const Matrix& targets, const Context& context) {
  constexpr int kMostSteps = 24;
  Knobs best;
  double least = HUGE_VAL;
  for (const double weight : {0.4, 1.3, 4.0}) {
    Knobs start(inputs.rows(), std::log(weight / std::sqrt(static_cast<double>(inputs.rows()))));
    start.push_back(0);
    const double cost = cost_of(start, inputs, targets, nullptr);
    if (!best.empty() && !(cost < least)) continue;
    least = cost;
    best = std::move(start);
  }
  Knobs knobs = best;
  Knobs steps(knobs.size(), 0.4);
  Knobs before(knobs.size());
  Knobs gradient(knobs.size());
  for (int step = 0, idle = 0; step < kMostSteps && idle < 3; ++step) {
    context.stop_if_cancelled();
    const double cost = cost_of(knobs, inputs, targets, &gradient);
    idle = cost < least - 0.1 ? 0 : idle + 1;
    if (cost < least) best = knobs;
    least = std::min(least, cost);
    for (std::size_t k = 0; k < knobs.size(); ++k) {
      const bool turned = gradient[k] * before[k] < 0;
      steps[k] = std::min(steps[k] * (turned ? 0.5 : 1.2), 1.0);
      before[k] = turned ? 0 : gradient[k];
      if (!turned)
        knobs[k] = std::clamp(knobs[k] - std::copysign(steps[k], gradient[k]), -14.0, 7.0);
    }
  }
  return best;
}

// Each is the farthest from those before it, until all rows are near one.
std::vector<std::size_t> centres_among(const Matrix& points, std::size_t most) {
  constexpr double kNear = 0.01;  // a squared distance, in length scales
  std::vector<std::size_t> centres{0};
  std::vector<double> nearest(points.columns(), HUGE_VAL);
  std::vector<double> distances(points.columns());
  while (centres.size() < most) {
    std::ranges::fill(distances, 0);
    for (std::size_t k = 0; k < points.rows(); ++k) {
      const double centre = points[k][centres.back()];
      for (std::size_t i = 0; i < distances.size(); ++i) {
        distances[i] += (points[k][i] - centre) * (points[k][i] - centre);
      }
    }
    std::ranges::transform(nearest, distances, nearest.begin(), std::ranges::min);
    const auto farthest = std::ranges::max_element(nearest);
    if (*farthest < kNear && centres.size() >= 8) break;
    centres.push_back(static_cast<std::size_t>(farthest - nearest.begin()));
  }
  return centres;
}

}  // namespace

Matrix kernel_ridge(const Matrix& inputs, const Matrix& targets,
                    std::span<const std::size_t> training, const Context& context) {
  const std::size_t budget = std::min<std::size_t>(50 + 100 * inputs.rows(), 400);
  std::vector<std::size_t> few(std::min(training.size(), budget));
  for (std::size_t i = 0; i < few.size(); ++i) few[i] = training[i * training.size() / few.size()];
  const Knobs knobs = tuned(inputs.columns_at(few), targets.columns_at(few), context);

  const Matrix points = weighted(inputs, knobs);
  const Matrix known = points.columns_at(training);
  const Matrix centres = known.columns_at(centres_among(known, few.size()));
  const Matrix alike = likeness(centres, points);
  const Matrix alike_known = alike.columns_at(training);
  Matrix precision = gram(alike_known);
  precision.add(likeness(centres, centres), std::exp(knobs.back()));
  // Close centres make it singular but for a ridge just above rounding.
  const std::optional<Matrix> white =
      inverse_cholesky(with_ridge(precision, 1e-12 * static_cast<double>(training.size())));
  if (!white) return {targets.rows(), targets.columns()};
  const Matrix products = row_products(targets.columns_at(training), alike_known);
  return product(product(row_products(products, *white), *white), alike);
}

}  // namespace leaklab::predictors
