#include "truth/truth.hpp"

#include <Eigen/Cholesky>

#include <algorithm>

#include "truth/noise.hpp"

namespace leaklab::host {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Family = Noise::Family;

// Of N(0, covariance) plus the noise: in closed form, or column by column if they are independent.
double noisy_entropy(MatrixXd covariance, const std::vector<Noise>& noise) {
  const auto normal = [](const Noise& law) {
    return law.family == Family::none || law.family == Family::gaussian;
  };
  const Index size = covariance.rows();
  if (std::ranges::all_of(noise, normal)) {
    for (Index i = 0; i < size; ++i) covariance(i, i) += noise[i].scale * noise[i].scale;
    return (static_cast<double>(size) * entropy({Family::gaussian, 1})) +
           Eigen::LLT<MatrixXd>(covariance).matrixLLT().diagonal().array().log().sum();
  }
  if (!covariance.isDiagonal(1e-12)) return unknown;
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += entropy_of_noisy_normal(covariance(i, i), noise[i]);
  return sum;
}

// I(S;Y) = h(Y) - h(Y|S) and I(X;Y) = h(Y) - h(noise), for jointly normal S and X.
Truth normal_truth(FrameView covariance, const std::vector<Noise>& noise) {
  const auto size = static_cast<Index>(covariance.columns());
  const auto data = static_cast<Index>(noise.size());
  const Index secret = size - data;
  if (covariance.rows() != covariance.columns() || secret <= 0) return {};
  MatrixXd joint(size, size);
  for (Index i = 0; i < size; ++i) std::ranges::copy(covariance[i].values(), joint.col(i).data());
  const MatrixXd rest = Eigen::LLT<MatrixXd>(joint).matrixLLT().bottomRightCorner(data, data);
  const MatrixXd factor = rest.triangularView<Eigen::Lower>();

  const double released = noisy_entropy(joint.bottomRightCorner(data, data), noise);
  Truth truth{released - noisy_entropy(factor.lazyProduct(factor.transpose()), noise), released};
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
