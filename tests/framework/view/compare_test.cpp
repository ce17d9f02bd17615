#include <gtest/gtest.h>
#include <leaklab/error.hpp>
#include <leaklab/random.hpp>

#include <cmath>
#include <sstream>

#include <leaklab/render.hpp>
#include "support/workspace.hpp"
#include "view/comparison.hpp"
#include "view/differences.hpp"

namespace leaklab::host {
namespace {

using Cells = std::vector<CellResult>;
using test::contains;

// One cell for each value, as repeats of a task whose truth is 1.
void add(Cells& cells, const std::string& method, const std::vector<double>& values,
         const std::string& dim = "1", const std::string& mechanism = "none") {
  for (std::size_t i = 0; i < values.size(); ++i) {
    CellResult& cell = cells.emplace_back();
    cell.source = std::make_shared<const Setup>(Setup{"law", {{"dim", dim}}});
    cell.mechanism = std::make_shared<const Setup>(Setup{mechanism, {}});
    cell.method = std::make_shared<const Setup>(Setup{method, {}});
    cell.samples = 100;
    cell.repeat = i + 1;
    cell.rows.push_back({{.name = "leakage", .value = values[i], .unit = "nats", .truth = 1}});
  }
}

Cells cells_of(const std::vector<double>& values) {
  Cells cells;
  add(cells, "e", values);
  return cells;
}

std::string printed(decltype(&print_csv) print, const std::vector<Table>& tables) {
  std::ostringstream out;
  print(tables, out);
  return out.str();
}

std::vector<test::Row> records(const std::vector<Table>& tables) {
  return test::parse_csv(printed(&print_csv, tables));
}

bool worse(const Cells& now, const Cells& before, double tolerance = 0.001) {
  return against_baseline(pointers_to(now), pointers_to(before), tolerance).worse;
}

TEST(Formats, TextStaysText) {
  const std::vector<Table> tables{{"<b>",
                                   {"name", "interval"},
                                   1,
                                   {{"=a|b\n[x](y) \\input{z} 5%_&", interval_item(-0.1, 0.2)}}}};
  EXPECT_EQ(printed(&print_markdown, tables),
            "### \\<b\\>\n\n| name | interval |\n|---|---:|\n"
            "| =a\\|b \\[x\\](y) \\\\input{z} 5%\\_\\& | [-0.1000, 0.2000] |\n");
  EXPECT_TRUE(contains(printed(&print_latex, tables),
                       "=a\\textbar{}b {[}x{]}(y) \\textbackslash{}input\\{z\\} 5\\%\\_\\& & "
                       "{[}-0.1000, 0.2000{]} \\\\\n"));
  EXPECT_EQ(printed(&print_csv, tables),
            "table,name,low,high\n<b>,\"'=a|b\n[x](y) \\input{z} 5%_&\",-0.1000,0.2000\n");
}

TEST(Formats, CsvKeepsWhatTheTitleTookAndDropsTheMarkOfZero) {
  const Cells cells = cells_of({-0.002});
  const test::Row row =
      records(comparison_tables(pointers_to(cells), summarise(pointers_to(cells)), {})).at(0);
  EXPECT_EQ(row.at("table"), "Estimates");
  EXPECT_EQ(row.at("samples"), "100");
  EXPECT_EQ(row.at("mean"), "-0.0020");
}

TEST(Where, ComparesLabelsAsTextAndNumbersAsNumbers) {
  const auto kept = [](const std::vector<std::string>& conditions) {
    Cells cells;
    add(cells, "a", {1}, "2");
    add(cells, "b", {1, 1}, "10");
    add(cells, "c,d", {1, 1, 1, 1}, "0.49999999999999994");
    keep_where(cells, conditions);
    return cells.size();
  };
  EXPECT_EQ(kept({"method=a,b"}), 3);
  EXPECT_EQ(kept({"estimator != c,d"}), 3);
  EXPECT_EQ(kept({"source.dim>2"}), 2);
  EXPECT_EQ(kept({"source.dim=0.5"}), 4);
  EXPECT_EQ(kept({"source.dim<0.5"}), 0);
  EXPECT_EQ(kept({"source.dim<=2", "repeat=1"}), 2);
  EXPECT_EQ(kept({"metric=utility"}), 0);
  for (const char* bad : {"", "method", "=a", "method!a", "source.rho=1", "samples>many"}) {
    EXPECT_THROW(kept({bad}), BadInput) << bad;
  }
}

TEST(By, PoolsTheOtherColumnsButNeverTheMethods) {
  Cells cells;
  add(cells, "a", {1.3}, "1", "m");
  add(cells, "a", {0.96}, "1", "n");
  add(cells, "a", {2}, "2", "m");
  add(cells, "b", {1}, "1", "m");
  const auto rows = records(
      comparison_tables(pointers_to(cells), summarise(pointers_to(cells)), {.by = {"source.dim"}}));
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].at("solved"), "1/2");
  EXPECT_EQ(rows[0].at("bias"), "0.1300");
  EXPECT_EQ(rows[0].at("rmse"), "0.2140");
  EXPECT_EQ(rows[1].at("source.dim"), "2");
}

