#include "stages/fit.hpp"

#include <fmt/format.h>

#include "loader/nearest.hpp"
#include "stages/chain.hpp"
#include "stages/checks.hpp"
#include "stages/search.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_confirmations = 4;

double upper_end(const Estimate& estimate) {
  return std::isnan(estimate.high) ? estimate.value : estimate.high;
}

Estimate distortion_in(const std::vector<Metric>& metrics, const std::string& name) {
  std::vector<std::string> names;
  for (const Metric& metric : metrics) {
    // The interval of a mean has no bias to be blind to, so it bounds the expected distortion.
    const Interval kind = metric.interval == Interval::none ? Interval::none : Interval::bound;
    if (name.empty() || metric.name == name) return {metric.value, metric.low, metric.high, kind};
    names.push_back(metric.name);
  }
  throw BadInput("the measure gives no metric \"" + name + "\"; " + nearest_of(name, names));
}

void train(const Mechanism& mechanism, const Sample& sample, Context& context) {
  mechanism.prepare(sample.data, context);
  if (mechanism.has(LEAKLAB_ABILITY_FIT)) {
    mechanism.fit(sample.secret, sample.data, sample.target, context);
  }
}

class Tuner {
 public:
  Tuner(const Entry& entry, const Rows& rows, const Bench& bench, bool fits)
      : entry_(entry),
        tuning_(*entry.tuning),
        rows_(rows),
        bench_(bench),
        key_(rows.key() + "|" + entry.identity),
        training_(rows.training(fits ? 2 : 1, bench)) {}

  void tune(Fitted& fitted) const {
    const double limit = tuning_.budget.limit;
    const Value* written =
        entry_.steps[tuning_.steps.front()].settings.find(tuning_.parameter.name);
    const double start =
        written != nullptr ? written->real() : tuning_.parameter.default_value.value_or(1.0).real();
    Search search(tuning_.parameter, start, [&](double value) { return cost(value); });
    double target = limit;
    double worst = unknown;
    for (std::size_t attempt = 0; attempt < most_confirmations; ++attempt) {
      const auto value = search.solve(target);
      if (!value) break;
      Recorder reports{.parent = bench_.recorder.parent};
      fitted.mechanism = trained(*value, reports);
      bool bounded = true;
      worst = confirm(fitted.mechanism, attempt, bounded);
      if (worst <= limit) {
        pass_on(reports);
        fitted.tuned = typed(*value);
        fitted.verdict = bounded ? Verdict::met : Verdict::unverified;
        return;
      }
      target = std::max(target / 2, target - (1.5 * (worst - limit)) - (0.01 * limit));
    }
    fitted.verdict = Verdict::not_met;
    fitted.refusal = fmt::format(
        "the budget of {:.4g}{} cannot be met by tuning \"{}\": by \"{}\", the upper end stays at "
        "{:.4g} or more",
        limit, tuning_.budget.on == Budget::On::leakage ? " nats" : "", tuning_.column,
        tuning_.by.name, std::isnan(worst) ? search.least_cost() : worst);
  }

 private:
  Value typed(double value) const {
    if (tuning_.parameter.type != Value::Type::integer) return value;
    return static_cast<std::int64_t>(value);
  }

  Mechanism trained(double value, Recorder& reports) const {
    Context context = Bench{bench_.host, reports, bench_.threads}.context(key_ + "|fit");
    const Sample& sample = training_.front();
    Mechanism mechanism = assemble(entry_, rows_.source(), sample.target, typed(value), context);
    train(mechanism, sample, context);
    return mechanism;
  }

  Estimate judged(const Mechanism& mechanism, const Sample& sample, const std::string& key) const {
    Recorder ignored{.parent = bench_.recorder.parent};
    return judge(tuning_, rows_.source().handle(), mechanism, sample, key,
                 {bench_.host, ignored, bench_.threads});
  }

  // Every value is judged on the same draws, which makes the cost smooth.
  double cost(double value) const {
    Recorder ignored{.parent = bench_.recorder.parent};
    Estimate estimate;
    try {
      estimate = judged(trained(value, ignored), training_.back(), key_ + "|search");
    } catch (const Cancelled&) {
      throw;
    } catch (const std::runtime_error&) {
      // A plugin may refuse the extremes of its range; only a failure at the start is a real one.
      if (!started_) throw;
      return std::numeric_limits<double>::infinity();
    }
    started_ = true;
    // A little room, so that the confirmation on other rows seldom fails.
    const double upper = upper_end(estimate);
    return upper + std::min((upper - estimate.value) / 2, 0.03 * tuning_.budget.limit);
  }

