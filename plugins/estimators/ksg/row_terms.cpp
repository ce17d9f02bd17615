#include "row_terms.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace leaklab::ksg {
namespace {

using neighbours::Count;

// E log X − log E X for a gamma variable X with this mean and variance.
double jensen_gap(double mean, double variance) {
  if (variance <= 0) return 0;
  const double shape = mean * mean / variance;
  return special::digamma(shape) - std::log(shape);
}

// When ties are broken at random, the k-th neighbour is number `rank` of the `size` rows in the
// joint shell, and the share of the shell before it has the law Beta(rank, size + 1 − rank).
struct Cut {
  double rank;
  double size;

  [[nodiscard]] double mean() const { return rank / (size + 1); }
  [[nodiscard]] double variance() const { return mean() * (1 - mean()) / (size + 2); }
};

// E ψ(1 + the rows of a margin before the cut). Those of its shell that are not in the joint shell
// come before the cut in a beta-binomial number.
double mean_digamma(Count margin, Cut cut) {
  if (margin.shell == 0) return special::digamma(margin.inside + 1.0);
  const double others = std::max(margin.shell - cut.size, 0.0);
  const double mean =
      margin.inside + std::min<double>(cut.rank, margin.shell) + others * cut.mean();
  const double variance = others * (cut.size + 1 + others) * cut.variance();
  // ψ(x) is close to log(x − ½).
  return special::digamma(mean) + jensen_gap(mean - 0.5, variance);
}

// E log of the rows that independence would put before the cut, when A and B each have a shell of
// their own, as rare categories and lattices of equal steps do.
double mean_log_expected(const Counts& counts, Cut cut) {
  const double given = std::max(counts.given.inside, 1U);
  const double inside = static_cast<double>(counts.a.inside) * counts.b.inside / given;
  const double shell = static_cast<double>(counts.a.total()) * counts.b.total() / given - inside;
  const double mean = inside + shell * cut.mean();
  return std::log(mean) + jensen_gap(mean, shell * shell * cut.variance());
}

}  // namespace

RowTerms::RowTerms(std::size_t rows, std::size_t k)
    : k_(k),
      rows_(rows),
      digamma_of_rows_(special::digamma(static_cast<double>(rows))),
      table_(std::min(rows, 1000 + rows / 10), -std::numbers::egamma) {
  for (std::size_t count = 2; count < table_.size(); ++count) {
    table_[count] = table_[count - 1] + 1 / static_cast<double>(count - 1);
  }
}

double RowTerms::in_rectangle(Count a, Count b) const {
  return digamma(k_) - 1 / static_cast<double>(k_) + digamma_of_rows_ -
         (digamma(a.total()) + digamma(b.total()));
}

double RowTerms::tied(const Counts& counts, double radius) const {
  if (radius == 0) {
    return digamma(counts.joint.shell + 1) + digamma(counts.given.shell + 1) -
           (digamma(counts.a.shell + 1) + digamma(counts.b.shell + 1));
  }
  const Cut cut{static_cast<double>(k_ - counts.joint.inside),
                static_cast<double>(counts.joint.shell)};
  if (counts.a.shell > 0 && counts.b.shell > 0 && counts.given.shell == 0) {
    return digamma(k_) - mean_log_expected(counts, cut);
  }
  return digamma(k_) + mean_digamma(counts.given, cut) -
         (mean_digamma(counts.a, cut) + mean_digamma(counts.b, cut));
}

}  // namespace leaklab::ksg
