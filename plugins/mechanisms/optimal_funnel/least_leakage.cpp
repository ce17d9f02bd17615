// The least I(S;Y) with the expected distortion within a limit. This is convex in the channel, and
// is solved by mirror descent. For any posteriors q, I(S;Y) ≥ E ln q(s|y) / p(s), which is linear
// in the channel; its least value under the limit shows how far the optimum can still be.
#include "solvers.hpp"

namespace leaklab::optimal {
namespace {

using recoding::Alphabet;
using recoding::Channel;
using recoding::Matrix;

constexpr double infinity = std::numeric_limits<double>::infinity();

// A channel within the limit.
struct Point {
  Matrix logs{};   // ln p(y|x)
  Matrix costs{};  // E[ln p(s|y) / p(s) | x]: the gradient of the leakage, over p(x)
  double leakage = 0;
  double price = 0;  // of distortion, in the step that led here
};

class Descent {
 public:
  // Distortion is counted in units of the limit.
  Descent(const Alphabet& alphabet, Matrix distortion, double limit)
      : alphabet_(alphabet), distortion_(std::move(distortion)) {
    for (double& value : distortion_.values()) value /= limit;
  }

  Point start() const {
    const Matrix zeros(distortion_.rows(), distortion_.columns());
    return next({zeros, zeros}, 1);
  }

  // A step of length 1 never raises the leakage, by the data processing inequality.
  Point next(const Point& from, double step) const {
    Point to{from.logs, from.costs, 0, from.price};
    double low = 0;
    double high = infinity;
    for (int i = 0; i < 200; ++i) {  // Newton's method for the price, kept within a bracket
      const auto [mean, variance] = tilt(from, step, to);
      if (std::abs(mean - 1) < 1e-10 || (to.price == 0 && mean < 1)) break;
      (mean > 1 ? low : high) = to.price;
      const double newton = std::max(0.0, to.price + (mean - 1) / variance / step);
      const double ceiling = std::min(high, 4 * to.price + 1);
      const bool inside = (newton > low || (newton == 0 && i == 0)) && newton < ceiling;
      to.price = inside ? newton : (low + ceiling) / 2;
    }
    for (std::size_t y = 0; y < distortion_.columns(); ++y) to.leakage += price_output(to, y);
    return to;
  }

  double lower_bound(const Point& at) const {
    double bound = -at.price;
    for (std::size_t x = 0; x < distortion_.rows(); ++x) {
      double least = infinity;
      for (std::size_t y = 0; y < distortion_[x].size(); ++y) {
        least = std::min(least, at.costs[x][y] + at.price * distortion_[x][y]);
      }
      bound += alphabet_.symbols[x] * least;
    }
    return bound;
  }

 private:
  // Sets the channel of `to` at its price. Gives its distortion, and that one's variance given x.
  std::pair<double, double> tilt(const Point& from, double step, Point& to) const {
    double mean = 0;
    double variance = 0;
    for (std::size_t x = 0; x < distortion_.rows(); ++x) {
      const std::span logs = to.logs[x];
      const std::span distances = distortion_[x];
      for (std::size_t y = 0; y < logs.size(); ++y) {
        logs[y] = from.logs[x][y] - step * (from.costs[x][y] + to.price * distances[y]);
      }
      const double top = std::ranges::max(logs);
      double total = 0;
      double first = 0;
      double second = 0;
      for (std::size_t y = 0; y < logs.size(); ++y) {
        const double weight = std::exp(std::max(logs[y] - top, -200.0));
        total += weight;
        first += weight * distances[y];
        second += weight * distances[y] * distances[y];
      }
      const double shift = top + std::log(total);
      for (double& value : logs) value -= shift;
      mean += alphabet_.symbols[x] * first / total;
      variance += alphabet_.symbols[x] * (second / total - std::pow(first / total, 2));
    }
    return {mean, std::max(variance, 1e-300)};
  }

  // Sets the costs of one output, and gives its part of the leakage. An output out of use keeps its
  // posterior, which the lower bound needs, and never sinks too far to come back.
  double price_output(Point& point, std::size_t y) const {
    constexpr double deepest = -60;
    double top = -infinity;
    for (std::size_t x = 0; x < point.logs.rows(); ++x) top = std::max(top, point.logs[x][y]);
    std::vector<double> odds(alphabet_.secrets.size());
    for (std::size_t x = 0; x < point.logs.rows(); ++x) {
      const double relative = std::max(point.logs[x][y] - top, deepest);
      point.logs[x][y] = relative + std::max(top, deepest);
      const double weight = std::exp(relative);
      for (std::size_t s = 0; s < odds.size(); ++s) odds[s] += weight * alphabet_.joint[x][s];
    }
    const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
    double leakage = 0;
    for (std::size_t s = 0; s < odds.size(); ++s) {
      const double log_odds = std::log(odds[s] / total / alphabet_.secrets[s]);
      leakage += std::exp(top) * std::exchange(odds[s], log_odds) * log_odds;
    }
    for (std::size_t x = 0; x < point.logs.rows(); ++x) {
      point.costs[x][y] =
          std::inner_product(odds.begin(), odds.end(), alphabet_.joint[x].begin(), 0.0) /
          alphabet_.symbols[x];
    }
    return leakage;
  }

  const Alphabet& alphabet_;
  Matrix distortion_;
};

Channel channel_of(const Matrix& logs) {
  Channel channel(logs.rows());
  for (std::size_t x = 0; x < logs.rows(); ++x) {
    for (std::size_t y = 0; y < logs.columns(); ++y) {
      if (logs[x][y] > -25) channel[x].push_back({y, std::exp(logs[x][y])});
    }
  }
  return channel;
}

}  // namespace

Channel nearest_channel(const Matrix& distortion) {
  Channel channel;
  for (std::size_t x = 0; x < distortion.rows(); ++x) {
    const std::span row = distortion[x];
    channel.push_back({{static_cast<std::size_t>(std::ranges::min_element(row) - row.begin()), 1}});
  }
  return channel;
}

double expected(const Alphabet& alphabet, const Channel& channel, const Matrix& values) {
  double mean = 0;
  for (std::size_t x = 0; x < channel.size(); ++x) {
    for (const auto& [y, probability] : channel[x]) {
      mean += alphabet.symbols[x] * probability * values[x][y];
    }
  }
  return mean;
}

Solution least_leakage(const Alphabet& alphabet, const Matrix& distortion, double limit,
                       double wanted_gap, const Context& context) {
  constexpr int most_steps = 10000;
  Channel nearest = nearest_channel(distortion);
  if (limit <= expected(alphabet, nearest, distortion) * (1 + 1e-9)) return {std::move(nearest)};

  const Descent descent(alphabet, distortion, limit);
  Point point = descent.start();
  double bound = 0;
  double step = 1;
  for (int i = 0; i < most_steps && point.leakage - bound > wanted_gap; ++i) {
    context.stop_if_cancelled();
    // Long steps make headway, and a run of short ones lets the posteriors settle for the bound.
    const bool settling = i % 32 >= 24;
    Point next = descent.next(point, settling ? 1 : step);
    const bool better = next.leakage < point.leakage;
    if (better || settling || step == 1) point = std::move(next);
    if (!settling) step = std::clamp(step * (better ? 1.5 : 0.4), 1.0, 1e4);
    bound = std::max(bound, descent.lower_bound(point));
  }
  return {channel_of(point.logs), std::max(0.0, point.leakage - bound)};
}

}  // namespace leaklab::optimal
