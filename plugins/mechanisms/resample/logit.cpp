#include "logit.hpp"

#include <cmath>

#include "learners/minimise.hpp"
#include "softmax.hpp"

namespace leaklab::resample {
namespace {

using learners::Vector;

// A normal prior on the weights. Its variance for a parent follows how strongly the two columns go
// together, so that a rule of the table is kept and a coincidence among a few rows is not. Along
// the bins of a number it is mostly on the differences of neighbours, which spares a steady trend.
class Prior {
 public:
  explicit Prior(const Variable& child) : child_(child), ridge_(child.count, 1e-3) {}

  void add(const Variable& parent, double smoothing) {
    constexpr double least_variance = 0.02;  // for columns that go together only given others
    constexpr double most_variance = 50;
    const double strength = association(parent, child_);
    // Weak dependence has log ratios of variance `strength`; a near rule needs far larger ones.
    const double precision =
        (1 / std::min(least_variance + (2 * strength) + (8 * strength * strength), most_variance)) +
        (smoothing * static_cast<double>(parent.count * child_.count) / 1000);
    for (std::size_t from = 0; from < parent.count; ++from) {
      for (std::size_t to = 0; to < child_.count; ++to) {
        const std::size_t place = ridge_.size();
        const bool in_order = from < parent.ordered || to < child_.ordered;
        ridge_.push_back(in_order ? precision / 10 : precision);
        if (from + 1 < parent.ordered) ties_.push_back({place, place + child_.count, precision});
        if (to + 1 < child_.ordered) ties_.push_back({place, place + 1, precision});
      }
    }
  }

  std::size_t size() const { return ridge_.size(); }

  double penalty(const Vector& weights, Vector& gradient) const {
    double sum = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      sum += ridge_[i] * weights[i] * weights[i];
      gradient[i] += ridge_[i] * weights[i];
    }
    for (const auto& [first, second, precision] : ties_) {
      const double step = weights[first] - weights[second];
      sum += precision * step * step;
      gradient[first] += precision * step;
      gradient[second] -= precision * step;
    }
    return sum / 2;
  }

  Vector curvature() const {
    Vector diagonal = ridge_;
    for (const auto& [first, second, precision] : ties_) {
      diagonal[first] += precision;
      diagonal[second] += precision;
    }
    return diagonal;
  }

 private:
  struct Tie {
    std::size_t first;
    std::size_t second;
    double precision;
  };

  const Variable& child_;
  Vector ridge_;
  std::vector<Tie> ties_;
};

}  // namespace

double association(const Variable& first, const Variable& second) {
  Matrix counts(first.count, second.count);
  std::array margins{Vector(first.count), Vector(second.count)};
  double rows = 0;
  for (std::size_t row = 0; row < first.symbols.size(); ++row) {
    const Symbol left = first.symbols[row];
    const Symbol right = second.symbols[row];
    if (left >= first.count || right >= second.count) continue;
    ++counts[left][right];
    ++margins[0][left];
    ++margins[1][right];
    ++rows;
  }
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
                              double smoothing, const Context& context) {
  constexpr double tolerance = 0.01;  // in nats over all rows, far below the sampling error
  constexpr int most_steps = 300;
  Prior prior(child);
  for (const Variable* parent : parents) prior.add(*parent, smoothing);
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
