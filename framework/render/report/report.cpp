// Fills a report's page with the results.
#include <fmt/format.h>
#include <leaklab/error.hpp>
#include <leaklab/render.hpp>

#include <cmath>
#include <map>

#include "evidence/words.hpp"
#include "report/page.hpp"
#include "report/parts.hpp"

namespace leaklab {
namespace {

using namespace host;

std::string verdict_of(const Summary& one) {
  const std::optional<Verdict> verdict = one.verdict();
  if (verdict != Verdict::met) return std::string(verdict ? name_of(*verdict) : "");
  std::vector<Estimate> confirmed;
  for (const auto& [cell, row] : one.repeats) {
    if (cell->tuned) confirmed.push_back(cell->tuned->confirmed);
  }
  return verdict_text(Verdict::met, common_evidence(confirmed));
}

// The least and the greatest value of several repeats.
void add_range(Json& numbers, const Summary& one) {
  double least = unknown;
  double most = unknown;
  for (const auto& [cell, row] : one.repeats) {
    if (row->status != Status::ok) continue;
    least = std::fmin(least, row->value);
    most = std::fmax(most, row->value);
  }
  numbers.push_back(plotted_number(least));
  numbers.push_back(plotted_number(most));
}

// Of the first repeat that has any.
std::string first_warnings(const Summary& one) {
  for (const auto& [cell, row] : one.repeats) {
    if (std::string warnings = warnings_of(*row); !warnings.empty()) return warnings;
  }
  return "";
}

// Tuning gives each repeat another mechanism, so a plot of one setting cannot take the mean.
Json tuned_values(const Summary& one) {
  Json values = Json::array();
  for (const auto& [cell, row] : one.repeats) {
    if (cell->tuned && row->status == Status::ok)
      values.push_back(Json::array({cell->repeat, plotted_number(row->value)}));
  }
  return values;
}

// Its place, facts, numbers and sentences on evidence, of which the page makes none of its own.
Json summary_json(const Summary& one, Shared& setups, Shared& words) {
  const bool of_table = one.evidence.law != Evidence::Law::source;
  const Status status = one.ok > 0 ? Status::ok : one.repeats.front().second->status;
  const bool bounded = !std::isnan(upper_bound_of(one.figure()));
  const double budget = budget_of(one.first_cell(), Budget::On::leakage).value_or(unknown);
  Json numbers = Json::array();
  for (const double value :
       {one.mean, one.spread, one.low, one.high, one.truth, one.rmse, one.seconds, budget}) {
    numbers.push_back(plotted_number(value));
  }
  if (one.ok > 1) add_range(numbers, one);
  return {place_json(one, setups),
          {one.metric, one.unit, status_name(status), one.ok, interval_name(one.interval),
           one.tuned(), bounded, one.missing(), one.verdict() == Verdict::not_met ? 1 : 0},
          std::move(numbers),
          {words.word(verdict_of(one)), words.word(evidence_of(one)),
           words.word(standing_text(one.figure())), words.word(of_table ? one.evidence.about : ""),
           words.word(first_warnings(one))},
          tuned_values(one)};
}

// The JSON that page/results.js reads.
std::string report_data(const Comparison& comparison) {
  const Results& results = *comparison.results;
  Shared setups;
  Shared words;
  Json summaries = Json::array();
  for (const Summary& one : comparison.summaries) {
    summaries.push_back(summary_json(one, setups, words));
  }
  CurvesJson curves = curves_json(comparison.summaries, setups);
  Json frontiers = frontiers_json(comparison, setups, words);
  std::size_t rows = 0;
  for (const CellResult& cell : results.cells) rows += cell.rows.size();
  return json_text({{"cells", results.cells.size()},
                    {"failed", std::ranges::count_if(results.cells, &CellResult::failed)},
                    {"rows", rows},
                    {"provenance", results.provenance},
                    {"setups", setups.items},
                    {"summaries", std::move(summaries)},
                    {"frontiers", std::move(frontiers)},
                    {"ranking", ranking_json(comparison)},
                    {"hasMechanism", has_mechanism(pointers_to(results.cells))},
                    {"notMet", name_of(Verdict::not_met)},
                    {"curves", std::move(curves.items)},
                    {"curvesLeftOut", curves.left_out},
                    {"troubles", troubles_json(comparison.summaries)},
                    {"tables", tables_json(comparison)},
                    {"caveats", results.caveats},
                    {"words", words.items}});
}

// Within a script element only "<" can begin markup, and JSON has one only inside strings.
std::string for_script_element(std::string json) {
  replace_all(json, "<", "\\u003c");
  return json;
}

// In one pass, so that what fills a slot is never searched for slots.
std::string filled(std::string_view html,
                   const std::map<std::string_view, std::string_view>& slots) {
  std::string text;
  for (std::size_t open = html.find("{{"); open != std::string_view::npos; open = html.find("{{")) {
    const std::size_t close = html.find("}}", open);
    text.append(html.substr(0, open)).append(slots.at(html.substr(open + 2, close - open - 2)));
    html.remove_prefix(close + 2);
  }
  return text.append(html);
}

}  // namespace

Json host::plotted_number(double value) {
  return json_number(as_number(fmt::format("{:.7g}", value)).value_or(value));
}

Json host::place_json(const Summary& one, Shared& setups) {
  const CellResult& cell = one.first_cell();
  return {setups.setup("source", one.source, *cell.source), one.samples,
          setups.setup("mechanism", one.mechanism, *cell.mechanism),
          setups.setup("method", one.method, *cell.method)};
}

void require_plotting() {
  if (page::problem.empty()) return;
  throw BadInput(
      "this leaklab was built without its plotting libraries: " + std::string(page::problem) +
      ". Install npm (it comes with Node.js), delete plotting/page.cpp in the build "
      "folder (build/release), and build again. docs/report.md has a way without a "
      "network; `compare` and `export` work as they are");
}

std::string host::page::data_of(const Comparison& comparison) { return report_data(comparison); }

std::string report_page(const Comparison& comparison) {
  return page::holding(report_data(comparison), page::script);
}

std::string host::page::holding(std::string data, std::string_view program) {
  require_plotting();
  const std::string results = for_script_element(std::move(data));
  const std::string licences = for_script_element(json_text(page::licences));
  return filled(page::html, {{"style", page::style},
                             {"results", results},
                             {"licences", licences},
                             {"libraries", page::libraries},
                             {"script", program}});
}

}  // namespace leaklab
