#include "predictors/sparse_ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tally/means.hpp"

namespace leaklab::predictors {
namespace {

using Vector = std::vector<double>;

// What the rows say of one feature's weights, in units of the noise.
struct Sighting {
  double variance;  // of each weight's estimate
  double squares;   // the sum of the squared estimates
};

double log_likelihood(const Sighting& seen, double prior_variance, double outputs) {
  const double total = seen.variance + prior_variance;
  return -(outputs * std::log(total) + seen.squares / total) / 2;
}

struct PriorFit {
  double likelihood = 0;
  Vector shares;  // of each estimate, that the posterior mean keeps
};

// Most weights have the first variance, and the others one of the rest.
PriorFit fit_prior(const std::vector<Sighting>& seen, const Vector& variances, double outputs) {
  constexpr int kRounds = 12;
  Matrix chances(seen.size(), variances.size());
  PriorFit fit{0, Vector(seen.size())};
  for (std::size_t j = 0; j < seen.size(); ++j) {
    std::ranges::transform(variances, chances[j].begin(),
                           [&](double one) { return log_likelihood(seen[j], one, outputs); });
    const double best = std::ranges::max(chances[j]);
    for (double& chance : chances[j]) chance = std::exp(std::max(chance - best, -100.0));
    fit.likelihood += best;
  }
  Vector weights(variances.size(), 0.01);
  weights[0] = 1;
  for (int round = 0; round < kRounds; ++round) {
    Vector earned(weights.size(), 1e-3);
    earned[0] = 1;
    for (std::size_t j = 0; j < seen.size(); ++j) {
      const double total = linear::dot(chances[j], weights);
      for (std::size_t l = 0; l < weights.size(); ++l)
        earned[l] += chances[j][l] * weights[l] / total;
    }
    const double all = std::accumulate(earned.begin(), earned.end(), 0.0);
    std::ranges::transform(earned, weights.begin(), [&](double part) { return part / all; });
  }
  for (std::size_t j = 0; j < seen.size(); ++j) {
    const double total = linear::dot(chances[j], weights);
    fit.likelihood += std::log(total);
    for (std::size_t l = 0; l < weights.size(); ++l) {
      fit.shares[j] +=
          chances[j][l] * weights[l] / total * variances[l] / (variances[l] + seen[j].variance);
    }
  }
  return fit;
}

// The bulk of the weights is zero, unless a spread for it earns its price in likelihood.
Vector kept_shares(const std::vector<Sighting>& seen, double outputs) {
  constexpr double kPrice = 1.5;
  Vector errors(seen.size());
  std::ranges::transform(seen, errors.begin(), &Sighting::variance);
  std::ranges::sort(errors);
  const double usual = errors[errors.size() / 2];
  const auto with_bulk = [&](double bulk) {
    Vector variances{bulk};
    for (double ratio = 1 + 12 / outputs; variances.size() < 8; ratio *= 6) {
      variances.push_back(bulk + ratio * (bulk + usual));
    }
    PriorFit fit = fit_prior(seen, variances, outputs);
    if (bulk > 0) fit.likelihood -= kPrice;
    return fit;
  };
  double bulk = usual;
  PriorFit best = with_bulk(bulk);
  for (const double step : {16.0, 4.0, 2.0, 1.4, 1.2}) {
    const double centre = bulk;
    for (const double trial : {centre / step, centre * step}) {
      PriorFit fit = with_bulk(trial);
      if (fit.likelihood <= best.likelihood) continue;
      best = std::move(fit);
      bulk = trial;
      break;
    }
  }
  PriorFit none = with_bulk(0);
  return std::move(none.likelihood >= best.likelihood ? none.shares : best.shares);
}

Vector centre(Matrix& lines) {
  Vector means;
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    means.push_back(tally::mean(lines[k]));
    for (double& value : lines[k]) value -= means.back();
  }
  return means;
}

class Regression {
 public:
  Regression(const Matrix& lines, const Matrix& targets)
      : rows_(static_cast<double>(lines.columns())),
        moments_(gram(lines)),
        products_(row_products(targets, lines)),
        squares_(linear::dot(targets.values(), targets.values())),
        priors_(lines.rows(), 1 / static_cast<double>(lines.rows())) {
    solve();
  }

  // One for each target and feature.
  [[nodiscard]] const Matrix& weights() const { return weights_; }

