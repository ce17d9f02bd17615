#include "ascent.hpp"

#include <cmath>
#include <numeric>

#include "columns/gaps.hpp"

namespace leaklab::resample {
namespace {

constexpr double fewest_rows_a_cell = 20;  // the model of a smaller one would describe its rows
constexpr double tiny = 1e-12;

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// A channel's worth under the predicted secret and target, with gradients in the weights' shape.
struct Point {
  Matrix weights;
  std::vector<double> shares{};
  double utility = 0;
  double leakage = 0;  // beyond that of what is shown beside the cell
  double entropy = 0;  // of the cell, given the row
  Matrix gradient{};   // of the utility, and in the secret's rows of the leakage
};

// Writes ln(p(cell | feature) / `given`), and gives the feature's part of the information.
double information(std::span<const double> joint, std::span<const double> given,
                   std::span<double> logs) {
  const double share = (sum_of(joint) + tiny) / (sum_of(given) + tiny);
  double sum = 0;
  for (std::size_t cell = 0; cell < joint.size(); ++cell) {
    logs[cell] = std::log(((joint[cell] / share) + tiny) / (given[cell] + tiny));
    sum += joint[cell] * logs[cell];
  }
  return sum;
}

Point point_of(const Problem& problem, Matrix weights, Matrix moments) {
  Point point{std::move(weights), {moments[0].begin(), moments[0].end()}};
  point.gradient = Matrix(moments.rows(), moments.columns());
  std::size_t feature = 1;
  for (; feature < problem.worth.size(); ++feature) {
    const double worth = problem.worth[feature];
    const double overall = sum_of(moments[feature]);
    for (std::size_t cell = 0; cell < moments.columns(); ++cell) {
      const double mean = moments[feature][cell] / (point.shares[cell] + tiny);
      point.utility += worth * point.shares[cell] * (mean - overall) * (mean - overall);
      point.gradient[feature][cell] = 2 * worth * (mean - overall);
      point.gradient[0][cell] -= worth * ((mean * mean) - (overall * overall));
    }
  }
  for (std::size_t i = 0; i < problem.target_classes; ++i, ++feature) {
    const auto logs = point.gradient[feature];
    point.utility += problem.target_worth * information(moments[feature], point.shares, logs);
    for (double& value : logs) value *= problem.target_worth;
  }
  if (problem.shown.empty()) return point;
  Matrix given(std::ranges::max(problem.shown) + 1, moments.columns());
  for (std::size_t i = 0; i < problem.shown.size(); ++i) {
    const auto sum = given[problem.shown[i]];
    std::ranges::transform(sum, moments[feature + i], sum.begin(), std::plus{});
  }
  for (const std::size_t shown : problem.shown) {
    point.leakage += information(moments[feature], given[shown], point.gradient[feature]);
    ++feature;
  }
  point.leakage = std::max(point.leakage, 0.0);
  return point;
}

class Ascent {
 public:
  Ascent(const Problem& problem, const Guard& guard, double budget, Context& context)
      : problem_(problem),
        guard_(guard),
        budget_(budget),
        context_(context),
        rows_(static_cast<double>(problem.features.rows())),
        allowed_(budget / 2) {}

  Point at(Matrix weights, std::vector<float>* channel = nullptr) const {
    context_.stop_if_cancelled();
    Sums sums = softmax_sums(problem_.features, weights, context_.threads(), channel);
    sums.moments.scale(1 / rows_);
    const double entropy =
        (sums.log_normalisers / rows_) - linear::dot(weights.values(), sums.moments.values());
    Point point = point_of(problem_, std::move(weights), std::move(sums.moments));
    point.entropy = entropy;
    return point;
  }

  // The fullest cells become two that differ a little, which the ascent then pulls apart.
  Matrix split(const Point& point, std::size_t most_cells) const {
    constexpr double jitter = 0.3;
    std::vector<std::size_t> cells = columns::every_place(point.shares.size());
    std::vector<std::size_t> full = cells;
    std::ranges::stable_sort(full, std::greater{}, [&](std::size_t i) { return point.shares[i]; });
    std::erase_if(full,
                  [&](std::size_t i) { return point.shares[i] * rows_ < 2 * fewest_rows_a_cell; });
    full.resize(std::min(full.size(), most_cells - cells.size()));
    cells.insert(cells.end(), full.begin(), full.end());
    Matrix weights = point.weights.columns_at(cells);
    const double size = jitter / std::sqrt(static_cast<double>(problem_.features.width));
    for (double& weight : weights.values()) weight += size * context_.random().normal();
    return weights;
  }

