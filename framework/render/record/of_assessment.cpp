// The record of an assessment.
#include <leaklab/render.hpp>

#include "jobs/assessment_tables.hpp"
#include "record/review_page.hpp"
#include "record/review_plots.hpp"
#include "text/nearest.hpp"

namespace leaklab {
namespace {

using namespace host;

void add_risks(const Assessment& assessment, ReviewPage& page) {
  const Table risks = risk_table(assessment);
  page.part(risks.title, Audience::board);
  page.lead(finding_text(assessment));
  if (!assessment.warnings.empty()) page.list({"The warnings below may bear on these figures."});
  page.table(risks);
  std::vector<Span> spans;
  for (const auto& [name, risk] : assessment.risks())
    spans.push_back({spoken_name(name), risk->figure.value, risk->figure.low, risk->figure.high});
  page.plot(span_plot(spans, "share of the members, beyond chance"),
            "Each risk with its interval. One that leaves out 0 is a finding.");
  page.plot(trade_off_plot(assessment.trade_off),
            "The best attack on membership, at each threshold. The dashed line is chance.");
  const auto or_else = [](const std::vector<std::string>& names, const char* otherwise) {
    return names.empty() ? otherwise : joined(names);
  };
  page.facts({{"Rows of the original", std::to_string(assessment.original_rows)},
              {"Rows of the control", std::to_string(assessment.control_rows)},
              {"Secret", or_else(assessment.secret, "each column in turn")},
              {"Known to the attacker", or_else(assessment.known, "all other columns")},
              {"Seed", std::to_string(assessment.seed)}});
  page.folded_table(attack_table(assessment));
}

}  // namespace

std::string record_page(const Assessment& assessment) {
  ReviewPage page("Record of an assessment", assessment.record);
  page.what_was_released({{"Rows", std::to_string(assessment.released_rows)},
                          {"Columns judged", joined(assessment.columns)}});
  add_risks(assessment, page);
  const Table copies = copies_table(assessment);
  page.part(copies.title, Audience::board);
  page.table(copies);
  if (!assessment.exposed.empty()) {
    const Table exposed = exposed_table(assessment);
    page.part(exposed.title, Audience::owner);
    page.table(exposed);
  }
  page.part("Fidelity", Audience::board);
  page.plot(fidelity_plot(assessment.fidelity), fidelity_caption);
  page.folded_table(fidelity_table(assessment.fidelity));
  page.part("What this does not cover", Audience::anyone);
  page.list(caveats_of(assessment));
  return page.finish(assessment.warnings);
}

void write_record(const Session& session, const Assessment& assessment) {
  if (assessment.record.file.empty()) return;
  session.write_file(assessment.record.file, record_page(assessment));
}

}  // namespace leaklab
