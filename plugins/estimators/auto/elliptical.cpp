// Explicit density ratios from a Gaussian or Student law, fitted to the values or to the ranks.
//
// The answer is the mean fitted log ratio, less the optimism of the fit. It has no ceiling. A model
// is accepted only if its ratio averages to 1 over false pairs, as a true ratio does; the answer is
// then also the Donsker-Varadhan bound of that critic, whatever the law. Past about twice
// log(rows) false pairs are too rare to check this, and the candidate carries a warning.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "bounds.hpp"
#include "columns/column.hpp"
#include "linear/canonical.hpp"
#include "methods.hpp"
#include "numerics.hpp"

namespace leaklab::automatic {
namespace {

// The log density of a spherical law as a function of squared radius, up to a power of 2π.
struct Radial {
  Radial(double degrees, std::size_t dimensions)
      : freedom(degrees), power((degrees + real(dimensions)) / 2) {
    if (freedom > 0) {
      int sign = 0;  // std::lgamma writes a global, so threads may not share it
      constant = lgamma_r(power, &sign) - lgamma_r(freedom / 2, &sign) -
                 real(dimensions) / 2 * std::log(freedom / 2);
    }
  }

  double operator()(double radius) const {
    return freedom > 0 ? constant - power * std::log1p(radius / freedom) : -radius / 2;
  }

  double freedom;  // 0 stands for the Gaussian law
  double power;
  double constant = 0;
};

// A fitted law, with the rows in its canonical coordinates.
struct Model {
  double freedom = 0;
  linear::Axes axes;
  Matrix a;
  Matrix b;
  std::vector<double> radius_a;
  std::vector<double> radius_b;
  std::vector<double> radius;

