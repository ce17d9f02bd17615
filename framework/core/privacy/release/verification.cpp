#include "release/verification.hpp"

#include <fmt/format.h>

#include "evidence/words.hpp"
#include "loader/schema.hpp"
#include "release/table_cells.hpp"
#include "stages/chain.hpp"
#include "stages/chain_columns.hpp"
#include "stages/checks.hpp"
#include "stages/subject.hpp"

namespace leaklab::host {
namespace {

void tighten(std::optional<double>& budget, double limit) {
  budget = std::min(budget.value_or(limit), limit);
}

Check bound_on(const Verifier& at, const Sample& sample, Check::On on) {
  Tuning by;
  by.by = {release_bound, {}, {}};
  const std::string key =
      fmt::format("{}|{}|check {}", at.rows.key(), at.plan.mechanism.identity, int(on));
  Check check = judge(by, at.rows.source(), at.fitted.mechanism, sample, on, key, at.bench);
  if (std::isnan(upper_bound_of(check.figure))) throw Skipped(by.by.name + " gives no bound");
  return check;
}

// `unseen` may be null.
Findings leakage_on(const Verifier& at, const Sample* unseen) {
  Findings found;
  found.unchecked = constant_secret_text(at.table.secret);
  if (!found.unchecked.empty()) return found;
  try {
    if (unseen != nullptr) found.checks.push_back(bound_on(at, *unseen, Check::On::unseen_rows));
    found.checks.push_back(bound_on(at, at.shuffled, Check::On::all_rows));
  } catch (const Skipped& reason) {
    found.checks.clear();
    found.unchecked = reason.what();
  }
  return found;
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
  out.text(at.rows.source().subject(at.table.secret).about);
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
  const Entry& entry = plan.mechanism;
  const auto& tuning = entry.tuning;
  Budgets budgets{plan.max_leakage};
  if (tuning) {
    tighten(tuning->budget.on == Budget::On::leakage ? budgets.leakage : budgets.distortion,
            tuning->budget.limit);
  }
  for (std::size_t i = 0; i < entry.steps.size(); ++i) {
    // The value at which a search starts is no budget.
    if (tuning && tuning->parameter.name == "max_leakage" &&
        std::ranges::count(tuning->steps, i) > 0) {
      continue;
    }
    const Use& step = entry.steps[i];
    const Value settings = resolve(catalog.get(Kind::mechanism, step.name), step.settings);
    const Value* own = settings.find("max_leakage");
    if (own != nullptr && own->is_number()) tighten(budgets.leakage, own->real());
  }
  return budgets;
}

Findings Verifier::check_new_fit() const {
  const auto& outcome = fitted.outcome;
  if (outcome && outcome->verdict == Verdict::met && outcome->budget.on == Budget::On::leakage) {
    return {.checks = fitted.confirmations, .unchecked = "", .distortion = {}};
  }
  Findings found = leakage_on(*this, fitted.learns ? &fitted.judged : nullptr);
  if (outcome && budgets.distortion) found.distortion = outcome->confirmed;
  return found;
}

Findings Verifier::check_saved_fit(const std::optional<FitRecord>& record) const {
  if (record && record->trial == trial_of(*this)) return record->findings;
  Findings found = leakage_on(*this, nullptr);
  if (const auto& tuning = plan.mechanism.tuning; tuning && budgets.distortion) {
    found.distortion = judge(*tuning, rows.source(), fitted.mechanism, shuffled,
                             Check::On::all_rows, rows.key() + "|distortion", bench)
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
}

FitRecord Verifier::record(const Findings& findings) const {
  return {sketch_of(*this), trial_of(*this), findings};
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
