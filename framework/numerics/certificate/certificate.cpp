#include "certificate/certificate.hpp"

#include <algorithm>
#include <boost/math/special_functions/beta.hpp>
#include <cmath>
#include <numeric>

namespace leaklab::certificate {
namespace {

// Of the risk. The bound on leakage hardly depends on the rarest share, which so needs little.
constexpr double leakage_share = 0.8;
constexpr double rarest_share = 0.02;
constexpr double gap_share = 1 - leakage_share - rarest_share;

// The last value between the two at which `holds`, which it does at the first and not at the
// second.
template <class Holds>
double last_where(double low, double high, const Holds& holds) {
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  return low;
}

// The x above `freedom` at which e^-x (e x / freedom)^freedom falls to e^-doubt (Agrawal 2020).
double divergence_quantile(double freedom, double doubt) {
  return last_where(freedom, 2 * (freedom + doubt) + freedom, [&](double x) {
    return x - freedom - (freedom * std::log(x / freedom)) < doubt;
  });
}

}  // namespace

Bounds::Bounds(const Terms& terms)
    : terms_(terms), rows_(std::accumulate(terms.counts.begin(), terms.counts.end(), 0.0)) {
  const auto seen = static_cast<double>(terms.counts.size());
  terms_.classes = std::max({terms.classes, seen, 2.0});
  const double doubt = -std::log(leakage_share * terms.risk);
  lambda_ = std::min(0.5, std::sqrt(doubt / (1.3 * rows_ * terms.budget)));
  prior_error_ = divergence_quantile(terms_.classes - 1, doubt) / rows_;
  // Only the bound of the class that is truly rarest has to hold, so the classes share no risk.
  if (seen == terms_.classes) {
    const double least = std::ranges::min(terms.counts);
    rarest_ = boost::math::ibeta_inv(least, rows_ - least + 1, rarest_share * terms.risk);
  }
}

double Bounds::kappa(double most_odds) const {
  const double log_odds = std::log(most_odds);
  return (-std::expm1(-lambda_ * log_odds) - (lambda_ * (1 - (1 / most_odds)))) /
         (log_odds - 1 + (1 / most_odds));
}

double Bounds::leakage(double own) const {
  const double doubt = -std::log(leakage_share * terms_.risk);
  const double shortfall = -std::expm1((-lambda_ * (own + prior_error_)) - (doubt / rows_));
  double least = std::log(terms_.classes);
  if (rarest_ > 0) least = std::min(least, shortfall / kappa(std::max(1 / rarest_, 2.0)));
  // A class with a share under 1/R adds at most ln(R) / R. That holds for all R > e at once.
  for (int power = 2; power < 48; ++power) {
    const double odds = std::ldexp(1.0, power);
    least =
        std::min(least, (shortfall / kappa(odds)) + ((terms_.classes - 1) * std::log(odds) / odds));
  }
  return least;
}

double Bounds::own_within(double limit) const {
  if (leakage(0) > limit) return -1;
  return last_where(0, limit, [&](double own) { return leakage(own) <= limit; });
}

double Bounds::gap(std::span<const double> own) const {
  if (static_cast<double>(own.size()) < terms_.classes) return 1;
  const double doubt = -std::log(gap_share * terms_.risk);
  double most = 0;  // again only one class's bound has to hold: that with the largest true gap
  for (std::size_t i = 0; i < own.size(); ++i) {
    const double count = terms_.counts[i];
    most = std::max(most, own[i] + std::sqrt(doubt * ((1 / count) + (1 / (rows_ - count))) / 2));
  }
  return std::min(most, 1.0);
}

// It is at most the total variation between p(s, y) and p(s) p(y), which Pinsker's inequality
// bounds, and which is the sum over classes of p(s) (1 - p(s)) times the class's gap.
double guessing_gain(double leakage, double gap, double classes) {
  return std::min(std::sqrt(leakage / 2), gap * (1 - (1 / classes)));
}

}  // namespace leaklab::certificate
