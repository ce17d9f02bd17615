#include <gtest/gtest.h>

#include <cmath>
#include <sstream>

#include <leaklab/render.hpp>
#include "text/text.hpp"
#include "view/comparison.hpp"

namespace leaklab::host {
namespace {

std::shared_ptr<const Setup> setup(const std::string& label, const Fields& parameters = {}) {
  return std::make_shared<const Setup>(Setup{label, parameters});
}

CellResult estimated(const std::string& task, const std::string& method, double value,
                     double truth) {
  CellResult cell{
      "id", setup("law", {{"task", task}}), setup("none"), setup(method), 100, 1, "", "", {}, {}};
  Row& row = cell.rows.emplace_back();
  row.name = "leakage";
  row.unit = "nats";
  row.value = value;
  row.truth = truth;
  return cell;
}

std::string printed(const std::vector<CellResult>& cells) {
  std::ostringstream out;
  print_tables(comparison_tables(pointers_to(cells), summarise(pointers_to(cells)), {}), out);
  return out.str();
}

TEST(Summary, GivesBiasSpreadAndRmseOverTheRepeatsThatRan) {
  std::vector cells{estimated("a", "e", 1, 1.5), estimated("a", "e", 3, 1.5),
                    estimated("a", "e", unknown, 1.5)};
  cells.back().rows[0].status = Status::failed;
  const auto summaries = summarise(pointers_to(cells));
  ASSERT_EQ(summaries.size(), 1);
  EXPECT_EQ(summaries[0].ok, 2);
  EXPECT_DOUBLE_EQ(summaries[0].bias, 0.5);
  EXPECT_DOUBLE_EQ(summaries[0].spread, std::sqrt(2));
  EXPECT_DOUBLE_EQ(summaries[0].rmse, std::sqrt(1.25));
}

TEST(Summary, NeverPoolsPointsWhoseParametersOnlyRoundAlike) {
  const std::vector cells{estimated("0.123456789", "e", 1, 1), estimated("0.123456788", "e", 2, 1)};
  EXPECT_EQ(summarise(pointers_to(cells)).size(), 2);
}

TEST(Comparison, CountsTheTasksThatEachEstimatorSolves) {
  std::vector<CellResult> cells;
  for (int task = 1; task <= 20; ++task) {
    const double truth = 0.05 * task;
    cells.push_back(estimated("t" + std::to_string(task), "near", truth + 0.029, truth));
    cells.push_back(estimated("t" + std::to_string(task), "far", truth + 0.079, truth));
  }
  const std::string text = printed(cells);
  EXPECT_NE(text.find("law task=t20  1.0000  1.0290  1.0790"), std::string::npos) << text;
  EXPECT_NE(text.find("20/20"), std::string::npos) << text;
  EXPECT_NE(text.find(" 5/20"), std::string::npos) << text;
}

TEST(Comparison, ShowsANegativeEstimateRawAndConsistentWithZero) {
  const std::string text = printed({estimated("a", "e", -0.002, 0)});
  EXPECT_NE(text.find("~-0.0020"), std::string::npos) << text;
  EXPECT_NE(text.find("consistent with 0"), std::string::npos);
}

TEST(Frontier, NotesAWinnerThatCannotBeDecodedAndRanksByFidelityOnRequest) {
  std::vector<CellResult> cells;
  const auto add = [&](const std::string& mechanism, double utility, double left, double fidelity) {
    CellResult& cell = cells.emplace_back(estimated("a", "e", 0.01, unknown));
    cell.mechanism = setup(mechanism);
    for (const auto& [name, value] : {std::pair{"utility", utility},
                                      {"relative_squared", left},
                                      {"baseline_relative_squared", 1.0},
                                      {"fidelity", fidelity}}) {
      Row& row = cell.rows.emplace_back();
      row.name = name;
      row.value = value;
    }
  };
  add("digits", 3, 0.98, 0.5);
  add("coarse", 1, 0.3, 0.9);
  const auto frontier = [&](const CompareRequest& request) {
    const std::vector<Summary> summaries = summarise(pointers_to(cells));
    Summaries all;
    for (const Summary& one : summaries) all.push_back(&one);
    return frontier_tables(frontiers_of(all, request), all).front();
  };
  const auto notes_it = [](const Table& table) {
    return std::ranges::any_of(table.notes, [](const std::string& note) {
      return note.find("useless reconstruction") != std::string::npos;
    });
  };
  EXPECT_TRUE(notes_it(frontier({.budgets = {0.02}})));
  const Table by_fidelity = frontier({.utility = "fidelity", .budgets = {0.02}});
  EXPECT_FALSE(notes_it(by_fidelity));
  EXPECT_EQ(std::ranges::count(by_fidelity.rows.at(0), "coarse", &Table::Item::text), 1);
  cells[0].rows[2].value = 0.5;
  EXPECT_FALSE(notes_it(frontier({.budgets = {0.02}})));
}

TEST(Export, TextStaysText) {
  EXPECT_EQ(csv_text("=1+1"), "'=1+1");
  EXPECT_EQ(csv_text(" @x,\"y\""), "\"' @x,\"\"y\"\"\"");
  EXPECT_EQ(csv_text("-1.5"), "-1.5");
  EXPECT_EQ(terminal_text("\x1b[2J"), " [2J");
  const std::vector cells{estimated("a", "say \"hi\"\n", HUGE_VAL, unknown)};
  std::ostringstream json;
  export_json({{}, cells, {}}, json);
  EXPECT_NE(json.str().find(R"("method": "say \"hi\"\n")"), std::string::npos);
  EXPECT_NE(json.str().find(R"("value": "inf", "low": null)"), std::string::npos);
}

}  // namespace
}  // namespace leaklab::host
