#include "learners.hpp"

#include <algorithm>
#include <numeric>

#include "calibration.hpp"
#include "information/design.hpp"
#include "learners/boosting.hpp"
#include "learners/linear.hpp"
#include "predictors/kernel_ridge.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kNarrowLines = 20;

Marks shares_alone(const Levels& classes, const Folds& folds) {
  Marks marks{Terms(folds.rows())};
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Rows others = folds.others(fold);
    Line counts(classes.size(), 0.5);
    for (const std::size_t row : others) ++counts[classes.of_row[row]];
    for (const std::size_t row : folds.held_out(fold)) {
      marks.log_chances[row] =
          std::log(counts[classes.of_row[row]] / (real(others.size()) + real(counts.size()) / 2));
    }
  }
  return marks;
}

using Guesser =
    std::function<learners::Guesses(const learners::Inputs&, const learners::Variable&)>;

// For a learner that gives probabilities itself. It scores its fold, and the next, which it saw.
Marks by_log_loss(const std::function<Matrix(std::size_t)>& lines_of_fold, const Levels& classes,
                  const Folds& folds, const Context& context, const Guesser& guess) {
  const CrossFit fit = cross_fit(folds, context, [&](std::size_t fold) {
    const Folds::Parts parts = folds.parts(fold, 6);
    Rows tested = folds.held_out(fold);
    const Rows next = folds.held_out((fold + 1) % folds.count());
    tested.insert(tested.end(), next.begin(), next.end());
    const Line codes(classes.of_row.begin(), classes.of_row.end());
    const learners::Guesses guesses = guess(inputs_of(lines_of_fold(fold), parts, tested),
                                            {in_order(codes, parts, tested), classes.size()});
    Matrix log_chances(1, folds.rows());
    for (std::size_t i = 0; i < tested.size(); ++i) {
      log_chances[0][tested[i]] = -guesses[parts.validation.size() + i].loss;
    }
    return log_chances;
  });
  return {{fit.held_out[0].begin(), fit.held_out[0].end()},
          (mean(fit.seen[0]) - mean(fit.held_out[0])) / 2};
}

// By expectation-maximisation, with one made-up row shared among the learners.
Line blend_weights(const Matrix& chances, const Rows& rows) {
  constexpr int kRounds = 60;
  const std::size_t count = chances.columns();
  Line weights(count, 1 / real(count));
  for (int round = 0; round < kRounds; ++round) {
    Line earned(count, 1 / real(count));
    for (const std::size_t row : rows) {
      const double total = linear::dot(chances[row], weights);
      for (std::size_t i = 0; i < count; ++i) earned[i] += weights[i] * chances[row][i] / total;
    }
    for (std::size_t i = 0; i < count; ++i) weights[i] = earned[i] / real(rows.size() + 1);
  }
  return weights;
}

struct Entry {
  const char* name;
  Marks marks;
};

// The first entry is the classes' shares.
Finding blended(const std::vector<Entry>& entries, const Folds& folds) {
  Matrix chances(folds.rows(), entries.size());
  for (std::size_t row = 0; row < folds.rows(); ++row) {
    for (std::size_t i = 0; i < entries.size(); ++i) {
      chances[row][i] = std::exp(std::max(entries[i].marks.log_chances[row], -200.0));
    }
  }
  Finding found{.terms = Terms(folds.rows())};
  Line usual(entries.size());
  for (std::size_t fold = 0; fold < folds.count(); ++fold) {
    const Line weights = blend_weights(chances, folds.others(fold));
    for (const std::size_t row : folds.held_out(fold)) {
      found.terms[row] = std::log(linear::dot(chances[row], weights) / chances[row][0]);
    }
    std::ranges::transform(usual, weights, usual.begin(), std::plus<>());
  }
  // The shares only hedge the others, so the best that those could do is taken without them.
  const double learning = std::accumulate(usual.begin() + 1, usual.end(), 0.0);
  double best = -mean(entries[0].marks.log_chances);
  for (std::size_t i = 1; i < entries.size(); ++i) {
    best += usual[i] / learning * (mean(entries[i].marks.log_chances) + entries[i].marks.lost);
  }
  found.method =
      std::string("classifier, mostly ") +
      entries[std::ranges::max_element(usual.begin() + 1, usual.end()) - usual.begin()].name;
  found.shortfall = 0.05 * std::max(found.value(), 0.0);
  found.regain(best - found.value(), folds.blocks());
  return found;
}

}  // namespace

Finding label_finding(const Columns& side, const Levels& classes, const Folds& folds,
                      Context& context) {
  const Coding coding(classes);
  std::vector<Entry> entries{{"shares", shares_alone(classes, folds)}};
  const auto add = [&](const char* name, const CrossFit& fit) {
    entries.push_back({name, calibrated(fit, coding, folds, context.random())});
  };
  std::optional<Design> design;
  std::vector<Design::Ranking> rankings(folds.count());
  for (const Form form : forms_of(side)) {
    design.emplace(side, form, context.random());
    if (design->width() == 0) return {.method = "classifier", .terms = Terms(folds.rows())};
    add("linear", cross_fit_linear(folds, context, [&](std::size_t fold) {
          const Rows others = folds.others(fold);
          rankings[fold] = design->ranking(coding.targets, others);
          return predictors::sparse_ridge(design->wide(rankings[fold]), coding.targets, others,
                                          context);
        }));
  }
  // The work of the last two grows with the lines times the classes.
  const auto narrow = [&](std::size_t budget) {
    const std::size_t most = std::max(kNarrowLines, budget / (classes.size() - 1));
    return [&, most](std::size_t fold) { return design->narrow(rankings[fold], most); };
  };
  add("a Gaussian process", cross_fit(folds, context, [&](std::size_t fold) {
        return predictors::kernel_ridge(narrow(0)(fold), coding.targets, folds.others(fold),
                                        context);
      }));
  Recorder ignored;
  const Context alone = context.part(ignored, Random(0));
  entries.push_back({"logistic", by_log_loss(narrow(200), classes, folds, context,
                                             [&](const auto& inputs, const auto& label) {
                                               return tuned_linear_guesses(inputs, label, alone);
                                             })});
  entries.push_back({"boosted trees", by_log_loss(narrow(100), classes, folds, context,
                                                  [&](const auto& inputs, const auto& label) {
                                                    return boosted_guesses(learners::Bins(inputs),
                                                                           label, alone);
                                                  })});
  // Small steps fit noise only in part, which flatters much more than it costs.
  entries.back().marks.lost /= 2;
  Finding found = blended(entries, folds);
  found.shortfall += design->unseen(classes.size() - 1);
  return found;
}

}  // namespace leaklab::information
