#include "verdict.hpp"

#include <fmt/format.h>

#include <iostream>

#include "loader/nearest.hpp"
#include "view/table.hpp"
#include "view/text.hpp"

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
                     R"("delta": {}, "violated": {}, "event": {})",
                     json_text(finding.inputs), json_number(finding.lower),
                     json_number(finding.exact), json_number(finding.test.epsilon),
                     json_number(finding.test.delta), finding.violated(), json_text(finding.event));
}

}  // namespace

void print_verdict(const std::vector<Finding>& findings, double confidence) {
  Table table{fmt::format("Epsilon, at {:g}% confidence in all", 100 * confidence),
              {"inputs", "at least", "exact", "claimed"}};
  for (const Finding& finding : findings) {
    table.rows.push_back({finding.inputs, short_text(finding.lower), short_text(finding.exact),
                          short_text(finding.test.epsilon)});
  }
  table.compact(0);
  print_tables({table}, std::cout);

  const Finding& worst = worst_of(findings);
  std::cout << terminal_text("Event on " + worst.inputs + ": " + worst.event) << '\n';
  const std::string claim =
      fmt::format("epsilon {:g} at delta {:g}", worst.test.epsilon, worst.test.delta);
  if (std::isnan(worst.test.epsilon)) {
    std::cout << "No claim was tested; give one with --claim E.\n";
  } else if (worst.violated()) {
    std::cout << "VIOLATION: the claim is " << claim << ", but epsilon is at least "
              << short_text(worst.lower) << ".\n";
  } else {
    std::cout << "Claim of " << claim << ": no violation found. An audit is not a proof.\n";
  }
}

void print_verdict_json(const std::vector<Finding>& findings, double confidence) {
  std::vector<std::string> trials;
  trials.reserve(findings.size());
  for (const Finding& finding : findings) trials.push_back("{" + json_members(finding) + "}");
  std::cout << '{' << json_members(worst_of(findings))
            << ", \"confidence\": " << json_number(confidence) << ", \"trials\": ["
            << joined(trials) << "]}\n";
}

}  // namespace leaklab::cli
