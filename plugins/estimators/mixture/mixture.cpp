// The mean log density ratio of a mixture of Gaussian laws, on rows that it was not fitted to, plus
// what the fit is thought to have lost. It has no ceiling. A category with many levels against some
// numbers gets a component for each level, whose means are drawn towards the middle: random
// effects.
//
// It suits clusters, and a dependence that differs between parts of the population. It reads low on
// thin curved shapes, and needs some tens of rows for each column and component.
#include <leaklab/plugin.hpp>

#include <algorithm>

#include "columns/gaps.hpp"
#include "information/bounds.hpp"
#include "information/copula.hpp"
#include "information/lines.hpp"
#include "information/method.hpp"
#include "information/mixture.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostEffectLines = 64;

// The sums of each line over the listed rows of each level; the last line counts them.
Matrix level_sums(const Matrix& lines, const Levels& levels, const Rows& rows) {
  Matrix sums(lines.rows() + 1, levels.size());
  for (std::size_t k = 0; k < sums.rows(); ++k) {
    for (const std::size_t row : rows) {
      sums[k][levels.of_row[row]] += k < lines.rows() ? lines[k][row] : 1;
    }
  }
  return sums;
}

// Coordinates whose variance is 1 within a level, and `ratios` in all.
struct Effects {
  Matrix lines;
  Line ratios;
};

Effects effects_of(const Matrix& lines, const Levels& levels) {
  const std::size_t rows = levels.rows();
  const Matrix sums = level_sums(lines, levels, columns::every_place(rows));
  Matrix within = lines;
  for (std::size_t k = 0; k < lines.rows(); ++k) {
    for (std::size_t row = 0; row < rows; ++row) {
      within[k][row] -= sums[k][levels.of_row[row]] / real(levels.counts[levels.of_row[row]]);
    }
  }
  Matrix spread = gram(within);
  spread.scale(1 / real(rows - levels.size()));
  for (std::size_t k = 0; k < spread.rows(); ++k) spread[k][k] += 1e-9;
  const Matrix white = product(inverse_cholesky(spread).value_or(Matrix(0, lines.rows())), lines);
  Matrix total = gram(white);
  total.scale(1 / real(rows - 1));
  const Spectrum found = spectrum(total);
  return {product(found.vectors, white), found.values};
}

Finding effects_finding(const Levels& levels, const Matrix& lines, const Folds& folds) {
  const Effects effects = effects_of(lines, levels);
  const std::size_t size = effects.ratios.size();
  const std::size_t rows = folds.rows();
  Matrix expected(size, rows);
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Matrix sums = level_sums(effects.lines, levels, folds.others(fold));
    for (std::size_t k = 0; k < size; ++k) {
      const double pull = 1 / std::max(effects.ratios[k] - 1, 1e-9);
      for (const std::size_t row : folds.held_out(fold)) {
        expected[k][row] = sums[k][levels.of_row[row]] / (sums[size][levels.of_row[row]] + pull);
      }
    }
  }
  Matrix misses = effects.lines;
  misses.add(expected, -1);
  Line left(size);
  double shown = 0;
  double lost = 0;
  for (std::size_t k = 0; k < size; ++k) {
    left[k] = linear::dot(misses[k], misses[k]) / real(rows - 1);
    shown += std::log(effects.ratios[k] / left[k]) / 2;
    lost += std::log(left[k]) / 2;
  }
  Finding found{.method = "a Gaussian law for each category"};
  found.terms = by_blocks(rows, kLargestBlock, [&](std::size_t first, std::size_t count) {
    const Embedding blank{Panel(size, count), std::vector<float>(count)};
    std::array critic{Critic{blank, blank}};
    for (std::size_t k = 0; k < size; ++k) {
      for (std::size_t i = 0; i < count; ++i) {
        const double value = effects.lines[k][first + i];
        critic[0].a.points[k][i] = static_cast<float>(expected[k][first + i] / std::sqrt(left[k]));
        critic[0].b.points[k][i] = static_cast<float>(value / std::sqrt(left[k]));
        critic[0].b.offsets[i] += static_cast<float>(square(value) / effects.ratios[k] / 2);
      }
    }
    return info_nce(critic);
  });
  // Once the levels are told apart, better means add little.
  const double kept = std::clamp(found.value() / std::max(shown, 1e-9), 0.0, 1.0);
  found.shortfall = 0.05 * std::max(found.value(), 0.0);
  found.regain(square(kept) * lost, folds.blocks());
  return found;
}

// None unless `side` is categories with many levels that mostly repeat, and the other is numbers.
std::optional<Finding> as_effects(const Columns& side, const Columns& other, const Folds& folds) {
  if (!std::ranges::all_of(side, &Variable::categorical) ||
      std::ranges::any_of(other, &Variable::categorical) || other.size() > kMostEffectLines) {
    return std::nullopt;
  }
  const Levels levels = joint_levels(side);
  if (levels.size() <= kMostIndicators || singleton_share(levels) > 0.5 ||
      levels.rows() < levels.size() + 10 * other.size()) {
    return std::nullopt;
  }
  std::vector<Finding> findings;
  for (const Form form : forms_of(other)) {
    findings.push_back(effects_finding(levels, lines_of(other, form), folds));
  }
  return choose(findings, folds);
}

class MixtureMethod : public Method {
 public:
  static constexpr auto name = "mixture";
  static constexpr auto summary = "A mixture of Gaussian laws: clusters, or many categories";

  void declare(Parameters& parameters) { options().declare(parameters); }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    std::optional<Finding> effects = as_effects(problem.a, problem.b, *problem.folds);
    if (!effects) effects = as_effects(problem.b, problem.a, *problem.folds);
    if (effects) return *effects;
    if (suits_mixture(problem)) return mixture_finding(problem, context);
    Finding one = copula_finding(problem);
    one.warnings.emplace_back("too few rows for a mixture of so many columns, so it has one part");
    return one;
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::MixtureMethod)
