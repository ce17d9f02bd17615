#include "information/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "information/numerics.hpp"

namespace leaklab::information {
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

// The kernel floors each ratio, and true pairs must be treated as the false ones are.
std::vector<double> clipped_scores(Critics parts, double clip) {
  std::vector<double> sums(parts.front().rows());
  for (const Critic& part : parts) {
    const std::vector<double> scores = true_pair_scores(part);
    for (std::size_t row = 0; row < sums.size(); ++row) {
      sums[row] += std::exp(std::clamp(scores[row] - clip, double{neural::kLeastExponent}, 0.0));
    }
  }
  for (double& sum : sums) sum = std::log(sum);
  return sums;
}

// Sums of exp(min(f_ij, clip) - clip) over the false pairs of each row of A, and of B.
struct FalsePairs {
  std::vector<float> of_a;
  std::vector<float> of_b;

  [[nodiscard]] double total() const { return std::accumulate(of_a.begin(), of_a.end(), 0.0); }
};

FalsePairs false_pairs(Critics parts, double clip) {
  const std::size_t rows = parts.front().rows();
  const std::size_t stride = parts.front().b.points.stride();
  FalsePairs sums{std::vector<float>(rows), std::vector<float>(stride)};
  std::vector<float> ratios(stride);
  for (const Critic& critic : parts) {
    std::vector<float> offsets = critic.b.offsets;
    offsets.resize(stride);
    const float largest = std::ranges::max(critic.b.offsets);
    std::vector<float> point(critic.a.points.units());
    for (std::size_t row = 0; row < rows; ++row) {
      const auto offset = static_cast<float>(critic.a.offsets[row] - clip);
      // A row has little to do with most parts of a mixture.
      if (parts.size() > 1 && critic.a.offsets[row] + largest < -8) continue;
      for (std::size_t k = 0; k < point.size(); ++k) point[k] = critic.a.points[k][row];
      kernels().pair_ratios({point.data(), offset, critic.spread, critic.power}, critic.b.points,
                            offsets.data(), ratios.data());
      ratios[row] = 0;
      std::fill(ratios.data() + rows, ratios.data() + stride, 0.0F);
      sums.of_a[row] += kernels().accumulate(ratios.data(), stride, sums.of_b.data());
    }
  }
  return sums;
}

// Of the true pairs' scores, each by its largest part.
double score_quantile(Critics parts, double share) {
  std::vector<double> values = true_pair_scores(parts.front());
  for (const Critic& part : parts.subspan(1)) {
    std::ranges::transform(values, true_pair_scores(part), values.begin(), std::ranges::max);
  }
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(share * real(values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace

Terms info_nce(Critics parts) {
  const double clip = score_quantile(parts, 0.5) + 15;
  const FalsePairs sums = false_pairs(parts, clip);
  Terms terms = clipped_scores(parts, clip);
  for (std::size_t row = 0; row < terms.size(); ++row) {
    const double own = std::exp(terms[row]);
    terms[row] += std::log(real(terms.size())) -
                  std::log((own + sums.of_a[row]) * (own + sums.of_b[row])) / 2;
  }
  return terms;
}

Terms donsker_varadhan(Critics parts, double clip_quantile) {
  const double clip = score_quantile(parts, clip_quantile);
  const FalsePairs sums = false_pairs(parts, clip);
  Terms terms = clipped_scores(parts, clip);
  const double rows = real(terms.size());
  // One more false pair at the clip stands for those too rare to have been drawn.
  const double total = sums.total() + 1;
  for (std::size_t row = 0; row < terms.size(); ++row) {
    const double influence = (rows * (sums.of_a[row] + sums.of_b[row]) - 2 * (total - 1)) / total;
    terms[row] -= std::log(total / std::max(rows * (rows - 1), 1.0)) + influence;
  }
  return terms;
}

double log_normaliser(Critics parts, double clip) {
  const double rows = real(parts.front().rows());
  return clip + std::log(false_pairs(parts, clip).total() / (rows * (rows - 1)));
}

std::vector<Bound> bounds_for(double nats, std::size_t rows) {
  if (nats <= std::max(std::log(real(rows)) - 5, 1.0)) return {{}};
  return {{}, {0.25}, {0.6}, {0.9}, {0.99}};
}

bool nears_ceiling(double nats, std::size_t rows) {
  return nats > std::max(2 * std::log(real(rows)) - 5, 1.0);
}

Terms by_blocks(std::size_t rows, std::size_t block,
                const std::function<Terms(std::size_t, std::size_t)>& score) {
  const std::size_t blocks = (rows + block - 1) / block;
  Terms terms;
  for (std::size_t i = 1; i <= blocks; ++i) {
    const Terms more = score(terms.size(), rows * i / blocks - terms.size());
    terms.insert(terms.end(), more.begin(), more.end());
  }
  return terms;
}

}  // namespace leaklab::information
