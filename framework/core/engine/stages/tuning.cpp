// Searches for the setting that just stays within a budget, and confirms it on other draws.
#include <fmt/format.h>

#include <cmath>

#include "stages/confirmation.hpp"
#include "stages/search.hpp"

namespace leaklab::host {
namespace {

// A certificate is for the least of all budgets, since a later check could not tighten it.
Tuning within(Tuning tuning, const Entry& entry, const FitAims& aims, const Bench& bench) {
  if (!entry.certify || tuning.budget.on != Budget::On::leakage) return tuning;
  double& limit = tuning.budget.limit;
  limit = leakage_budget(entry, aims.max_leakage, bench.host.catalog()).value_or(limit);
  return tuning;
}

class Tuner {
 public:
  Tuner(const Entry& entry, const Rows& rows, const FitAims& aims, const Bench& bench, bool fits)
      : entry_(entry),
        tuning_(within(*entry.tuning, entry, aims, bench)),
        rows_(rows),
        bench_(bench),
        key_(rows.key() + "|" + entry.identity),
        training_(rows.training(fits ? 2 : 1, bench)),
        confirmer_(entry, tuning_, rows, aims, bench),
        search_judge_(confirmer_.search_judge()) {}

  void tune(Fitted& fitted) const {
    const double limit = tuning_.budget.limit;
    const Value* written =
        entry_.steps[tuning_.steps.front()].settings.find(tuning_.parameter.name);
    const double start =
        written != nullptr ? written->real() : tuning_.parameter.default_value.value_or(1.0).real();
    bench_.begin("tuning");
    Search search(tuning_.parameter, start, [&](double value) { return cost(value); });
    const std::vector<double> aims = confirmer_.certified_aims(training_.front(), fitted);
    if (!fitted.refusal.empty()) return;
    double target = limit;
    double worst = unknown;
    for (std::size_t attempt = 0; attempt < confirmer_.tries(); ++attempt) {
      const auto value = search.solve(aims.empty() ? target : aims[attempt]);
      if (!value) break;
      Recorder reports{.parent = bench_.recorder.parent};
      fitted.mechanism = trained(*value, reports);
      fitted.steered_by_judged = aims.empty() && attempt > 0;
      worst = confirmer_.confirm(fitted, attempt);
      if (worst <= limit) {
        pass_on(reports, bench_);
        fitted.tuned = typed(*value);
        return;
      }
      target = std::max(target / 2, target - (1.5 * (worst - limit)) - (0.01 * limit));
    }
    const double scale = tuning_.budget.on == Budget::On::leakage ? per_nat(tuning_.unit) : 1;
    const double least = (std::isnan(worst) ? search.least_cost() : worst) * scale;
    fitted.refusal =
        fmt::format(R"({} cannot be {} by tuning "{}": by "{}", the upper end stays {})",
                    confirmer_.budget_text(training_.front()), aims.empty() ? "met" : "certified",
                    tuning_.column, tuning_.by.name,
                    std::isinf(least) ? "open" : fmt::format("at {:.4g} or more", least));
    if (aims.empty() || !std::isnan(worst)) return;
    fitted.refusal += fmt::format(", and a certificate needs {:.4g} or less", aims.front() * scale);
  }

 private:
  Value typed(double value) const {
    if (tuning_.parameter.type != Value::Type::integer) return value;
    return static_cast<std::int64_t>(value);
  }

  Mechanism trained(double value, Recorder& reports) const {
    Context context = bench_.context(key_ + "|fit", reports);
    const Sample& sample = training_.front();
    Mechanism mechanism = assemble(entry_, rows_.source(), sample.target, typed(value), context);
    train(mechanism, sample, context);
    return mechanism;
  }

  // Every value is judged on the same draws, which makes the cost smooth.
  double cost(double value) const {
    Recorder ignored{.parent = bench_.recorder.parent};
    Estimate estimate;
    try {
      estimate = judge(search_judge_, rows_, trained(value, ignored), training_.back(),
                       Check::On::draw, key_ + "|search", bench_)
                     .figure;
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error&) {
      // A plugin may refuse the extremes of its range; only a failure at the start is a real one.
      if (!started_) throw;
      return std::numeric_limits<double>::infinity();
    }
    started_ = true;
    bench_.advance();
    // A little room, so that the confirmation on other rows seldom fails.
    const double upper = upper_end_of(estimate);
    return upper + std::min((upper - estimate.value) / 2, 0.03 * tuning_.budget.limit);
  }

  const Entry& entry_;
  Tuning tuning_;
  const Rows& rows_;
  const Bench& bench_;
  std::string key_;
  std::vector<Sample> training_;
  Confirmer confirmer_;
  Tuning search_judge_;
  mutable bool started_ = false;
};

}  // namespace

void tune(const Entry& entry, const Rows& rows, bool fits, const FitAims& aims, const Bench& bench,
          Fitted& fitted) {
  Tuner(entry, rows, aims, bench, fits).tune(fitted);
}

}  // namespace leaklab::host
