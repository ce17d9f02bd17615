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

// One group of each key. A result that names no keys has its labels alone.
std::vector<std::string> combination_of(const QueryResult& result, std::size_t group) {
  if (result.groups.empty()) return {};
  if (result.by.size() < 2) return {result.groups[group]};
  std::vector<std::string> parts(result.by.size());
  for (std::size_t key = parts.size(); key-- > 0; group /= result.by[key].groups.size()) {
    parts[key] = result.by[key].groups[group % result.by[key].groups.size()];
  }
  return parts;
}

Json json_of_answers(const QueryResult& result) {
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
    const std::vector<std::string> parts = combination_of(result, group);
    for (const Answer& answer : result.answers[group]) {
      add("value", json_number(answer.value));
      add("low", json_number(answer.low));
      add("high", json_number(answer.high));
      add("label", answer.label);
      if (!parts.empty()) add("group", parts.size() == 1 ? Json(parts.front()) : Json(parts));
    }
  }
  if (result.by.size() > 1) {
    for (const Grouping& key : result.by) all["by"].push_back(key.column);
  }
  return all;
}

Table table_of_answers(const QueryResult& result) {
  Table table{(result.name.empty() ? "" : result.name + ": ") + result.question};
  for (const Grouping& key : result.by) table.header.push_back(key.column);
  if (result.by.size() < 2) table.header.assign(result.groups.empty() ? 0 : 1, "group");
  table.key_columns = table.header.size() + 1;
  table.header.insert(table.header.end(), {"answer", "value", "95% low", "95% high"});
  for (std::size_t group = 0; group < result.answers.size(); ++group) {
    const std::vector<std::string> parts = combination_of(result, group);
    for (const Answer& answer : result.answers[group]) {
      auto& row = table.rows.emplace_back(parts.begin(), parts.end());
      row.insert(row.end(), {answer.label, rounded(answer.value, answer),
                             rounded(answer.low, answer), rounded(answer.high, answer)});
    }
  }
  table.notes = result.notes;
  return table;
}

template <class Result>
std::string spending_of(const Result& result) {
  return "Spent " + epsilon_text(result.epsilon.text(), "", result.evidence) + " for one " +
         std::string(name_of(result.evidence.unit)) + "; " +
         (result.remaining ? result.remaining->text() + " remaining."
                           : "no ‹ledger› keeps the total.");
}

}  // namespace

void print_json(const QueryResult& result, std::ostream& out) {
  out << json_line(json_of_answers(result), {"epsilon", "remaining"}) << '\n';
}

void print_text(const QueryResult& result, std::ostream& out) {
  Table table = table_of_answers(result);
  table.notes.push_back(spending_of(result));
  print_tables({table}, out);
}

void print_json(const QueryPlanResult& result, std::ostream& out) {
  Json all{{"epsilon", result.epsilon.text()},
           {"remaining", result.remaining ? Json(result.remaining->text()) : Json()},
           {"statistics", Json::array()}};
  for (const QueryResult& statistic : result.statistics) {
    Json item{{"name", json_name(statistic.name)}, {"question", statistic.question}};
    item.update(json_of_answers(statistic));
    item.erase("remaining");
    all["statistics"].push_back(item);
  }
  out << json_line(all, {"epsilon", "remaining"}) << '\n';
}

void print_text(const QueryPlanResult& result, std::ostream& out) {
  std::vector<Table> tables;
  for (const QueryResult& statistic : result.statistics) {
    tables.push_back(table_of_answers(statistic));
    tables.back().notes.push_back("Its share of epsilon is " + statistic.epsilon.text() + ".");
  }
  tables.push_back({spending_of(result)});
  print_tables(tables, out);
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
