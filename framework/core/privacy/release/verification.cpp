#include "release/verification.hpp"

#include <fmt/format.h>

#include "evidence/certificates.hpp"
#include "evidence/words.hpp"
#include "loader/schema.hpp"
#include "release/table_cells.hpp"
#include "stages/certifying.hpp"
#include "stages/chain.hpp"
#include "stages/chain_columns.hpp"
#include "stages/checks.hpp"
#include "stages/subject.hpp"

namespace leaklab::host {
namespace {

Check bound_on(const Verifier& at, const Sample& sample, Check::On on, bool certify = false) {
  Tuning by;
  by.by = {release_bound, {}, {}};
  const std::string key =
      fmt::format("{}|{}|check {}", at.rows.key(), at.plan.mechanism.identity, int(on));
  const Details details{certify, on == Check::On::all_rows, at.budgets.leakage,
                        at.budgets.certified};
  Check check = judge(with_details(by, at.rows.source(), details), at.rows, at.fitted.mechanism,
                      sample, on, key, at.bench, details.exposure);
  if (std::isnan(upper_bound_of(check.figure))) throw Skipped(by.by.name + " gives no bound");
  return check;
}

// `unseen` may be null. The certificate is on those rows, or else on all.
Findings leakage_on(const Verifier& at, const Sample* unseen, bool certify = false) {
  Findings found;
  found.unchecked = constant_secret_text(at.table.secret);
  if (!found.unchecked.empty()) return found;
  try {
    if (unseen != nullptr)
      found.checks.push_back(bound_on(at, *unseen, Check::On::unseen_rows, certify));
    found.checks.push_back(
        bound_on(at, at.shuffled, Check::On::all_rows, certify && unseen == nullptr));
  } catch (const Skipped& reason) {
    found.checks.clear();
    found.unchecked = reason.what();
  }
  return found;
}

// Takes the certificate from the checks, unless there is an `obstacle`.
void settle_certificate(Findings& found, std::string obstacle) {
  if (!obstacle.empty()) {
    for (Check& check : found.checks) std::erase_if(check.tail, is_certified);
  }
  found.certificate = certificate_in(found.checks);
  if (obstacle.empty()) obstacle = found.checks.empty() ? found.unchecked : no_certificate_reason;
  found.uncertified = found.certificate ? "" : obstacle;
}

// Nothing tells which rows of another table a fit has seen, so it keeps the certificate that it
// had.
void repeat_certificate(const Verifier& at, const std::optional<FitRecord>& record,
                        Findings& found) {
  auto earlier = record ? certificate_in(record->findings.checks) : std::nullopt;
  std::string obstacle = "the saved fit has none, and may have seen these rows";
  if (record && !record->findings.uncertified.empty()) obstacle = record->findings.uncertified;
  if (earlier && earlier->evidence.about != at.rows.source().subject(at.table.secret).about) {
    obstacle = "that of the saved fit is about " + earlier->evidence.about;
    earlier.reset();
  }
  if (earlier && !found.checks.empty() &&
      earlier->evidence.unit != found.checks.back().figure.evidence.unit) {
    obstacle = fmt::format("that of the saved fit is for one {}", name_of(earlier->evidence.unit));
    earlier.reset();
  }
  if (earlier && !found.checks.empty() && found.checks.back().figure.low > earlier->leakage) {
    obstacle =
        "these rows leak more than the saved fit's certificate allows, so they are of "
        "another population, or too few to tell";
    earlier.reset();
  }
  settle_certificate(found, obstacle);
  if (!earlier) return;
  earlier->earlier = true;
  found.certificate = earlier;
  found.uncertified.clear();
}

// The secret counts by its place, so that renaming it makes no other table; and by its exact
// values, since the edges of bins move with every row.
TableSketch sketch_of(const Verifier& at) {
  const FrameView judged = at.table.secret;
  const FrameView exact = at.rows.source().exact_secret();
  const std::vector<std::string> binned = coarsened_columns(judged, exact);
  Frame rows;
  const auto every_row = columns::every_place(judged.rows());
  for (std::size_t i = 0; i < judged.columns() && !judged[i].marks_gaps(); ++i) {
    const bool in_bins = std::ranges::count(binned, judged[i].name()) > 0;
    const FrameView frame = in_bins ? exact : judged;
    const Frame column = with_open_gaps(
        columns::with_its_mark(frame, frame.find(judged[i].name()).value_or(i)), every_row);
    rows.add(fmt::format("\n{} {}", i, in_bins ? columns::known_levels(judged[i]) : 0),
             {column[0].values().begin(), column[0].values().end()}, column[0].type(),
             column[0].levels());
  }
  // With stand-ins and marks, one more gap would make every row another.
  const Frame data = with_open_gaps(at.table.data, every_row);
  rows.borrow(data.view());
  return TableSketch(rows);
}

// As on one table whose secret has other labels.
bool leak_exactly_alike(const Check& then, const Check& now) {
  constexpr double rounding = 1e-9;
  return then.rows == now.rows && now.figure.evidence.kind == Evidence::Kind::exact &&
         now.figure.value > rounding && std::abs(then.figure.value - now.figure.value) < rounding;
}

// Equal only if neither the table, nor what the mechanism does, nor its judges have changed.
std::string trial_of(const Verifier& at) {
  Recorder ignored{.parent = at.bench.recorder.parent};
  Context context = at.bench.context("trial", ignored);
  const Frame release = checked_release(at.fitted.mechanism, at.table.data, context);
  Encoder out;
  const LoadedSource& source = at.rows.source();
  out.text(source.subject(at.table.secret).about);
  if (!source.independent())
    out.count(source.window().value_or(source.groups() + source.rows_in_file()));
  if (source.known().columns() > 0) out.count(fingerprint(source.known()));
  for (const Frame* frame : {&at.table.secret, &at.table.data, &at.table.target, &release}) {
    out.count(fingerprint(*frame));
  }
  Catalog& catalog = at.bench.host.catalog();
  const auto add_judge = [&](Kind kind, const std::string& name) {
    catalog.find(kind, name);  // the fingerprint is of the library that is loaded
    out.text(catalog.fingerprint(kind, name));
  };
  add_judge(Kind::estimator, release_bound);
  if (const auto& tuning = at.plan.mechanism.tuning) {
    add_judge(tuning->budget.on == Budget::On::leakage ? Kind::estimator : Kind::measure,
              tuning->by.name);
  }
  return digest(out.bytes());
}

// Such a fit may be of this table or of another, so what its unseen rows would show only warns.
void warn_of_unknown_table(const Verifier& at, double budget) {
  const auto half = at.rows.order(at.table.data.rows() - (at.table.data.rows() / 2));
  const Sample unseen = sample_at(at.table, half);
  try {
    const Check check = bound_on(at, unseen, Check::On::unseen_rows);
    if (verdict_on(check.figure, budget) == Verdict::met) return;
    at.bench.context("").warn(fmt::format(
        "this fit, of format 1, does not know its table. If it is this one, the budget {}: the "
        "leakage is {}. Release without ‹load_fit› to be sure",
        refusal_text(verdict_on(check.figure, budget)), check_text(check, at.plan.spec.unit)));
  } catch (const Skipped&) {
    return;  // the check on all rows says why
  }
}

}  // namespace

Budgets budgets_of(const ReleasePlan& plan, Catalog& catalog) {
  const auto& tuning = plan.mechanism.tuning;
  Budgets budgets{leakage_budget(plan.mechanism, plan.max_leakage, catalog), {}, plan.certify};
  if (tuning && tuning->budget.on == Budget::On::distortion)
    budgets.distortion = tuning->budget.limit;
  return budgets;
}

Findings Verifier::check_new_fit() const {
  const auto& outcome = fitted.outcome;
  std::string obstacle = fit_obstacle(plan.mechanism, rows.source(), fitted, bench);
  Findings found;
  if (outcome && outcome->verdict == Verdict::met && outcome->budget.on == Budget::On::leakage) {
    found.checks = fitted.confirmations;
    const auto& tuning = plan.mechanism.tuning;
    if (obstacle.empty() && tuning && tuning->by.name != release_bound) {
      obstacle = fmt::format(R"(only "{}" gives one, and tuning was by "{}")", release_bound,
                             tuning->by.name);
    }
  } else {
    found = leakage_on(*this, fitted.learns ? &fitted.judged : nullptr, obstacle.empty());
    if (outcome && budgets.distortion) found.distortion = outcome->confirmed;
  }
  settle_certificate(found, obstacle);
  return found;
}

Findings Verifier::check_saved_fit(const std::optional<FitRecord>& record) const {
  const std::string obstacle = fit_obstacle(plan.mechanism, rows.source(), fitted, bench);
  const bool fixed = obstacle.empty() && !fitted.learns;  // by its settings, whatever the rows
  const bool as_made = record && record->trial == trial_of(*this);
  Findings found = as_made ? record->findings : check_other_table(record, fixed);
  if (certificate_in(found.checks) && (as_made || fixed)) {
    settle_certificate(found, "");
  } else if (const std::string reason = source_obstacle(rows.source()); !reason.empty()) {
    settle_certificate(found, reason);
  } else {
    repeat_certificate(*this, record, found);
  }
  return found;
}

Findings Verifier::check_other_table(const std::optional<FitRecord>& record, bool certify) const {
  Findings found = leakage_on(*this, nullptr, certify);
  if (const auto& tuning = plan.mechanism.tuning; tuning && budgets.distortion) {
    found.distortion = judge(*tuning, rows, fitted.mechanism, shuffled, Check::On::all_rows,
                             rows.key() + "|distortion", bench)
                           .figure;
  }
  if (found.checks.empty() || !fitted.learns) return found;
  if (!record) {
    if (budgets.leakage) warn_of_unknown_table(*this, *budgets.leakage);
    return found;
  }
  const auto& earlier = record->findings.checks;
  const auto unseen = std::ranges::find(earlier, Check::On::unseen_rows, &Check::on);
  const Check now = found.checks.back();
  if (unseen != earlier.end() &&
      (leak_exactly_alike(earlier.back(), now) || record->table.resembles(sketch_of(*this)))) {
    found.checks.insert(found.checks.begin(), *unseen);
    found.checks.front().figure.evidence.about = now.figure.evidence.about;
    found.unseen_at_the_fit = true;
  }
  return found;
}

void Verifier::check_again_with(FrameView more, Findings& findings) const {
  Recorder ignored{.parent = bench.recorder.parent};
  Context context = bench.context("spellings", ignored);
  const Fitted wider{passing_others(fitted.mechanism, shuffled.data, context), {}};
  Sample rows_with_more{side_by_side(shuffled.secret, {}), side_by_side(more, shuffled.data),
                        side_by_side(shuffled.target, {}), shuffled.blocks};
  Findings found = leakage_on({plan, budgets, rows, wider, table, rows_with_more, bench}, nullptr);
  if (found.checks.empty()) {
    findings.checks.clear();
    findings.unchecked = found.unchecked;
  } else {
    findings.checks.back() = found.checks.back();
  }
  settle_certificate(findings, "copied cells are spelled in ways that tell more than their values");
}

FitRecord Verifier::record(const Findings& findings) const {
  FitRecord record{sketch_of(*this), trial_of(*this), findings};
  // What it took from the rows and cannot save, it takes anew from the next ones.
  if (!fitted.mechanism.has(LEAKLAB_ABILITY_STATE) &&
      adapts_to_rows(plan.mechanism, rows.source(), table, bench)) {
    settle_certificate(record.findings, "the mechanism saves no state");
  }
  return record;
}

std::string shortfall(const ReleasePlan& plan, const Budgets& budgets, const Findings& findings) {
  const std::string& unit = plan.spec.unit;
  if (const auto& limit = budgets.leakage) {
    if (findings.checks.empty()) return unverifiable_text(findings.unchecked);
    const auto verdict = [&](const Check& check) { return verdict_on(check.figure, *limit); };
    const Check& worst = *std::ranges::max_element(findings.checks, {}, verdict);
    if (verdict(worst) != Verdict::met) {
      return fmt::format("the budget of {:.4g} {} {}: the leakage about {} is {}",
                         *limit * per_nat(unit), unit, refusal_text(verdict(worst)),
                         worst.figure.evidence.about,
                         check_text(worst, unit, findings.unseen_at_the_fit));
    }
    if (budgets.certified && !findings.certificate) return uncertifiable_text(findings.uncertified);
    if (budgets.certified && findings.certificate->leakage > *limit) {
      return fmt::format(
          "the budget of {:.4g} {} cannot be certified: {} certify no less than {:.4g}",
          *limit * per_nat(unit), unit,
          units_text(findings.certificate->rows, findings.certificate->evidence.unit),
          findings.certificate->leakage * per_nat(unit));
    }
  }
  if (const auto& limit = budgets.distortion) {
    const Estimate found = findings.distortion.value_or(Estimate{});
    if (const Verdict verdict = verdict_on(found, *limit); verdict != Verdict::met) {
      return fmt::format("the distortion budget of {:.4g} {} on these rows: the distortion is {}",
                         *limit, refusal_text(verdict), range_text(found));
    }
  }
  return "";
}

}  // namespace leaklab::host