  double confirm(const Mechanism& mechanism, std::size_t attempt, bool& bounded) const {
    const std::vector<Sample> samples = rows_.confirming(attempt, bench_);
    double worst = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const std::size_t index = rows_.source().population() == nullptr ? attempt : i;
      const Estimate estimate = judged(mechanism, samples[i], confirming_key(entry_, rows_, index));
      bounded = bounded && estimate.interval == Interval::bound;
      worst = std::max(worst, upper_end(estimate));
    }
    return worst;
  }

  void pass_on(const Recorder& reports) const {
    const Context context = bench_.context("");
    for (const auto& note : reports.notes) context.note(note);
    for (const auto& warning : reports.warnings) context.warn(warning);
    for (const auto& metric : reports.metrics) context.metric(metric);
    for (const auto& curve : reports.curves) context.curve(curve);
  }

  const Entry& entry_;
  const Tuning& tuning_;
  const Rows& rows_;
  const Bench& bench_;
  std::string key_;
  std::vector<Sample> training_;
  mutable bool started_ = false;
};

}  // namespace

std::string verdict_name(Verdict verdict) {
  return std::array{"met", "unverified", "not met"}.at(static_cast<std::size_t>(verdict));
}

Mechanism assemble(const Entry& entry, const LoadedSource& source, FrameView target,
                   const std::optional<Value>& tuned, Context& context) {
  std::vector<Step> steps;
  for (Use use : entry.steps) {
    if (tuned && entry.tuning && std::ranges::count(entry.tuning->steps, steps.size()) > 0) {
      use.settings.set(entry.tuning->parameter.name, *tuned);
    }
    steps.push_back({make<Mechanism>(use, context), use.columns});
  }
  return chain(std::move(steps),
               source.include_target() ? target.names() : std::vector<std::string>{});
}

Fitted fit_mechanism(const Entry& entry, const Rows& rows, const Bench& bench) {
  Context context = bench.context(rows.key() + "|" + entry.identity + "|fit");
  const bool fits = assemble(entry, rows.source(), {}, {}, context).has(LEAKLAB_ABILITY_FIT);
  const bool learns = fits || entry.tuning;
  Fitted fitted{{}, rows.judged(learns, bench), learns};
  if (entry.tuning) {
    Tuner(entry, rows, bench, fits).tune(fitted);
    return fitted;
  }
  fitted.mechanism = assemble(entry, rows.source(), fitted.judged.target, {}, context);
  if (fits) {
    train(fitted.mechanism, rows.training(1, bench).front(), context);
  } else {
    fitted.mechanism.prepare(fitted.judged.data, context);
  }
  return fitted;
}

Estimate judge(const Tuning& by, const Source& source, const Mechanism& mechanism,
               const Sample& sample, const std::string& key, const Bench& bench) {
  Context context = bench.context(key);
  const Frame release = checked_release(mechanism, sample.data, context);
  Cell cell{sample.secret, sample.data, release, sample.target, source, mechanism};
  if (by.budget.on == Budget::On::leakage) {
    return checked_estimate(
        make<Estimator>(by.by, context).estimate(cell, Quantity::leakage, context));
  }
  const Frame shown = published(mechanism, release, context);
  cell.release = shown;
  Recorder measured;
  Context measuring = context.part(measured, context.random().fork(), bench.threads);
  make<Measure>(by.by, measuring).measure(cell, measuring);
  return checked_estimate(distortion_in(measured.metrics, by.metric));
}

std::string confirming_key(const Entry& entry, const Rows& rows, std::size_t index) {
  return rows.key() + "|" + entry.identity + "|confirm " + std::to_string(index);
}

Frame published(const Mechanism& mechanism, FrameView release, Context& context) {
  if (!mechanism.has(LEAKLAB_ABILITY_DECODE)) return side_by_side(release, {});
  Frame decoded = mechanism.decode(release, context);
  check_frame(decoded, release.rows(), "the mechanism's decoded release");
  return decoded;
}

}  // namespace leaklab::host
