#include "report/data.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "results/summary.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_table_rows = 200;
constexpr std::size_t most_curve_points = 400;
constexpr std::size_t most_points_of_all_curves = 1'000'000;

// Seven digits are more than a plot shows, and keep the page small.
Json number(double value) {
  return json_number(as_number(fmt::format("{:.7g}", value)).value_or(value));
}

// Each source, mechanism and method is written once, and referred to by its place.
class Setups {
 public:
  // The first four items of a summary or a curve.
  Json place_of(const Summary& summary) {
    const CellResult& cell = summary.first_cell();
    return {index("source", summary.source, *cell.source), summary.samples,
            index("mechanism", summary.mechanism, *cell.mechanism),
            index("method", summary.method, *cell.method)};
  }

  const Json& json() const { return items_; }

 private:
  std::size_t index(const char* kind, const std::string& name, const Setup& setup) {
    const auto [place, added] = places_.try_emplace(kind + name, items_.size());
    if (added) items_.push_back({kind, name, setup.label, setup.parameters});
    return place->second;
  }

  std::unordered_map<std::string, std::size_t> places_;
  Json items_ = Json::array();
};

// Sentences on evidence, which many summaries share. The page makes none of its own.
class Words {
 public:
  std::size_t place_of(const std::string& sentence) {
    const auto [place, added] = places_.try_emplace(sentence, sentences_.size());
    if (added) sentences_.push_back(sentence);
    return place->second;
  }

  Json json() const { return sentences_; }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  std::vector<std::string> sentences_;
};

std::string verdict_of(const Summary& one) {
  const std::optional<Verdict> verdict = one.verdict();
  if (verdict != Verdict::met) return std::string(verdict ? name_of(*verdict) : "");
  std::vector<Estimate> confirmed;
  for (const auto& [cell, row] : one.repeats) {
    if (cell->tuned) confirmed.push_back(cell->tuned->confirmed);
  }
  return verdict_text(Verdict::met, common_evidence(confirmed));
}

Json summary_json(const Summary& one, Setups& setups, Words& words) {
  const bool of_table = one.evidence.law != Evidence::Law::source;
  Json items = setups.place_of(one);
  const Status status = one.ok > 0 ? Status::ok : one.repeats.front().second->status;
  items.insert(items.end(),
               {one.metric,
                one.unit,
                status_name(status),
                one.ok,
                number(one.mean),
                number(one.spread),
                number(one.low),
                number(one.high),
                interval_name(one.interval),
                number(one.truth),
                number(one.rmse),
                number(one.seconds),
                one.tuned(),
                words.place_of(verdict_of(one)),
                words.place_of(evidence_of(one)),
                words.place_of(standing_text(one.figure())),
                words.place_of(of_table ? one.evidence.about : ""),
                !std::isnan(upper_bound_of(one.figure())),
                one.missing(),
                number(budget_of(one.first_cell(), Budget::On::leakage).value_or(unknown))});
  return items;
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
Curves curves_of(const std::vector<Summary>& summaries, Setups& setups) {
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
        Json items = setups.place_of(summary);
        // An output law's bins can be narrow beside their place, so x keeps all its digits.
        items.insert(items.end(), {cell->repeat, curve.name, curve.x_label, curve.y_label,
                                   thinned(curve.x, &json_number), thinned(curve.y, &number)});
        curves.items.push_back(std::move(items));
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

}  // namespace

std::string report_data(const Comparison& comparison) {
  const Results& results = *comparison.results;
  Setups setups;
  Words words;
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
                    {"setups", setups.json()},
                    {"summaries", std::move(summaries)},
                    {"curves", std::move(curves.items)},
                    {"curvesLeftOut", curves.left_out},
                    {"troubles", troubles_json(comparison.summaries)},
                    {"tables", tables_json(comparison)},
                    {"caveats", results.caveats},
                    {"words", words.json()}});
}

}  // namespace leaklab::host
