#include "report/data.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>
#include <unordered_map>

#include "evidence/words.hpp"
#include "view/assurance.hpp"
#include "view/comparison.hpp"
#include "text/text.hpp"

namespace leaklab::host {
namespace {

constexpr std::size_t most_table_rows = 200;
constexpr std::size_t most_curve_points = 400;
constexpr std::size_t most_points_of_all_curves = 1'000'000;

using Items = std::vector<std::string>;

std::string list(const Items& items) {
  std::string text = "[";
  for (const std::string& item : items) text.append(text.size() > 1 ? "," : "").append(item);
  return text + ']';
}

template <class Range, class Spell>
std::string list(const Range& range, const Spell& spell) {
  Items items;
  items.reserve(range.size());
  for (const auto& one : range) items.push_back(spell(one));
  return list(items);
}

std::string number(double value) {
  return std::isfinite(value) ? fmt::format("{:.7g}", value) : json_number(value);
}

std::string count(std::size_t value) { return std::to_string(value); }

std::string texts(const Items& items) { return list(items, &json_text); }

std::string pairs(const Fields& fields) {
  return list(fields, [](const auto& pair) { return texts({pair.first, pair.second}); });
}

// Each source, mechanism and method is written once, and referred to by its place.
class Setups {
 public:
  // The first four items of a summary or a curve.
  Items place_of(const Summary& summary) {
    const CellResult& cell = summary.first_cell();
    return {index("source", summary.source, *cell.source), count(summary.samples),
            index("mechanism", summary.mechanism, *cell.mechanism),
            index("method", summary.method, *cell.method)};
  }

  std::string json() const { return list(items_); }

 private:
  std::string index(const char* kind, const std::string& name, const Setup& setup) {
    const auto [place, added] = places_.try_emplace(kind + name, items_.size());
    if (added) {
      items_.push_back(list(
          {json_text(kind), json_text(name), json_text(setup.label), pairs(setup.parameters)}));
    }
    return count(place->second);
  }

  std::unordered_map<std::string, std::size_t> places_;
  Items items_;
};

// Sentences on evidence, which many summaries share. The page makes none of its own.
class Words {
 public:
  std::string place_of(const std::string& sentence) {
    const auto [place, added] = places_.try_emplace(sentence, sentences_.size());
    if (added) sentences_.push_back(sentence);
    return count(place->second);
  }

  std::string json() const { return texts(sentences_); }

 private:
  std::unordered_map<std::string, std::size_t> places_;
  Items sentences_;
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

std::string summary_json(const Summary& one, Setups& setups, Words& words) {
  const bool of_table = one.evidence.law != Evidence::Law::source;
  Items items = setups.place_of(one);
  const Status status = one.ok > 0 ? Status::ok : one.repeats.front().second->status;
  items.insert(items.end(),
               {json_text(one.metric),
                json_text(one.unit),
                json_text(status_name(status)),
                count(one.ok),
                number(one.mean),
                number(one.spread),
                number(one.low),
                number(one.high),
                json_text(interval_name(one.interval)),
                number(one.truth),
                number(one.rmse),
                number(one.seconds),
                json_text(one.tuned()),
                words.place_of(verdict_of(one)),
                words.place_of(evidence_of(one)),
                words.place_of(standing_text(one.figure())),
                words.place_of(of_table ? one.evidence.about : ""),
                std::isnan(upper_bound_of(one.figure())) ? "false" : "true",
                count(one.missing()),
                number(budget_of(one.first_cell(), Budget::On::leakage).value_or(unknown))});
  return list(items);
}

// Evenly spaced values, with the first and the last.
std::vector<double> thinned(const std::vector<double>& values) {
  if (values.size() <= most_curve_points) return values;
  std::vector<double> kept(most_curve_points);
  for (std::size_t i = 0; i < kept.size(); ++i) {
    kept[i] = values[i * (values.size() - 1) / (kept.size() - 1)];
  }
  return kept;
}

struct Curves {
  Items items;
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
        Items items = setups.place_of(summary);
        // An output law's bins can be narrow beside their place, so x keeps all its digits.
        items.insert(items.end(),
                     {count(cell->repeat), json_text(curve.name), json_text(curve.x_label),
                      json_text(curve.y_label), list(thinned(curve.x), &json_number),
                      list(thinned(curve.y), &number)});
        curves.items.push_back(list(items));
      }
    }
  }
  return curves;
}

// Cells that failed, were skipped or warned, grouped by method and message; failures first.
std::string troubles_json(const std::vector<Summary>& summaries) {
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
  return list(troubles, [](const auto& entry) {
    const auto& [status, method, message] = entry.first;
    const Trouble& trouble = entry.second;
    return texts(
        {status, count(trouble.cells.size()), method, message,
         fmt::format("{}, n={}, mechanism {}, cell {}", trouble.first->source,
                     trouble.first->samples, trouble.first->mechanism, trouble.first_cell->id)});
  });
}

std::string tables_json(const CellList& cells) {
  std::vector<Table> tables = comparison_tables(cells, {});
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  for (Table& table : tables) {
    if (table.rows.size() <= most_table_rows) continue;
    table.notes.push_back(fmt::format("and {} more rows, which `leaklab compare` shows",
                                      table.rows.size() - most_table_rows));
    table.rows.resize(most_table_rows);
  }
  return list(tables, [](const Table& table) {
    return fmt::format(R"({{"title":{},"header":{},"keyColumns":{},"rows":{},"notes":{}}})",
                       json_text(table.title), texts(table.header), table.key_columns,
                       list(table.rows, &texts), texts(table.notes));
  });
}

}  // namespace

std::string report_data(const CellList& cells, const Fields& provenance,
                        const std::vector<std::string>& caveats) {
  const std::vector<Summary> summaries = summarise(cells);
  Setups setups;
  Words words;
  const std::string summarised =
      list(summaries, [&](const Summary& one) { return summary_json(one, setups, words); });
  const Curves curves = curves_of(summaries, setups);
  std::size_t rows = 0;
  for (const CellResult* cell : cells) rows += cell->rows.size();
  return fmt::format(
      R"({{"cells":{},"failed":{},"rows":{},"provenance":{},"setups":{},"summaries":{},)"
      R"("curves":{},"curvesLeftOut":{},"troubles":{},"tables":{},"caveats":{},"words":{}}})",
      cells.size(), std::ranges::count_if(cells, &CellResult::failed), rows, pairs(provenance),
      setups.json(), summarised, list(curves.items), curves.left_out, troubles_json(summaries),
      tables_json(cells), texts(caveats), words.json());
}

}  // namespace leaklab::host