  [[nodiscard]] std::size_t rows() const { return radius.size(); }
  [[nodiscard]] std::size_t dimensions() const { return a.rows() + b.rows(); }
  [[nodiscard]] double gaussian_information() const {
    double nats = 0;
    for (const double rho : axes.correlations) nats -= std::log((1 - rho) * (1 + rho)) / 2;
    return nats;
  }
};

struct Data {
  Matrix a;
  Matrix b;
  Matrix both;
};

template <class Coordinate>
Data gather(const Problem& problem, Coordinate coordinate) {
  Data data;
  for (const Variable* column : problem.both()) {
    const std::vector<double> line = coordinate(*column);
    (data.both.rows() < problem.a.size() ? data.a : data.b).append(line);
    data.both.append(line);
  }
  return data;
}

std::vector<double> squared_radii(const Matrix& points) {
  std::vector<double> radii(points.columns());
  for (std::size_t k = 0; k < points.rows(); ++k) {
    for (std::size_t row = 0; row < radii.size(); ++row) radii[row] += square(points[k][row]);
  }
  return radii;
}

Model fit(const Data& data, double freedom, std::span<const double> weights) {
  Model model;
  model.freedom = freedom;
  model.axes = canonical_axes(second_moments(data.both, weights), data.a.rows(), 0);
  model.a = product(model.axes.a, data.a);
  model.b = product(model.axes.b, data.b);
  model.radius_a = squared_radii(model.a);
  model.radius_b = squared_radii(model.b);
  Matrix unexplained = model.b;
  for (std::size_t k = 0; k < model.axes.correlations.size(); ++k) {
    const double rho = model.axes.correlations[k];
    const double spread = std::sqrt((1 - rho) * (1 + rho));
    for (std::size_t row = 0; row < unexplained.columns(); ++row) {
      unexplained[k][row] = (model.b[k][row] - rho * model.a[k][row]) / spread;
    }
  }
  model.radius = squared_radii(unexplained);
  for (std::size_t row = 0; row < model.rows(); ++row) model.radius[row] += model.radius_a[row];
  return model;
}

Model fit_gaussian(const Problem& problem, std::vector<double> Variable::* form) {
  return fit(gather(problem, [&](const Variable& column) { return column.*form; }), 0,
             std::vector<double>(problem.rows(), 1.0));
}

Terms log_ratios(const Model& model) {
  const Radial joint(model.freedom, model.dimensions());
  const Radial first(model.freedom, model.a.rows());
  const Radial second(model.freedom, model.b.rows());
  Terms terms(model.rows(), model.gaussian_information());
  for (std::size_t row = 0; row < terms.size(); ++row) {
    terms[row] +=
        joint(model.radius[row]) - first(model.radius_a[row]) - second(model.radius_b[row]);
  }
  return terms;
}

// Each canonical pair adds ρ (x - y)² / (1 - ρ²) + (x² + y²) / (1 + ρ) to the joint radius. What
// belongs to one side alone becomes one more coordinate, on which the other side is 0.
Embedding embed(const Model& model, bool first_side, std::size_t rows) {
  const Matrix& points = first_side ? model.a : model.b;
  const std::vector<double>& radii = first_side ? model.radius_a : model.radius_b;
  const std::size_t pairs = model.axes.correlations.size();
  const Radial marginal(model.freedom, points.rows());
  const double shared =
      model.gaussian_information() + Radial(model.freedom, model.dimensions()).constant;
  Embedding embedding{Panel(pairs + 2, rows), std::vector<float>(rows)};
  for (std::size_t row = 0; row < rows; ++row) {
    double own = radii[row];
    for (std::size_t k = 0; k < pairs; ++k) {
      const double rho = model.axes.correlations[k];
      embedding.points[k][row] =
          static_cast<float>(points[k][row] * std::sqrt(rho / ((1 - rho) * (1 + rho))));
      own -= square(points[k][row]) * rho / (1 + rho);
    }
    embedding.points[pairs + (first_side ? 0 : 1)][row] = static_cast<float>(std::sqrt(own));
    embedding.offsets[row] = static_cast<float>(shared / 2 - marginal(radii[row]));
  }
  return embedding;
}

// The mean of the Gaussian formula on independent sides (from the Wishart law), which is also its
// bias at any correlation.
double optimism(const Model& model) {
  const double rows = real(model.rows());
  double nats = 0;
  for (std::size_t k = 1; k <= model.b.rows(); ++k) {
    nats += (digamma((rows - real(k)) / 2) - digamma((rows - real(model.a.rows() + k)) / 2)) / 2;
  }
  return nats;
}

// On few rows the terms' own spread is mostly too small, so the Gaussian law's, Σρ², is a floor.
double sampling_error(const Model& model, const Terms& terms) {
  double variance = 0;
  for (const double rho : model.axes.correlations) variance += square(rho);
  return std::max(error_of_mean(terms),
                  std::sqrt(variance / real(model.rows() - model.dimensions() - 1)));
}

MaybeCandidate checked(const Model& model, std::string method) {
  const Terms terms = log_ratios(model);
  const double fitted = mean(terms);
  const std::size_t rows = std::min<std::size_t>(model.rows(), fitted < 3 ? 2048 : 8192);
  const Critic critic{embed(model, true, rows), embed(model, false, rows),
                      static_cast<float>(model.freedom),
                      static_cast<float>(Radial(model.freedom, model.dimensions()).power)};
  const double reach = 2 * std::log(real(rows)) - 2;
  const double excess = log_normaliser(critic, reach);
  const double chance = std::min(2 * std::exp(fitted) / real(rows), 0.5);
  if (!(excess < 0.05 + chance)) return std::nullopt;

  const double noise =
      null_spread(real(model.a.rows() * model.b.rows()), model.rows() - model.dimensions());
  Candidate candidate{.method = std::move(method),
                      .value = fitted - optimism(model) - (excess > chance ? excess : 0),
                      .noise = noise,
                      .standard_error = known(std::hypot(sampling_error(model, terms), noise))};
  if (candidate.value > reach) {
    candidate.warnings.push_back(
        "the dependence is too strong for these rows to check the " + candidate.method +
        ", so the value rests on that model and the truth may be infinite");
  }
  return candidate;
}

// Mardia's test: does the joint radius vary more than a Gaussian law allows?
bool heavy_tailed(const Model& gaussian) {
  double kurtosis = 0;
  for (const double radius : gaussian.radius) kurtosis += square(radius) / real(gaussian.rows());
  const double expected = real(gaussian.dimensions() * (gaussian.dimensions() + 2));
  return kurtosis > expected + 4 * std::sqrt(8 * expected / real(gaussian.rows()));
}

// With x = √ν tan θ the Student density is proportional to cos^(ν - 1) θ, which is easily summed.
std::vector<double> student_quantiles(const std::vector<double>& ascending_ranks, double freedom) {
  constexpr std::size_t kSlices = 4096;
  constexpr double kWidth = std::numbers::pi / kSlices;
  const auto angle = [](double slice) { return slice * kWidth - std::numbers::pi / 2; };
  std::vector<double> mass(kSlices + 1);
  for (std::size_t i = 0; i < kSlices; ++i) {
    mass[i + 1] = mass[i] + std::pow(std::cos(angle(real(i) + 0.5)), freedom - 1);
  }
  std::vector<double> quantiles;
  std::size_t slice = 0;
  for (const double rank : ascending_ranks) {
    const double target = rank * mass.back();
    while (mass[slice + 1] < target) ++slice;
    const double within = (target - mass[slice]) / (mass[slice + 1] - mass[slice]);
    quantiles.push_back(std::sqrt(freedom) * std::tan(angle(real(slice) + within)));
  }
  return quantiles;
}

struct Copula {
  Model model;
  double likelihood = 0;
};

// The scatter comes from a few rounds of reweighting (Kent, Tyler and Vardi 1994).
Copula fit_student_copula(const Problem& problem, double freedom) {
  const Data data = gather(problem, [&](const Variable& column) {
    const std::vector<double> quantiles = student_quantiles(mid_ranks(column.levels), freedom);
    return columns::gather<double>(quantiles, column.levels.of_row);
  });
  Copula copula;
  copula.model.radius = squared_radii(data.both);
  for (int round = 0; round < 4; ++round) {
    std::vector<double> weights = copula.model.radius;
    for (double& weight : weights) weight = 1 / (freedom + weight);
    copula.model = fit(data, freedom, weights);
  }
  const Model& model = copula.model;
  const Radial joint(freedom, model.dimensions());
  const Radial single(freedom, 1);
  for (std::size_t row = 0; row < model.rows(); ++row) {
    copula.likelihood += joint(model.radius[row]) / real(model.rows());
    for (std::size_t k = 0; k < data.both.rows(); ++k) {
      copula.likelihood -= single(square(data.both[k][row])) / real(model.rows());
    }
  }
  copula.likelihood += model.gaussian_information() - model.axes.log_determinant / 2;
  return copula;
}

// Searches the degrees of freedom, from 1 to about 40, in halving steps of their logarithm.
Model best_student_copula(const Problem& problem) {
  Copula best = fit_student_copula(problem, 4);
  for (const double step : {3.0, 1.8, 1.35, 1.16, 1.07}) {
    const double centre = best.model.freedom;
    for (const double freedom : {std::max(centre / step, 1.0), centre * step}) {
      Copula trial = fit_student_copula(problem, freedom);
      if (!(trial.likelihood > best.likelihood)) continue;
      best = std::move(trial);
      break;
    }
  }
  return std::move(best.model);
}

}  // namespace

double copula_information(const Problem& problem) {
  return fit_gaussian(problem, &Variable::scores).gaussian_information();
}

std::vector<Candidate> elliptical_candidates(const Problem& problem) {
  std::vector<Candidate> accepted;
  if (problem.rows() < problem.columns() + problem.columns() / 2 + 3 ||
      !std::ranges::all_of(problem.both(), &Variable::continuous)) {
    return accepted;
  }
  // The factor breaks near-ties in favour of the simpler model.
  const auto consider = [&](const Model& model, const char* method, double noise_factor) {
    if (MaybeCandidate candidate = checked(model, method)) {
      candidate->noise *= noise_factor;
      accepted.push_back(std::move(*candidate));
    }
  };
  consider(fit_gaussian(problem, &Variable::values), "Gaussian model", 1);
  const Model copula = fit_gaussian(problem, &Variable::scores);
  consider(copula, "Gaussian copula", 1.2);
  // Columns so close that their ranks often agree exactly would pass for a sharp peak.
  const std::vector<double>& correlations = copula.axes.correlations;
  const bool resolved =
      correlations.empty() || 1 - correlations[0] > square(20 / real(copula.rows()));
  if (resolved && heavy_tailed(copula))
    consider(best_student_copula(problem), "Student copula", 1.4);
  return accepted;
}

}  // namespace leaklab::automatic
