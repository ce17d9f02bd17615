// Searches for the setting that just stays within a budget, and confirms it on other draws.
//
// A setting that fails its confirmation is tightened and tried again. Each try could pass wrongly,
// so the tries share the one chance of error that the judge's confidence allows.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "loader/schema.hpp"
#include "stages/fit.hpp"
#include "stages/search.hpp"

namespace leaklab::host {
namespace {

// Most tunings end at the first try, so it gets most.
constexpr std::array error_shares{0.5, 0.25, 0.125, 0.125};

// The judge of one try, and its share of the error of all tries.
struct Try {
  Tuning by;
  double share = 0;

  void state_overall_confidence(Evidence& evidence) const {
    constexpr double digits = 1e12;  // so that 95% is not stored as 0.9499999999999999
    if (std::isnan(evidence.confidence)) return;
    const double overall = 1 - ((1 - evidence.confidence) / share);
    evidence.confidence = std::max(std::round(overall * digits) / digits, 0.0);
  }
};

// A judge that cannot be made stricter errs alike in each try, and the whole is less sure.
std::vector<Try> tries_of(const Tuning& tuning, Catalog& catalog) {
  std::vector<Try> tries(error_shares.size(), {tuning, 1.0 / error_shares.size()});
  const Kind kind = tuning.budget.on == Budget::On::leakage ? Kind::estimator : Kind::measure;
  const Plugin& judge = catalog.get(kind, tuning.by.name);
  const Parameter* setting = judge.parameter("confidence");
  if (setting == nullptr || setting->type != Value::Type::real) return tries;
  const bool unset = resolve(judge, tuning.by.settings).find("confidence") == nullptr;
  const auto overall = unset ? usual_confidence : confidence_setting(judge, tuning.by.settings);
  if (!overall) return tries;
  const auto stricter = [&](double share) { return 1 - ((1 - *overall) * share); };
  if (stricter(error_shares.back()) >= setting->maximum) return tries;
  for (std::size_t i = 0; i < tries.size(); ++i) {
    tries[i].share = error_shares.at(i);
    tries[i].by.by.settings.set("confidence", stricter(tries[i].share));
  }
  return tries;
}

class Tuner {
 public:
  Tuner(const Entry& entry, const Rows& rows, const Bench& bench, bool fits)
      : entry_(entry),
        tuning_(*entry.tuning),
        rows_(rows),
        bench_(bench),
        key_(rows.key() + "|" + entry.identity),
        training_(rows.training(fits ? 2 : 1, bench)),
        tries_(tries_of(tuning_, bench.host.catalog())) {}

  void tune(Fitted& fitted) const {
    const double limit = tuning_.budget.limit;
    const Value* written =
        entry_.steps[tuning_.steps.front()].settings.find(tuning_.parameter.name);
    const double start =
        written != nullptr ? written->real() : tuning_.parameter.default_value.value_or(1.0).real();
    bench_.begin("tuning");
    Search search(tuning_.parameter, start, [&](double value) { return cost(value); });
    Tuned& outcome = fitted.outcome.emplace(Tuned{tuning_.budget});
    double target = limit;
    double worst = unknown;
    for (std::size_t attempt = 0; attempt < tries_.size(); ++attempt) {
      const auto value = search.solve(target);
      if (!value) break;
      Recorder reports{.parent = bench_.recorder.parent};
      fitted.mechanism = trained(*value, reports);
      fitted.confirmations = confirm(fitted.mechanism, attempt);
      const Estimate confirmed = worst_of(fitted.confirmations);
      worst = upper_end_of(confirmed);
      if (worst <= limit) {
        pass_on(reports);
        fitted.tuned = typed(*value);
        outcome.confirmed = confirmed;
        outcome.verdict = verdict_on(confirmed, limit);
        return;
      }
      target = std::max(target / 2, target - (1.5 * (worst - limit)) - (0.01 * limit));
    }
    const bool leakage = tuning_.budget.on == Budget::On::leakage;
    const std::string about = rows_.source().subject(training_.front().secret).about;
    const double scale = leakage ? per_nat(tuning_.unit) : 1;
    fitted.refusal = fmt::format(
        "the budget of {:.4g}{} cannot be met by tuning \"{}\": by \"{}\", the upper end stays at "
        "{:.4g} or more",
        limit * scale, leakage ? " " + tuning_.unit + " about " + about : "", tuning_.column,
        tuning_.by.name, (std::isnan(worst) ? search.least_cost() : worst) * scale);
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
      estimate = judge(tries_.front().by, rows_.source(), trained(value, ignored), training_.back(),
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

  // Each try has noise of its own, since the noise of the last one chose its setting.
  std::vector<Check> confirm(const Mechanism& mechanism, std::size_t attempt) const {
    const Try& own = tries_[attempt];
    std::vector<Check> checks;
    const auto check = [&](const Sample& sample, Check::On on) {
      const std::string key = fmt::format("{}|confirm {} {}", key_, attempt, checks.size());
      checks.push_back(judge(own.by, rows_.source(), mechanism, sample, on, key, bench_));
      own.state_overall_confidence(checks.back().figure.evidence);
    };
    if (rows_.source().population() == nullptr) {
      check(rows_.drawn("confirming " + std::to_string(attempt), bench_), Check::On::draw);
    } else {
      check(rows_.judged(true, bench_), Check::On::unseen_rows);
      check(rows_.all(), Check::On::all_rows);
    }
    return checks;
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
  std::vector<Try> tries_;
  mutable bool started_ = false;
};

}  // namespace

void tune(const Entry& entry, const Rows& rows, bool fits, const Bench& bench, Fitted& fitted) {
  Tuner(entry, rows, bench, fits).tune(fitted);
}

}  // namespace leaklab::host
