#include "simplex.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace leaklab::optimal {
namespace {

constexpr double smallest_pivot = 1e-7;

// Harris's test: of the rows that run out first, within rounding, the one with the largest pivot.
// Gives the number of rows if there is none.
std::size_t leaving_row(const std::vector<double>& amounts, const std::vector<double>& direction) {
  constexpr double rounding = 1e-11;
  double reach = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < amounts.size(); ++row) {
    if (direction[row] < smallest_pivot) continue;
    reach = std::min(reach, (amounts[row] + rounding) / direction[row]);
  }
  std::size_t best = amounts.size();
  for (std::size_t row = 0; row < amounts.size(); ++row) {
    if (direction[row] < smallest_pivot || amounts[row] / direction[row] > reach) continue;
    if (best == amounts.size() || direction[row] > direction[best]) best = row;
  }
  return best;
}

}  // namespace

double surplus(const Column& column, const std::vector<double>& prices) {
  double left = column.profit;
  for (const auto& [row, value] : column.entries) left -= prices[row] * value;
  return left;
}

Simplex::Simplex(std::vector<Column> basis, std::vector<double> totals)
    : basis_(std::move(basis)), totals_(std::move(totals)) {
  invert();
}

void Simplex::improve(std::vector<Column> offers) {
  constexpr double least_surplus = 1e-9;
  const std::size_t most_pivots = 50 * basis_.size();  // in case of cycling
  for (std::size_t pivots = 1; pivots <= most_pivots && !offers.empty(); ++pivots) {
    const std::vector<double> at = prices();
    std::vector<double> gains;
    gains.reserve(offers.size());
    for (const Column& offer : offers) gains.push_back(surplus(offer, at));
    const auto best = std::ranges::max_element(gains);
    if (*best < least_surplus) break;
    const auto entering = offers.begin() + (best - gains.begin());
    const std::vector<double> direction = in_basis(*entering);
    const std::size_t row = leaving_row(amounts(), direction);
    if (row == basis_.size()) {
      offers.erase(entering);
      continue;
    }
    pivot(row, direction);
    std::swap(basis_[row], *entering);
    if (pivots % basis_.size() == 0) invert();
  }
  invert();
}

std::vector<double> Simplex::amounts() const {
  std::vector<double> result;
  result.reserve(inverse_.size());
  for (const auto& row : inverse_) {
    result.push_back(
        std::max(0.0, std::inner_product(row.begin(), row.end(), totals_.begin(), 0.0)));
  }
  return result;
}

std::vector<double> Simplex::prices() const {
  std::vector<double> result(basis_.size());
  for (std::size_t row = 0; row < basis_.size(); ++row) {
    for (std::size_t i = 0; i < result.size(); ++i) {
      result[i] += basis_[row].profit * inverse_[row][i];
    }
  }
  return result;
}

std::vector<double> Simplex::in_basis(const Column& column) const {
  std::vector<double> direction(inverse_.size());
  for (std::size_t row = 0; row < direction.size(); ++row) {
    for (const auto& [i, value] : column.entries) direction[row] += inverse_[row][i] * value;
  }
  return direction;
}

void Simplex::pivot(std::size_t row, const std::vector<double>& direction) {
  std::vector<double>& lead = inverse_[row];
  for (double& value : lead) value /= direction[row];
  for (std::size_t other = 0; other < inverse_.size(); ++other) {
    if (other == row || direction[other] == 0) continue;
    for (std::size_t i = 0; i < lead.size(); ++i) inverse_[other][i] -= direction[other] * lead[i];
  }
}

// Starts afresh, since rounding builds up. Each column moves to the row of its largest pivot.
void Simplex::invert() {
  const std::size_t size = basis_.size();
  inverse_.assign(size, std::vector<double>(size));
  for (std::size_t row = 0; row < size; ++row) inverse_[row][row] = 1;
  std::vector<std::size_t> free_rows(size);
  std::iota(free_rows.begin(), free_rows.end(), std::size_t{0});
  std::vector<Column> placed(size);
  for (Column& column : basis_) {
    const std::vector<double> direction = in_basis(column);
    const auto best = std::ranges::max_element(
        free_rows, {}, [&](std::size_t row) { return std::abs(direction[row]); });
    pivot(*best, direction);
    placed[*best] = std::move(column);
    free_rows.erase(best);
  }
  basis_ = std::move(placed);
}

}  // namespace leaklab::optimal
