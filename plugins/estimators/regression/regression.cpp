// Information between one number Y and any columns X, from how well X predicts Y on unseen rows:
//
//   I ≥ h(Y) − h((Y − m(X)) / s(X)) − mean ln s(X)
//
// The mean m is a sparse linear model, a Gaussian process or boosted trees. The spread s is
// log-linear, and both entropies come from spacings, or from other folds if rows are dependent. The
// value adds what the fit is thought to have lost.
//
// It reads low where X changes more of Y's law than its mean and spread, as when Y has two
// branches.
#include <leaklab/plugin.hpp>

#include <algorithm>

#include "columns/gaps.hpp"
#include "curve.hpp"
#include "density.hpp"
#include "information/cross_fit.hpp"
#include "information/design.hpp"
#include "information/method.hpp"
#include "learners/boosting.hpp"
#include "predictors/kernel_ridge.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kNarrowLines = 20;
constexpr std::size_t kTreeLines = 100;

Matrix single(std::span<const double> line) {
  Matrix matrix;
  matrix.append(line);
  return matrix;
}

// ln of the spread of the misses, up to a constant.
Line log_spreads(const Line& misses, std::span<const double> means, const Matrix& lines,
                 const Rows& training, const Context& context) {
  Line sizes(misses.size());
  std::ranges::transform(misses, sizes.begin(), [](double miss) { return std::abs(miss); });
  const double usual = mean(at(sizes, training)) + 1e-300;
  Line logs(sizes.size());
  std::ranges::transform(sizes, logs.begin(),
                         [&](double size) { return std::log(size + usual / 4); });
  predictors::Features features;
  const auto add = [&](std::span<const double> line) {
    features.add(line, 0);
    features.add(bend_of(line), 0);
    Line lengths(line.size());
    std::ranges::transform(line, lengths.begin(), [](double x) { return std::abs(x); });
    features.add(standardised(lengths), 0);
  };
  add(standardised(means));
  for (std::size_t k = 0; k < lines.rows(); ++k) add(lines[k]);
  const Matrix trend =
      sparse_ridge(features, single(standardised(logs)), training, context).predicted;
  // The offset above flattens the trend, so its scale is that of the greatest Laplace likelihood.
  const auto cost = [&](double scale) {
    double level = 0;
    double rest = 1e-300;
    for (const std::size_t row : training) {
      level += scale * trend[0][row];
      rest += sizes[row] * std::exp(-scale * trend[0][row]);
    }
    return level / real(training.size()) + std::log(rest);
  };
  const double spread = std::sqrt(tally::variance(logs));
  const double scale = spread * std::ranges::min({1.0, 1.25, 1.6, 2.0}, {},
                                                 [&](double more) { return cost(spread * more); });
  // A far row must not get a spread that no training row has.
  const auto [least, most] = std::ranges::minmax(at(trend[0], training));
  for (std::size_t row = 0; row < logs.size(); ++row) {
    logs[row] = scale * std::clamp(trend[0][row], least, most);
  }
  return logs;
}

class Prediction {
 public:
  Prediction(const Columns& side, const Variable& number, Form form, const Folds& folds,
             Context& context)
      : folds_(folds),
        context_(context),
        design_(side, form, context.random()),
        by_value_(form == Form::values && number.measured()),
        target_(single(by_value_ ? number.values : dithered_scores(number, context.random()))),
        rankings_(folds.count()),
        linear_(folds.count()) {}

  void add_findings(bool with_trees, std::vector<Finding>& findings) {
    if (design_.width() == 0) return;
    const CrossFit linear = cross_fit_linear(folds_, context_, [&](std::size_t fold) {
      const Rows others = folds_.others(fold);
      rankings_[fold] = design_.ranking(target_, others);
      predictors::LinearFit fit =
          sparse_ridge(design_.wide(rankings_[fold]), target_, others, context_);
      linear_[fold] = fit.predicted;
      return fit;
    });
    findings.push_back(finding_of("linear regression", errors_of(linear, target_).credible,
                                  [&](std::size_t fold) { return linear_[fold]; }));
    findings.push_back(finding_of("a Gaussian process", 1, [&](std::size_t fold) {
      Matrix inputs = design_.narrow(rankings_[fold], kNarrowLines);
      // Y may be a bent function of one sum of many columns.
      if (inputs.rows() > 2) inputs.append(standardised(linear_[fold][0]));
      return predictors::kernel_ridge(inputs, target_, folds_.others(fold), context_);
    }));
    // Small steps fit noise only in part, which flatters much more than it costs.
    if (with_trees) {
      findings.push_back(
          finding_of("boosted trees", 0.5, [&](std::size_t fold) { return by_trees(fold); }));
    }
  }

