// Counts, histograms and sums: each answer is one total with geometric noise.
#include <fmt/format.h>
#include <leaklab/error.hpp>

#include "query/statistic.hpp"

namespace leaklab::query {
namespace {

class NoisyTotals : public Statistic {
 public:
  NoisyTotals(std::vector<std::string> labels, double rate, exact::Grid grid = exact::Grid())
      : labels_(std::move(labels)), noise_(rate), grid_(grid) {}

  std::size_t total_count() const override { return labels_.size(); }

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

 private:
  std::vector<std::string> labels_;
  exact::Geometric noise_;
  exact::Grid grid_;
};

class Count : public NoisyTotals {
 public:
  explicit Count(Privacy privacy) : NoisyTotals({"count"}, privacy.rate(1)) {}

  void add(double /*value*/, std::span<std::int64_t> totals) const override { ++totals[0]; }
};

std::vector<std::string> bin_labels(const std::vector<double>& edges) {
  std::vector<std::string> labels;
  for (std::size_t i = 1; i < edges.size(); ++i) {
    const char end = i + 1 == edges.size() ? ']' : ')';
    labels.push_back(fmt::format("[{}, {}{}", edges[i - 1], edges[i], end));
  }
  return labels;
}

class Histogram : public NoisyTotals {
 public:
  Histogram(std::vector<double> edges, exact::Bounds bounds, Privacy privacy)
      : NoisyTotals(bin_labels(edges), privacy.rate(1)),
        edges_(std::move(edges)),
        bounds_(bounds) {}

  void add(double value, std::span<std::int64_t> totals) const override {
    const double clamped = bounds_.clamp(value);
    if (clamped < edges_.front() || clamped > edges_.back()) return;
    ++totals[std::upper_bound(edges_.begin(), edges_.end() - 1, clamped) - edges_.begin() - 1];
  }

 private:
  std::vector<double> edges_;
  exact::Bounds bounds_;
};

double largest_step(exact::Bounds bounds, const exact::Grid& grid) {
  return static_cast<double>(
      std::max(std::abs(grid.step_of(bounds.low)), std::abs(grid.step_of(bounds.high))));
}

class Sum : public NoisyTotals {
 public:
  Sum(exact::Bounds bounds, exact::Grid grid, Privacy privacy)
      : NoisyTotals({"sum"}, privacy.rate(largest_step(bounds, grid)), grid),
        bounds_(bounds),
        row_grid_(grid) {}

  void add(double value, std::span<std::int64_t> totals) const override {
    totals[0] += row_grid_.step_of(bounds_.clamp(value));
  }

 private:
  exact::Bounds bounds_;
  exact::Grid row_grid_;
};

}  // namespace

std::unique_ptr<Statistic> make_count(Privacy privacy) { return std::make_unique<Count>(privacy); }

std::unique_ptr<Statistic> make_histogram(std::vector<double> edges,
                                          std::optional<exact::Bounds> bounds, Privacy privacy) {
  if (edges.size() < 2 || std::ranges::adjacent_find(edges, std::greater_equal()) != edges.end()) {
    throw BadInput("`edges` must be two or more rising numbers, such as 0,18,65,120");
  }
  return std::make_unique<Histogram>(std::move(edges),
                                     bounds.value_or(exact::Bounds{-HUGE_VAL, HUGE_VAL}), privacy);
}

// Under 10^8 steps a row leave room for twenty billion rows.
std::unique_ptr<Statistic> make_sum(exact::Bounds bounds, Privacy privacy) {
  return std::make_unique<Sum>(bounds, exact::Grid::decimal(bounds.magnitude() / 1e7, bounds),
                               privacy);
}

}  // namespace leaklab::query
