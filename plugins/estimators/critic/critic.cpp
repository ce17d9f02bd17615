// A learned critic, cross-fitted: each fifth of the rows is scored by a network that was trained on
// others, and stopped on yet others. Training starts from the Gaussian critic. The value is the
// InfoNCE or Donsker-Varadhan bound, plus what the fit is thought to have lost.
//
// It finds intricate dependence among some tens of columns, given thousands of rows. It cannot pass
// about twice the logarithm of a fold's rows.
#include <leaklab/plugin.hpp>

#include <algorithm>
#include <memory>

#include "information/method.hpp"
#include "learner.hpp"
#include "schedule.hpp"

namespace leaklab::information {
namespace {

using Version = Learner::Version;

Terms scored(Learner& learner, std::span<const std::size_t> rows, const Bound& bound,
             Version version, std::size_t block = kLargestBlock) {
  return by_blocks(rows.size(), block, [&](std::size_t first, std::size_t count) {
    return bound(std::array{learner.critic(rows.subspan(first, count), version)});
  });
}

// A quick score, for watching progress.
double validated(Learner& learner, std::span<const std::size_t> rows, bool strong) {
  rows = rows.first(std::min(rows.size(), 2 * kLargestBlock));
  const std::size_t block = strong ? kLargestBlock / 2 : 256;
  const double nats = mean(scored(learner, rows, {}, Version::current, block));
  if (!strong || nats < std::log(real(std::min(block, rows.size()))) - 3) return nats;
  return std::max(nats, mean(scored(learner, rows, {0.5}, Version::current, block)));
}

// Leaves the best weights kept, and tells whether they were still improving fast.
bool train(Learner& learner, const Folds::Parts& parts, const Context& context) {
  double start = validated(learner, parts.validation, false);
  if (start > kStrong) start = std::max(start, validated(learner, parts.validation, true));
  Schedule schedule(parts.training.size(), start);
  while (!schedule.finished()) {
    context.stop_if_cancelled();
    const bool strong = schedule.strong();
    learner.train(schedule.next_rates(), strong);
    if (schedule.record(validated(learner, parts.validation, strong))) learner.keep();
  }
  return schedule.cut_short();
}

struct Trained {
  std::unique_ptr<Learner> learner;
  Rows held_out;
  Rows seen;  // as many of its training rows, which are those that the next fold holds out
  bool cut_short = false;
};

Finding finding_by(const Bound& bound, std::vector<Trained>& nets, const Folds& folds,
                   const Context& context) {
  Finding found{.method = "network critic",
                .terms = Terms(folds.rows(), unknown),
                .noise = 0.1 / std::sqrt(real(folds.rows()))};
  Line flattered(nets.size());
  parallel_for(nets.size(), context.threads(), [&](std::size_t fold) {
    Trained& net = nets[fold];
    const Terms terms = scored(*net.learner, net.held_out, bound, Version::kept);
    for (std::size_t i = 0; i < terms.size(); ++i) found.terms[net.held_out[i]] = terms[i];
    flattered[fold] = mean(scored(*net.learner, net.seen, bound, Version::kept));
  });
  found.shortfall = 0.06 * std::max(found.value(), 0.0);
  // In a pilot those are other rows, and the gap is mostly chance.
  if (nets.size() == folds.count()) {
    found.regain((mean(flattered) - found.value()) / 2, folds.blocks());
  }
  return found;
}

class CriticMethod : public Method {
 public:
  static constexpr auto name = "critic";
  static constexpr auto summary = "A small network critic that tunes itself, scored on unseen rows";

  void declare(Parameters& parameters) {
    options().declare(parameters);
    parameters.add("pilot", pilot_, "Score only one fifth of the rows, in a fifth of the time");
  }

 private:
  Finding find(const Problem& problem, Context& context) const override {
    need_rows(name, problem.rows(), 50);
    const Folds& folds = *problem.folds;
    const Links links(problem, context.threads());
    std::vector<Trained> nets(pilot_ ? 1 : folds.count());
    const std::uint64_t seed = context.random().bits();
    parallel_for(nets.size(), context.threads(), [&](std::size_t fold) {
      Folds::Parts parts = folds.parts(fold, 8);
      need_rows("training", parts.training.size(), neural::kRowMultiple);
      Trained& net = nets[fold];
      net.learner = std::make_unique<Learner>(problem, links, parts.training, Random(seed + fold));
      net.cut_short = train(*net.learner, parts, context);
      net.held_out = folds.held_out(fold);
      net.seen = std::move(parts.training);
      net.seen.resize(std::min(net.seen.size(), net.held_out.size()));
    });
    std::vector<Finding> findings{finding_by({}, nets, folds, context)};
    const std::size_t block = std::min(folds.rows() / folds.count(), kLargestBlock);
    for (const Bound& bound : bounds_for(findings.front().value(), block)) {
      if (bound.clip_quantile) findings.push_back(finding_by(bound, nets, folds, context));
    }
    Finding found =
        pilot_ ? std::ranges::max(findings, {}, &Finding::value) : choose(findings, folds);
    if (2 * std::ranges::count(nets, true, &Trained::cut_short) > std::ssize(nets)) {
      found.leave_open("the network had not converged, so the value may be too low");
    }
    if (nears_ceiling(found.value(), block)) {
      found.leave_open("the value is near the most that so few rows can show");
    }
    return found;
  }

  bool pilot_ = false;
};

}  // namespace
}  // namespace leaklab::information

LEAKLAB_ESTIMATOR(leaklab::information::CriticMethod)
