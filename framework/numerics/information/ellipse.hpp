// The density ratio of a Gaussian or Student law, and the check that every fitted ratio must pass.
#pragma once

#include "information/bounds.hpp"
#include "information/finding.hpp"
#include "linear/canonical.hpp"

namespace leaklab::information {

// The log density of a spherical law as a function of squared radius, up to a power of 2π.
struct Radial {
  Radial(double degrees, std::size_t dimensions);

  double operator()(double radius) const {
    return freedom > 0 ? constant - power * std::log1p(radius / freedom) : -radius / 2;
  }

  double freedom;  // 0 stands for the Gaussian law
  double power;
  double constant = 0;
};

// A fitted law, with some rows in its canonical coordinates.
struct Ellipse {
  Ellipse() = default;
  // `lines` are centred: A's, and then B's. `scatter` is the law's, of all of them.
  Ellipse(const Matrix& lines, std::size_t a_size, const Matrix& scatter, double degrees = 0);

  [[nodiscard]] std::size_t rows() const { return radius.size(); }
  [[nodiscard]] std::size_t dimensions() const { return a.rows() + b.rows(); }
  [[nodiscard]] double gaussian_information() const;
  [[nodiscard]] Terms log_ratios() const;

  // On `count` rows from `first`, with the correlations scaled down to give at most `most_nats`.
  [[nodiscard]] Critic critic(std::size_t first, std::size_t count, double most_nats) const;

  double freedom = 0;
  linear::Axes axes;
  Matrix a;
  Matrix b;
  Line radius_a;
  Line radius_b;
  Line radius;
};

using CriticMaker =
    std::function<std::vector<Critic>(std::size_t first, std::size_t count, double most_nats)>;

struct Checked {
  Terms terms;
  bool accepted = false;  // otherwise the terms are a lower bound's
  bool at_ceiling = false;

  // Warns where the rows could not check, or could not show, so much.
  void qualify(Finding& finding) const;
};

// The mean fitted log ratio has no ceiling, but can be far too high if the model's margins are
// wrong. A true ratio averages to 1 over false pairs, so any excess there is taken off; if it is
// large, the ratio serves only as a critic. False pairs are too rare to test a strong dependence,
// so the same is asked of a weakened copy of the model. With `doubted`, the bounds are always
// tried.
Checked checked(Terms log_ratios, const CriticMaker& critics, bool doubted = false);
Checked checked(const Ellipse& ellipse, bool doubted = false);

}  // namespace leaklab::information
