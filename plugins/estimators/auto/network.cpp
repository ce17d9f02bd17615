// A learned critic, cross-fitted: each fifth of the rows is scored by a network that was trained on
// the others. Training starts from the Gaussian critic, and goes on while the held-out score rises.
#include <algorithm>
#include <cmath>
#include <leaklab/parallel.hpp>
#include <limits>
#include <memory>

#include "learner.hpp"
#include "methods.hpp"
#include "numerics.hpp"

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
    streams.reserve(kFolds);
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
    return mean(collect([&](Learner& learner) {
      learner.train(rates, strong && !rates.empty());
      const std::span all(learner.held_out());
      const auto rows = all.first(std::min(all.size(), 2 * kLargestBlock));
      const std::size_t block = strong ? kLargestBlock / 2 : 256;
      Terms terms = Scoring{block}(learner, rows, Version::current);
      if (!strong || mean(terms) < std::log(real(std::min(block, rows.size()))) - 3) return terms;
      Terms further = Scoring{block, 0.5}(learner, rows, Version::current);
      return mean(further) > mean(terms) ? further : terms;
    }));
  }

  void keep() {
    for (const auto& learner : learners_) learner->keep();
  }

 private:
  Context& context_;
  std::vector<std::unique_ptr<Learner>> learners_;
};

// From this many nats on, a batch of random rows is too easy and a small block too low a ceiling.
constexpr double kStrong = 2.5;
constexpr std::size_t kPatience = 4;  // the rounds over which progress is judged
constexpr std::size_t kMostLevelRounds = 30;
constexpr double kRate = 0.012;
constexpr double kWarmUpSteps = 30;

// How long and how fast to train, in rounds: the rate stays level while the held-out score climbs,
// and then falls to zero.
class Schedule {
 public:
  // `rival` is the value to beat, and `start` the score before training.
  Schedule(std::size_t rows, double rival, double start)
      : steps_per_round_(static_cast<std::size_t>(std::clamp(std::sqrt(real(rows)), 30.0, 300.0))),
        rival_(rival),
        start_(start),
        bests_{-std::numeric_limits<double>::infinity()} {}

  [[nodiscard]] bool finished() const { return end_ > 0 && rounds() >= end_; }
  [[nodiscard]] bool strong() const { return std::max(start_, bests_.back()) > kStrong; }

  // Whether the limit on rounds came while the score was still climbing fast.
  [[nodiscard]] bool cut_short() const { return cut_short_; }

  [[nodiscard]] std::vector<double> next_rates() const {
    std::vector<double> rates;
    for (std::size_t i = 0; i < steps_per_round_; ++i) {
      const double round = real(rounds()) + real(i) / real(steps_per_round_);
      const double warm_up =
          std::min(real(rounds() * steps_per_round_ + i + 1) / kWarmUpSteps, 1.0);
      const double decay = end_ == 0 ? 1 : (real(end_) - round) / real(end_ - level_rounds_);
      rates.push_back(kRate * warm_up * decay);
    }
    return rates;
  }

  // Takes the score after a round, and tells whether it is the best yet.
  bool record(double score) {
    const bool best = score > std::max(start_, bests_.back());
    bests_.push_back(std::max(bests_.back(), score));
    if (end_ == 0) {
      if (rounds() > kPatience) consider_ending();
    } else if (!strong() && rounds() >= level_rounds_ + kPatience &&
               bests_[rounds() - kPatience] == bests_.back()) {
      end_ = rounds();
    }
    return best;
  }

 private:
  [[nodiscard]] std::size_t rounds() const { return bests_.size() - 1; }

  void consider_ending() {
    const double best = bests_.back();
    // Scores of strong dependence are noisy, and rise most once the rate falls.
    const std::size_t window = strong() ? std::min(2 * kPatience, rounds() - 1) : kPatience;
    const double gain = best - bests_[rounds() - window];
    const double small = 0.002 * (1 + std::abs(best));
    const bool hopeless = best + 4 * gain < 0.95 * std::max(rival_, start_);
    if (gain > small && !hopeless && rounds() < (strong() ? 3 : 2) * kMostLevelRounds / 2) return;
    cut_short_ = !hopeless && gain > 5 * small;
    level_rounds_ = rounds();
    const bool worth_finishing = !hopeless && (strong() || best - start_ > small);
    end_ =
        rounds() + (worth_finishing ? std::max(strong() ? rounds() : rounds() / 2, kPatience) : 0);
  }

  std::size_t steps_per_round_;
  double rival_;
  double start_;
  // After each round. The start is left out, since training may dip below it before it climbs.
  std::vector<double> bests_;
  std::size_t level_rounds_ = 0;
  std::size_t end_ = 0;
  bool cut_short_ = false;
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
