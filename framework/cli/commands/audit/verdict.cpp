#include "verdict.hpp"

#include <fmt/format.h>

#include <iostream>

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "view/table.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using namespace host;
using audit::Finding;

// The one that comes nearest to its claim, or goes furthest beyond.
const Finding& worst_of(const std::vector<Finding>& findings) {
  return *std::ranges::max_element(
      findings, {}, [](const Finding& finding) { return finding.lower - finding.test.epsilon; });
}

std::string json_members(const Finding& finding) {
  return fmt::format(R"("inputs": {}, "epsilon_lower": {}, "epsilon_exact": {}, "claim": {}, )"
                     R"("delta": {}, "steps": {}, "violated": {}, "event": {})",
                     json_text(finding.inputs), json_number(finding.lower),
                     json_number(finding.exact), json_number(finding.test.epsilon),
                     json_number(finding.test.delta), json_number(finding.test.steps),
                     finding.violated(), json_text(finding.event));
}

// Of all the findings together.
Evidence overall(const std::vector<Finding>& findings, double confidence) {
  Evidence evidence = worst_of(findings).evidence;
  evidence.confidence = confidence;
  evidence.law = Evidence::Law::unstated;  // epsilon depends on no law of the inputs
  return evidence;
}

void print_steps(const Finding& finding) {
  const audit::Test& test = finding.test;
  if (test.steps == 1) return;
  std::cout << fmt::format(
      "The inputs are {0:g} steps apart, so they are judged against {0:g} times the claim of {1:g}"
      "{2}.\nIf they are meant as neighbours, say so with --sensitivity or --neighbours.\n",
      test.steps, test.epsilon / test.steps,
      test.delta > 0 ? ", and the delta of as many steps" : "");
}

}  // namespace

void print_verdict(const std::vector<Finding>& findings, double confidence) {
  const Evidence evidence = overall(findings, confidence);
  Table table{fmt::format("Epsilon, {} in all", confidence_text(evidence)),
              {"inputs", std::string(name_of(evidence.kind)), "by its density", "claimed"}};
  for (const Finding& finding : findings) {
    table.rows.push_back({finding.inputs, short_text(finding.lower), short_text(finding.exact),
                          short_text(finding.test.epsilon)});
  }
  table.compact(0);
  print_tables({table}, std::cout);

  const Finding& worst = worst_of(findings);
  std::cout << terminal_text("Event on " + worst.inputs + ": " + worst.event) << '\n';
  print_steps(worst);
  const std::string claim =
      fmt::format("epsilon {:g} at delta {:g}", worst.test.epsilon, worst.test.delta);
  if (std::isnan(worst.test.epsilon)) {
    std::cout << "No claim was tested; give one with --claim E.\n";
  } else if (worst.violated()) {
    std::cout << "VIOLATION: the claim is " << claim << ", but "
              << epsilon_text(short_text(worst.lower), "", evidence) << ".\n";
  } else {
    std::cout << "Claim of " << claim << ": no violation found. An audit is not a proof.\n";
  }
}

void print_verdict_json(const std::vector<Finding>& findings, double confidence) {
  std::vector<std::string> trials;
  trials.reserve(findings.size());
  for (const Finding& finding : findings) trials.push_back("{" + json_members(finding) + "}");
  const Evidence evidence = overall(findings, confidence);
  std::cout << '{' << json_members(worst_of(findings))
            << ", \"evidence\": " << json_text(name_of(evidence.kind))
            << ", \"basis\": " << json_text(name_of(evidence.basis))
            << ", \"confidence\": " << json_number(confidence) << ", \"trials\": ["
            << joined(trials) << "]}\n";
}

}  // namespace leaklab::cli
