// Quantiles by the exponential mechanism: a grid point's loss is how many rows its rank is off.
// Half of a quantile's epsilon buys the value. A quarter each buys the ends of its interval, which
// aim so far to either side that they cross the true quantile only rarely.
#include <fmt/format.h>
#include <leaklab/error.hpp>

#include <numeric>

#include "query/statistic.hpp"
#include "text/nearest.hpp"

namespace leaklab::query {
namespace {

constexpr std::int64_t row_unit = 1'000'000;  // ranks are counted in millionths of a row
constexpr double most_points = 1e6;

class Quantiles : public Statistic {
 public:
  Quantiles(std::vector<double> levels, exact::Bounds bounds, exact::Grid grid, Privacy privacy)
      : levels_(std::move(levels)),
        bounds_(bounds),
        grid_(grid),
        first_(grid.step_of(bounds.low)),
        share_{exact::divide_down(privacy.epsilon, static_cast<double>(levels_.size())),
               privacy.rows_per_person} {}

  std::size_t total_count() const override { return grid_.step_of(bounds_.high) - first_ + 1; }

  void add(double value, std::span<std::int64_t> totals) const override {
    ++totals[grid_.step_of(bounds_.clamp(value)) - first_];
  }

  std::vector<Answer> answer(Totals totals, Random& random) const override {
    std::vector<Answer> answers;
    answers.reserve(levels_.size());
    for (const double level : levels_) answers.push_back(quantile(level, totals, random));
    return answers;
  }

  // Among evenly spread values the loss is exponential. At worst, every point but one lies just
  // beyond the margin.
  std::vector<NoiseError> errors() const override {
    std::vector<NoiseError> errors;
    errors.reserve(levels_.size());
    for (const double level : levels_) {
      const double scale = 1 / (share_.rate(2 * swing_of(level)) * row_unit);
      errors.push_back({label_of(level), NoiseError::Scale::ranks, scale,
                        scale * std::log(static_cast<double>(total_count()) / (1 - coverage))});
    }
    return errors;
  }

 private:
  static std::string label_of(double level) { return fmt::format("quantile {}", level); }

  // One row moves a loss by at most the larger of q and 1 - q, up or down.
  static double swing_of(double level) {
    const std::int64_t weight = std::llround(level * row_unit);
    return 2 * static_cast<double>(std::max(weight, row_unit - weight));
  }

  Answer quantile(double level, Totals totals, Random& random) const {
    const std::int64_t weight = std::llround(level * row_unit);
    const std::int64_t rank = weight * std::reduce(totals.begin(), totals.end());
    const double swing = swing_of(level);
    const double value = pick(rank, totals, share_.rate(2 * swing), random);
    // Some point has no loss, so all those beyond the margin together are picked that rarely.
    const double rate = share_.rate(4 * swing);
    const double margin = std::log(static_cast<double>(totals.size()) * 2 / (1 - coverage)) / rate;
    const auto shift = static_cast<std::int64_t>(std::ceil(std::min(margin, 0x1p61)));
    const bool informative = margin < 0x1p61;
    const double low = informative ? pick(rank - shift, totals, rate, random) : -HUGE_VAL;
    const double high = informative ? pick(rank + shift, totals, rate, random) : HUGE_VAL;
    // The half steps allow for the rows' rounding to the grid.
    const auto shown = [&](double step) { return bounds_.clamp(grid_.value_of(step)); };
    return {label_of(level), shown(value), shown(std::min(low, value) - 0.5),
            shown(std::max(high, value) + 0.5)};
  }

  // A step near the rank. The two ends of the grid stand for all ranks beyond them.
  double pick(std::int64_t rank, Totals totals, double rate, Random& random) const {
    std::vector<std::int64_t> losses(totals.size());
    std::int64_t below = 0;
    for (std::size_t i = 0; i < totals.size(); ++i) {
      if (i > 0) losses[i] = std::max(losses[i], below - rank);
      below += totals[i] * row_unit;
      if (i + 1 < totals.size()) losses[i] = std::max(losses[i], rank - below);
    }
    const auto chosen = static_cast<std::int64_t>(exact::choose(losses, rate, random));
    return static_cast<double>(first_ + chosen);
  }

  std::vector<double> levels_;
  exact::Bounds bounds_;
  exact::Grid grid_;
  std::int64_t first_;
  Privacy share_;  // of one quantile
};

}  // namespace

std::unique_ptr<Statistic> make_quantiles(std::vector<double> levels, exact::Bounds bounds,
                                          std::optional<double> spacing, Privacy privacy) {
  const auto allowed = [](double level) { return level >= 0 && level <= 1; };
  host::need(!levels.empty() && levels.size() <= 1000 && std::ranges::all_of(levels, allowed),
             "‹q› must be up to 1000 numbers from 0 to 1, such as 0.25,0.5,0.75");
  const double finest = std::max(bounds.width() / most_points, bounds.magnitude() * 1e-15);
  host::need(!spacing || (*spacing >= finest && *spacing <= bounds.width()),
             "‹grid› must give from 1 to 1,000,000 steps across the bounds");
  const exact::Grid grid =
      spacing ? exact::Grid(*spacing) : exact::Grid::decimal(bounds.width() / 1e4, bounds);
  return std::make_unique<Quantiles>(std::move(levels), bounds, grid, privacy);
}

}  // namespace leaklab::query