// Student's sleep data: the paired test gives 1.58, from 0.7001 to 2.4599.
TEST(Paired, MatchesStudentsIntervalForMethodsAndForMechanisms) {
  const std::vector first{0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0};
  const std::vector second{1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4};
  Cells cells;
  add(cells, "a", first, "1", "m");
  add(cells, "b", second, "1", "m");
  add(cells, "a", second, "1", "n");
  for (const char* reference : {"a", "mechanism:m"}) {
    const test::Row row = records(paired_tables(pointers_to(cells), reference)).at(0);
    EXPECT_EQ(row.at("difference"), "1.5800");
    EXPECT_EQ(row.at("low"), "0.7001");
    EXPECT_EQ(row.at("high"), "2.4599");
  }
  EXPECT_THROW(paired_tables(pointers_to(cells), "c"), BadInput);
}

TEST(Paired, TasksThatShareTheirDrawsDoNotNarrowTheInterval) {
  Cells cells;
  for (const char* mechanism : {"m", "n", "o"}) {
    add(cells, "a", {1, 1, 1}, "1", mechanism);
    add(cells, "b", {1.1, 1.2, 1.3}, "1", mechanism);
  }
  const auto rows = records(paired_tables(pointers_to(cells), "a"));
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[3].at("pairs"), "9");
  EXPECT_EQ(rows[3].at("error high"), "0.4484");  // 0.2 + 4.3027 * 0.1 / sqrt(3)
}

TEST(Baseline, OnlyGrowthOfTheErrorBeyondNoiseAndToleranceIsWorse) {
  const Cells before = cells_of({1.01, 0.98, 1.03, 0.99});
  const Cells biased = cells_of({0.80, 0.79, 0.78, 0.81});
  EXPECT_FALSE(worse(before, before));
  EXPECT_TRUE(worse(biased, before));
  EXPECT_FALSE(worse(before, biased));
  EXPECT_FALSE(worse(biased, before, 0.5));
  EXPECT_FALSE(worse(cells_of({1.05, 1.00, 0.96, 1.01}), before));
  EXPECT_FALSE(worse(cells_of({1.0101, 0.9799, 1.0301, 0.9899}), before));
  EXPECT_TRUE(worse(cells_of({1.01, 0.98, 1.03, HUGE_VAL}), before));
  Cells failing = before;
  failing[2].rows[0].status = Status::failed;
  EXPECT_TRUE(worse(failing, before));
  EXPECT_FALSE(worse(before, failing));
  Cells in_bits = before;
  for (CellResult& cell : in_bits) {
    Row& row = cell.rows[0];
    row = {{.name = "leakage", .value = row.value / M_LN2, .unit = "bits", .truth = 1 / M_LN2}};
  }
  EXPECT_FALSE(worse(in_bits, before));
}

TEST(Baseline, ASingleRepeatIsJudgedByItsIntervals) {
  Cells before = cells_of({1.0});
  Cells now = cells_of({1.05});
  EXPECT_TRUE(worse(now, before));
  for (Row* row : {&before[0].rows[0], &now[0].rows[0]}) {
    row->low = row->value - 0.1;
    row->high = row->value + 0.1;
  }
  EXPECT_FALSE(worse(now, before));
}

TEST(Baseline, RefusesToPassWhatItCannotCompare) {
  Cells other;
  add(other, "e", {1, 1}, "2");
  EXPECT_THROW(worse(other, cells_of({1, 1})), BadInput);
}

TEST(Baseline, RaisesFewFalseAlarmsAndFindsASmallLossOverManyTasks) {
  Random random(1);
  const auto draw = [&](double mean) {
    Cells cells;
    for (int task = 0; task < 20; ++task) {
      std::vector<double> values(5);
      for (double& value : values) value = mean + (0.02 * random.normal());
      add(cells, "e", values, std::to_string(task));
    }
    return cells;
  };
  constexpr int trials = 200;
  int alarms = 0;
  int found = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Cells before = draw(1);
    alarms += worse(draw(1), before, 0) ? 1 : 0;
    found += worse(draw(1.03), before, 0) ? 1 : 0;
  }
  EXPECT_LE(alarms, (trials * 0.05) + (3 * std::sqrt(trials * 0.05 * 0.95)));
  EXPECT_GE(found, trials * 0.9);
}

TEST(CompareCommand, GivesItsVerdictsAsExitStatuses) {
  const test::Workspace space;
  const std::string spec =
      "name = 'x'\nsamples = 2000\nrepeats = 4\n[source]\nuse = 'gaussian'\n"
      "[[estimator]]\nuse = 'gaussian'\n[[estimator]]\nuse = 'histogram'\n";
  for (const auto& [name, text] : {std::pair{"old.h5", spec}, {"new.h5", spec + "bins = 2\n"}}) {
    const auto ran = space.leaklab({"run", space.write("x.toml", text), "--out", name});
    ASSERT_EQ(ran.status, 0) << ran.err;
  }
  const auto compare = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(), {"compare", "new.h5"});
    return space.leaklab(flags);
  };
  const auto regressed = compare({"--baseline", "old.h5", "--format", "csv"});
  EXPECT_EQ(regressed.status, 1);
  EXPECT_EQ(test::parse_csv(regressed.out).at(0).at("verdict"), "same");
  EXPECT_EQ(test::parse_csv(regressed.out).at(1).at("verdict"), "worse");
  EXPECT_EQ(compare({"--baseline", "old.h5", "--where", "method=gaussian"}).status, 0);
  EXPECT_EQ(compare({"--where", "method=ksg"}).status, 2);
  EXPECT_EQ(compare({"--by", "colour"}).status, 2);
  EXPECT_EQ(compare({"--against", "gaussian"}).status, 0);
  EXPECT_TRUE(
      contains(compare({"--against", "gaussian", "--format", "markdown"}).out, "further |"));
}

}  // namespace
}  // namespace leaklab::host
