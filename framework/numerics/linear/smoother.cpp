#include "linear/smoother.hpp"

#include <cmath>
#include <numeric>

#include "columns/groups.hpp"
#include "columns/transform.hpp"

namespace leaklab::linear {
namespace {

// These bound the cost at about a second.
constexpr std::size_t most_taught_rows = 10'000;
constexpr std::size_t most_bumps = 200;
constexpr std::size_t bumps_on_a_line = 32;
constexpr std::size_t most_indicators = 32;

// A bump is at most 1, so linear terms of this size are hardly penalised.
constexpr double line_size = 10;

}  // namespace

Smoother::Smoother(FrameView inputs, Random& random, double alike)
    : rows_(inputs.rows()), alike_(alike), taught_(random.permutation(inputs.rows())) {
  taught_.resize(std::min(rows_, most_taught_rows));
  for (const ColumnView column : inputs) {
    if (!column.categorical()) {
      lines_.push_back(columns::standardised(column.values()));
      places_.push_back(columns::normal_scores(column.values()));
    } else if (columns::groups_of_codes(column.values()).count <= most_indicators) {
      for (std::vector<double>& indicator : columns::indicators(column.values())) {
        for (double& value : indicator) value *= 2;  // as far apart as low and high numbers
        places_.push_back(std::move(indicator));
      }
    }
  }
  // Two rows are about sqrt(2 d) apart.
  const double reach = std::sqrt(static_cast<double>(inputs.columns()));
  for (const double width : {0.25 * reach, 0.6 * reach, 1.5 * reach}) {
    Matrix taught = features(taught_, width);
    Spectrum moments = spectrum(row_products(taught, taught));
    bases_.push_back({width, std::move(taught), std::move(moments)});
  }
}

Matrix Smoother::features(std::span<const std::size_t> rows, double width) const {
  const std::size_t bumps =
      std::min(places_.size() == 1 ? bumps_on_a_line : most_bumps, taught_.size() / 2);
  Matrix matrix(1 + lines_.size() + places_.size() + bumps, rows.size());
  std::ranges::fill(matrix[0], line_size);
  std::size_t next = 1;
  for (const columns::Table* table : {&lines_, &places_}) {
    for (const std::vector<double>& values : *table) {
      std::ranges::transform(rows, matrix[next++].begin(),
                             [&](std::size_t row) { return line_size * values[row]; });
    }
  }
  for (std::size_t bump = 0; bump < bumps; ++bump) {
    const std::span<double> feature = matrix[next++];
    for (const std::vector<double>& values : places_) {
      const double centre = values[taught_[bump]];
      for (std::size_t i = 0; i < rows.size(); ++i) {
        feature[i] += (values[rows[i]] - centre) * (values[rows[i]] - centre);
      }
    }
    for (double& value : feature) value = std::exp(-value / (2 * width * width));
  }
  return matrix;
}

Matrix Smoother::Basis::along(const Matrix& target) const {
  return row_products(row_products(target, features), moments.vectors);
}

double Smoother::Basis::freedom(double penalty) const {
  double sum = 0;
  for (std::size_t i = 0; i < moments.values.size(); ++i) sum += size(i) / (size(i) + penalty);
  return sum;
}

Smoother::Fit Smoother::fit(columns::Values target, double leniency) const {
  const auto count = static_cast<double>(taught_.size());
  Matrix wanted(1, taught_.size());
  std::ranges::transform(taught_, wanted[0].begin(), [&](std::size_t row) { return target[row]; });
  const double total = dot(wanted[0], wanted[0]);

  const Basis* best = &bases_.front();
  double penalty = 1e5;
  double least = HUGE_VAL;
  for (const Basis& basis : bases_) {
    const Matrix along = basis.along(wanted);
    for (int power = -6; power <= 5; ++power) {
      const double tried = std::pow(10.0, power);
      double squares = total;
      for (std::size_t i = 0; i < along.columns(); ++i) {
        const double size = basis.size(i);
        squares -= std::pow(along[0][i] / (size + tried), 2) * (size + (2 * tried));
      }
      const double share =
          basis.freedom(tried) / std::min(count, static_cast<double>(rows_) / alike_);
      const double score = std::max(squares, 0.0) / std::pow(1 - share, 2);
      if (share > 0.5 || score >= least) continue;
      least = score;
      best = &basis;
      penalty = tried;
    }
  }
  penalty *= leniency;
  Matrix scaled = best->along(wanted);
  for (std::size_t i = 0; i < scaled.columns(); ++i) scaled[0][i] /= best->size(i) + penalty;
  const Matrix weights = product(scaled, best->moments.vectors);
  const double freedom = best->freedom(penalty);

  constexpr std::size_t chunk = 4096;
  Fit fit{{}, std::sqrt(std::max(1 - (freedom * alike_ / static_cast<double>(rows_)), 0.25))};
  for (std::size_t first = 0; first < rows_; first += chunk) {
    std::vector<std::size_t> rows(std::min(chunk, rows_ - first));
    std::iota(rows.begin(), rows.end(), first);
    const Matrix values = product(weights, features(rows, best->width));
    fit.values.insert(fit.values.end(), values[0].begin(), values[0].end());
  }
  return fit;
}

}  // namespace leaklab::linear
