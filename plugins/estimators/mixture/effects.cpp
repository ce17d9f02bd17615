#include "effects.hpp"

#include <algorithm>
#include <array>
#include <leaklab/parallel.hpp>
#include <numeric>

#include "class_pulls.hpp"
#include "information/factors.hpp"
#include "information/lines.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kMostLines = 2048;
constexpr std::size_t kComponents = 512;  // that stand in for more lines
constexpr std::size_t kMostTwoForms = 256;
constexpr std::size_t kMostRivals = 2048;
constexpr std::size_t kSample = 400;  // rows of a fold that set its softness, or are simulated
// Where classes are not Gaussian, their laws are too sure; variances are multiplied by one of
// these.
constexpr std::array kSoftness{0.8, 1.0, 1.25, 1.6, 2.2, 3.5, 8.0};

// Very many classes are dealt into sets, and each competes within its own, which is a lower bound.
std::size_t sets_of(const Levels& classes) { return 1 + (classes.size() - 1) / kMostRivals; }

// ln q(class | point) - ln q(class), for each softness and point. `weights` are the classes' shares
// but for a factor; a point of a class with none gets 0.
Matrix log_ratios(const ClassLaws& laws, const Line& weights, std::size_t sets,
                  const Matrix& points, const Rows& own, std::span<const double> softness) {
  constexpr std::size_t kBatch = 256;
  const double surprise = 1 / std::accumulate(weights.begin(), weights.end(), 1.0);
  Matrix terms(softness.size(), own.size());
  for (std::size_t set = 0; set < sets; ++set) {
    Rows rivals;
    for (std::size_t k = set; k < weights.size(); k += sets) {
      if (weights[k] > 0) rivals.push_back(k);
    }
    Rows members;
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (own[i] % sets == set && weights[own[i]] > 0) members.push_back(i);
    }
    const Line shares = at(weights, rivals);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    Matrix slopes = laws.centres.columns_at(rivals);
    Line sizes(rivals.size());
    for (std::size_t k = 0; k < slopes.rows(); ++k) {
      for (std::size_t j = 0; j < rivals.size(); ++j) {
        sizes[j] += square(slopes[k][j]) / laws.variances[k] / 2;
        slopes[k][j] /= laws.variances[k];
      }
    }
    for (std::size_t first = 0; first < members.size(); first += kBatch) {
      const auto batch =
          std::span(members).subspan(first, std::min(kBatch, members.size() - first));
      Matrix logits = product(transpose(points.columns_at(batch)), slopes);
      for (std::size_t i = 0; i < batch.size(); ++i) {
        std::ranges::transform(logits[i], sizes, logits[i].begin(), std::minus<>());
        const double best = std::ranges::max(logits[i]);
        const double mine =
            logits[i][std::ranges::lower_bound(rivals, own[batch[i]]) - rivals.begin()];
        for (std::size_t s = 0; s < softness.size(); ++s) {
          double sum = 0;
          for (std::size_t j = 0; j < rivals.size(); ++j) {
            sum += shares[j] * std::exp(std::max((logits[i][j] - best) / softness[s], -50.0));
          }
          const double ratio = std::exp((mine - best) / softness[s]) * total / sum;
          terms[s][batch[i]] = std::log((1 - surprise) * ratio + surprise);
        }
      }
    }
  }
  return terms;
}

// One fold's fit, with its rows.
class Scorer {
 public:
  Scorer(const ClassFit& fit, const Pulled& model, const Levels& classes, const Rows& rows)
      : fit_(fit), model_(model), sets_(sets_of(classes)) {
    for (const std::size_t row : rows) own_.push_back(classes.of_row[row]);
    for (std::size_t k = 0; k < classes.size(); ++k) {
      all_.push_back(real(classes.counts[k]));
      met_.push_back(fit.counts[k] > 0 ? all_[k] : 0);
    }
  }

  // Of at most so many of the rows.
  [[nodiscard]] Matrix terms(std::size_t most, std::span<const double> softness) const {
    Rows own = own_;
    own.resize(std::min(most, own.size()));
    return log_ratios(model_.laws, met_, sets_, fit_.unseen, own, softness);
  }

