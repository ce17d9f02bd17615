#include "support/statistics.hpp"

#include <cmath>
#include <numeric>

namespace leaklab::test {
namespace {

double covariance(std::span<const double> left, std::span<const double> right) {
  const double left_mean = mean(left);
  const double right_mean = mean(right);
  double sum = 0;
  for (std::size_t i = 0; i < left.size(); ++i) {
    sum += (left[i] - left_mean) * (right[i] - right_mean);
  }
  return sum / static_cast<double>(left.size() - 1);
}

}  // namespace

double mean(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double variance(std::span<const double> values) { return covariance(values, values); }

double correlation(std::span<const double> left, std::span<const double> right) {
  return covariance(left, right) / std::sqrt(variance(left) * variance(right));
}

double tolerance(double standard_error) { return 4 * standard_error; }

double tolerance_of_mean(std::span<const double> values) {
  return tolerance(std::sqrt(variance(values) / static_cast<double>(values.size())));
}

double tolerance_of_share(double probability, std::size_t count) {
  return tolerance(std::sqrt(probability * (1 - probability) / static_cast<double>(count)));
}

}  // namespace leaklab::test
