#include "stages/confirmation.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "evidence/certificates.hpp"
#include "loader/schema.hpp"

namespace leaklab::host {
namespace {

// Most tunings end at the first try, so it gets most.
constexpr std::array error_shares{0.5, 0.25, 0.125, 0.125};

// Of the most that the judged rows may show. With 10,000 rows and 0.02 nats, their leakage has a
// standard error of a tenth of that, and these are about 0, 1.5, 3.5 and 6.5 of them below.
constexpr std::array<double, error_shares.size()> aim_shares{0.97, 0.85, 0.65, 0.35};

}  // namespace

void Confirmer::Try::state_overall_confidence(Evidence& evidence) const {
  constexpr double digits = 1e12;  // so that 95% is not stored as 0.9499999999999999
  if (std::isnan(evidence.confidence)) return;
  const double overall = 1 - ((1 - evidence.confidence) / share);
  evidence.confidence = std::max(std::round(overall * digits) / digits, 0.0);
}

// A judge that cannot be made stricter errs alike in each try, and the whole is less sure.
std::vector<Confirmer::Try> Confirmer::tries_of(const Tuning& tuning, Catalog& catalog) {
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

Confirmer::Confirmer(const Entry& entry, const Tuning& by, const Rows& rows, const FitAims& aims,
                     const Bench& bench)
    : rows_(rows),
      bench_(bench),
      key_(rows.key() + "|" + entry.identity),
      by_(by),
      certifies_(entry.certify && by.budget.on == Budget::On::leakage),
      details_(aims.details),
      tries_(tries_of(by, bench.host.catalog())) {}

Tuning Confirmer::search_judge() const {
  return with_details(tries_.front().by, rows_.source(), {});
}

std::string Confirmer::budget_text(const Sample& sample) const {
  if (by_.budget.on != Budget::On::leakage) {
    return fmt::format("the budget of {:.4g}", by_.budget.limit);
  }
  return fmt::format("the budget of {:.4g} {} about {}", by_.budget.limit * per_nat(by_.unit),
                     by_.unit, rows_.source().subject(sample.secret).about);
}

std::vector<double> Confirmer::certified_aims(const Sample& training, Fitted& fitted) const {
  fitted.outcome = Tuned{by_.budget};
  if (!certifies_) return {};
  const auto refuse = [&](const std::string& reason) {
    fitted.refusal = budget_text(training) + " cannot be certified: " + reason;
    return std::vector<double>{};
  };
  if (by_.by.name != release_bound) {
    return refuse(
        fmt::format(R"(only "{}" gives a certificate, and not "{}")", release_bound, by_.by.name));
  }
  if (const std::string reason = source_obstacle(rows_.source()); !reason.empty()) {
    return refuse(reason);
  }
  const Plugin& judge = bench_.host.catalog().get(Kind::estimator, by_.by.name);
  std::vector<double> aims;
  for (const Try& own : tries_) {
    const double risk =
        1 - confidence_setting(judge, own.by.by.settings).value_or(usual_confidence);
    const Forecast room = forecast(training, fitted.judged, rows_.source(), by_.budget.limit, risk);
    if (aims.empty() && room.most_own <= 0) {
      if (std::isnan(room.least)) return refuse("too few rows have each class of the secret");
      return refuse(fmt::format(
          "the {} rows that are kept back certify no less than {:.4g}, even if nothing leaks",
          fitted.judged.data.rows(), room.least * per_nat(by_.unit)));
    }
    // The first try's risk is the largest, so where a later one has no room, it only tries less.
    const double most = room.most_own > 0 ? room.most_own : aims.back();
    aims.push_back(most * aim_shares.at(aims.size()));
  }
  return aims;
}

// Each try has noise of its own, since the noise of the last one chose its setting.
std::vector<Check> Confirmer::checks_of(const Mechanism& mechanism, std::size_t attempt) const {
  const Try& own = tries_[attempt];
  std::vector<Check> checks;
  const auto check = [&](const Sample& sample, Check::On on) {
    const std::string key = fmt::format("{}|confirm {} {}", key_, attempt, checks.size());
    const bool unseen = on != Check::On::all_rows;
    const Details details{unseen && (certifies_ || details_), !unseen && details_, by_.budget.limit,
                          certifies_};
    checks.push_back(judge(with_details(own.by, rows_.source(), details), rows_, mechanism, sample,
                           on, key, bench_, details.exposure));
    own.state_overall_confidence(checks.back().figure.evidence);
    for (Metric& metric : checks.back().tail) {
      if (is_certified(metric)) own.state_overall_confidence(metric.evidence);
    }
  };
  if (rows_.source().population() == nullptr) {
    check(rows_.drawn("confirming " + std::to_string(attempt), bench_), Check::On::draw);
  } else {
    check(rows_.judged(true, bench_), Check::On::unseen_rows);
    check(rows_.all(), Check::On::all_rows);
  }
  return checks;
}

double Confirmer::confirm(Fitted& fitted, std::size_t attempt) const {
  const double limit = by_.budget.limit;
  fitted.confirmations = checks_of(fitted.mechanism, attempt);
  Estimate confirmed = worst_of(fitted.confirmations);
  double worst = upper_end_of(confirmed);
  if (certifies_) {
    const auto certificate = certificate_in(fitted.confirmations);
    if (!certificate) throw Skipped(std::string("nothing is certified: ") + no_certificate_reason);
    worst = std::max(worst, certificate->leakage);
    confirmed = {std::min(fitted.confirmations.front().figure.value, certificate->leakage),
                 0,
                 certificate->leakage,
                 Interval::bound,
                 Side::none,
                 certificate->evidence};
  }
  if (worst <= limit) fitted.outcome = Tuned{by_.budget, verdict_on(confirmed, limit), confirmed};
  return worst;
}

void pass_on(const Recorder& reports, const Bench& bench) {
  const Context context = bench.context("");
  for (const auto& note : reports.notes) context.note(note);
  for (const auto& warning : reports.warnings) context.warn(warning);
  for (const auto& metric : reports.metrics) context.metric(metric);
  for (const auto& curve : reports.curves) context.curve(curve);
}

}  // namespace leaklab::host
