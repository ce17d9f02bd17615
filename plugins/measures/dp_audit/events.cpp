#include "events.hpp"

#include <boost/math/special_functions/beta.hpp>

namespace leaklab::dp_audit {
namespace {

// A place between two values, with the number of each side's values below it.
struct Cut {
  std::array<double, 2> below{};
  double previous = -HUGE_VAL;
  double next = -HUGE_VAL;
};

// Even cuts in the middle, and ever finer ones in the tails, where ratios are most extreme.
std::vector<Cut> cuts_of(const Statistic& statistic, const Sides& rows) {
  std::array<std::vector<double>, 2> values;
  for (const std::size_t side : {0, 1}) {
    for (const std::size_t row : rows[side]) values[side].push_back(statistic.of(row));
    std::erase_if(values[side], [](double value) { return std::isnan(value); });
    std::sort(values[side].begin(), values[side].end());
  }
  const std::size_t total = values[0].size() + values[1].size();
  std::array<std::size_t, 2> passed{};
  const auto smallest_left = [&] {
    const auto head = [&](int side) {
      return passed[side] < values[side].size() ? values[side][passed[side]] : HUGE_VAL;
    };
    return std::min(head(0), head(1));
  };
  std::vector<Cut> cuts(1);
  for (std::size_t rank = 0, last_cut = 0; rank < total;) {
    const double value = smallest_left();
    for (const std::size_t side : {0, 1}) {
      while (passed[side] < values[side].size() && values[side][passed[side]] == value) {
        ++passed[side];
      }
    }
    rank = passed[0] + passed[1];
    const std::size_t gap = std::min({last_cut / 4, (total - rank) / 4, total / 100});
    if (rank - last_cut < gap) continue;
    cuts.push_back({{static_cast<double>(passed[0]), static_cast<double>(passed[1])},
                    rank == total ? HUGE_VAL : value,
                    smallest_left()});
    last_cut = rank;
  }
  return cuts;
}

// Wilson's limit at z standard errors: quick, and only ever used to choose.
double wilson(double hits, double trials, double z) {
  const double spread = std::sqrt((hits * (trials - hits) / trials) + (z * z / 4));
  return (hits + (z * z / 2) + (z * spread)) / (trials + (z * z));
}

}  // namespace

Event best_event(const Statistic& statistic, const Sides& rows, double delta) {
  const std::vector<Cut> cuts = cuts_of(statistic, rows);
  const std::array trials{static_cast<double>(rows[0].size()), static_cast<double>(rows[1].size())};
  Event best;
  const auto consider = [&](const Cut& from, const Cut& to, bool outside) {
    // Some events look good by luck, the more so among the far more numerous ones with two ends.
    const double caution = &from == &cuts.front() || &to == &cuts.back() ? 3.5 : 5;
    const bool certain = &from == &cuts.front() && &to == &cuts.back();
    const auto limit = [&](std::size_t side, double z) {
      const double inside = certain ? trials[side] : to.below[side] - from.below[side];
      return wilson(outside ? trials[side] - inside : inside, trials[side], z);
    };
    for (const std::size_t side : {0, 1}) {
      const double promise = (limit(side, -caution) - delta) / limit(1 - side, caution);
      if (promise > best.promise) best = {from.next, to.previous, outside, side, promise};
    }
  };
  for (std::size_t from = 0; from < cuts.size(); ++from) {
    for (std::size_t to = from + 1; to < cuts.size(); ++to) {
      consider(cuts[from], cuts[to], false);
      if (from > 0 && to + 1 < cuts.size()) consider(cuts[from], cuts[to], true);
    }
  }
  return best;
}

double lower_limit(double hits, double trials, double risk) {
  if (hits == 0) return 0;
  using Policy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  // Bisection stays on the safe side, and spares compiling Boost's inverse.
  double low = 0;
  double high = hits / trials;
  for (int step = 0; step < 52; ++step) {
    const double middle = (low + high) / 2;
    const double as_many = boost::math::ibeta(hits, trials - hits + 1, middle, Policy());
    (as_many <= risk ? low : high) = middle;
  }
  return low;
}

double upper_limit(double hits, double trials, double risk) {
  return 1 - lower_limit(trials - hits, trials, risk);
}

}  // namespace leaklab::dp_audit