  // Gives the best channel on the way that is within the budget, and leaves the last in `point`.
  Solution climb(Point& point) {
    constexpr int rounds = 40;
    constexpr double aim = 0.99;  // so that most late rounds are within the budget
    Solution best;
    std::vector<float> channel;
    for (int round = 0; round < rounds; ++round) {
      take_steps(point);
      point = at(without_small_cells(point), &channel);
      const Leakage leakage = guard_.leakage(channel);
      if (leakage.guarded <= budget_ && point.utility > best.utility) {
        best = {point.weights, point.shares, 0, point.utility, leakage};
      }
      if (std::isinf(budget_)) continue;
      price_ = std::clamp(price_at(point), price_ / 2, price_ * 2);
      price_ = std::clamp(price_, least_price, 1 / least_price);
      const double room = point.leakage + (aim * budget_) - leakage.guarded;
      allowed_ = std::max(std::midpoint(allowed_, room), budget_ / 20);
    }
    Solution last = erased(point, channel);
    return last.utility > best.utility || best.shares.empty() ? last : best;
  }

  // With the least erasure that meets the budget.
  Solution erased(const Point& point, const std::vector<float>& channel) const {
    constexpr int halvings = 12;
    const std::size_t cells = point.shares.size();
    const auto leakage_at = [&](double erasure) {
      std::vector<float> mixed(channel.size());
      for (std::size_t i = 0; i < mixed.size(); ++i) {
        mixed[i] = static_cast<float>(std::lerp(channel[i], point.shares[i % cells], erasure));
      }
      return guard_.leakage(mixed);
    };
    double low = 0;
    double high = leakage_at(0).guarded <= budget_ ? 0 : 1;
    for (int i = 0; i < halvings && high > 0; ++i) {
      const double middle = std::midpoint(low, high);
      (leakage_at(middle).guarded <= budget_ ? high : low) = middle;
    }
    // Erasure draws each cell's mean towards the table's, and utility is a square of that distance.
    return {point.weights, point.shares, high, point.utility * (1 - high) * (1 - high),
            leakage_at(high)};
  }

 private:
  static constexpr double least_price = 1e-3;

  // The penalty is a cube of the leakage, which pulls it to what is allowed from both sides. Each
  // round takes its slope for the next price, as the method of multipliers does.
  double price_at(const Point& point) const {
    return price_ * std::pow(point.leakage / allowed_, 2);
  }

  double merit(const Point& point) const {
    return point.utility + (problem_.softness * point.entropy) -
           (price_at(point) * point.leakage / 3);
  }

  // With momentum. A step that loses is taken back, and the next is shorter.
  void take_steps(Point& point) {
    constexpr int steps = 10;
    constexpr double momentum = 0.8;
    const std::size_t first_secret = point.weights.rows() - problem_.shown.size();
    Matrix move(point.weights.rows(), point.weights.columns());
    for (int step = 0; step < steps; ++step) {
      Matrix direction = point.gradient;
      for (double& value : direction.values().subspan(first_secret * direction.columns())) {
        value *= -price_at(point);
      }
      direction.add(point.weights, -problem_.softness);
      move.scale(momentum);
      move.add(direction, length_);
      Matrix weights = point.weights;
      weights.add(move);
      Point next = at(std::move(weights));
      if (merit(next) >= merit(point) - 1e-7) {  // the sums are of single precision
        point = std::move(next);
        length_ = std::min(length_ * 1.25, 1 / problem_.softness);
      } else {
        move.scale(0);
        length_ = std::max(length_ / 2, tiny);
      }
    }
  }

  Matrix without_small_cells(const Point& point) const {
    const double least = std::min(fewest_rows_a_cell / rows_, std::ranges::max(point.shares));
    std::vector<std::size_t> cells = columns::every_place(point.shares.size());
    std::erase_if(cells, [&](std::size_t cell) { return point.shares[cell] < least; });
    return point.weights.columns_at(cells);
  }

  const Problem& problem_;
  const Guard& guard_;
  double budget_;
  Context& context_;
  double rows_;
  double
      allowed_;  // the leakage under the predicted secret at which the guard just meets the budget
  double price_ = 1;
  double length_ = 1;
};

}  // namespace

Solution solve(const Problem& problem, const Guard& guard, double budget, std::size_t most_cells,
               Context& context) {
  constexpr double least_gain = 1.005;
  Ascent ascent(problem, guard, budget, context);
  std::vector<float> channel;
  const std::size_t features = problem.worth.size() + problem.target_classes + problem.shown.size();
  Point point = ascent.at(Matrix(features, 1), &channel);
  Solution best{point.weights, {1}, 0, 0, guard.leakage(channel)};
  if (best.leakage.guarded >= budget) return best;
  for (std::size_t cells = 2; cells < 2 * most_cells; cells *= 2) {
    point = ascent.at(ascent.split(point, most_cells));
    Solution found = ascent.climb(point);
    if (found.utility > least_gain * best.utility + 1e-6) {
      best = std::move(found);
    } else if (cells > 4) {
      break;
    }
  }
  return best;
}

}  // namespace leaklab::resample
