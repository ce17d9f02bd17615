// What the program says of the mechanisms that learn, and of the measures that judge them.
#include <map>
#include <set>

#include "end_to_end/examples.hpp"

namespace leaklab::test {
namespace {

// The debt follows the decade, and is missing in every other row.
std::string debts_csv() {
  std::string table = "age,debt\n";
  for (int row = 0; row < 900; ++row) {
    const int age = row * 7 % 90;
    const char* debt = age / 10 % 3 == 0 ? "some" : "much";
    table += std::to_string(age) + "," + (row / 90 % 2 == 0 ? "NA" : debt) + "\n";
  }
  return table;
}

const std::string diverse_groups =
    "[source]\nuse = 'table'\npath = 'debts.csv'\nsecret = ['debt']\nmissing = 'keep'\n"
    "[mechanism]\nuse = 'generalize'\nk = 4\nl = 2\n";

TEST(Gaps, EachGroupOfAReleasedFileHoldsLKnownSecrets) {
  const Workspace folder;
  folder.write("debts.csv", debts_csv());
  folder.write("spec.toml", diverse_groups);
  ASSERT_TRUE(ended(folder.leaklab({"release", "spec.toml", "--out", "out.csv", "--keep-order"}), 0,
                    {"l: 2"}));
  const std::vector<Row> table = parse_csv(debts_csv());
  const std::vector<Row> file = parse_csv(folder.read("out.csv"));
  ASSERT_EQ(file.size(), table.size());
  std::map<std::string, std::set<std::string>> debts;
  for (std::size_t row = 0; row < file.size(); ++row) {
    debts[file[row].at("age")].insert(table[row].at("debt"));
  }
  EXPECT_GT(debts.size(), 1U);
  for (const auto& [group, found] : debts) {
    EXPECT_TRUE(found.contains("some") && found.contains("much")) << group;
  }
}

TEST(FittedEvidence, ACountIsExactAndAnAttackIsAnEstimate) {
  const Workspace folder;
  folder.write("debts.csv", debts_csv());
  ASSERT_TRUE(
      ended(run_spec(folder, diverse_groups + "[[measure]]\nuse = 'anonymity'\n"
                                              "[[measure]]\nuse = 'attack'\nlearner = 'linear'\n"),
            0));
  const Row count = where(timeless(folder), "metric", "l").at(0);
  EXPECT_EQ(count.at("evidence"), "exact");
  EXPECT_EQ(count.at("law"), "table");
  EXPECT_EQ(count.at("about"), "debt");
  const Row guess = where(timeless(folder), "metric", "accuracy").at(0);
  EXPECT_EQ(guess.at("evidence"), "estimate");
  EXPECT_EQ(guess.at("confidence"), "0.95");
  EXPECT_EQ(guess.at("about"), "debt");
}

TEST(FittedEvidence, TheAimOfTheNeuralFunnelIsNoBound) {
  const Workspace folder;
  folder.write("people.csv", people_csv(600));
  const Outcome outcome = run_spec(
      folder,
      people_source("['height']") +
          "[mechanism]\nuse = 'neural_funnel'\nmax_leakage = 0.1\ndecode = true\n"
          "epochs = 2\nwidth = 2\nlayers = 1\n"
          "tune = { parameter = 'max_leakage', max_distortion = 5, from = 0.099, to = 0.1 }\n"
          "[estimator]\nuse = 'ksg'\n");
  ASSERT_TRUE(ended(outcome, 0));
  const std::vector<Row> tables =
      parse_csv(folder.leaklab({"compare", "--format", "csv", "out.h5"}).out);
  EXPECT_EQ(where(tables, "which is", "unverified").size(), 1U);
  EXPECT_EQ(where(timeless(folder), "metric", "fit.audited_leakage").at(0).at("evidence"),
            "estimate");
}

}  // namespace
}  // namespace leaklab::test
