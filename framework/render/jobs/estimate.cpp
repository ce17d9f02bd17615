// Estimates of mutual information.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "results/summary.hpp"
#include "text/nearest.hpp"

namespace leaklab {
namespace {

using namespace host;

bool consistent_with_zero(const Estimate& estimate) {
  return estimate.value <= 0 || estimate.low <= 0;
}

Json json_of(const Estimates::Finding& finding, const Estimates& all) {
  const Estimate& estimate = finding.estimate;
  std::vector<std::string> warnings = all.table_warnings;
  warnings.insert(warnings.end(), finding.warnings.begin(), finding.warnings.end());
  if (!finding.refusal.empty()) warnings.push_back(finding.refusal);
  return {{"a", finding.a},
          {"b", all.request.b},
          {"given", all.request.given},
          {"value", json_number(estimate.value)},
          {"low", json_number(estimate.low)},
          {"high", json_number(estimate.high)},
          {"interval", json_name(interval_name(estimate.interval))},
          {"evidence", json_name(name_of(estimate.evidence.kind))},
          {"confidence", json_number(estimate.evidence.confidence)},
          {"basis", json_name(name_of(estimate.evidence.basis))},
          {"law", json_name(name_of(estimate.evidence.law))},
          {"p_value", json_number(finding.p_value)},
          {"unit", all.request.unit},
          {"estimator", all.request.estimator},
          {"rows", finding.rows},
          {"warnings", warnings},
          {"notes", finding.notes}};
}

std::string quantity(const std::string& a, const EstimateRequest& asked) {
  return fmt::format("I({}; {}{}{})", a, joined(asked.b), asked.given.empty() ? "" : " | ",
                     joined(asked.given));
}

bool rows_differ(const Estimates& all) {
  return std::ranges::any_of(all.findings, [&](const auto& one) { return one.rows != all.rows; });
}

std::string method_of(const Estimates& all) {
  return fmt::format("{} on {}{} rows", all.request.estimator, rows_differ(all) ? "up to " : "",
                     all.rows);
}

// What a figure shows beyond an estimate, if anything.
std::string worth_of(const Estimate& figure) {
  Evidence evidence = figure.evidence;
  if (evidence.kind <= Evidence::Kind::estimate) return "";
  evidence.unit = Evidence::Unit::unstated;  // nothing is released
  const bool lower = evidence.kind == Evidence::Kind::lower_bound;
  const bool by_value =
      evidence.kind == Evidence::Kind::exact || std::isnan(lower ? figure.low : figure.high);
  const char* end = lower ? "the low end" : "the high end";
  return fmt::format("{}: {}", by_value ? "the value" : end, evidence_text(evidence));
}

Table ranking_of(const Estimates& all) {
  Table table{
      quantity("column", all.request) + " in " + all.request.unit + ", by " + method_of(all),
      {"column", "value", "low", "high", "p", "rows", ""}};
  const bool alike = std::ranges::all_of(all.findings, [&](const Estimates::Finding& other) {
    return worth_of(other.estimate) == worth_of(all.estimate());
  });
  for (const auto& [a, estimate, p_value, warnings, notes, refusal, rows] : all.findings) {
    table.rows.push_back({a.front(), refusal.empty() ? number_item(estimate.value) : "skipped",
                          number_item(estimate.low), number_item(estimate.high),
                          number_item(p_value), rows_differ(all) ? std::to_string(rows) : "",
                          consistent_with_zero(estimate) ? "consistent with 0" : ""});
    if (const std::string worth = worth_of(estimate); !worth.empty()) {
      table.note(alike ? worth : a.front() + ", " + worth);
    }
    if (!refusal.empty()) table.notes.push_back(a.front() + ": " + refusal);
  }
  table.compact(0);
  return table;
}

}  // namespace

void print_text(const Estimates& estimates, std::ostream& out) {
  const EstimateRequest& asked = estimates.request;
  if (asked.each) return print_tables({ranking_of(estimates)}, out);
  const Estimates::Finding& found = estimates.findings.at(0);
  const Estimate& estimate = found.estimate;
  out << terminal_text(quantity(joined(found.a), asked)) << " = " << short_text(estimate.value)
      << ' ' << asked.unit << (consistent_with_zero(estimate) ? ", consistent with 0\n" : "\n");
  if (estimate.interval != Interval::none) {
    out << fmt::format("  {:.10g}% interval ", 100 * estimate.evidence.confidence)
        << short_text(estimate.low) << " to " << short_text(estimate.high)
        << (estimate.interval == Interval::sampling ? " (spread only, blind to bias)\n" : "\n");
  }
  if (asked.permutations > 0) {
    out << "  p = " << short_text(found.p_value) << " against independence, from "
        << asked.permutations << " permutations\n";
  }
  out << "  estimated by " << method_of(estimates)
      << (estimate.side == Side::lower ? ", which errs low\n" : "\n");
  if (const std::string worth = worth_of(estimate); !worth.empty()) out << "  " << worth << '\n';
  for (const std::string& note : found.notes) out << "  " << terminal_text(note) << '\n';
}

void print_json(const Estimates& estimates, std::ostream& out) {
  std::vector<std::string> lines;
  lines.reserve(estimates.findings.size());
  for (const auto& finding : estimates.findings) {
    lines.push_back(json_line(json_of(finding, estimates)));
  }
  out << (estimates.request.each ? "[\n" + joined(lines, ",\n") + "\n]" : lines.at(0)) << '\n';
}

}  // namespace leaklab
