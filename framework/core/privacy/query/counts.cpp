// Counts, histograms and sums: each answer is one total with geometric noise.
#include <fmt/format.h>

#include "query/statistic.hpp"
#include "text/nearest.hpp"

namespace leaklab::query {
namespace {

template <class Add>
class NoisyTotals : public Statistic {
 public:
  NoisyTotals(std::vector<std::string> labels, double rate, exact::Grid grid, Add add)
      : labels_(std::move(labels)), rate_(rate), noise_(rate), grid_(grid), add_(std::move(add)) {}

  std::size_t total_count() const override { return labels_.size(); }

  void add(double value, std::span<std::int64_t> totals) const override { add_(value, totals); }

  std::vector<Answer> answer(Totals totals, Random& random) const override {
    const double reach = noise_.half_width(coverage);
    std::vector<Answer> answers;
    for (std::size_t i = 0; i < labels_.size(); ++i) {
      const auto step = static_cast<double>(exact::add_noise(totals[i], noise_.draw(random)));
      answers.push_back({labels_[i], grid_.value_of(step), grid_.value_of(step - reach),
                         grid_.value_of(step + reach)});
    }
    return answers;
  }

  // The mean of |k| is 2 p / (1 - p²), with p = exp(-rate).
  std::vector<NoiseError> errors() const override {
    std::vector<NoiseError> errors;
    errors.reserve(labels_.size());
    for (const std::string& label : labels_) {
      errors.push_back({label, NoiseError::Scale::value, grid_.value_of(1 / std::sinh(rate_)),
                        grid_.value_of(noise_.half_width(coverage))});
    }
    return errors;
  }

 private:
  std::vector<std::string> labels_;
  double rate_;
  exact::Geometric noise_;
  exact::Grid grid_;
  Add add_;
};

template <class Add>
std::unique_ptr<Statistic> noisy_totals(std::vector<std::string> labels, double rate, Add add,
                                        exact::Grid grid = exact::Grid()) {
  return std::make_unique<NoisyTotals<Add>>(std::move(labels), rate, grid, std::move(add));
}

std::vector<std::string> bin_labels(const std::vector<double>& edges) {
  std::vector<std::string> labels;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const char end = i + 1 == edges.size() ? ']' : ')';
    labels.push_back(fmt::format("[{}, {}{}", edges[i - 1], edges[i], end));
  }
  return labels;
}

}  // namespace

std::unique_ptr<Statistic> make_count(Privacy privacy) {
  return noisy_totals({"count"}, privacy.rate(1), [](double, auto totals) { ++totals[0]; });
}

std::unique_ptr<Statistic> make_histogram(const std::vector<double>& edges,
                                          std::optional<exact::Bounds> bounds, Privacy privacy) {
  host::need(edges.size() >= 2 &&
                 std::ranges::adjacent_find(edges, std::not_fn(std::less())) == edges.end(),
             "‹edges› must be two or more rising numbers, such as 0,18,65,120");
  const exact::Bounds limits = bounds.value_or(exact::Bounds{-HUGE_VAL, HUGE_VAL});
  const auto add = [edges, limits](double value, auto totals) {
    const double clamped = limits.clamp(value);
    if (clamped < edges.front() || clamped > edges.back()) return;
    ++totals[std::upper_bound(edges.begin(), edges.end() - 1, clamped) - edges.begin() - 1];
  };
  return noisy_totals(bin_labels(edges), privacy.rate(1), add);
}

// Under 10^8 steps a row leave room for twenty billion rows.
std::unique_ptr<Statistic> make_sum(exact::Bounds bounds, Privacy privacy) {
  const exact::Grid grid = exact::Grid::decimal(bounds.magnitude() / 1e7, bounds);
  const auto largest_step = static_cast<double>(
      std::max(std::abs(grid.step_of(bounds.low)), std::abs(grid.step_of(bounds.high))));
  const auto add = [=](double value, auto totals) {
    totals[0] += grid.step_of(bounds.clamp(value));
  };
  return noisy_totals({"sum"}, privacy.rate(largest_step), add, grid);
}

}  // namespace leaklab::query
