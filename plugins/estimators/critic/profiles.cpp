// Recodings of a column by what it says about its partners on the other side. They give a category
// with many levels a few coordinates, and straighten a number whose effect folds or jumps.
#include <algorithm>
#include <cmath>
#include <limits>

#include "features.hpp"
#include "information/links.hpp"
#include "information/numerics.hpp"

namespace leaklab::information {
namespace {

struct Budget {
  std::size_t bins;  // of all partners together
  std::size_t responses;
};

// Correspondence analysis of `levels` against the partners' bins: the functions of the partners
// whose mean differs most between levels, as far as they stand clear of noise.
std::vector<Line> responses(const Levels& levels, const Columns& partners,
                            std::span<const double> training, Budget budget) {
  std::vector<std::vector<std::size_t>> slots;  // for each partner, each row's line of the table
  std::size_t size = 0;
  for (const Variable* partner : partners) {
    const bool whole = partner->categorical && partner->levels.size() <= budget.bins;
    const Levels bins = whole ? partner->levels : coarse_bins(*partner);
    if (size + bins.size() > budget.bins) break;
    for (auto& slot : slots.emplace_back(bins.of_row.begin(), bins.of_row.end())) slot += size;
    size += bins.size();
  }
  if (slots.empty()) return {};

  Matrix table(size, levels.size());
  Line slot_totals(size, 1e-9);
  Line level_totals(levels.size(), 1e-9);
  for (std::size_t row = 0; row < training.size(); ++row) {
    level_totals[levels.of_row[row]] += training[row];
    for (const auto& slot : slots) {
      table[slot[row]][levels.of_row[row]] += training[row];
      slot_totals[slot[row]] += training[row];
    }
  }
  const double rows = std::accumulate(training.begin(), training.end(), 0.0);
  for (std::size_t slot = 0; slot < size; ++slot) {
    for (std::size_t level = 0; level < levels.size(); ++level) {
      const double expected = slot_totals[slot] * level_totals[level] / rows;
      table[slot][level] = (table[slot][level] - expected) / std::sqrt(expected);
    }
  }
  const Spectrum found = spectrum(second_moments(table, Line(levels.size(), 1.0)));
  const double noise_edge = 1.1 * square(1 + std::sqrt(real(size) / real(levels.size())));
  std::vector<Line> lines;
  for (std::size_t k = 0; k < std::min(budget.responses, size) && found.values[k] > noise_edge;
       ++k) {
    Line line(training.size());
    for (const auto& slot : slots) {
      for (std::size_t row = 0; row < line.size(); ++row) {
        line[row] += found.vectors[k][slot[row]] / std::sqrt(slot_totals[slot[row]] + 1);
      }
    }
    lines.push_back(standardised(line));
  }
  return lines;
}

// The sums behind a straight-line fit of y on x.
struct Sums {
  double count = 0, x = 0, y = 0, xx = 0, xy = 0;

