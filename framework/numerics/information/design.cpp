#include "information/design.hpp"

#include <algorithm>
#include <numeric>

#include "information/factors.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kLeastFactored = 12;
constexpr std::size_t kLeastLevels = 8;
constexpr std::size_t kMostPaired = 400;
constexpr std::size_t kMostPairs = 8;
constexpr std::size_t kMostUnscreenedBends = 100;
constexpr std::size_t kMostScreened = 256;
constexpr std::size_t kMostNarrowFactors = 10;

enum FeatureKind : std::size_t { kColumn, kFactor, kCurve };

// The largest of so many standard normals is seldom above this.
double luck_among(std::size_t tests) { return -normal_quantile(0.1 / real(tests + 1)); }

// Each line's χ² against the targets, as a normal deviate (Wilson and Hilferty 1931).
Line deviates_of(const Matrix& lines, const Matrix& known, double rows) {
  const double targets = real(known.rows());
  const double variance = 2 / (9 * targets);
  const double luck = luck_among(lines.rows());
  Line deviates = squared_lengths(row_products(known, lines));
  for (double& deviate : deviates) {
    deviate = (std::cbrt(deviate / rows / targets) - 1 + variance) / std::sqrt(variance) - luck;
  }
  return deviates;
}

Rows strongest_first(const Line& deviates, std::size_t first, std::size_t last) {
  Rows order(last - first);
  std::iota(order.begin(), order.end(), first);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t j) { return deviates[j]; });
  return order;
}

// A product can tell much while neither of its lines tells anything.
std::vector<std::pair<std::size_t, std::size_t>> telling_pairs(const Matrix& lines,
                                                               const Matrix& known, double rows) {
  const std::size_t size = lines.rows();
  const std::size_t targets = std::min<std::size_t>(known.rows(), 3);
  const Matrix overlaps = gram(lines);
  Matrix squares(size, size);
  for (std::size_t k = 0; k < targets; ++k) {
    Matrix weighted = lines;
    for (std::size_t j = 0; j < size; ++j) {
      std::ranges::transform(lines[j], known[k], weighted[j].begin(), std::multiplies<>());
    }
    std::ranges::transform(squares.values(), row_products(weighted, lines).values(),
                           squares.values().begin(),
                           [](double sum, double more) { return std::max(sum, square(more)); });
  }
  const double luck = square(luck_among(targets * size * size));
  std::vector<std::pair<double, std::pair<std::size_t, std::size_t>>> found;
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const double strength =
          squares[i][j] / rows / (1 + square(overlaps[i][j] / real(lines.columns())));
      if (strength > luck) found.push_back({strength, {i, j}});
    }
  }
  std::ranges::sort(found, std::greater{});
  std::vector<std::pair<std::size_t, std::size_t>> pairs(std::min(found.size(), kMostPairs));
  for (std::size_t i = 0; i < pairs.size(); ++i) pairs[i] = found[i].second;
  return pairs;
}

}  // namespace

Design::Design(const Columns& side, Form form, Random& random) {
  const auto categories = std::ranges::count(side, true, &Variable::categorical);
  const std::size_t most_levels = std::max<std::size_t>(kMostIndicators, 1024 / (categories + 1));
  lines_ = lines_of(side, form, most_levels);
  Columns owners = owners_of(side, most_levels);
  // The commonest level is what all the others leave, but a sparse model cannot say so.
  for (const Variable* column : side) {
    const Levels& levels = column->levels;
    if (!column->categorical || levels.size() < kLeastLevels || levels.size() > most_levels)
      continue;
    lines_.append(standardised(indicator(levels, common_levels(levels, 1, 1).front())));
    owners.push_back(column);
  }
  own_ = lines_.rows();
  if (side.size() >= kLeastFactored && own_ > 0) {
    const Factors factors = factors_of(lines_, random);
    lines_.append(factors.scores);
    lines_.append(log_radii(unexplained(factors.weighted, factors.scores)));
  }
  bends_ = Matrix(lines_.rows(), lines_.columns());
  for (std::size_t j = 0; j < lines_.rows(); ++j) {
    if (j >= own_ || !owners[j]->categorical)
      std::ranges::copy(bend_of(lines_[j]), bends_[j].begin());
  }
}

Design::Ranking Design::ranking(const Matrix& targets, const Rows& training) const {
  Matrix known(targets.rows(), targets.columns());
  for (std::size_t k = 0; k < known.rows(); ++k) {
    const Line values = standardised(at(targets[k], training));
    for (std::size_t i = 0; i < training.size(); ++i) known[k][training[i]] = values[i];
  }
  const double rows = real(training.size());
  Ranking found{deviates_of(lines_, known, rows), deviates_of(bends_, known, rows), {}};
  const std::size_t first = width() <= kMostPaired ? 0 : own_;
  found.pairs =
      telling_pairs(lines_.block(first, 0, width() - first, known.columns()), known, rows);
  for (auto& [one, other] : found.pairs) {
    one += first;
    other += first;
  }
  return found;
}

predictors::Features Design::wide(const Ranking& ranking) const {
  predictors::Features features;
  const auto add_telling = [&](const Matrix& lines, const Line& deviates, FeatureKind kind) {
    const Rows order = strongest_first(deviates, 0, own_);
    for (std::size_t i = 0; i < std::min(own_, kMostScreened) && deviates[order[i]] > 0; ++i) {
      features.add(lines[order[i]], kind);
    }
  };
  if (own_ > kMostLines) add_telling(lines_, ranking.straight, kColumn);
  if (own_ > kMostUnscreenedBends) add_telling(bends_, ranking.bent, kCurve);
  for (std::size_t j = 0; j < width(); ++j) {
    if (j >= own_ || own_ <= kMostLines) features.add(lines_[j], j < own_ ? kColumn : kFactor);
    if ((j >= own_ || own_ <= kMostUnscreenedBends) && !columns::is_constant(bends_[j])) {
      features.add(bends_[j], kCurve);
    }
  }
  for (const auto& [one, other] : ranking.pairs) {
    Line both(lines_.columns());
    std::ranges::transform(lines_[one], lines_[other], both.begin(), std::multiplies<>());
    features.add(standardised(both), kCurve);
  }
  return features;
}

Matrix Design::narrow(const Ranking& ranking, std::size_t most) const {
  if (own_ <= most) return lines_.block(0, 0, own_, lines_.columns());
  Line strengths(width());
  std::ranges::transform(ranking.straight, ranking.bent, strengths.begin(), std::ranges::max);
  for (const auto& [one, other] : ranking.pairs) strengths[one] = strengths[other] = HUGE_VAL;
  Rows chosen = strongest_first(strengths, 0, own_);
  // Lines that noise could have raised only blur the picture, but the first few may be real.
  while (chosen.size() > most || (chosen.size() > 4 && strengths[chosen.back()] < -1)) {
    chosen.pop_back();
  }
  Rows factors = strongest_first(strengths, own_, width());
  factors.resize(std::min(factors.size(), kMostNarrowFactors));
  chosen.insert(chosen.end(), factors.begin(), factors.end());
  return lines_.rows_at(chosen);
}

double Design::unseen(std::size_t targets) const {
  if (own_ > kMostLines) return HUGE_VAL;
  return 2 * null_spread(real(own_ * targets), lines_.columns());
}

}  // namespace leaklab::information
