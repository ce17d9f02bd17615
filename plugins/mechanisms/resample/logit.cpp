#include "logit.hpp"

#include <cmath>
#include <numeric>

#include "prior.hpp"
#include "softmax.hpp"

namespace leaklab::resample {

using learners::Vector;

Matrix table_of(const Variable& first, const Variable& second) {
  Matrix counts(first.count, second.count);
  for (std::size_t row = 0; row < first.symbols.size(); ++row) {
    const Symbol left = first.symbols[row];
    const Symbol right = second.symbols[row];
    if (left < first.count && right < second.count) ++counts[left][right];
  }
  return counts;
}

double association(const Variable& first, const Variable& second) {
  const Matrix counts = table_of(first, second);
  const std::array margins{row_sums(counts), row_sums(linear::transpose(counts))};
  const double rows = std::accumulate(margins[0].begin(), margins[0].end(), 0.0);
  if (rows < 2) return 0;
  double sum = -1;
  for (std::size_t left = 0; left < first.count; ++left) {
    for (std::size_t right = 0; right < second.count; ++right) {
      const double count = counts[left][right];
      if (count > 0) sum += count * count / margins[0][left] / margins[1][right];
    }
  }
  const auto freedom = [](const Vector& margin) {
    return static_cast<double>(std::ssize(margin) - std::ranges::count(margin, 0.0) - 1);
  };
  return std::max(0.0, sum - (freedom(margins[0]) * freedom(margins[1]) / (rows - 1)));
}

std::vector<double> fit_logit(const Variable& child, const std::vector<const Variable*>& parents,
                              const Blur& blur, const Context& context) {
  constexpr double tolerance = 0.01;  // in nats over all rows, far below the sampling error
  constexpr int most_steps = 300;
  Prior prior(child);
  for (const Variable* parent : parents) prior.add(*parent, blur);
  Matrix counts(prior.size() / child.count, child.count);
  Features features{parents.size() + 1};
  for (std::size_t row = 0; row < child.symbols.size(); ++row) {
    if (child.symbols[row] >= child.count) continue;
    features.entries.push_back({0, 1});
    std::uint32_t first = 1;
    for (const Variable* parent : parents) {
      const bool counted = parent->symbols[row] < parent->count;
      features.entries.push_back(counted ? Entry{first + parent->symbols[row], 1} : Entry{0, 0});
      first += static_cast<std::uint32_t>(parent->count);
    }
    for (const Entry& entry : features[features.rows() - 1]) {
      counts[entry.feature][child.symbols[row]] += entry.value;
    }
  }
  Vector start(prior.size());
  for (std::size_t symbol = 0; symbol < child.count; ++symbol) {
    start[symbol] = std::log((counts[0][symbol] + 0.5) / static_cast<double>(child.symbols.size()));
  }
  if (child.count == 1) return start;
  Vector curvature = prior.curvature();
  for (std::size_t i = 0; i < curvature.size(); ++i) curvature[i] += (counts.values()[i] / 2) + 1;

  Matrix weights = counts;
  const auto loss = [&](const Vector& point, Vector& gradient) {
    context.stop_if_cancelled();
    std::ranges::copy(point, weights.values().begin());
    const Sums sums = softmax_sums(features, weights, context.threads());
    std::ranges::transform(sums.moments.values(), counts.values(), gradient.begin(), std::minus{});
    return sums.log_normalisers - linear::dot(point, counts.values()) +
           prior.penalty(point, gradient);
  };
  return learners::minimise(loss, std::move(start), curvature, tolerance, most_steps);
}

}  // namespace leaklab::resample