  // The score if the model were right: as it was learnt, and then with the true means and spread.
  [[nodiscard]] std::pair<double, double> simulated(Random& random) const {
    ClassLaws truth{model_.laws.centres, fit_.within};
    for (std::size_t k = 0; k < truth.centres.rows(); ++k) {
      const double spread = std::sqrt(mean_square(k) + model_.doubts[k]);
      for (std::size_t j = 0; j < all_.size(); ++j) {
        truth.centres[k][j] +=
            (met_[j] > 0 ? std::sqrt(model_.doubts[k]) : spread) * random.normal();
      }
    }
    Rows own(kSample);
    for (std::size_t i = 0; i < own.size(); ++i) own[i] = own_[i % own_.size()];
    const std::uint64_t seed = random.bits();
    const auto score = [&](const ClassLaws& laws, const Line& weights) {
      Random same(seed);
      Matrix points = laws.centres.columns_at(own);
      for (std::size_t k = 0; k < points.rows(); ++k) {
        for (double& value : points[k]) value += std::sqrt(laws.variances[k]) * same.normal();
      }
      return mean(log_ratios(laws, weights, sets_, points, own, std::array{1.0})[0]);
    };
    return {score(model_.laws, met_), score(truth, all_)};
  }

 private:
  [[nodiscard]] double mean_square(std::size_t coordinate) const {
    const auto centres = model_.laws.centres[coordinate];
    return linear::dot(centres, centres) / real(centres.size());
  }

  const ClassFit& fit_;
  const Pulled& model_;
  std::size_t sets_;
  Rows own_;
  Line all_;  // the rows of each class
  Line met_;  // the same, or 0 if the fit had none of them
};

Finding finding_of(const Levels& classes, const Matrix& lines, const Folds& folds,
                   Context& context) {
  const std::vector<ClassFit> fits = class_fits(lines, classes, folds, context);
  const std::vector<Pulled> models = pulled(fits, lines.rows(), classes, folds);
  const auto scorer = [&](std::size_t fold) {
    context.stop_if_cancelled();
    return Scorer(fits[fold], models[fold], classes, folds.held_out(fold));
  };
  Matrix marks(folds.count(), kSoftness.size());
  Line learnt(folds.count());
  Line perfect(folds.count());
  const std::uint64_t seed = context.random().bits();
  parallel_for(folds.count(), context.threads(), [&](std::size_t fold) {
    const Matrix terms = scorer(fold).terms(kSample, kSoftness);
    for (std::size_t s = 0; s < terms.rows(); ++s) marks[fold][s] = mean(terms[s]);
    Random random(seed + fold);
    std::tie(learnt[fold], perfect[fold]) = scorer(fold).simulated(random);
  });
  Finding found{.method = "a Gaussian law for each category", .terms = Terms(folds.rows())};
  parallel_for(folds.count(), context.threads(), [&](std::size_t fold) {
    Line sums(kSoftness.size());
    for (std::size_t other = 0; other < folds.count(); ++other) {
      if (other != fold) std::ranges::transform(sums, marks[other], sums.begin(), std::plus<>());
    }
    const double softness = kSoftness[std::ranges::max_element(sums) - sums.begin()];
    std::ranges::copy(scorer(fold).terms(folds.rows(), std::array{softness})[0],
                      &found.terms[folds.held_out(fold).front()]);
  });
  // Where the model promises more than the rows show, it overstates the loss too.
  const double kept = std::clamp(found.value() / std::max(mean(learnt), 1e-9), 0.0, 1.0);
  const double told = std::clamp(mean(perfect) * kept / entropy(classes), 0.0, 1.0);
  const double weights = real(lines.rows() * classes.size());
  found.shortfall =
      0.1 * std::max(found.value(), 0.0) + 2 * (1 - told) * null_spread(weights, folds.rows());
  // The rows' own shares of the classes understate their entropy.
  const double unmet = square(told) * real(classes.size()) / real(2 * folds.rows());
  found.regain(kept * (mean(perfect) - mean(learnt)) + unmet, folds.blocks());
  if (sets_of(classes) > 1 && found.value() > std::log(real(kMostRivals)) - 3) {
    found.leave_open("the value is near the most that can be shown of so many classes");
  }
  return found;
}

}  // namespace

Finding effects_finding(const Levels& classes, const Columns& other, const Folds& folds,
                        Context& context) {
  std::vector<Form> forms = forms_of(other);
  if (other.size() > kMostTwoForms) forms = {Form::values};
  std::vector<Finding> findings;
  for (const Form form : forms) {
    Matrix lines = lines_of(other, form);
    if (lines.rows() == 0) throw Skipped("mixture finds no common category on a side");
    const bool reduced = lines.rows() > kMostLines;
    if (reduced) {
      const Spectrum found = leading_components(lines, kComponents, context.random());
      lines = component_scores(lines, found, found.values.size());
    }
    findings.push_back(finding_of(classes, lines, folds, context));
    if (reduced)
      findings.back().leave_open("of so many columns, only the main components were used");
  }
  return choose(findings, folds);
}

}  // namespace leaklab::information
