#include "network.hpp"

#include <algorithm>
#include <cmath>
#include <leaklab/parallel.hpp>
#include <memory>

#include "learner.hpp"
#include "numerics.hpp"
#include "schedule.hpp"

namespace leaklab::automatic {
namespace {

constexpr std::size_t kFolds = 5;
constexpr std::size_t kLargestBlock = 2048;

using Version = Learner::Version;

// One of the two bounds, and the size of the blocks on which it is taken.
struct Scoring {
  std::size_t block = kLargestBlock;
  std::optional<double> clip_quantile{};  // none for InfoNCE

  Terms operator()(Learner& learner, std::span<const std::size_t> rows, Version version) const {
    const std::size_t blocks = (rows.size() + block - 1) / block;
    Terms terms;
    for (std::size_t i = 0; i < blocks; ++i) {
      const std::size_t end = rows.size() * (i + 1) / blocks;
      const Critic critic = learner.critic(rows.subspan(terms.size(), end - terms.size()), version);
      const Terms more =
          clip_quantile ? donsker_varadhan(critic, *clip_quantile) : info_nce(critic);
      terms.insert(terms.end(), more.begin(), more.end());
    }
    return terms;
  }
};

class Folds {
 public:
  Folds(const Problem& problem, const Links& links, Context& context)
      : context_(context), learners_(kFolds) {
    std::vector<Random> streams;
    for (std::size_t fold = 0; fold < kFolds; ++fold) streams.push_back(context.random().fork());
    const std::size_t rows = problem.rows();
    parallel_for(kFolds, context.threads(), [&](std::size_t fold) {
      learners_[fold] =
          std::make_unique<Learner>(problem, links, rows * fold / kFolds,
                                    rows * (fold + 1) / kFolds, std::move(streams[fold]));
    });
  }

  // Joins the terms that `work` gives for each fold.
  template <class Work>
  Terms collect(const Work& work) {
    context_.stop_if_cancelled();
    std::vector<Terms> parts(kFolds);
    parallel_for(kFolds, context_.threads(),
                 [&](std::size_t fold) { parts[fold] = work(*learners_[fold]); });
    Terms terms;
    for (const Terms& part : parts) terms.insert(terms.end(), part.begin(), part.end());
    return terms;
  }

  // Trains, then gives a quick held-out score.
  double advance(std::span<const double> rates, bool strong) {
    const Scoring scoring = strong ? Scoring{kLargestBlock / 2, 0.5} : Scoring{256};
    return mean(collect([&](Learner& learner) {
      learner.train(rates, strong && !rates.empty());
      const std::span rows(learner.held_out());
      return scoring(learner, rows.first(std::min(rows.size(), 2 * kLargestBlock)),
                     Version::current);
    }));
  }

  void keep() {
    for (const auto& learner : learners_) learner->keep();
  }

 private:
  Context& context_;
  std::vector<std::unique_ptr<Learner>> learners_;
};

// Leaves each fold's best weights kept, and tells whether they were still improving fast.
bool train(Folds& folds, std::size_t rows, double rival) {
  const double start = folds.advance({}, false);
  Schedule schedule(rows, rival,
                    start > kStrong ? std::max(start, folds.advance({}, true)) : start);
  while (!schedule.finished()) {
    const double score = folds.advance(schedule.next_rates(), schedule.strong());
    if (schedule.record(score)) folds.keep();
  }
  return schedule.cut_short();
}

}  // namespace

Candidate network_candidate(const Problem& problem, const Links& links, double rival,
                            Context& context) {
  Folds folds(problem, links, context);
  const bool cut_short = train(folds, problem.rows(), rival);
  const auto held_out = [&](const Scoring& scoring) {
    return folds.collect(
        [&](Learner& learner) { return scoring(learner, learner.held_out(), Version::kept); });
  };
  Scoring scoring;
  Terms terms = held_out(scoring);
  const double block = real(std::min(problem.rows() / kFolds, kLargestBlock));
  if (mean(terms) > std::max(std::log(block) - 5, 1.0)) {
    for (const double clip_quantile : {0.25, 0.6, 0.9, 0.99}) {
      Terms trial = held_out({kLargestBlock, clip_quantile});
      if (mean(trial) <= mean(terms)) continue;
      terms = std::move(trial);
      scoring.clip_quantile = clip_quantile;
    }
  }
  const double value = mean(terms);
  // A fit flatters its own rows by about as much as it falls short on others.
  const double flattered = mean(folds.collect([&](Learner& learner) {
    const auto rows = std::span(learner.training()).first(learner.held_out().size());
    return scoring(learner, rows, Version::kept);
  }));

  const double noise = 0.1 / std::sqrt(real(problem.rows()));
  Candidate candidate{.method = "network critic",
                      .value = value,
                      .noise = noise,
                      .standard_error = known(std::hypot(error_of_mean(terms), noise)),
                      .shortfall = std::max(flattered - value, 0.0) / 2,
                      .lower_bound = true};
  if (cut_short) {
    candidate.warnings.emplace_back("the network had not converged, so the value may be too low");
  }
  if (value > 2 * std::log(block) - 4 && value > 1) {
    candidate.warnings.emplace_back(
        "the value is near the most that held-out rows can show; the truth may be far higher");
  }
  return candidate;
}

}  // namespace leaklab::automatic
