#include "class_pulls.hpp"

#include <algorithm>
#include <map>

namespace leaklab::information {
namespace {

// Over values x of unseen rows, and the means m of their classes.
struct Sums {
  double count = 0;
  double xx = 0;
  double xm = 0;
  double mm = 0;

  void add(const Sums& more) {
    count += more.count;
    xx += more.xx;
    xm += more.xm;
    mm += more.mm;
  }
};

using BySize = std::map<double, Sums>;  // by the training rows of the class

BySize sums_of(const ClassFit& fit, std::size_t first, std::size_t last, const Levels& classes,
               const Rows& rows) {
  BySize sums;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t own = classes.of_row[rows[i]];
    if (fit.counts[own] == 0) continue;
    Sums& sum = sums[fit.counts[own]];
    for (std::size_t k = first; k < std::min(last, fit.means.rows()); ++k) {
      const double x = fit.unseen[k][i];
      sum.add({1, x * x, x * fit.means[k][own], square(fit.means[k][own])});
    }
  }
  return sums;
}

struct Pull {
  double rows = HUGE_VAL;
  double variance = 1;
  double doubt = 0;
};

// A mean's noise in all the lines is gathered in the coordinates, `lines_each` to one.
Pull best_pull(const BySize& sums, double lines_each) {
  Sums all;
  for (const auto& [size, sum] : sums) all.add(sum);
  if (all.count == 0) return {};
  Pull best{.variance = all.xx / all.count};
  for (int step = -50; step < 70; ++step) {
    Pull trial{.rows = std::pow(1.2, step), .variance = 0};
    double noise = 0;
    for (const auto& [size, sum] : sums) {
      const double kept = size / (size + trial.rows);
      trial.variance += (sum.xx - 2 * kept * sum.xm + square(kept) * sum.mm) / all.count;
      trial.doubt += kept * (1 - kept) * sum.mm / all.count;
      noise += sum.count / size / all.count;
    }
    trial.doubt = std::clamp(2 * lines_each * noise * trial.variance, 0.0, trial.doubt);
    if (trial.variance < best.variance) best = trial;
  }
  best.variance = std::max(best.variance, 1e-6);
  return best;
}

}  // namespace

std::vector<Pulled> pulled(const std::vector<ClassFit>& fits, std::size_t lines,
                           const Levels& classes, const Folds& folds) {
  std::vector<Pulled> result;
  std::size_t most = 0;
  for (const ClassFit& fit : fits) {
    result.push_back({{fit.means, {}}, {}});
    most = std::max(most, fit.means.rows());
  }
  // Later coordinates are much alike, so ever more of them share a pull.
  for (std::size_t first = 0, last = 1; first < most; first = last, last += 1 + last / 4) {
    std::vector<BySize> by_fold;
    by_fold.reserve(fits.size());
    for (std::size_t fold = 0; fold < fits.size(); ++fold) {
      by_fold.push_back(sums_of(fits[fold], first, last, classes, folds.held_out(fold)));
    }
    for (std::size_t fold = 0; fold < fits.size(); ++fold) {
      BySize others;
      for (std::size_t step = 1; step < fits.size(); ++step) {
        for (const auto& [size, sum] : by_fold[(fold + step) % fits.size()]) others[size].add(sum);
      }
      const Pull pull = best_pull(others, real(lines) / real(most));
      auto& [laws, doubts] = result[fold];
      for (std::size_t k = first; k < std::min(last, laws.centres.rows()); ++k) {
        std::ranges::transform(
            laws.centres[k], fits[fold].counts, laws.centres[k].begin(),
            [&](double centre, double size) { return centre * size / (size + pull.rows); });
        laws.variances.push_back(pull.variance);
        doubts.push_back(pull.doubt);
      }
    }
  }
  return result;
}

}  // namespace leaklab::information
