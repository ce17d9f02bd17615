#include "learners.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "calibration.hpp"
#include "information/design.hpp"
#include "learners/boosting.hpp"
#include "learners/linear.hpp"
#include "predictors/kernel_ridge.hpp"

namespace leaklab::information {
namespace {

constexpr std::size_t kNarrowLines = 20;

Marks marks_of(const CrossFit& log_chances) {
  return {{log_chances.held_out[0].begin(), log_chances.held_out[0].end()},
          (mean(log_chances.seen[0]) - mean(log_chances.held_out[0])) / 2};
}

Marks shares_alone(const Levels& classes, const Folds& folds, const Context& context) {
  return marks_of(cross_fit(folds, context, [&](std::size_t fold) {
    const Rows others = folds.others(fold);
    Line counts(classes.size(), 0.5);
    for (const std::size_t row : others) ++counts[classes.of_row[row]];
    Matrix log_chances;
    log_chances.append(classes.by_row([&](std::size_t level) {
      return std::log(counts[level] / (real(others.size()) + real(counts.size()) / 2));
    }));
    return log_chances;
  }));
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
  Marks marks = marks_of(fit);
  // The shares are learnt too, but that loss is in both terms of the ratio.
  marks.lost -= shares_alone(classes, folds, context).lost;
  return marks;
}

// Many classes often differ in a few ways only. These are the contrasts between them that are
// predicted far better than most; none unless they are few.
Matrix main_contrasts(const Matrix& predicted, const Rows& training) {
  const Spectrum found = spectrum(gram(predicted.columns_at(training)));
  const double usual = found.values[found.values.size() / 2];
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(found.values, [&](double size) { return size > 2.5 * usual; }));
  return found.vectors.block(0, 0, found.values.size() >= 4 ? count : 0, predicted.rows());
}

predictors::LinearFit low_rank_fit(const predictors::Features& features, const Matrix& targets,
                                   const Matrix& contrasts, const Rows& training,
                                   const Context& context) {
  Matrix misses = product(contrasts, targets);
  predictors::LinearFit fit = sparse_ridge(features, misses, training, context);
  misses.add(fit.predicted, -1);
  // The other contrasts are left at 0, so their error has no part in the fit's noise.
  const double own = mean(squared_lengths(misses));
  const double share = own / (own + real(targets.rows() - contrasts.rows()));
  return {product(transpose(contrasts), fit.predicted),
          {share * fit.steadiness.leverage, share * fit.steadiness.chance}};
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
  std::vector<Entry> entries{{"shares", shares_alone(classes, folds, context)}};
  const auto add = [&](const char* name, const CrossFit& fit) {
    entries.push_back({name, calibrated(fit, coding, folds, context.random())});
  };
  std::unique_ptr<Design> design;
  std::vector<Design::Ranking> rankings(folds.count());
  for (const Form form : forms_of(side)) {
    design = std::make_unique<Design>(side, form, context.random());
    if (design->width() == 0) return {.method = "classifier", .terms = Terms(folds.rows())};
    std::vector<predictors::LinearFit> fits(folds.count());
    add("linear", cross_fit_linear(folds, context, [&](std::size_t fold) {
          const Rows others = folds.others(fold);
          rankings[fold] = design->ranking(coding.targets, others);
          return fits[fold] =
                     sparse_ridge(design->wide(rankings[fold]), coding.targets, others, context);
        }));
    if (main_contrasts(fits[0].predicted, folds.others(0)).rows() == 0) continue;
    add("linear of low rank", cross_fit_linear(folds, context, [&](std::size_t fold) {
          const Rows others = folds.others(fold);
          const Matrix contrasts = main_contrasts(fits[fold].predicted, others);
          if (contrasts.rows() == 0) return fits[fold];
          return low_rank_fit(design->wide(rankings[fold]), coding.targets, contrasts, others,
                              context);
        }));
  }
  // The work of the last two grows with the lines times the classes.
  const auto narrow = [&](std::size_t budget) {
    const std::size_t most = std::max(kNarrowLines, budget / (classes.size() - 1));
    return [&, most](std::size_t fold) { return design->narrow(rankings[fold], most); };
  };
  add("a Gaussian process", cross_fit(folds, context, [&](std::size_t fold) {
        const Rows others = folds.others(fold);
        // A narrow kernel keeps the targets' mean on its own rows alone, so that goes first.
        const Matrix targets = centred(coding.targets, others);
        return centred(predictors::kernel_ridge(narrow(0)(fold), targets, others, context), others);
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
  // Shares from other folds are a little off. That spoils the blind guess, but a learner only as
  // far as it still leans on them.
  const double blind = -mean(entries[0].marks.log_chances);
  found.correction -= (blind - entropy(classes)) * std::clamp(found.value() / blind, 0.0, 1.0);
  found.shortfall += design->unseen(classes.size() - 1);
  return found;
}

}  // namespace leaklab::information
