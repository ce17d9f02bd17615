#include "information/links.hpp"

#include <algorithm>
#include <cmath>
#include <leaklab/parallel.hpp>

#include "information/numerics.hpp"

namespace leaklab::information {
namespace {

// The chance that any link is found among independent columns.
constexpr double kFalseAlarms = 0.01;

struct Binned {
  Levels bins;
  std::vector<double> trend;  // a standardised score for each bin
  std::vector<double> bend;   // the same for the distance from the middle
};

std::vector<double> standardised_over(const Levels& bins, std::vector<double> scores) {
  double sum = 0;
  double squares = 0;
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    sum += real(bins.counts[bin]) * scores[bin] / real(bins.rows());
    squares += real(bins.counts[bin]) * square(scores[bin]) / real(bins.rows());
  }
  const double spread = std::sqrt(std::max(squares - square(sum), 1e-9));
  for (double& score : scores) score = (score - sum) / spread;
  return scores;
}

Binned bin(const Variable& column) {
  Levels bins = coarse_bins(column);
  std::vector<double> trend = mid_ranks(bins);
  std::vector<double> bend;
  for (double& score : trend) {
    score = normal_quantile(score);
    bend.push_back(square(score));
  }
  trend = standardised_over(bins, trend);
  bend = standardised_over(bins, bend);
  return {std::move(bins), std::move(trend), std::move(bend)};
}

// The largest of three normal deviates: Pearson's chi-squared (by Wilson and Hilferty's cube root),
// and the two directions in which weak dependence usually lies.
double deviate(const Binned& first, const Binned& second) {
  const std::size_t width = second.bins.size();
  const double rows = real(first.bins.rows());
  std::vector<std::uint32_t> table(first.bins.size() * width);
  for (std::size_t row = 0; row < first.bins.rows(); ++row) {
    ++table[first.bins.of_row[row] * width + second.bins.of_row[row]];
  }
  double pearson = 0;
  double trend = 0;
  double bend = 0;
  for (std::size_t cell = 0; cell < table.size(); ++cell) {
    const std::size_t i = cell / width;
    const std::size_t j = cell % width;
    const double expected = real(first.bins.counts[i]) * real(second.bins.counts[j]) / rows;
    pearson += square(table[cell] - expected) / std::max(expected, 1.0);
    trend += table[cell] * first.trend[i] * second.trend[j];
    bend += table[cell] * first.bend[i] * second.bend[j];
  }
  const double freedom = std::max(real((first.bins.size() - 1) * (width - 1)), 1.0);
  const double variance = 2 / (9 * freedom);
  return std::max({(std::cbrt(pearson / freedom) - 1 + variance) / std::sqrt(variance),
                   std::abs(trend) / std::sqrt(rows), std::abs(bend) / std::sqrt(rows)});
}

}  // namespace

Levels coarse_bins(const Variable& column) {
  const auto affordable = static_cast<std::size_t>(std::sqrt(real(column.rows()) / 8));
  return binned(column.levels,
                std::clamp<std::size_t>(affordable, 3, column.categorical ? 32 : 16));
}

Links::Links(const Problem& problem, std::size_t threads)
    : problem_(problem), strengths_(problem.columns() * problem.columns()) {
  const std::size_t count = problem.columns();
  std::vector<Binned> columns;
  for (const Variable* column : problem.both()) {
    places_[column] = columns.size();
    columns.push_back(bin(*column));
  }
  const double tails = 5 * real(count * (count - 1)) / 2;
  const double threshold = -normal_quantile(kFalseAlarms / tails);
  parallel_for(count, threads, [&](std::size_t i) {
    for (std::size_t j = 0; j < i; ++j) {
      strengths_[i * count + j] = strengths_[j * count + i] =
          deviate(columns[i], columns[j]) - threshold;
    }
  });
}

double Links::strength(const Variable* first, const Variable* second) const {
  return strengths_[places_.at(first) * places_.size() + places_.at(second)];
}

Columns Links::partners(const Variable* column, const Columns& others) const {
  Columns linked = others;
  std::erase_if(linked, [&](const Variable* other) { return strength(column, other) <= 0; });
  std::stable_sort(linked.begin(), linked.end(), [&](const Variable* left, const Variable* right) {
    return strength(column, left) > strength(column, right);
  });
  return linked;
}

std::vector<Problem> Links::groups() const {
  const Columns all = problem_.both();
  std::vector<bool> placed(all.size());
  std::vector<Problem> found;
  for (std::size_t seed = 0; seed < problem_.a.size(); ++seed) {
    if (placed[seed]) continue;
    placed[seed] = true;
    std::vector<std::size_t> members{seed};
    for (std::size_t next = 0; next < members.size(); ++next) {
      for (std::size_t other = 0; other < all.size(); ++other) {
        if (placed[other] || strengths_[members[next] * all.size() + other] <= 0) continue;
        placed[other] = true;
        members.push_back(other);
      }
    }
    std::sort(members.begin(), members.end());
    Problem group{{}, {}, problem_.folds};
    for (const std::size_t member : members) {
      (member < problem_.a.size() ? group.a : group.b).push_back(all[member]);
    }
    if (!group.b.empty()) found.push_back(std::move(group));
  }
  return found;
}

Problem Links::core(const Problem& group) const {
  Problem kept = group;
  std::erase_if(kept.a, [&](const Variable* column) { return partners(column, group.b).empty(); });
  std::erase_if(kept.b, [&](const Variable* column) { return partners(column, group.a).empty(); });
  return kept;
}

}  // namespace leaklab::information
