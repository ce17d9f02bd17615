#include "information/ellipse.hpp"

#include <algorithm>

namespace leaklab::information {
namespace {

constexpr double kWeakened = 2.5;  // nats, at which a block of rows has ample near misses

double information_of(std::span<const double> correlations, double factor = 1) {
  double nats = 0;
  for (const double rho : correlations) {
    nats -= std::log((1 - factor * rho) * (1 + factor * rho)) / 2;
  }
  return nats;
}

Line weakened(Line correlations, double most_nats) {
  if (information_of(correlations) <= most_nats) return correlations;
  double low = 0;
  double high = 1;
  for (int halving = 0; halving < 20; ++halving) {
    const double middle = (low + high) / 2;
    (information_of(correlations, middle) > most_nats ? high : low) = middle;
  }
  for (double& rho : correlations) rho *= low;
  return correlations;
}

// How far the mean over false pairs is above 1, in nats; 0 if chance explains it.
double excess_of(Critics critics, double nats) {
  const double rows = real(critics.front().rows());
  const double excess = log_normaliser(critics, 2 * std::log(rows) - 2);
  return excess < std::min(2 * std::exp(nats) / rows, 0.5) ? 0 : excess;
}

// The first block chooses the bound.
Terms best_bound(std::size_t rows, const CriticMaker& critics) {
  const std::size_t block = std::min(rows, kLargestBlock);
  const std::vector<Critic> trial = critics(0, block, HUGE_VAL);
  Terms terms = info_nce(trial);
  Bound best;
  for (const Bound& bound : bounds_for(mean(terms), block)) {
    if (!bound.clip_quantile) continue;
    Terms own = bound(trial);
    if (mean(own) <= mean(terms)) continue;
    terms = std::move(own);
    best = bound;
  }
  if (block == rows) return terms;
  return by_blocks(rows, kLargestBlock, [&](std::size_t first, std::size_t count) {
    return best(critics(first, count, HUGE_VAL));
  });
}

}  // namespace

Radial::Radial(double degrees, std::size_t dimensions)
    : freedom(degrees), power((degrees + real(dimensions)) / 2) {
  if (freedom > 0) {
    int sign = 0;  // std::lgamma writes a global, so threads may not share it
    constant = lgamma_r(power, &sign) - lgamma_r(freedom / 2, &sign) -
               real(dimensions) / 2 * std::log(freedom / 2);
  }
}

Ellipse::Ellipse(const Matrix& lines, std::size_t a_size, const Matrix& scatter, double degrees)
    : freedom(degrees),
      a(lines.block(0, 0, a_size, lines.columns())),
      b(lines.block(a_size, 0, lines.rows() - a_size, lines.columns())) {
  if (a.rows() > 0 && b.rows() > 0) {
    axes = canonical_axes(scatter, a_size, 0);
    a = product(axes.a, a);
    b = product(axes.b, b);
  }
  radius_a = squared_lengths(a);
  radius_b = squared_lengths(b);
  Matrix rest = b;
  for (std::size_t k = 0; k < axes.correlations.size(); ++k) {
    const double rho = axes.correlations[k];
    const double spread = std::sqrt((1 - rho) * (1 + rho));
    for (std::size_t row = 0; row < rest.columns(); ++row) {
      rest[k][row] = (b[k][row] - rho * a[k][row]) / spread;
    }
  }
  radius = squared_lengths(rest);
  for (std::size_t row = 0; row < rows(); ++row) radius[row] += radius_a[row];
}

double Ellipse::gaussian_information() const { return information_of(axes.correlations); }

Terms Ellipse::log_ratios() const {
  const Radial joint(freedom, dimensions());
  const Radial first(freedom, a.rows());
  const Radial second(freedom, b.rows());
  Terms terms(rows(), gaussian_information());
  for (std::size_t row = 0; row < terms.size(); ++row) {
    terms[row] += joint(radius[row]) - first(radius_a[row]) - second(radius_b[row]);
  }
  return terms;
}

// Each canonical pair adds ρ (x - y)² / (1 - ρ²) + (x² + y²) / (1 + ρ) to the joint radius. Under
// Student's law, what belongs to one side alone is one more coordinate, on which the other is 0.
Critic Ellipse::critic(std::size_t first, std::size_t count, double most_nats) const {
  const Line correlations = weakened(axes.correlations, most_nats);
  const std::size_t pairs = correlations.size();
  const Radial joint(freedom, dimensions());
  const double shared = (information_of(correlations) + joint.constant) / 2;
  const auto embed = [&](const Matrix& points, const Line& radii, std::size_t own_unit) {
    const Radial marginal(freedom, points.rows());
    Embedding embedding{Panel(freedom > 0 ? pairs + 2 : std::max<std::size_t>(pairs, 1), count),
                        std::vector<float>(count)};
    Line own(radii.data() + first, radii.data() + first + count);
    for (std::size_t k = 0; k < pairs; ++k) {
      const double rho = correlations[k];
      const double stretch = std::sqrt(rho / ((1 - rho) * (1 + rho)));
      for (std::size_t row = 0; row < count; ++row) {
        embedding.points[k][row] = static_cast<float>(points[k][first + row] * stretch);
        own[row] -= square(points[k][first + row]) * rho / (1 + rho);
      }
    }
    for (std::size_t row = 0; row < count; ++row) {
      if (freedom > 0) embedding.points[own_unit][row] = static_cast<float>(std::sqrt(own[row]));
      embedding.offsets[row] = static_cast<float>(shared - marginal(radii[first + row]) -
                                                  (freedom > 0 ? 0 : own[row] / 2));
    }
    return embedding;
  };
  return {embed(a, radius_a, pairs), embed(b, radius_b, pairs + 1), static_cast<float>(freedom),
          static_cast<float>(joint.power)};
}

void Checked::qualify(Finding& finding) const {
  if (!accepted) finding.method += " as a critic";
  if (!at_ceiling) return;
  if (!accepted) {
    finding.leave_open("the value is near the most that so few rows can show");
    return;
  }
  // What the check cannot see may go either way.
  finding.noise = std::hypot(finding.noise, 0.01 * finding.value());
  finding.warnings.emplace_back(
      "the dependence is too strong for these rows to check in full, so the value rests on a "
      "model and the truth may be infinite");
}

Checked checked(Terms log_ratios, const CriticMaker& critics, bool doubted) {
  const std::size_t rows = std::min(log_ratios.size(), kLargestBlock);
  const double fitted = mean(log_ratios);
  double excess = excess_of(critics(0, rows, HUGE_VAL), fitted);
  if (fitted > kWeakened + 1) {
    excess =
        std::max(excess, excess_of(critics(0, rows, kWeakened), kWeakened) * fitted / kWeakened);
  }
  for (double& term : log_ratios) term -= excess;
  const bool accepted = excess < 0.05 + 0.15 * fitted;
  if (doubted || !(excess < 0.05)) {
    Terms bound = best_bound(log_ratios.size(), critics);
    if (!accepted || mean(bound) > fitted - excess) {
      const bool at_ceiling = nears_ceiling(mean(bound), rows);
      return {std::move(bound), false, at_ceiling};
    }
  }
  return {std::move(log_ratios), true, fitted > 2 * std::log(real(rows)) - 2};
}

Checked checked(const Ellipse& ellipse, bool doubted) {
  return checked(
      ellipse.log_ratios(),
      [&](std::size_t first, std::size_t count, double most_nats) {
        return std::vector{ellipse.critic(first, count, most_nats)};
      },
      doubted);
}

}  // namespace leaklab::information
