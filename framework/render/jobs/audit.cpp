// What an audit found.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "results/summary.hpp"

namespace leaklab {
namespace {

using namespace host;

// The one that comes nearest to its claim, or goes furthest beyond.
const Audit::Finding& nearest_to_claim(const Audit& audit) {
  if (audit.findings.empty()) throw BadInput("this audit has no finding");
  return *std::ranges::max_element(audit.findings, {}, [](const Audit::Finding& finding) {
    return finding.lower - finding.claim;
  });
}

Json json_of(const Audit::Finding& finding) {
  return {{"inputs", finding.inputs},
          {"epsilon_lower", json_number(finding.lower)},
          {"epsilon_exact", json_number(finding.exact)},
          {"claim", json_number(finding.claim)},
          {"delta", json_number(finding.delta)},
          {"steps", json_number(finding.steps)},
          {"violated", finding.violated()},
          {"event", finding.event}};
}

// Of all the findings together.
Evidence overall(const Audit& audit) {
  Evidence evidence = nearest_to_claim(audit).evidence;
  evidence.confidence = audit.confidence;
  evidence.law = Evidence::Law::unstated;  // epsilon depends on no law of the inputs
  return evidence;
}

void print_steps(const Audit::Finding& test, std::ostream& out) {
  if (test.steps == 1) return;
  out << fmt::format(
      "The inputs are {0:g} steps apart, so they are judged against {0:g} times the claim of {1:g}"
      "{2}.\nIf they are meant as neighbours, say so with ‹sensitivity› or ‹neighbours›.\n",
      test.steps, test.claim / test.steps,
      test.delta > 0 ? ", and the delta of as many steps" : "");
}

}  // namespace

void print_text(const Audit& audit, std::ostream& out) {
  const Evidence evidence = overall(audit);
  Table table{fmt::format("Epsilon, {} in all", confidence_text(evidence)),
              {"inputs", std::string(name_of(evidence.kind)), "by its density", "claimed"}};
  for (const Audit::Finding& finding : audit.findings) {
    table.rows.push_back({finding.inputs, number_item(finding.lower), number_item(finding.exact),
                          number_item(finding.claim)});
  }
  table.compact(0);
  print_tables({table}, out);

  const Audit::Finding& worst = nearest_to_claim(audit);
  out << terminal_text("Event on " + worst.inputs + ": " + worst.event) << '\n';
  print_steps(worst, out);
  const std::string claim = fmt::format("epsilon {:g} at delta {:g}", worst.claim, worst.delta);
  if (std::isnan(worst.claim)) {
    out << "No claim was tested; give one with ‹claim› E.\n";
  } else if (worst.violated()) {
    out << "VIOLATION: the claim is " << claim << ", but "
        << epsilon_text(short_text(worst.lower), "", evidence) << ".\n";
  } else {
    out << "Claim of " << claim << ": no violation found. An audit is not a proof.\n";
  }
}

void print_json(const Audit& audit, std::ostream& out) {
  const Evidence evidence = overall(audit);
  Json all = json_of(nearest_to_claim(audit));
  all["evidence"] = name_of(evidence.kind);
  all["basis"] = name_of(evidence.basis);
  all["confidence"] = json_number(audit.confidence);
  for (const Audit::Finding& finding : audit.findings) all["trials"].push_back(json_of(finding));
  out << json_line(all) << '\n';
}

}  // namespace leaklab
