#include "information/copula.hpp"

#include <algorithm>
#include <numbers>

#include "columns/column.hpp"
#include "information/ellipse.hpp"
#include "information/lines.hpp"
#include "information/method.hpp"

namespace leaklab::information {
namespace {

struct Law {
  std::string name;
  Matrix lines;
  std::size_t a_size;
  double freedom = 0;
  Line weights = Line(lines.columns(), 1.0);

  [[nodiscard]] Ellipse ellipse(std::span<const double> used) const {
    return {lines, a_size, second_moments(lines, used), freedom};
  }
};

// Mardia's test: does the joint radius vary more than a Gaussian law allows?
bool heavy_tailed(const Ellipse& gaussian) {
  const double kurtosis = linear::dot(gaussian.radius, gaussian.radius) / real(gaussian.rows());
  const double expected = real(gaussian.dimensions() * (gaussian.dimensions() + 2));
  return kurtosis > expected + 2 * std::sqrt(8 * expected / real(gaussian.rows()));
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

struct StudentFit {
  Law law;
  double likelihood = -HUGE_VAL;  // of the copula, for each row
};

// The scatter comes from a few rounds of reweighting (Kent, Tyler and Vardi 1994).
StudentFit fit_student(const Problem& problem, double freedom) {
  const Radial single(freedom, 1);
  Matrix lines;
  double margins = 0;
  Line quantiles;
  double margin = 0;
  const Levels* known = nullptr;
  for (const Variable* column : problem.both()) {
    const Levels& levels = column->levels;
    if (known == nullptr || known->counts != levels.counts) {
      known = &levels;
      quantiles = student_quantiles(mid_ranks(levels), freedom);
      margin = 0;
      for (std::size_t i = 0; i < levels.size(); ++i) {
        margin += real(levels.counts[i]) * single(square(quantiles[i]));
      }
    }
    lines.append(columns::gather<double>(quantiles, levels.of_row));
    margins += margin;
  }
  StudentFit fit{{"Student copula", std::move(lines), problem.a.size(), freedom}};
  Line radii = squared_lengths(fit.law.lines);
  Matrix whitening;
  for (int round = 0; round < 4; ++round) {
    std::ranges::transform(radii, fit.law.weights.begin(),
                           [&](double radius) { return 1 / (freedom + radius); });
    whitening = inverse_cholesky(second_moments(fit.law.lines, fit.law.weights)).value_or(Matrix());
    if (whitening.rows() == 0) return fit;
    radii = squared_lengths(product(whitening, fit.law.lines));
  }
  const Radial joint(freedom, problem.columns());
  fit.likelihood = -margins / real(problem.rows());
  for (const double radius : radii) fit.likelihood += joint(radius) / real(problem.rows());
  for (std::size_t k = 0; k < problem.columns(); ++k) fit.likelihood += std::log(whitening[k][k]);
  return fit;
}

// Searches the degrees of freedom, from 1 to about 40, in halving steps of their logarithm. None
// unless it is likelier than the Gaussian copula, by more than one parameter earns.
std::optional<Law> student_law(const Problem& problem, const Ellipse& gaussian) {
  // Columns so close that their ranks often agree exactly would pass for a sharp peak.
  const Line& correlations = gaussian.axes.correlations;
  if (!correlations.empty() && 1 - correlations[0] < square(10 / real(gaussian.rows()))) return {};
  if (!heavy_tailed(gaussian)) return std::nullopt;
  StudentFit best = fit_student(problem, 4);
  for (const double step : {3.0, 1.8, 1.35, 1.16, 1.07}) {
    const double centre = best.law.freedom;
    for (const double freedom : {std::max(centre / step, 1.0), centre * step}) {
      if (freedom == centre) continue;
      StudentFit trial = fit_student(problem, freedom);
      if (!(trial.likelihood > best.likelihood)) continue;
      best = std::move(trial);
      break;
    }
  }
  const double plain = gaussian.gaussian_information() - gaussian.axes.log_determinant / 2;
  if (!(best.likelihood > plain + 2 / real(problem.rows()))) return std::nullopt;
  return std::move(best.law);
}

// The Wishart law no longer gives the optimism, so it is measured on folds.
void correct_for_blocks(const Law& law, const Ellipse& whole, const Folds& folds, Finding& found) {
  const Terms fitted = whole.log_ratios();
  double gap = 0;
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    Line weights = law.weights;
    for (const std::size_t row : folds.held_out(fold)) weights[row] = 0;
    const Terms unseen = law.ellipse(weights).log_ratios();
    for (const std::size_t row : folds.held_out(fold)) gap += fitted[row] - unseen[row];
  }
  const double optimism = std::max(gap, 0.0) / real(folds.rows()) / 2;
  for (double& term : found.terms) term -= optimism;
  found.noise = std::hypot(found.noise, optimism);
}

Finding finding_of(const Law& law, const Ellipse& ellipse, const Problem& problem, bool doubted) {
  const Checked check = checked(ellipse, doubted);
  const std::size_t free_rows = problem.rows() - ellipse.dimensions() - 1;
  const Line& correlations = ellipse.axes.correlations;
  // On few rows the terms' own spread is mostly too small, so the Gaussian law's, Σρ², is a floor.
  Finding found{.method = law.name,
                .terms = check.terms,
                .noise = null_spread(real(ellipse.a.rows() * ellipse.b.rows()), free_rows),
                .least_error = check.accepted ? std::sqrt(linear::dot(correlations, correlations) /
                                                          real(free_rows))
                                              : 0};
  if (problem.blocks().empty()) {
    const double optimism = gaussian_optimism(ellipse.a.rows(), ellipse.b.rows(), problem.rows());
    for (double& term : found.terms) term -= optimism;
  } else {
    correct_for_blocks(law, ellipse, *problem.folds, found);
  }
  found.shortfall = (check.accepted ? 0.02 : 0.08) * std::max(found.value(), 0.0);
  check.qualify(found);
  return found;
}

}  // namespace

Finding copula_finding(const Problem& problem, const std::string& method) {
  const Columns both = problem.both();
  const std::size_t a_size = owners_of(problem.a).size();
  const std::size_t size = owners_of(both).size();
  if (a_size == 0 || a_size == size) throw Skipped(method + " finds no common category on a side");
  need_rows(method, problem.rows(), size + size / 2 + 3);
  const bool continuous = std::ranges::all_of(both, &Variable::continuous);

  std::vector<Finding> findings;
  const Law ranks{"Gaussian copula", lines_of(both, Form::scores), a_size};
  const Ellipse of_ranks = ranks.ellipse(ranks.weights);
  const Law values{"Gaussian model", lines_of(both, Form::values), a_size};
  const Ellipse of_values = values.ellipse(values.weights);
  // Ranks add a little noise of their own, which a strong dependence magnifies.
  const bool values_fit_better = of_values.gaussian_information() > of_ranks.gaussian_information();
  if (values_fit_better) findings.push_back(finding_of(values, of_values, problem, !continuous));
  if (!values_fit_better || forms_of(both).size() > 1) {
    findings.push_back(finding_of(ranks, of_ranks, problem, !continuous));
  }
  if (const std::optional<Law> student =
          continuous ? student_law(problem, of_ranks) : std::nullopt) {
    // It is the likelier law, so it comes first.
    findings.insert(findings.begin(),
                    finding_of(*student, student->ellipse(student->weights), problem, false));
  }
  return choose(findings, *problem.folds);
}

}  // namespace leaklab::information
