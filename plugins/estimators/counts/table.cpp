#include "table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <unordered_map>

#include "information/numerics.hpp"
#include "odds_prior.hpp"

namespace leaklab::information {
namespace {

struct TableCell {
  std::size_t count = 0;
  std::size_t a_total = 0;
  std::size_t b_total = 0;
};

// The occupied cells.
struct Table {
  Table(const Levels& a, const Levels& b) : rows(real(a.rows())) {
    std::unordered_map<std::size_t, std::size_t> places;
    for (std::size_t row = 0; row < a.rows(); ++row) {
      const auto [place, fresh] =
          places.try_emplace(a.of_row[row] * b.size() + b.of_row[row], cells.size());
      if (fresh) cells.push_back({0, a.counts[a.of_row[row]], b.counts[b.of_row[row]]});
      ++cells[place->second].count;
    }
  }

  [[nodiscard]] double log_ratio(const TableCell& cell) const {
    return std::log(real(cell.count) * rows / (real(cell.a_total) * real(cell.b_total)));
  }

  [[nodiscard]] double plug_in() const {
    double nats = 0;
    for (const TableCell& cell : cells) nats += real(cell.count) / rows * log_ratio(cell);
    return nats;
  }

  double rows;
  std::vector<TableCell> cells;
};

// From this count on, a cell's own Miller-Madow term is accurate.
constexpr std::size_t kAmpleCount = 24;

// Large totals are rounded to a few digits, so that there are few kinds of cell. Counts are not,
// but few cells can have large ones.
std::size_t rounded(std::size_t total) {
  std::size_t unit = 1;
  while (total / unit >= 2 * kAmpleCount) unit *= 2;
  return total / unit * unit + unit / 2;
}

using CellKind = std::array<std::size_t, 3>;  // its A total, B total and count

// How many cells, the empty ones included, are of each kind.
using CellKinds = std::map<CellKind, double>;

CellKinds kinds_of_cells(const Table& table, const Levels& a, const Levels& b) {
  std::map<std::size_t, double> a_totals;
  std::map<std::size_t, double> b_totals;
  for (const std::size_t total : a.counts) ++a_totals[rounded(total)];
  for (const std::size_t total : b.counts) ++b_totals[rounded(total)];
  CellKinds kinds;
  for (const auto& [a_total, a_levels] : a_totals) {
    for (const auto& [b_total, b_levels] : b_totals) {
      kinds[{a_total, b_total, 0}] = a_levels * b_levels;
    }
  }
  for (const TableCell& cell : table.cells) {
    --kinds[{rounded(cell.a_total), rounded(cell.b_total), 0}];
    ++kinds[{rounded(cell.a_total), rounded(cell.b_total), cell.count}];
  }
  std::erase_if(kinds, [](const auto& kind) { return kind.second == 0; });
  return kinds;
}

// A cell's count is binomial, given its A total and its odds ratio against B's share.
CellEvidence evidence_of(const CellKind& kind, double cells, double rows) {
  const auto [a_total, b_total, count] = kind;
  const double share = std::min(real(b_total), rows - 1) / rows;
  CellEvidence evidence{cells};
  for (std::size_t point = 0; point < kGridSize; ++point) {
    const double odds = std::exp(log_odds_ratio(point)) * share / (1 - share);
    evidence.likelihood[point] =
        real(std::min(count, a_total)) * std::log(odds) - real(a_total) * std::log1p(odds);
  }
  const double best = std::ranges::max(evidence.likelihood);
  for (double& value : evidence.likelihood) value = std::exp(std::max(value - best, -200.0));
  return evidence;
}

// The terms beyond p ln(p / q) sum to zero over a row of the table, and take out most of the noise.
double divergence_term(double p, double q) { return p * std::log(p / q) - p + q; }

double small_cells_information(const CellKinds& kinds, double rows) {
  std::vector<CellEvidence> table;
  for (const auto& [kind, cells] : kinds) table.push_back(evidence_of(kind, cells, rows));
  const OnGrid prior = fitted_prior(table);
  double nats = 0;
  for (const auto& [kind, cells] : kinds) {
    const auto [a_total, b_total, count] = kind;
    if (count >= kAmpleCount) continue;
    const double share = std::min(real(b_total), rows - 1) / rows;
    const OnGrid beliefs = posterior(prior, evidence_of(kind, cells, rows));
    for (std::size_t point = 0; point < kGridSize; ++point) {
      const double odds = std::exp(log_odds_ratio(point)) * share / (1 - share);
      nats +=
          cells * beliefs[point] * real(a_total) / rows * divergence_term(odds / (1 + odds), share);
    }
  }
  return nats;
}

// `a` is the side with more levels.
double empirical_bayes(const Levels& a, const Levels& b) {
  const Table table(a, b);
  double nats = small_cells_information(kinds_of_cells(table, a, b), table.rows);
  for (const TableCell& cell : table.cells) {
    if (cell.count < kAmpleCount) continue;
    const double count = real(cell.count);
    const double expected = real(cell.a_total) * real(cell.b_total) / table.rows;
    const double bias = (1 - count / real(cell.a_total)) / 2;
    nats += (divergence_term(count, expected) - bias) / table.rows;
  }
  return nats;
}

std::vector<double> shuffled_plug_ins(const Levels& a, Levels b, Random& random) {
  std::vector<double> values(a.rows() > 100'000 ? 8 : 24);
  for (double& value : values) {
    random.shuffle(b.of_row);
    value = Table(a, b).plug_in();
  }
  return values;
}

TableEstimate dense_estimate(const Levels& a, const Levels& b) {
  const Table table(a, b);
  const double freedom = real(table.cells.size()) - real(a.size()) - real(b.size()) + 1;
  return {table.plug_in() - freedom / (2 * table.rows),
          null_spread(std::max(freedom, 1.0), a.rows())};
}

TableEstimate sparse_estimate(const Levels& a, const Levels& b, Random& random) {
  Levels many = pool_singletons(a);
  Levels few = pool_singletons(b);
  if (many.size() < few.size()) std::swap(many, few);
  const std::vector<double> shuffled = shuffled_plug_ins(many, few, random);
  const double noise = error_of_mean(shuffled) * std::sqrt(real(shuffled.size() + 1));
  // The excess over shuffled tables is unbiased at independence, and too low elsewhere.
  const double excess = Table(many, few).plug_in() - mean(shuffled);
  if (few.size() < 2 || excess <= 4 * noise + 1e-9) return {excess, noise, false};
  const double value = std::max(excess, empirical_bayes(many, few));
  // The larger the correction, the more the value leans on the fitted prior.
  return {value, std::hypot(noise, (value - excess) / 10)};
}

// A level that is far commoner than most keeps its own class. The others share the class -1.
Line classes_of(const Levels& levels) {
  std::vector<std::size_t> counts = levels.counts;
  const auto middle = counts.begin() + std::ssize(counts) / 2;
  std::ranges::nth_element(counts, middle);
  const std::size_t least = std::max(10 * *middle, levels.rows() / 25);
  return levels.by_row(
      [&](std::size_t level) { return levels.counts[level] >= least ? real(level) : -1; });
}

}  // namespace

Levels pool_singletons(const Levels& levels) {
  const auto key = [&](std::size_t level) { return levels.counts[level] > 1 ? real(level) : -1; };
  return levels_of(levels.by_row(key));
}

// The few full cells of common levels would set the prior for the many thin ones. So those levels
// are split off, as classes A' and B', by the chain rule:
//
//   I(A;B) = I(A';B') + I(A;B' | A') + I(A';B | B') + I(A;B | A',B')
TableEstimate table_estimate(const Levels& a, const Levels& b, Random& random) {
  if (a.size() < 2 || b.size() < 2) return {0, 0, false};
  if (is_well_filled(a, b)) return dense_estimate(a, b);
  const Line of_a = classes_of(a);
  const Line of_b = classes_of(b);
  if (std::ranges::max(of_a) < 0 && std::ranges::max(of_b) < 0)
    return sparse_estimate(a, b, random);
  TableEstimate sum{0, 0, false};
  for (const bool within_a : {false, true}) {
    for (const bool within_b : {false, true}) {
      Line first;
      Line second;
      for (std::size_t row = 0; row < a.rows(); ++row) {
        if ((within_a && of_a[row] >= 0) || (within_b && of_b[row] >= 0)) continue;
        first.push_back(within_a ? a.of_row[row] : of_a[row]);
        second.push_back(within_b ? b.of_row[row] : of_b[row]);
      }
      if (first.empty()) continue;
      const Levels left = levels_of(first);
      const Levels right = levels_of(second);
      if (left.size() < 2 || right.size() < 2) continue;
      const TableEstimate part = is_well_filled(left, right) ? dense_estimate(left, right)
                                                             : sparse_estimate(left, right, random);
      const double share = real(first.size()) / real(a.rows());
      sum = {sum.value + share * part.value, std::hypot(sum.noise, share * part.noise),
             sum.dependent || part.dependent};
    }
  }
  return sum;
}

}  // namespace leaklab::information
