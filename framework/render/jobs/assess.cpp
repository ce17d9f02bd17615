// What an assessment found.
#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "jobs/assessment_tables.hpp"
#include "jobs/plot_data.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;

Json json_of(const Assessment::Attack& attack) {
  return {{"attack", attack.name},
          {"members_hit", json_number(attack.members_hit)},
          {"control_hit", json_number(attack.control_hit)},
          {"value", json_number(attack.value)},
          {"low", json_number(attack.low)},
          {"high", json_number(attack.high)}};
}

Json json_of(const Assessment::Risk& risk) {
  const Estimate& figure = risk.figure;
  Json all{{"value", json_number(figure.value)},
           {"low", json_number(figure.low)},
           {"high", json_number(figure.high)},
           {"found", risk.unjudged.empty() ? Json(risk.found()) : Json()},
           {"evidence", json_name(name_of(figure.evidence.kind))},
           {"basis", json_name(name_of(figure.evidence.basis))},
           {"confidence", json_number(figure.evidence.confidence)},
           {"unjudged", json_name(risk.unjudged)},
           {"attacks", Json::array()}};
  for (const Assessment::Attack& attack : risk.attacks) all["attacks"].push_back(json_of(attack));
  return all;
}

Json json_of(const Assessment::Exposed& one) {
  return {{"row", one.row},
          {"attack", one.attack},
          {"column", json_name(one.column)},
          {"released_row", one.released_row},
          {"distance", json_number(one.distance)},
          {"chance", json_number(one.chance)}};
}

}  // namespace

Json host::plot_data(const Assessment& assessment) {
  Json risks = Json::array();
  for (const auto& [name, risk] : assessment.risks()) {
    risks.push_back(json_of(*risk));
    risks.back()["name"] = spoken_name(name);
  }
  Json fidelity = Json::array();
  for (const Metric& metric : assessment.fidelity)
    fidelity.push_back({metric.name, json_number(metric.value)});
  std::vector<std::string> warnings;
  for (const Message& warning : assessment.warnings) warnings.push_back(warning.text);
  const Curve& curve = assessment.trade_off;
  return {{"form", "assessment"},
          {"heading", finding_text(assessment)},
          {"warnings", warnings},
          {"notes", risk_table(assessment).notes},
          {"risks", risks},
          {"fidelity", fidelity},
          {"tradeOff",
           {{"xLabel", curve.x_label}, {"yLabel", curve.y_label}, {"x", curve.x}, {"y", curve.y}}}};
}

void print_text(const Assessment& assessment, std::ostream& out) {
  out << counted(assessment.released_rows, "released row") << " against "
      << assessment.original_rows << " of the original";
  if (assessment.control_rows > 0) out << " and " << assessment.control_rows << " of the control";
  out << ", in " << counted(assessment.columns.size(), "column") << '\n'
      << finding_text(assessment) << "\n\n";
  std::vector tables{risk_table(assessment), copies_table(assessment)};
  if (!assessment.exposed.empty()) tables.push_back(exposed_table(assessment));
  tables.push_back(fidelity_table(assessment.fidelity));
  tables.push_back({.title = "What this does not cover", .notes = caveats_of(assessment)});
  print_tables(tables, out);
}

void print_json(const Assessment& assessment, std::ostream& out) {
  Json all;
  for (const auto& [name, risk] : assessment.risks()) all[name] = json_of(*risk);
  all["fidelity"] = {{"one_way", nullptr}, {"two_way", nullptr}};
  for (const Metric& metric : assessment.fidelity)
    all["fidelity"][metric.name] = json_number(metric.value);
  const Assessment::Copies& copies = assessment.copies;
  all["copies"] = {{"exact", copies.exact},
                   {"near", copies.near},
                   {"exact_by_chance", copies.exact_by_chance},
                   {"near_by_chance", copies.near_by_chance}};
  all["exposed"] = Json::array();
  for (const Assessment::Exposed& one : assessment.exposed) all["exposed"].push_back(json_of(one));
  all["confidence"] = json_number(assessment.confidence);
  all["rows"] = {{"original", assessment.original_rows},
                 {"released", assessment.released_rows},
                 {"control", assessment.control_rows}};
  all["columns"] = assessment.columns;
  all["secret"] = assessment.secret;
  all["known"] = assessment.known;
  all["warnings"] = Json::array();
  for (const Message& warning : assessment.warnings) all["warnings"].push_back(warning.text);
  out << json_line(all) << '\n';
}

}  // namespace leaklab
