// The answers of a private query, and the ledger that paid for them.
#include <fmt/format.h>

#include <leaklab/render.hpp>

#include <ostream>

#include "evidence/words.hpp"
#include "formats/json.hpp"
#include "text/text.hpp"

namespace leaklab {
namespace {

using namespace host;

using Answer = QueryResult::Answer;

// To about a thousandth of the interval: further digits are only noise.
std::string rounded(double number, const Answer& answer) {
  const double width = answer.high - answer.low;
  const auto whole = [](double x) { return x == std::floor(x); };
  const bool counted = whole(answer.value) && whole(answer.low) && whole(answer.high);
  if (counted || width < 1e-9 || width >= 1e15) return exact_text(number);
  const int decimals = std::max(0, 2 - static_cast<int>(std::floor(std::log10(width))));
  return fmt::format("{:.{}f}", number, decimals);
}

}  // namespace

void print_json(const QueryResult& result, std::ostream& out) {
  Json all{{"value", {}},
           {"low", {}},
           {"high", {}},
           {"epsilon", result.epsilon.text()},
           {"remaining", result.remaining ? Json(result.remaining->text()) : Json()}};
  const auto add = [&](const char* key, const Json& item) {
    if (result.listed) return all[key].push_back(item);
    all[key] = item;
  };
  for (std::size_t group = 0; group < result.answers.size(); ++group) {
    for (const Answer& answer : result.answers[group]) {
      add("value", json_number(answer.value));
      add("low", json_number(answer.low));
      add("high", json_number(answer.high));
      add("label", answer.label);
      if (!result.groups.empty()) add("group", result.groups[group]);
    }
  }
  out << json_line(all, {"epsilon", "remaining"}) << '\n';
}

void print_text(const QueryResult& result, std::ostream& out) {
  const bool grouped = !result.groups.empty();
  Table table{result.question, {"answer", "value", "95% low", "95% high"}, grouped ? 2U : 1U};
  if (grouped) table.header.insert(table.header.begin(), "group");
  for (std::size_t group = 0; group < result.answers.size(); ++group) {
    for (const Answer& answer : result.answers[group]) {
      auto& row = table.rows.emplace_back();
      if (grouped) row.push_back(result.groups[group]);
      row.insert(row.end(), {answer.label, rounded(answer.value, answer),
                             rounded(answer.low, answer), rounded(answer.high, answer)});
    }
  }
  table.notes = result.notes;
  table.notes.push_back("Spent " + epsilon_text(result.epsilon.text(), "", result.evidence) +
                        " for one " + std::string(name_of(result.evidence.unit)) + "; " +
                        (result.remaining ? result.remaining->text() + " remaining."
                                          : "no ‹ledger› keeps the total."));
  print_tables({table}, out);
}

void print_json(const Ledger& ledger, std::ostream& out) {
  Json all{{"budget", ledger.budget.text()},
           {"spent", ledger.spent().text()},
           {"remaining", ledger.remaining().text()},
           {"queries", Json::array()}};
  for (const Ledger::Entry& entry : ledger.entries) {
    all["queries"].push_back(
        {{"epsilon", entry.epsilon.text()}, {"time", entry.time}, {"query", entry.query}});
  }
  out << json_line(all, {"budget", "spent", "remaining", "epsilon"}) << '\n';
}

void print_text(const Ledger& ledger, std::ostream& out) {
  Table table{"Budget " + ledger.budget.text() + ", spent " + ledger.spent().text() +
                  ", remaining " + ledger.remaining().text(),
              {"time", "query", "epsilon"},
              2};
  for (const Ledger::Entry& entry : ledger.entries) {
    table.rows.push_back({entry.time, entry.query, entry.epsilon.text()});
  }
  table.notes.push_back(
      "These answers together: " +
      epsilon_text(ledger.spent().text(), "", proof_for(Evidence::Unit::unstated, "")) +
      ", if all had the same ‹user› or none had one.");
  print_tables({table}, out);
}

}  // namespace leaklab
