#include "information/factors.hpp"

#include <algorithm>

namespace leaklab::information {
namespace {

constexpr std::size_t kMostFactors = 64;
constexpr double kLeastVariance = 1e-10;  // of a component, as a share of the largest

Spectrum largest(Spectrum found, std::size_t count) {
  count = std::min(count, found.values.size());
  while (count > 0 && found.values[count - 1] <= kLeastVariance * found.values[0]) --count;
  found.vectors = found.vectors.block(0, 0, count, found.vectors.columns());
  found.values.resize(count);
  return found;
}

Spectrum spread_of(const Matrix& lines, std::size_t count) {
  Matrix moments = gram(lines);
  moments.scale(1 / real(lines.columns()));
  return largest(spectrum(moments), count);
}

Matrix orthonormal(Matrix directions) {
  for (std::size_t k = 0; k < directions.rows(); ++k) {
    const double length = std::sqrt(linear::dot(directions[k], directions[k]));
    for (double& weight : directions[k]) weight /= length;
  }
  const Spectrum found = spread_of(directions, directions.rows());
  Matrix result = component_scores(directions, found, found.values.size());
  result.scale(1 / std::sqrt(real(directions.columns())));
  return result;
}

}  // namespace

Spectrum leading_components(const Matrix& lines, std::size_t count, Random& random) {
  constexpr int kPasses = 3;
  constexpr std::size_t kSpare = 8;
  if (3 * count >= lines.rows()) return spread_of(lines, count);
  Matrix scores(std::min(count + kSpare, lines.columns()), lines.columns());
  for (double& score : scores.values()) score = random.uniform(-1, 1);
  Spectrum found;
  for (int pass = 0; pass < kPasses; ++pass) {
    const Matrix directions = orthonormal(row_products(scores, lines));
    scores = product(directions, lines);
    found = spread_of(scores, scores.rows());
    scores = product(found.vectors, scores);
    found.vectors = product(found.vectors, directions);
  }
  return largest(std::move(found), count);
}

Matrix component_scores(const Matrix& lines, const Spectrum& components, std::size_t count) {
  Matrix directions = components.vectors.block(0, 0, count, lines.rows());
  for (std::size_t k = 0; k < count; ++k) {
    for (double& weight : directions[k]) weight /= std::sqrt(components.values[k]);
  }
  return product(directions, lines);
}

// The fixed-point rounds of maximum likelihood (Lawley and Maxwell 1971).
Factors factors_of(Matrix lines, Random& random) {
  constexpr int kRounds = 3;
  constexpr double kLeastOwn = 1e-3;
  const double rows = real(lines.columns());
  // The largest variance that noise gives (Marchenko and Pastur 1967), and room for its spread.
  const double edge = square(1 + (std::sqrt(real(lines.rows())) + 2) / std::sqrt(rows));
  Line own(lines.rows(), 1.0);
  for (int round = 1;; ++round) {
    const Spectrum found = leading_components(lines, std::min(kMostFactors, lines.rows()), random);
    const auto count = static_cast<std::size_t>(
        std::ranges::count_if(found.values, [&](double variance) { return variance > edge; }));
    if (round == kRounds || count == 0) {
      Matrix scores = component_scores(lines, found, count);
      return {std::move(lines), std::move(scores)};
    }
    for (std::size_t i = 0; i < own.size(); ++i) {
      double shared = 0;
      for (std::size_t k = 0; k < count; ++k) {
        shared += square(found.vectors[k][i]) * (found.values[k] - 1) * own[i];
      }
      const double next = std::max(1 - shared, kLeastOwn);
      for (double& value : lines[i]) value *= std::sqrt(own[i] / next);
      own[i] = next;
    }
  }
}

Matrix unexplained(Matrix lines, const Matrix& scores) {
  if (scores.rows() > 0) {
    lines.add(product(row_products(lines, scores), scores), -1 / real(lines.columns()));
  }
  return lines;
}

Line log_radii(const Matrix& lines) {
  Line radii = squared_lengths(lines);
  for (double& radius : radii) radius = std::log(radius + 1e-9) / 2;
  return standardised(radii);
}

}  // namespace leaklab::information
