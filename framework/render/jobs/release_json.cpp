// The statement of a release, for other programs. Information is in the spec's unit.
#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"

namespace leaklab {
namespace {

using namespace host;

Json with_evidence(Json figure, const Evidence& evidence) {
  figure.update(Json{{"evidence", json_name(name_of(evidence.kind))},
                     {"confidence", json_number(evidence.confidence)},
                     {"basis", json_name(name_of(evidence.basis))},
                     {"law", json_name(name_of(evidence.law))},
                     {"about", json_name(evidence.about)},
                     {"release_unit", json_name(name_of(evidence.unit))}});
  return figure;
}

Json figure_json(const Estimate& figure, double scale) {
  return with_evidence({{"value", json_number(figure.value * scale)},
                        {"low", json_number(figure.low * scale)},
                        {"high", json_number(figure.high * scale)}},
                       figure.evidence);
}

Json metrics_json(std::span<const Metric> metrics, const std::string& unit) {
  Json named = Json::object();
  for (const Metric& metric : metrics) {
    named[metric.name] = figure_json(
        {metric.value, metric.low, metric.high, metric.interval, Side::none, metric.evidence},
        metric.unit == "nats" ? per_nat(unit) : 1);
  }
  return named;
}

Json checks_json(const Release& release) {
  Json checks = Json::array();
  for (const Check& check : release.findings.checks) {
    Json one{{"on", check.on == Check::On::all_rows ? "all" : "unseen"}, {"rows", check.rows}};
    one.update(figure_json(check.figure, per_nat(release.unit)));
    checks.push_back(std::move(one));
  }
  return checks;
}

Json certificate_json(const std::optional<Certificate>& certificate, const std::string& unit) {
  if (!certificate) return nullptr;
  return with_evidence({{"leakage", json_number(certificate->leakage * per_nat(unit))},
                        {"gap", json_number(certificate->gap)},
                        {"guess", json_number(certificate->guess)},
                        {"rows", certificate->rows},
                        {"from_saved_fit", certificate->earlier}},
                       certificate->evidence);
}

}  // namespace

void print_json(const Release& release, std::ostream& out) {
  const Findings& found = release.findings;
  const double scale = per_nat(release.unit);
  const bool made = release.refusal.empty();
  const bool checked = !found.checks.empty();
  Json warnings = Json::array();
  for (const Message& message : release.warnings) warnings.push_back(message.text);
  const auto& claim = release.claim;
  const Json statement{
      {"released", made},
      {"refusal", json_name(release.refusal)},
      {"file", json_name(made ? release.file : "")},
      {"rows", release.rows},
      {"columns", made ? release.table.view().names() : std::vector<std::string>{}},
      {"shuffled", release.shuffled},
      {"secret", release.secret},
      {"mechanism", release.mechanism},
      {"tuned", release.tuned ? Json{{release.tuned_parameter, release.tuned->real()}} : Json()},
      {"unit", release.unit},
      {"budget",
       {{"leakage", json_number(release.budgets.leakage.value_or(unknown) * scale)},
        {"distortion", json_number(release.budgets.distortion.value_or(unknown))},
        {"certified", release.budgets.certified}}},
      {"leakage", checked ? figure_json(worst_of(found.checks), scale) : Json()},
      {"checks", checks_json(release)},
      {"unchecked", json_name(found.unchecked)},
      {"secret_entropy", json_number(release.secret_entropy * scale)},
      {"certificate", certificate_json(found.certificate, release.unit)},
      {"uncertified",
       json_name(claim ? "a release that states an epsilon looks at no row" : found.uncertified)},
      {"exposure", metrics_json(release.exposure, release.unit)},
      {"tail",
       checked && made ? metrics_json(found.checks.back().tail, release.unit) : Json::object()},
      {"reached", metrics_json(release.reached, release.unit)},
      {"utility", metrics_json(release.utility, release.unit)},
      {"unmeasured", release.unmeasured},
      {"privacy", claim ? Json{{"epsilon", claim->epsilon}, {"delta", claim->delta}} : Json()},
      {"warnings", warnings}};
  out << json_text(statement, 2) << '\n';
}

}  // namespace leaklab
