#include "printing.hpp"

#include <fmt/format.h>

#include <iostream>

#include "evidence/words.hpp"
#include "text/nearest.hpp"
#include "view/table.hpp"
#include "text/text.hpp"

namespace leaklab::cli {
namespace {

using namespace host;
using query::Answer;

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

void print_json(const QueryResult& result) {
  const auto member = [&](const std::string& key, const auto& text_of) {
    std::vector<std::string> items;
    for (std::size_t group = 0; group < result.answers.size(); ++group) {
      for (const Answer& answer : result.answers[group]) items.push_back(text_of(group, answer));
    }
    return json_text(key) + ": " + (result.listed ? "[" + joined(items) + "]" : items.front());
  };
  const auto numbers = [&](const std::string& key, double Answer::* field) {
    return member(key, [&](std::size_t, const Answer& one) { return json_number(one.*field); });
  };
  std::vector<std::string> members{
      numbers("value", &Answer::value),
      numbers("low", &Answer::low),
      numbers("high", &Answer::high),
      "\"epsilon\": " + result.epsilon.text(),
      "\"remaining\": " + (result.remaining ? result.remaining->text() : "null"),
      member("label", [](std::size_t, const Answer& one) { return json_text(one.label); })};
  if (!result.groups.empty()) {
    members.push_back(member("group", [&](std::size_t group, const Answer&) {
      return json_text(result.groups[group]);
    }));
  }
  std::cout << '{' << joined(members) << "}\n";
}

void print_text(const QueryResult& result) {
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
                                          : "no --ledger keeps the total."));
  print_tables({table}, std::cout);
}

}  // namespace leaklab::cli
