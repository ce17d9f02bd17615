#include "bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

std::vector<double> true_pair_scores(const Critic& critic) {
  std::vector<double> scores(critic.rows());
  for (std::size_t row = 0; row < scores.size(); ++row) {
    double distance = 0;
    for (std::size_t k = 0; k < critic.a.points.units(); ++k) {
      distance += square(critic.a.points[k][row] - critic.b.points[k][row]);
    }
    const double penalty =
        critic.spread > 0 ? critic.power * std::log1p(distance / critic.spread) : distance / 2;
    scores[row] = double{critic.a.offsets[row]} + critic.b.offsets[row] - penalty;
  }
  return scores;
}

// Sums of exp(min(f_ij, clip) - clip) over the false pairs of each row of A, and of B.
struct FalsePairs {
  std::vector<float> of_a;
  std::vector<float> of_b;

  [[nodiscard]] double total() const { return std::accumulate(of_a.begin(), of_a.end(), 0.0); }
};

FalsePairs false_pairs(const Critic& critic, double clip) {
  const std::size_t rows = critic.rows();
  const std::size_t stride = critic.b.points.stride();
  std::vector<float> offsets = critic.b.offsets;
  offsets.resize(stride);
  FalsePairs sums{std::vector<float>(rows), std::vector<float>(stride)};
  std::vector<float> point(critic.a.points.units());
  std::vector<float> ratios(stride);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < point.size(); ++k) point[k] = critic.a.points[k][row];
    const auto offset = static_cast<float>(critic.a.offsets[row] - clip);
    kernels().pair_ratios({point.data(), offset, critic.spread, critic.power}, critic.b.points,
                          offsets.data(), ratios.data());
    ratios[row] = 0;
    std::fill(ratios.data() + rows, ratios.data() + stride, 0.0F);
    sums.of_a[row] = kernels().accumulate(ratios.data(), stride, sums.of_b.data());
  }
  return sums;
}

double quantile(std::vector<double> values, double share) {
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * real(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

// The kernel floors each ratio, and true pairs must be treated as the false ones are.
double clipped(double score, double clip) {
  return std::clamp(score - clip, double{neural::kLeastExponent}, 0.0);
}

}  // namespace

Terms info_nce(const Critic& critic) {
  Terms terms = true_pair_scores(critic);
  const double clip = quantile(terms, 0.5) + 15;
  const FalsePairs sums = false_pairs(critic, clip);
  for (std::size_t row = 0; row < terms.size(); ++row) {
    const double score = clipped(terms[row], clip);
    const double own = std::exp(score);
    terms[row] = score + std::log(real(terms.size())) -
                 std::log((own + sums.of_a[row]) * (own + sums.of_b[row])) / 2;
  }
  return terms;
}

Terms donsker_varadhan(const Critic& critic, double clip_quantile) {
  Terms terms = true_pair_scores(critic);
  const double rows = real(terms.size());
  const double clip = quantile(terms, clip_quantile);
  const FalsePairs sums = false_pairs(critic, clip);
  // One more false pair at the clip stands for those too rare to have been drawn.
  const double total = sums.total() + 1;
  for (std::size_t row = 0; row < terms.size(); ++row) {
    const double influence = (rows * (sums.of_a[row] + sums.of_b[row]) - 2 * (total - 1)) / total;
    terms[row] = clipped(terms[row], clip) - std::log(total / (rows * (rows - 1))) - influence;
  }
  return terms;
}

double log_normaliser(const Critic& critic, double clip) {
  const double rows = real(critic.rows());
  return clip + std::log(false_pairs(critic, clip).total() / (rows * (rows - 1)));
}

}  // namespace leaklab::automatic
