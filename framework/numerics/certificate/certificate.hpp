// From what a fixed channel leaks under the law of n independent rows, to bounds on what it leaks
// in their population. They hold for any law and any n; docs/certificate.md derives them.
#pragma once

#include <span>

namespace leaklab::certificate {

// The leakage near which a bound is made tightest, where no budget says.
inline constexpr double usual_budget = 0.02;

// The part of the risk that goes to the Monte Carlo error of the rows' own figures, if they have
// any.
inline constexpr double sampling_share = 0.2;

// All but `counts` must be settled before the rows are looked at.
struct Terms {
  std::span<const double> counts;  // of the rows in each class that occurs
  double classes = 2;              // that the population has, at most
  double risk = 0.05;              // that either bound is wrong
  double budget = usual_budget;
};

class Bounds {
 public:
  explicit Bounds(const Terms& terms);

  // On I(S;Y), in nats.
  double leakage(double own) const;

  // The most own leakage whose bound is within `limit`; negative if there is none.
  double own_within(double limit) const;

  // On the total variation between the releases of any one class and those of the rest. `own` has
  // that of the rows for each class of `counts`.
  double gap(std::span<const double> own) const;

 private:
  double kappa(double most_odds) const;

  Terms terms_;
  double rows_ = 0;
  double lambda_ = 0;
  double prior_error_ =
      0;               // t: allows for the divergence of the classes' shares from the true ones
  double rarest_ = 0;  // a lower bound on the least true share
};

// How much more often than by always naming the commonest class any attacker can be right.
double guessing_gain(double leakage, double gap, double classes);

}  // namespace leaklab::certificate
