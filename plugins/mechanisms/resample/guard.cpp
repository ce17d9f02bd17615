#include "guard.hpp"

#include <cmath>

#include "linear/matrix.hpp"
#include "tally/blocks.hpp"
#include "tally/counts.hpp"
#include "tally/means.hpp"

namespace leaklab::resample {
namespace {

// The rows' probabilities of each cell, summed in each group.
struct Tally {
  Tally(const columns::Groups& groups, std::span<const float> channel, std::size_t cells)
      : sums(groups.count, cells) {
    linear::Matrix squares(groups.count, cells);
    for (std::size_t row = 0; row < groups.of_row.size(); ++row) {
      const auto sum = sums[groups.of_row[row]];
      const auto square = squares[groups.of_row[row]];
      for (std::size_t cell = 0; cell < cells; ++cell) {
        const double share = channel[(row * cells) + cell];
        sum[cell] += share;
        square[cell] += share * share;
      }
    }
    for (std::size_t i = 0; i < sums.values().size(); ++i) {
      if (sums.values()[i] > 0) freedom += squares.values()[i] / sums.values()[i];
    }
  }

  linear::Matrix sums;
  double freedom = 0;  // the entries that occur, if nothing is random; a random one counts less
};

}  // namespace

Leakage Guard::leakage(std::span<const float> channel) const {
  const std::size_t count = secrets.of_row.size();
  const auto rows = static_cast<double>(count);
  const std::size_t cells = channel.size() / count;
  const columns::Groups pairs = columns::crossed(secrets, shown);
  const Tally apart(shown, channel, cells);
  Tally joint(pairs, channel, cells);
  linear::Matrix& pointwise = joint.sums;
  const std::vector<double> prior = tally::shares(secrets);
  for (const std::size_t row : tally::first_rows(pairs)) {
    const auto own = pointwise[pairs.of_row[row]];
    const auto all = apart.sums[shown.of_row[row]];
    for (std::size_t cell = 0; cell < cells; ++cell) {
      if (own[cell] > 0) own[cell] = std::log(own[cell] / all[cell] / prior[secrets.of_row[row]]);
    }
  }
  std::vector<double> of_row(count);
  for (std::size_t row = 0; row < count; ++row) {
    const auto own = pointwise[pairs.of_row[row]];
    for (std::size_t cell = 0; cell < cells; ++cell) {
      of_row[row] += channel[(row * cells) + cell] * own[cell];
    }
  }
  const double own = std::max(0.0, tally::mean(of_row));
  if (margin == 0) return {own, own};

  // Two samples' tables differ with twice the variance of one. To first order that moves the
  // leakage by a normal amount, and to second order it adds a chi-square over the rows.
  const double variance = tally::variance(of_row) / rows;
  const double error = tally::mean_error(of_row, blocks).error;
  const double clustering =
      variance > 0 && std::isfinite(error) ? std::max(1.0, error * error / variance) : 1;
  const double worth = rows / clustering;
  const double bias =
      std::max(0.0, joint.freedom - apart.freedom - static_cast<double>(secrets.count - 1)) / worth;
  return {own, own + bias + (margin * std::sqrt((2 * variance * clustering) + (2 * bias / worth)))};
}

}  // namespace leaklab::resample