  void add(const Sums& more) {
    *this = {count + more.count, x + more.x, y + more.y, xx + more.xx, xy + more.xy};
  }
  void add(double at, double value) { add({1, at, value, at * at, at * value}); }
  [[nodiscard]] double scatter() const { return xx - x * x / count + 1e-9; }
  [[nodiscard]] double slope() const { return (xy - x * y / count) / scatter(); }
  [[nodiscard]] double at(double place) const { return y / count + slope() * (place - x / count); }
  [[nodiscard]] double explained() const { return y * y / count + slope() * (xy - x * y / count); }
};

Sums sums_of(std::span<const double> x, std::span<const double> y,
             std::span<const double> training) {
  Sums sums;
  for (std::size_t row = 0; row < x.size(); ++row) {
    if (training[row] > 0) sums.add(x[row], y[row]);
  }
  return sums;
}

std::vector<Sums> sums_by_level(const Levels& levels, std::span<const double> y,
                                std::span<const double> training) {
  std::vector<Sums> sums(levels.size());
  for (std::size_t row = 0; row < y.size(); ++row) {
    if (training[row] > 0) sums[levels.of_row[row]].add(0, y[row]);
  }
  return sums;
}

// The best split of the bins into straight pieces, by dynamic programming. Gives each bin's piece.
std::vector<Sums> straight_pieces(const std::vector<Sums>& bins, double price) {
  constexpr double kLeastPiece = 12;
  const std::size_t count = bins.size();
  Line best(count + 1, -std::numeric_limits<double>::infinity());
  std::vector<std::size_t> starts(count + 1);
  best[0] = 0;
  for (std::size_t end = 1; end <= count; ++end) {
    Sums piece;
    for (std::size_t start = end; start-- > 0;) {
      piece.add(bins[start]);
      if (piece.count < kLeastPiece) continue;
      const double gain = best[start] + piece.explained() - price;
      if (gain <= best[end]) continue;
      best[end] = gain;
      starts[end] = start;
    }
  }
  std::vector<Sums> pieces(count);
  for (std::size_t end = count; end > 0; end = starts[end]) {
    Sums piece;
    for (std::size_t bin = starts[end]; bin < end; ++bin) piece.add(bins[bin]);
    for (std::size_t bin = starts[end]; bin < end; ++bin) pieces[bin] = piece;
  }
  return pieces;
}

// Two readings of a piecewise straight fit of the response, both as normal scores. Its values suit
// a column that folds back over itself. For one that was cut and reassembled, putting the pieces
// back in order is exact, and free of the fit's noise.
Line straightened(const Variable& column, const Line& response, std::span<const double> training) {
  const Levels bins = binned(column.levels, 1024);
  const Line ranks = mid_ranks(column.levels);
  const auto rank = [&](std::size_t row) { return ranks[column.levels.of_row[row]]; };
  std::vector<Sums> sums(bins.size());
  for (std::size_t row = 0; row < response.size(); ++row) {
    if (training[row] > 0) sums[bins.of_row[row]].add(rank(row), response[row]);
  }
  const double price = 1.5 * std::log(real(response.size()));
  const std::vector<Sums> pieces = straight_pieces(sums, price);
  double usual_slope = 0;
  double piece_count = 0;
  for (std::size_t bin = 0; bin < pieces.size(); ++bin) {
    usual_slope +=
        pieces[bin].slope() * pieces[bin].scatter() * sums[bin].count / pieces[bin].count;
    piece_count += sums[bin].count / pieces[bin].count;
  }

  Line fitted(response.size());
  Line reordered(response.size());
  for (std::size_t row = 0; row < fitted.size(); ++row) {
    const Sums& piece = pieces[bins.of_row[row]];
    const bool clear = square(piece.slope()) * piece.scatter() > 4;
    fitted[row] = piece.at(rank(row));
    reordered[row] = piece.y / piece.count +
                     std::copysign(1e-6 * rank(row), clear ? piece.slope() : usual_slope);
  }
  const auto explained = [&](const Line& line) {
    return sums_of(line, response, training).explained();
  };
  fitted = normal_scores(levels_of(fitted));
  reordered = normal_scores(levels_of(reordered));
  return explained(reordered) > explained(fitted) - 3 * piece_count ? reordered : fitted;
}

}  // namespace

std::vector<Line> category_profiles(const Variable& column, const Columns& partners,
                                    std::span<const double> training) {
  const Levels& levels = column.levels;
  std::vector<Line> lines = responses(binned(levels, 4096), partners, training, {256, 12});
  for (Line& line : lines) {
    const std::vector<Sums> sums = sums_by_level(levels, line, training);
    // A training row is left out of its own level's mean, so that it looks like a held-out row.
    for (std::size_t row = 0; row < line.size(); ++row) {
      const Sums& level = sums[levels.of_row[row]];
      line[row] = (level.y - training[row] * line[row]) / (level.count - training[row] + 1);
    }
    line = standardised(line);
  }
  return lines;
}

std::vector<Line> number_profiles(const Variable& column, const Columns& partners,
                                  std::span<const double> training) {
  const Levels bins = binned(column.levels, 48);
  const std::vector<Line> found = responses(bins, partners, training, {64, 1});
  if (found.empty()) return {};
  const Line& response = found.front();
  Line squares = column.scores;
  for (double& score : squares) score = square(score);
  const double plain = std::max(sums_of(column.scores, response, training).explained(),
                                sums_of(squares, response, training).explained());
  double stepwise = 0;
  for (const Sums& bin : sums_by_level(bins, response, training)) {
    stepwise += square(bin.y) / std::max(bin.count, 1.0) - 2;
  }
  if (stepwise < 1.2 * plain) return {};
  return {straightened(column, response, training)};
}

}  // namespace leaklab::information
