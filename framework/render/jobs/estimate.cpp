// Estimates of mutual information.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <cmath>
#include <map>
#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "jobs/plot_data.hpp"
#include "results/summary.hpp"
#include "text/nearest.hpp"

namespace leaklab {
namespace {

using namespace host;

// A test that rejects independence is sharper than an interval that only just reaches 0.
bool consistent_with_zero(const Estimates::Finding& found) {
  constexpr double level = 0.05;
  const bool rejected = std::fmax(found.p_value, found.p_adjusted) <= level;
  return found.estimate.value <= 0 || (found.estimate.low <= 0 && !rejected);
}

Json json_of(const Estimates::Finding& finding, const Estimates& all) {
  const Estimate& estimate = finding.estimate;
  std::vector<std::string> warnings = all.table_warnings;
  warnings.insert(warnings.end(), finding.warnings.begin(), finding.warnings.end());
  if (!finding.refusal.empty()) warnings.push_back(finding.refusal);
  return {{"a", finding.a},
          {"b", finding.b},
          {"given", finding.given},
          {"value", json_number(estimate.value)},
          {"low", json_number(estimate.low)},
          {"high", json_number(estimate.high)},
          {"open", std::isinf(estimate.high)},
          {"room_for_bias", json_number(estimate.room_for_bias)},
          {"interval", json_name(interval_name(estimate.interval))},
          {"evidence", json_name(name_of(estimate.evidence.kind))},
          {"confidence", json_number(estimate.evidence.confidence)},
          {"basis", json_name(name_of(estimate.evidence.basis))},
          {"law", json_name(name_of(estimate.evidence.law))},
          {"p_value", json_number(finding.p_value)},
          {"p_adjusted", json_number(finding.p_adjusted)},
          {"unit", all.request.unit},
          {"estimator", all.request.estimator},
          {"rows", finding.rows},
          {"warnings", warnings},
          {"notes", finding.notes},
          {"group", json_name(all.request.group)},
          {"serial", all.request.in_time()},
          {"lag", all.request.lags.empty() ? all.request.lag : finding.lag},
          {"history", all.request.history}};
}

std::string quantity(const std::string& a, const EstimateRequest& asked) {
  const std::string given = asked.given.empty() ? "" : " | " + joined(asked.given);
  if (asked.history > 0) return fmt::format("T({} -> {}{})", a, joined(asked.b), given);
  std::string lag = asked.lag == 0 ? "" : fmt::format(" at t{:+}", -asked.lag);
  if (!asked.lags.empty()) lag = " at t-lag";
  return fmt::format("I({}{}; {}{})", a, lag, joined(asked.b), given);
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

std::string interval_text(const Estimate& figure) {
  if (std::isinf(figure.high)) return "from " + short_text(figure.low) + " (its upper end is open)";
  std::string ends = short_text(figure.low) + " to " + short_text(figure.high);
  if (figure.interval != Interval::sampling) return ends;
  return ends + (figure.room_for_bias > 0 ? " (spread, and room for bias)"
                                          : " (spread only, blind to bias)");
}

std::string label_of(const Estimates::Finding& found, const Estimates& all) {
  if (!all.request.lags.empty()) return fmt::format("lag {}", found.lag);
  return joined(found.a, " + ") + (all.request.matrix ? " with " + found.b.front() : "");
}

void add_notes(const Estimates& all, Table& table) {
  const std::string first = worth_of(all.estimate());
  const bool alike = std::ranges::all_of(all.findings, [&](const Estimates::Finding& other) {
    return worth_of(other.estimate) == first;
  });
  for (const Estimates::Finding& found : all.findings) {
    if (const std::string worth = worth_of(found.estimate); !worth.empty()) {
      table.note(alike ? worth : label_of(found, all) + ", " + worth);
    }
    if (!found.refusal.empty()) table.notes.push_back(label_of(found, all) + ": " + found.refusal);
  }
}

std::string heading_of(const Estimates& all) {
  EstimateRequest asked = all.request;
  if (asked.select > 0) asked.given.emplace_back("the columns above it");
  if (asked.matrix) asked.b = {"column"};
  std::string a = asked.matrix ? "row" : "column";
  if (!asked.asks_many() || !asked.lags.empty()) a = joined(all.findings.at(0).a);
  return quantity(a, asked) + " in " + asked.unit + ", by " + method_of(all);
}

Table ranking_of(const Estimates& all) {
  Table table{heading_of(all),
              {all.request.lags.empty() ? "column" : "", "value", "low", "high", "p", "adjusted p",
               "rows", ""}};
  for (const Estimates::Finding& found : all.findings) {
    const Estimate& estimate = found.estimate;
    table.rows.push_back(
        {label_of(found, all), found.refusal.empty() ? number_item(estimate.value) : "skipped",
         number_item(estimate.low), number_item(estimate.high), number_item(found.p_value),
         number_item(found.p_adjusted), rows_differ(all) ? std::to_string(found.rows) : "",
         consistent_with_zero(found) ? "consistent with 0" : ""});
  }
  add_notes(all, table);
  table.compact(0);
  return table;
}

template <class Show>
Table matrix_of(const Estimates& all, const std::string& title, const Show& show) {
  const bool square = all.request.b.empty();
  std::vector<std::string> down;
  down.reserve(all.findings.size() + 1);
  for (const Estimates::Finding& found : all.findings) down.push_back(found.a.front());
  if (square) down.push_back(all.findings.back().b.front());
  down = without_repeats(std::move(down));
  const std::vector<std::string>& across = square ? down : all.request.b;
  std::map<std::pair<std::string, std::string>, const Estimates::Finding*> cells;
  for (const Estimates::Finding& found : all.findings) {
    cells[{found.a.front(), found.b.front()}] = &found;
    if (square) cells[{found.b.front(), found.a.front()}] = &found;
  }
  Table table{title, {""}};
  table.header.insert(table.header.end(), across.begin(), across.end());
  for (const std::string& a : down) {
    auto& row = table.rows.emplace_back(1, a);
    for (const std::string& b : across) {
      const auto cell = cells.find({a, b});
      row.push_back(cell == cells.end() ? Table::Item("") : show(*cell->second));
    }
  }
  return table;
}

std::vector<Table> matrices_of(const Estimates& all) {
  using Finding = Estimates::Finding;
  std::vector<Table> tables{matrix_of(all, heading_of(all), [](const Finding& found) {
    Table::Item item = found.refusal.empty() ? number_item(found.estimate.value) : "skipped";
    item.near_zero = consistent_with_zero(found);
    if (item.near_zero) item.text.insert(0, "~");
    return item;
  })};
  if (std::ranges::any_of(all.findings, &consistent_with_zero)) tables[0].note(near_zero_note);
  add_notes(all, tables[0]);
  if (all.request.permutations > 0) {
    tables.push_back(matrix_of(all, fmt::format("p, adjusted for {} tests", all.findings.size()),
                               [](const Finding& found) { return number_item(found.p_adjusted); }));
  }
  if (rows_differ(all)) {
    tables.push_back(
        matrix_of(all, "Rows", [](const Finding& found) { return count_item(found.rows); }));
  }
  return tables;
}

}  // namespace

Json host::plot_data(const Estimates& estimates) {
  const EstimateRequest& asked = estimates.request;
  Table remarks;
  add_notes(estimates, remarks);
  Json findings = Json::array();
  for (const Estimates::Finding& found : estimates.findings) {
    Json one = json_of(found, estimates);
    one["label"] = label_of(found, estimates);
    one["nearZero"] = consistent_with_zero(found);
    one["ends"] = found.estimate.interval == Interval::none ? "" : interval_text(found.estimate);
    findings.push_back(std::move(one));
  }
  std::vector<std::string> warnings;
  for (const Message& warning : estimates.warnings) warnings.push_back(warning.text);
  const char* form = asked.lags.empty() ? "ranking" : "lags";
  return {{"form", asked.matrix ? "matrix" : form},
          {"heading", heading_of(estimates)},
          {"square", asked.b.empty()},
          {"notes", remarks.notes},
          {"warnings", warnings},
          {"findings", std::move(findings)}};
}

void print_text(const Estimates& estimates, std::ostream& out) {
  const EstimateRequest& asked = estimates.request;
  if (asked.matrix) return print_tables(matrices_of(estimates), out);
  if (asked.asks_many()) return print_tables({ranking_of(estimates)}, out);
  const Estimates::Finding& found = estimates.findings.at(0);
  const Estimate& estimate = found.estimate;
  out << terminal_text(quantity(joined(found.a), asked)) << " = " << short_text(estimate.value)
      << ' ' << asked.unit << (consistent_with_zero(found) ? ", consistent with 0\n" : "\n");
  if (estimate.interval != Interval::none) {
    out << fmt::format("  {:.10g}% interval ", 100 * estimate.evidence.confidence)
        << interval_text(estimate) << '\n';
  }
  if (asked.history > 0) {
    out << fmt::format("  transfer entropy at lag {}, with a history of {}\n", asked.lag,
                       asked.history);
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
  out << (estimates.request.asks_many() ? "[\n" + joined(lines, ",\n") + "\n]" : lines.at(0))
      << '\n';
}

}  // namespace leaklab