 private:
  [[nodiscard]] Matrix by_trees(std::size_t fold) const {
    const Folds::Parts parts = folds_.parts(fold, 6);
    const learners::Inputs inputs = inputs_of(design_.narrow(rankings_[fold], kTreeLines), parts,
                                              columns::every_place(folds_.rows()));
    Recorder ignored;
    const learners::Guesses guesses = boosted_guesses(
        learners::Bins(inputs), {in_order(target_[0], parts, columns::every_place(folds_.rows()))},
        context_.part(ignored, Random(0)));
    Matrix means(1, folds_.rows());
    std::ranges::transform(std::span(guesses).subspan(parts.validation.size()), means[0].begin(),
                           &learners::Guess::value);
    return means;
  }

  [[nodiscard]] Terms line_surprises(std::span<const double> values) const {
    return folds_.blocks().empty() ? surprises(values) : held_out_surprises(values, folds_);
  }

  // -ln of the density of Y given X, from the scaled misses and the log spreads.
  [[nodiscard]] Terms surprises_of(const Matrix& fit) const {
    Terms terms = line_surprises(fit[0]);
    std::ranges::transform(terms, fit[1], terms.begin(), std::plus<>());
    return terms;
  }

  // `credible` is the share of the gap between seen and unseen rows that is believed.
  Finding finding_of(const char* name, double credible,
                     const std::function<Matrix(std::size_t)>& learn) {
    const CrossFit fit = cross_fit(folds_, context_, [&](std::size_t fold) {
      const Rows others = folds_.others(fold);
      const Matrix means = learn(fold);
      Line misses(folds_.rows());
      std::ranges::transform(target_[0], means[0], misses.begin(), std::minus<>());
      const Line logs = log_spreads(misses, means[0], design_.narrow(rankings_[fold], kNarrowLines),
                                    others, context_);
      for (std::size_t row = 0; row < misses.size(); ++row) misses[row] *= std::exp(-logs[row]);
      Matrix both = single(misses);
      both.append(logs);
      return both;
    });
    const double rows = real(folds_.rows());
    const Terms unseen = surprises_of(fit.held_out);
    // Spacings over m rows have a noise of their own, with a variance near 1 / (3 m rows).
    Finding found{.method = name,
                  .terms = by_value_ ? line_surprises(target_[0]) : normal_surprises(target_[0]),
                  .noise = std::sqrt(2 / (3 * std::cbrt(rows) * rows))};
    std::ranges::transform(found.terms, unseen, found.terms.begin(), std::minus<>());
    found.shortfall = 0.04 * std::max(found.value(), 0.0) + design_.unseen(1);
    found.regain(credible * (mean(unseen) - mean(surprises_of(fit.seen))) / 2, folds_.blocks());
    return found;
  }

  const Folds& folds_;
  Context& context_;
  Design design_;
  bool by_value_;
  Matrix target_;
  std::vector<Design::Ranking> rankings_;
  std::vector<Matrix> linear_;
};

class Regression : public Method {
 public:
  static constexpr auto name = "regression";
  static constexpr auto summary = "One number against many columns, by its errors on unseen rows";

  void declare(Parameters& parameters) { options().declare(parameters); }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    need_rows(name, problem.rows(), 40);
    std::vector<Finding> findings;
    for (const auto& [side, other] : {std::pair{problem.a, problem.b}, {problem.b, problem.a}}) {
      // A category will do, as a number with ties.
      if (!is_one_number(other) && (other.size() > 1 || is_one_number(side))) continue;
      const std::vector<Form> forms = forms_of(problem.both());
      for (const Form form : forms) {
        Prediction(side, *other[0], form, *problem.folds, context)
            .add_findings(!is_one_number(side) && form == forms.back(), findings);
      }
      // Its neighbours in X would be its neighbours in time, too.
      if (!is_one_number(side) || !problem.blocks().empty()) continue;
      if (std::optional<Finding> curve = curve_finding(*side[0], *other[0]))
        findings.push_back(*curve);
    }
    if (findings.empty()) throw Skipped("regression needs a side that is one column");
    Finding found = choose(findings, *problem.folds);
    if (found.value() > 2 * std::log(real(problem.rows()))) {
      found.leave_open("one side may be a function of the other, and the information infinite");
    }
    return found;
  }
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::Regression)
