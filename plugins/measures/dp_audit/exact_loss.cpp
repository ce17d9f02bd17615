#include "exact_loss.hpp"

namespace leaklab::dp_audit {
namespace {

using Logs = std::vector<double>;  // ln p(y | first input) and ln p(y | second), for each y

// The largest loss among the outputs that both inputs can give.
double largest_finite_loss(const Logs& logs) {
  double largest = 0;
  for (std::size_t i = 0; i < logs.size(); i += 2) {
    const double loss = std::abs(logs[i] - logs[i + 1]);
    if (std::isfinite(loss)) largest = std::max(largest, loss);
  }
  return largest;
}

// The outputs, moved `factor` times as far from the first. A whole factor keeps them on their grid.
Frame stretched(FrameView outputs, double factor) {
  Frame far;
  for (const ColumnView column : outputs) {
    const auto values = far.builder().add_like(column, outputs.rows());
    const double stretch = column.categorical() ? 1 : factor;
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = column[0] + (stretch * (column[row] - column[0]));
    }
  }
  return far;
}

// The supremum may lie where no draw falls, so look further out, and see if the loss levels off.
template <class Density>
double pure_epsilon(FrameView outputs, const Density& density) {
  const Logs drawn = density(outputs);
  for (std::size_t i = 0; i < drawn.size(); i += 2) {
    if (std::isinf(drawn[i]) != std::isinf(drawn[i + 1])) return HUGE_VAL;
  }
  const FrameView probes = outputs.head(2000);
  const double near =
      std::max(largest_finite_loss(drawn), largest_finite_loss(density(stretched(probes, 16))));
  const double far = largest_finite_loss(density(stretched(probes, 256)));
  return far > (2 * near) + 1e-6 ? HUGE_VAL : std::max(near, far);
}

struct Mesh {
  Frame points;
  double weight = 1;  // turns a density at a point into a probability
};

// Every output of one column that matters, or a fine mesh of them; no rows if they are too many.
Mesh mesh_of(const ColumnView& column, double grid) {
  constexpr double most_points = 1e6;
  constexpr double real_points = 2e5;
  const auto [least, most] = std::minmax_element(column.values().begin(), column.values().end());
  if (grid == 0 && column.type() != ColumnType::continuous) grid = 1;
  const double reach = (3 * (*most - *least)) + (20 * grid);
  const double step = grid > 0 ? grid : 2 * reach / real_points;
  double first = *least - (std::ceil(reach / step) * step);
  double count = (*most + reach - first) / step;
  if (column.categorical()) {
    first = 0;
    count = static_cast<double>(column.level_count());
  }
  Mesh mesh{{}, grid > 0 ? 1 : step};
  const auto points =
      mesh.points.builder().add_like(column, count <= most_points ? std::lround(count) : 0);
  for (std::size_t i = 0; i < points.size(); ++i)
    points[i] = first + (static_cast<double>(i) * step);
  return mesh;
}

// The least epsilon at which neither law exceeds e^epsilon times the other by more than delta.
double epsilon_at(double delta, const Logs& logs, double weight) {
  double epsilon = 0;
  for (const std::size_t side : {0, 1}) {
    std::vector<std::array<double, 3>> points;  // the loss, and the two probabilities
    double total = 0;
    for (std::size_t i = 0; i < logs.size(); i += 2) {
      const double own = logs[i + side];
      const double other = logs[i + 1 - side];
      total += weight * std::exp(own);
      if (own > other) points.push_back({own - other, std::exp(own), std::exp(other)});
    }
    if (!(std::abs(total - 1) < 1e-3)) return unknown;  // the mesh misses part of the law
    // The worst event is all outputs above some loss.
    std::sort(points.rbegin(), points.rend());
    double likely = 0;
    double unlikely = 0;
    for (const auto& [loss, own, other] : points) {
      likely += weight * own;
      unlikely += weight * other;
      if (likely > delta) epsilon = std::max(epsilon, std::log((likely - delta) / unlikely));
    }
  }
  return epsilon;
}

}  // namespace

double exact_epsilon(const Mechanism& mechanism, FrameView inputs, FrameView outputs, double delta,
                     double grid, Context& context) {
  const auto density = [&](FrameView points) {
    Logs logs(2 * points.rows());
    mechanism.log_density(inputs, points, logs, context);
    return logs;
  };
  if (delta == 0) return pure_epsilon(outputs, density);
  if (outputs.columns() != 1) return unknown;
  const Mesh mesh = mesh_of(outputs[0], grid);
  return epsilon_at(delta, density(mesh.points), mesh.weight);
}

}  // namespace leaklab::dp_audit