  // From centred lines of other rows. With g the mean of their x' A⁻¹ X X' A⁻¹ x, the noisy weights
  // make g / (1 + g) of the error (Hastie, Montanari, Rosset and Tibshirani 2022).
  [[nodiscard]] Steadiness steadiness(const Matrix& others) const {
    const Matrix whitened = product(white_, others);
    const Vector solved = squared_lengths(product(transpose(whitened), white_));
    double spread = linear::dot(whitened.values(), whitened.values());
    double freedom = 0;
    for (std::size_t j = 0; j < priors_.size(); ++j) {
      spread -= solved[j] / priors_[j];
      freedom += 1 - variances_[j] / priors_[j];
    }
    return {freedom / rows_, spread / (spread + static_cast<double>(others.columns()))};
  }

  // Renews the ridges, and tells whether they moved much.
  bool improve(const std::vector<std::size_t>& kinds, double damping) {
    const auto outputs = static_cast<double>(weights_.rows());
    const Vector sizes = squared_lengths(weights_);
    Vector shares(sizes.size());
    double rest = squares_ - linear::dot(weights_.values(), products_.values());
    for (std::size_t j = 0; j < shares.size(); ++j) {
      shares[j] = std::clamp(1 - variances_[j] / priors_[j], 1e-9, 1.0);
      rest -= sizes[j] / priors_[j];
    }
    const double freedom = std::accumulate(shares.begin(), shares.end(), 0.0);
    const double noise = std::max(rest / outputs / std::max(rows_ - freedom - 1, 1.0), 1e-12);
    double moved = 0;
    for (std::size_t kind = 0; kind <= std::ranges::max(kinds); ++kind) {
      std::vector<std::size_t> places;
      std::vector<Sighting> seen;
      for (std::size_t j = 0; j < kinds.size(); ++j) {
        if (kinds[j] != kind) continue;
        places.push_back(j);
        seen.push_back({variances_[j] / shares[j], sizes[j] / (shares[j] * shares[j] * noise)});
      }
      if (seen.empty()) continue;
      const Vector kept = kept_shares(seen, outputs);
      for (std::size_t i = 0; i < places.size(); ++i) {
        const double step = (1 - damping) * (kept[i] - shares[places[i]]);
        const double share = std::min(shares[places[i]] + step, 1 - 1e-9);
        priors_[places[i]] = std::clamp(seen[i].variance * share / (1 - share), 1e-5 / rows_, 1e5);
        moved += std::abs(step);
      }
    }
    solve();
    return moved > 0.03 * freedom + 0.05;
  }

 private:
  void solve() {
    Matrix precision = moments_;
    for (std::size_t j = 0; j < priors_.size(); ++j) precision[j][j] += 1 / priors_[j];
    std::optional<Matrix> white = inverse_cholesky(precision);
    if (!white) return;  // the last weights stand
    white_ = std::move(*white);
    variances_ = squared_lengths(white_);
    weights_ = product(row_products(products_, white_), white_);
  }

  double rows_;
  Matrix moments_;
  Matrix products_;
  double squares_;
  Vector priors_;     // the variance of each feature's weights, in units of the noise
  Vector variances_;  // the same after the rows
  Matrix white_;
  Matrix weights_;
};

}  // namespace

LinearFit sparse_ridge(const Features& features, const Matrix& targets,
                       std::span<const std::size_t> training, const Context& context) {
  constexpr int kMostRounds = 7;
  constexpr std::size_t kMostProbes = 100;
  Matrix lines = features.lines.columns_at(training);
  Matrix known = targets.columns_at(training);
  const Vector line_means = centre(lines);
  const Vector target_means = centre(known);
  Regression regression(lines, known);
  for (int round = 0; round < kMostRounds; ++round) {
    context.stop_if_cancelled();
    // Features that stand in for each other would otherwise all leave and return together.
    const bool damped = round >= 2 && round + 1 < kMostRounds;
    if (!regression.improve(features.kinds, damped ? 0.4 : 0)) break;
  }
  Matrix predicted = product(regression.weights(), features.lines);
  for (std::size_t k = 0; k < predicted.rows(); ++k) {
    const double offset = target_means[k] - linear::dot(regression.weights()[k], line_means);
    for (double& value : predicted[k]) value += offset;
  }
  std::vector<bool> seen(targets.columns());
  for (const std::size_t row : training) seen[row] = true;
  std::vector<std::size_t> others;
  for (std::size_t row = 0; row < seen.size() && others.size() < kMostProbes; ++row) {
    if (!seen[row]) others.push_back(row);
  }
  return {std::move(predicted), regression.steadiness(features.lines.columns_at(others))};
}

}  // namespace leaklab::predictors
