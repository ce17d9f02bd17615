#include "learners/pieces.hpp"

#include <cmath>

#include "columns/order.hpp"
#include "columns/transform.hpp"
#include "linear/matrix.hpp"

namespace leaklab::learners {
namespace {

constexpr std::size_t most_pieces = 24;
constexpr std::size_t most_pieced_columns = 16;
constexpr std::size_t fewest_rows_beyond = 10;  // a step or a kink

// The candidates, in turn: for each column a step and a kink at each rank, and then the products.
class Candidates {
 public:
  explicit Candidates(FrameView inputs) : rows_(inputs.rows()) {
    for (const ColumnView column : inputs) {
      if (column.categorical() || lines_.size() == most_pieced_columns) continue;
      orders_.push_back(
          columns::sorted(lines_.emplace_back(columns::standardised(column.values()))));
      for (std::size_t other = 0; other + 1 < lines_.size(); ++other) {
        products_.emplace_back(other, lines_.size() - 1);
      }
    }
  }

  [[nodiscard]] const columns::Table& lines() const { return lines_; }
  [[nodiscard]] std::size_t size() const { return cuts() + products_.size(); }

  [[nodiscard]] std::vector<double> values(std::size_t index) const {
    std::vector<double> values(rows_);
    if (index >= cuts()) {
      const auto [first, second] = products_[index - cuts()];
      std::ranges::transform(lines_[first], lines_[second], values.begin(), std::multiplies{});
      return values;
    }
    const columns::Sorted& order = orders_[index / 2 / rows_];
    const std::size_t cut = index / 2 % rows_;
    for (std::size_t rank = cut; rank < rows_; ++rank) {
      values[order.rows[rank]] = index % 2 == 0 ? 1 : order.values[rank] - order.values[cut];
    }
    return values;
  }

  // The sum of each candidate, or of its square, times `weights`; 0 for one that is not allowed.
  [[nodiscard]] std::vector<double> sums(columns::Values weights, bool squared = false) const {
    std::vector<double> all(size());
    for (std::size_t column = 0; column < orders_.size(); ++column) {
      const auto& [x, rows] = orders_[column];
      double step = 0;
      double kink = 0;
      double square = 0;
      for (std::size_t rank = rows_; rank-- > fewest_rows_beyond;) {
        const double rise = rank + 1 < rows_ ? x[rank + 1] - x[rank] : 0;
        square += rise * ((2 * kink) + (rise * step));
        kink += rise * step;
        step += weights[rows[rank]];
        if (rank + fewest_rows_beyond > rows_ || x[rank - 1] == x[rank]) continue;
        all[2 * ((column * rows_) + rank)] = step;
        all[(2 * ((column * rows_) + rank)) + 1] = squared ? square : kink;
      }
    }
    for (std::size_t index = cuts(); index < size(); ++index) {
      const std::vector<double> product = values(index);
      all[index] = linear::dot(product, squared ? product : weights);
    }
    return all;
  }

 private:
  [[nodiscard]] std::size_t cuts() const { return 2 * rows_ * lines_.size(); }

  std::size_t rows_;
  columns::Table lines_;
  std::vector<columns::Sorted> orders_;
  std::vector<std::pair<std::size_t, std::size_t>> products_;
};

void take_away(const std::vector<double>& direction, std::vector<double>& values) {
  const double along = linear::dot(direction, values);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] -= along * direction[row];
}

}  // namespace

Pieces fit_pieces(FrameView inputs, columns::Values target, double alike) {
  const Candidates candidates(inputs);
  const std::vector<double> ones(target.size(), 1);
  const std::vector<double> whole = candidates.sums(ones, true);
  std::vector<double> novel = whole;  // the square of what each has beyond the basis
  std::vector<double> left(target.begin(), target.end());
  columns::Table basis;
  const auto add = [&](std::vector<double> values) {
    for (const std::vector<double>& direction : basis) take_away(direction, values);
    const double length = std::sqrt(linear::dot(values, values));
    if (length < 1e-6) return;
    for (double& value : values) value /= length;
    take_away(values, left);
    std::ranges::transform(novel, candidates.sums(values), novel.begin(),
                           [](double square, double along) { return square - (along * along); });
    basis.push_back(std::move(values));
  };
  add(ones);
  for (const std::vector<double>& line : candidates.lines()) add(line);

  // The largest of so many chi-squares seldom passes twice the logarithm of their number.
  const double by_chance = 2 * std::log(static_cast<double>(candidates.size()) + 1) * alike;
  Pieces pieces;
  for (; pieces.count < std::min(most_pieces, target.size() / 20); ++pieces.count) {
    const std::vector<double> along = candidates.sums(left);
    std::size_t best = 0;
    double gain = 0;
    for (std::size_t i = 0; i < along.size(); ++i) {
      if (novel[i] <= 1e-8 * whole[i] || along[i] * along[i] <= gain * novel[i]) continue;
      best = i;
      gain = along[i] * along[i] / novel[i];
    }
    if (gain * static_cast<double>(left.size()) <= by_chance * linear::dot(left, left)) break;
    add(candidates.values(best));
  }
  std::ranges::transform(target, left, std::back_inserter(pieces.values), std::minus{});
  return pieces;
}

}  // namespace leaklab::learners
