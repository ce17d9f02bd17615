#include "truth/truth.hpp"

#include <algorithm>
#include <cmath>

#include "linear/matrix.hpp"
#include "truth/noise.hpp"

namespace leaklab::host {
namespace {

using linear::Matrix;
using Family = Noise::Family;

// Of N(0, covariance) plus the noise: in closed form, or column by column if they are independent.
double noisy_entropy(Matrix covariance, const std::vector<Noise>& noise) {
  const auto normal = [](const Noise& law) {
    return law.family == Family::none || law.family == Family::gaussian;
  };
  const std::size_t size = covariance.rows();
  double sum = 0;
  if (std::ranges::all_of(noise, normal)) {
    for (std::size_t i = 0; i < size; ++i) covariance[i][i] += noise[i].scale * noise[i].scale;
    const auto factor = linear::cholesky(covariance);
    for (std::size_t i = 0; i < size; ++i) sum += factor ? std::log((*factor)[i][i]) : unknown;
    return (static_cast<double>(size) * entropy({Family::gaussian, 1})) + sum;
  }
  for (std::size_t i = 0; i < size; ++i) {
    const auto correlated = [&](double shared) {
      return std::abs(shared) > 1e-12 * covariance[i][i];
    };
    if (std::ranges::count_if(covariance[i], correlated) > 1) return unknown;
    sum += entropy_of_noisy_normal(covariance[i][i], noise[i]);
  }
  return sum;
}

// I(S;Y) = h(Y) - h(Y|S) and I(X;Y) = h(Y) - h(noise), for jointly normal S and X.
Truth normal_truth(FrameView covariance, const std::vector<Noise>& noise) {
  const std::size_t data = noise.size();
  if (covariance.rows() != covariance.columns() || covariance.rows() <= data) return {};
  const std::size_t secret = covariance.rows() - data;
  Matrix joint;
  for (const ColumnView column : covariance) joint.append(column.values());
  const double released = noisy_entropy(joint.block(secret, secret, data, data), noise);
  Truth truth{unknown, released};
  if (const auto factor = linear::cholesky(joint)) {
    const Matrix rest = factor->block(secret, secret, data, data);
    truth.leakage = released - noisy_entropy(linear::row_products(rest, rest), noise);
  }
  for (const Noise& law : noise)
    truth.utility -= law.family == Family::none ? unknown : entropy(law);
  return truth;
}

}  // namespace

Truth truth_of(const Cell& cell, Context& context) {
  try {
    std::vector<Noise> noise;
    if (cell.mechanism.has(LEAKLAB_ABILITY_ADDITIVE)) {
      for (std::size_t i = 0; i < cell.data.columns(); ++i) {
        const Noise law = cell.mechanism.noise(i, context);
        noise.push_back(law.scale > 0 ? law : Noise{});
      }
    }
    Truth truth;
    if (cell.source.has(LEAKLAB_ABILITY_DISCRETE_LAW)) {
      truth = discrete_truth(cell, noise, context);
    } else if (cell.source.has(LEAKLAB_ABILITY_GAUSSIAN_LAW) && !noise.empty()) {
      truth = normal_truth(cell.source.covariance(context), noise);
    }
    if (cell.source.has(LEAKLAB_ABILITY_INFORMATION) && adds_nothing(noise)) {
      truth.leakage = cell.source.information(context);
    }
    return truth;
  } catch (const Skipped&) {
    return {};
  }
}

}  // namespace leaklab::host
