// The record of a release: its statement, with hashes and plots.
#include <leaklab/render.hpp>

#include "evidence/evidence.hpp"
#include "jobs/statement.hpp"
#include "record/review_page.hpp"
#include "record/review_plots.hpp"
#include "text/nearest.hpp"

namespace leaklab {
namespace {

using namespace host;

std::string leakage_plot(const Release& release) {
  const double scale = per_nat(release.unit);
  std::vector<Span> spans;
  for (const Check& check : release.findings.checks) {
    const Estimate& figure = check.figure;
    spans.push_back({check.on == Check::On::all_rows ? "all rows" : "rows that the fit did not see",
                     figure.value * scale, figure.low * scale, figure.high * scale});
  }
  if (const auto& certificate = release.findings.certificate) {
    const double most = certificate->leakage * scale;
    spans.push_back({"the population, by the certificate", most, 0, most});
  }
  return span_plot(spans, "leakage, " + release.unit,
                   release.budgets.leakage.value_or(unknown) * scale);
}

std::string class_plot(const Release& release) {
  constexpr std::size_t most_shown = 20;
  constexpr std::string_view of_class = "class.";
  const double scale = per_nat(release.unit);
  std::vector<Span> spans;
  for (const Metric& metric : release.exposure) {
    if (!metric.name.starts_with(of_class) || !std::isfinite(metric.value)) continue;
    spans.push_back({metric.name.substr(of_class.size()), metric.value * scale, metric.low * scale,
                     metric.high * scale});
  }
  std::ranges::stable_sort(spans, std::greater{}, &Span::value);
  spans.resize(std::min(spans.size(), most_shown));
  return span_plot(spans, "mean leakage of a class, " + release.unit,
                   release.budgets.leakage.value_or(unknown) * scale);
}

void add_plot(StatementPart::Topic topic, const Release& release, ReviewPage& page) {
  const std::string budget = release.budgets.leakage ? " The dashed line is the budget." : "";
  if (topic == StatementPart::Topic::leakage) {
    page.plot(leakage_plot(release), "Each figure with its interval." + budget);
  } else if (topic == StatementPart::Topic::exposure) {
    page.plot(class_plot(release),
              "The most exposed classes. Only their mean over all people is limited." + budget);
  } else if (topic == StatementPart::Topic::utility) {
    page.plot(fidelity_plot(release.utility, "fidelity "), fidelity_caption);
  }
}

}  // namespace

std::string record_page(const Release& release) {
  need(release.refusal.empty(), "a release that was refused has no record");
  ReviewPage page("Record of a release", release.record);
  std::vector<std::string> columns = carried_by(release);
  columns.insert(columns.end(), release.columns.begin(), release.columns.end());
  page.what_was_released({{"Rows", std::to_string(release.rows)}, {"Columns", joined(columns)}});
  const std::vector<StatementPart> parts = statement_of(release);
  page.part("How it was made", Audience::board);
  page.lead(parts.front().title);
  page.list(parts.front().lines);
  page.facts(release.record.settings);
  for (const StatementPart& part : std::span(parts).subspan(1)) {
    // No row has a say in a claim of differential privacy.
    const bool shared = release.claim || part.topic == StatementPart::Topic::caveats;
    page.part(part.title, shared ? Audience::anyone : Audience::board);
    add_plot(part.topic, release, page);
    page.list(part.lines);
  }
  return page.finish(release.warnings);
}

void write_record(const Session& session, const Release& release) {
  if (release.record.file.empty() || !release.refusal.empty()) return;
  session.write_file(release.record.file, record_page(release));
}

}  // namespace leaklab
