// Fills a report's page with the results.
#include <fmt/format.h>
#include <leaklab/error.hpp>
#include <leaklab/render.hpp>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "report/page.hpp"
#include "results/summary.hpp"

namespace leaklab {
namespace {

using namespace host;

constexpr std::size_t most_table_rows = 200;
constexpr std::size_t most_curve_points = 400;
constexpr std::size_t most_points_of_all_curves = 1'000'000;

// Seven digits are more than a plot shows, and keep the page small.
Json number(double value) {
  return json_number(as_number(fmt::format("{:.7g}", value)).value_or(value));
}

// What many summaries share is written once, and referred to by its place.
struct Shared {
  // `make` is called only for a new key.
  template <class Make>
  std::size_t place_of(const std::string& key, const Make& make) {
    const auto [place, added] = places.try_emplace(key, items.size());
    if (added) items.push_back(make());
    return place->second;
  }

  std::unordered_map<std::string, std::size_t> places;
  Json items = Json::array();
};

// The first item of a summary or a curve.
Json place_json(const Summary& one, Shared& setups) {
  const auto index = [&](const char* kind, const std::string& name, const Setup& setup) {
    return setups.place_of(kind + name,
                           [&] { return Json{kind, name, setup.label, setup.parameters}; });
  };
  const CellResult& cell = one.first_cell();
  return {index("source", one.source, *cell.source), one.samples,
          index("mechanism", one.mechanism, *cell.mechanism),
          index("method", one.method, *cell.method)};
}

std::string verdict_of(const Summary& one) {
  const std::optional<Verdict> verdict = one.verdict();
  if (verdict != Verdict::met) return std::string(verdict ? name_of(*verdict) : "");
  std::vector<Estimate> confirmed;
  for (const auto& [cell, row] : one.repeats) {
    if (cell->tuned) confirmed.push_back(cell->tuned->confirmed);
  }
  return verdict_text(Verdict::met, common_evidence(confirmed));
}

// Its place, facts, numbers and sentences on evidence, of which the page makes none of its own.
Json summary_json(const Summary& one, Shared& setups, Shared& words) {
  const auto word = [&](const std::string& text) {
    return words.place_of(text, [&] { return text; });
  };
  const bool of_table = one.evidence.law != Evidence::Law::source;
  const Status status = one.ok > 0 ? Status::ok : one.repeats.front().second->status;
  const bool bounded = !std::isnan(upper_bound_of(one.figure()));
  const double budget = budget_of(one.first_cell(), Budget::On::leakage).value_or(unknown);
  return {place_json(one, setups),
          {one.metric, one.unit, status_name(status), one.ok, interval_name(one.interval),
           one.tuned(), bounded, one.missing()},
          {number(one.mean), number(one.spread), number(one.low), number(one.high),
           number(one.truth), number(one.rmse), number(one.seconds), number(budget)},
          {word(verdict_of(one)), word(evidence_of(one)), word(standing_text(one.figure())),
           word(of_table ? one.evidence.about : "")}};
}

// Evenly spaced values, with the first and the last.
Json thinned(const std::vector<double>& values, Json (*spell)(double)) {
  const std::size_t count = std::min(values.size(), most_curve_points);
  Json kept = Json::array();
  for (std::size_t i = 0; i < count; ++i) {
    kept.push_back(spell(values[i == 0 ? 0 : i * (values.size() - 1) / (count - 1)]));
  }
  return kept;
}

struct Curves {
  Json items = Json::array();
  std::size_t left_out = 0;
};

// Of each curve, the first repeat that has it. A fit's curve is in every cell of its group.
Curves curves_of(const std::vector<Summary>& summaries, Shared& setups) {
  Curves curves;
  std::set<std::string> seen;
  std::size_t points = 0;
  for (const Summary& summary : summaries) {
    for (const auto& [cell, row] : summary.repeats) {
      for (const Curve& curve : cell->curves) {
        const std::string owner = curve.name.starts_with("fit.") ? "" : summary.method;
        if (!seen.insert(mechanism_key(summary) + '\0' + owner + '\0' + curve.name).second)
          continue;
        points += std::min(curve.x.size(), most_curve_points);
        if (points > most_points_of_all_curves) {
          ++curves.left_out;
          continue;
        }
        // An output law's bins can be narrow beside their place, so x keeps all its digits.
        curves.items.push_back({place_json(summary, setups), cell->repeat, curve.name,
                                curve.x_label, curve.y_label, thinned(curve.x, &json_number),
                                thinned(curve.y, &number)});
      }
    }
  }
  return curves;
}

// Cells that failed, were skipped or warned, grouped by method and message; failures first.
Json troubles_json(const std::vector<Summary>& summaries) {
  struct Trouble {
    std::set<const CellResult*> cells;
    const Summary* first = nullptr;
    const CellResult* first_cell = nullptr;
  };
  std::map<std::tuple<std::string, std::string, std::string>, Trouble> troubles;
  for (const Summary& summary : summaries) {
    for (const auto& [cell, row] : summary.repeats) {
      const bool ok = row->status == Status::ok;
      if (ok && row->message.find("warning: ") == std::string::npos) continue;
      const std::string status = ok ? "warned" : status_name(row->status);
      auto& trouble = troubles[{status, cell->method->label, row->message}];
      if (trouble.cells.empty()) trouble = {{}, &summary, cell};
      trouble.cells.insert(cell);
    }
  }
  Json list = Json::array();
  for (const auto& [key, trouble] : troubles) {
    const auto& [status, method, message] = key;
    list.push_back(
        {status, std::to_string(trouble.cells.size()), method, message,
         fmt::format("{}, n={}, mechanism {}, cell {}", trouble.first->source,
                     trouble.first->samples, trouble.first->mechanism, trouble.first_cell->id)});
  }
  return list;
}

Json tables_json(const Comparison& comparison) {
  Json list = Json::array();
  for (const Table& table : shown_tables(comparison, most_table_rows)) {
    if (table.rows.empty()) continue;
    std::vector<std::vector<std::string>> rows;
    for (const auto& row : table.rows) {
      std::ranges::transform(row, std::back_inserter(rows.emplace_back()), &Table::Item::text);
    }
    list.push_back({{"title", table.title},
                    {"header", table.header},
                    {"keyColumns", table.key_columns},
                    {"rows", rows},
                    {"notes", table.notes}});
  }
  return list;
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
  Curves curves = curves_of(comparison.summaries, setups);
  std::size_t rows = 0;
  for (const CellResult& cell : results.cells) rows += cell.rows.size();
  return json_text({{"cells", results.cells.size()},
                    {"failed", std::ranges::count_if(results.cells, &CellResult::failed)},
                    {"rows", rows},
                    {"provenance", results.provenance},
                    {"setups", setups.items},
                    {"summaries", std::move(summaries)},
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
